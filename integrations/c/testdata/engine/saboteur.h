/* Stands between the library and Vulkan, and makes things go wrong on request. */
#ifndef SABOTEUR_H
#define SABOTEUR_H

#include "host.h"

typedef struct sabotage {
	/* Every call that can fail is counted, calloc too, and one of them fails. */
	int calls;
	int failing_call; /* from 1 on */
	VkResult failure;
	const char *failed; /* the name of the function, once it has */

	unsigned wrong_results; /* a bit for each result that is read back, from the lowest on: whether it is wrong */
	unsigned char *mapped;  /* where the next result will arrive */

	bool hardware;  /* the device claims to be a discrete GPU */
	int timings;    /* how many times the clock has been read */
	int quick_turn; /* the one reading, from 1 on, that shows a short time */

	int dispatches;
	int held; /* blocks of memory, shader modules and pipelines that the library has made and not freed */
} sabotage;

extern sabotage saboteur;

PFN_vkVoidFunction VKAPI_CALL sabotaged_function(VkInstance instance, const char *name);

/* Call this before the device is destroyed. */
void destroy_kept_shaders(VkDevice device);

#endif
