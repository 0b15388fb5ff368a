/* The library's entry points. Each checks what must be known before Go is entered, and then calls its twin there. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "_cgo_export.h"
#include "bridge.h"

/* Returns from the calling function if a step fails. */
#define TRY(step)                                                                                                      \
	do {                                                                                                               \
		twofold_status status = (step);                                                                                \
		if (status != TWOFOLD_OK) {                                                                                    \
			return status;                                                                                             \
		}                                                                                                              \
	} while (0)

static __thread char message[MESSAGE_BYTES];

static twofold_status fail(twofold_status status, const char *subject, const char *complaint) {
	snprintf(message, sizeof message, "%s %s", subject, complaint);
	return status;
}

/* Every call that enters Go begins with this. */
static twofold_status begin(void) {
	message[0] = '\0';
	if (!prepare_process()) {
		return fail(TWOFOLD_ERROR_FORKED, "libtwofold",
		            "cannot be used in the child of a fork: "
		            "start the child with exec, or load the library after the fork");
	}
	return TWOFOLD_OK;
}

/* Copies a structure of the caller's, which begins with its size. One from a later release is accepted if it leaves
 * the fields that this release lacks at zero. */
static twofold_status read_structure(const char *name, void *ours, size_t our_size, const void *theirs) {
	enum { LARGEST_PLAUSIBLE = 4096 };
	if (theirs == NULL) {
		return fail(TWOFOLD_ERROR_ARGUMENT, name, "is NULL");
	}
	size_t their_size = *(const size_t *)theirs;
	if (their_size < our_size || their_size > LARGEST_PLAUSIBLE) {
		return fail(TWOFOLD_ERROR_ARGUMENT, name, "has a wrong size field: set it to the sizeof the structure");
	}
	for (size_t i = our_size; i < their_size; i++) {
		if (((const char *)theirs)[i] != 0) {
			return fail(TWOFOLD_ERROR_ARGUMENT, name, "sets a field that this release of libtwofold does not have");
		}
	}
	memcpy(ours, theirs, our_size);
	return TWOFOLD_OK;
}

const char *twofold_error_message(void) { return message; }

const char *twofold_version(void) { return prepare_process() ? twofoldGoVersion() : ""; }

static twofold_status create(const twofold_options *options, bool temporal, twofold_upscaler **upscaler) {
	if (upscaler == NULL) {
		return fail(TWOFOLD_ERROR_ARGUMENT, "the place for the upscaler", "is NULL");
	}
	*upscaler = NULL;
	twofold_options ours = {.size = sizeof ours};
	TRY(begin());
	if (options != NULL) {
		TRY(read_structure("options", &ours, sizeof ours, options));
	}
	uintptr_t handle = 0;
	TRY(twofoldGoCreate(&ours, temporal, (uintptr_t)ours.notify_context, &handle, message));
	*upscaler = (twofold_upscaler *)handle;
	return TWOFOLD_OK;
}

twofold_status twofold_create(const twofold_options *options, twofold_upscaler **upscaler) {
	return create(options, false, upscaler);
}

twofold_status twofold_create_sequence(const twofold_options *options, twofold_upscaler **upscaler) {
	return create(options, true, upscaler);
}

twofold_status twofold_destroy(twofold_upscaler *upscaler) {
	TRY(begin());
	return twofoldGoDestroy((uintptr_t)upscaler, message);
}

twofold_status twofold_upscale(twofold_upscaler *upscaler, const twofold_frame *input, const twofold_frame *output) {
	twofold_frame our_input, our_output;
	TRY(begin());
	TRY(read_structure("input", &our_input, sizeof our_input, input));
	TRY(read_structure("output", &our_output, sizeof our_output, output));
	return twofoldGoUpscale((uintptr_t)upscaler, &our_input, NULL, &our_output, message);
}

twofold_status twofold_upscale_rendered(twofold_upscaler *upscaler, const twofold_rendered *input,
                                        const twofold_frame *output) {
	twofold_rendered our_input;
	twofold_frame our_colour, our_output;
	TRY(begin());
	TRY(read_structure("input", &our_input, sizeof our_input, input));
	TRY(read_structure("colour", &our_colour, sizeof our_colour, our_input.colour));
	TRY(read_structure("output", &our_output, sizeof our_output, output));
	if (our_input.motion == NULL || our_input.depth == NULL) {
		return fail(TWOFOLD_ERROR_ARGUMENT, "motion or depth", "is NULL");
	}
	return twofoldGoUpscale((uintptr_t)upscaler, &our_colour, &our_input, &our_output, message);
}

twofold_status twofold_jitter(uint64_t frame, float jitter[2]) {
	TRY(begin());
	if (jitter == NULL) {
		return fail(TWOFOLD_ERROR_ARGUMENT, "jitter", "is NULL");
	}
	twofoldGoJitter(frame, &jitter[0], &jitter[1]);
	return TWOFOLD_OK;
}

twofold_status twofold_list_devices(twofold_device_callback callback, void *context) {
	TRY(begin());
	return twofoldGoListDevices(callback, (uintptr_t)context, message);
}

twofold_status twofold_current_device(twofold_upscaler *upscaler, twofold_device_callback callback, void *context) {
	TRY(begin());
	return twofoldGoCurrentDevice((uintptr_t)upscaler, callback, (uintptr_t)context, message);
}
