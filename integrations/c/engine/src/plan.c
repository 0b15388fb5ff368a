/* Turns a network's formulas into sizes, places and dispatches. A test holds these equal to package plan's. */
#include <string.h>

#include "internal.h"

enum { ALIGNMENT = 256 };

static uint32_t evaluate(tfvk_formula formula, uint32_t side) {
	return (formula.multiply * side + formula.add) / formula.divide;
}

uint64_t tfvk_resource_bytes(const tfvk_resource *resource, VkExtent2D input) {
	uint64_t cells = (uint64_t)evaluate(resource->width, input.width) * evaluate(resource->height, input.height);
	return cells * resource->cell_bytes;
}

static bool live_together(const tfvk_resource *a, const tfvk_resource *b) {
	return a->first_stage <= b->last_stage && b->first_stage <= a->last_stage;
}

/* Each resource takes the lowest place that is free for as long as it lives. */
void tfvk_make_plan(tfvk_plan *plan, const tfvk_network *network, VkExtent2D largest_input) {
	uint64_t ends[TFVK_MAX_RESOURCES];
	plan->network = network;
	plan->arena_bytes = 0;
	for (uint32_t i = 0; i < network->resource_count; i++) {
		const tfvk_resource *resource = &network->resources[i];
		uint64_t bytes = (tfvk_resource_bytes(resource, largest_input) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
		uint64_t offset = 0;
		for (uint32_t other = 0; other < i;) {
			bool overlaps = offset < ends[other] && plan->offsets[other] < offset + bytes;
			if (overlaps && live_together(resource, &network->resources[other])) {
				offset = ends[other];
				other = 0; /* the new place may meet one that was already passed */
			} else {
				other++;
			}
		}
		plan->offsets[i] = offset;
		ends[i] = offset + bytes;
		if (ends[i] > plan->arena_bytes) {
			plan->arena_bytes = ends[i];
		}
	}
}

tfvk_dispatch tfvk_dispatch_of(const tfvk_plan *plan, uint32_t index, VkExtent2D input) {
	const tfvk_stage *stage = &plan->network->stages[index];
	tfvk_dispatch dispatch = {
	    .groups_across = evaluate(stage->groups_across, input.width),
	    .groups_down = evaluate(stage->groups_down, input.height),
	};
	memcpy(dispatch.push, stage->push.words, stage->push.count * sizeof *dispatch.push);
	for (const tfvk_grid *grid = stage->grids; grid < stage->grids + stage->grid_count; grid++) {
		const tfvk_resource *resource = &plan->network->resources[grid->resource];
		dispatch.push[grid->word] = (uint32_t)plan->offsets[grid->resource];
		dispatch.push[grid->word + 1] = evaluate(resource->width, input.width);
		dispatch.push[grid->word + 2] = evaluate(resource->height, input.height);
	}
	return dispatch;
}
