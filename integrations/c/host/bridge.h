/* What the library's Go code and its C code call in each other. */
#ifndef BRIDGE_H
#define BRIDGE_H

#ifdef _WIN32
#define TWOFOLD_API __declspec(dllexport)
#endif
#include "twofold.h"

/* The room for an error's message, with its final zero. */
enum { MESSAGE_BYTES = 1024 };

/* Go cannot call a function pointer itself. */
static inline void call_notify(void (*notify)(void *, const char *), uintptr_t context, const char *message) {
	notify((void *)context, message);
}

static inline void call_with_device(twofold_device_callback callback, uintptr_t context, const twofold_device *device) {
	callback((void *)context, device);
}

/* Returns whether the Go runtime runs in this process, and if so makes it safe to enter. See process.c. */
int prepare_process(void);

#endif
