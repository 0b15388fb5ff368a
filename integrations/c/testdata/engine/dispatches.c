/* Prints what the library would run on made-up devices, without Vulkan. Standard input has one case a line:
 *
 *     MODEL DEPTH  MAX_WIDTH MAX_HEIGHT WIDTH HEIGHT  MISSING_FEATURES VERSION VENDOR SHARED_BYTES SOFTWARE
 *     MIN_LANES MAX_LANES  SHAPE_COUNT [M N K OPERANDS]...
 *
 * For each, it prints a line for each stage of each kernel that the device can run.
 */
#include <inttypes.h>
#include <string.h>

#include "../../engine/src/internal.h"
#include "../check.h"

static uint32_t read_number(void) {
	uint32_t number;
	CHECK(scanf("%" SCNu32, &number) == 1);
	return number;
}

static VkExtent2D read_size(void) {
	uint32_t width = read_number();
	return (VkExtent2D){width, read_number()};
}

static void read_abilities(tfvk_abilities *abilities) {
	abilities->features = ~read_number();
	abilities->version = read_number();
	abilities->vendor = read_number();
	abilities->shared_bytes = read_number();
	abilities->software = read_number();
	abilities->min_lanes = read_number();
	abilities->max_lanes = read_number();
	abilities->shape_count = read_number();
	for (tfvk_shape *shape = abilities->shapes; shape < abilities->shapes + abilities->shape_count; shape++) {
		shape->m = read_number();
		shape->n = read_number();
		shape->k = read_number();
		shape->operands = (tfvk_element)read_number();
	}
}

/* A sum that is quick to match, and that any one wrong word changes. */
static uint32_t checksum(tfvk_words words) {
	uint32_t sum = 0;
	for (uint32_t i = 0; i < words.count; i++) {
		sum = 31 * sum + words.words[i];
	}
	return sum;
}

static void print_words(const uint32_t *words, uint32_t count) {
	for (uint32_t i = 0; i < count; i++) {
		printf("%s%" PRIu32, i == 0 ? " [" : " ", words[i]);
	}
	printf("]");
}

static void print_build(const tfvk_build *build, const tfvk_abilities *abilities, VkExtent2D largest, VkExtent2D size) {
	const tfvk_kernel *kernel = &tfvk_kernels[build->kernel];
	if (tfvk_lack(kernel, abilities) != NULL) {
		return;
	}
	tfvk_plan plan;
	tfvk_make_plan(&plan, build->network, largest);
	printf("%s: arena %" PRIu64 " weights %" PRIu32 "\n", kernel->name, plan.arena_bytes,
	       checksum(build->network->weights));
	for (uint32_t i = 0; i < build->network->stage_count; i++) {
		const tfvk_stage *stage = &build->network->stages[i];
		const tfvk_shader *shader = &tfvk_shaders[stage->shader];
		uint32_t words;
		uint32_t *spirv = tfvk_spirv_of(shader->module, abilities, &words);
		tfvk_dispatch dispatch = tfvk_dispatch_of(&plan, i, size);
		uint32_t constants[TFVK_MAX_CONSTANTS];
		tfvk_specialise(shader, abilities, constants);
		printf("%s: code %" PRIu32 " groups %" PRIu32 "x%" PRIu32, stage->name,
		       checksum((tfvk_words){spirv, words}), dispatch.groups_across, dispatch.groups_down);
		free(spirv);
		print_words(dispatch.push, stage->push.count);
		print_words(constants, shader->constants.count);
		printf("\n");
	}
}

int main(void) {
	char name[64];
	while (scanf("%63s", name) == 1) {
		const tfvk_model *model = tfvk_models;
		while (strcmp(model->name, name) != 0) {
			CHECK(++model < tfvk_models + tfvk_model_count);
		}
		uint32_t depth = read_number();
		VkExtent2D largest = read_size();
		VkExtent2D size = read_size();
		tfvk_abilities abilities;
		read_abilities(&abilities);
		for (const tfvk_build *build = model->builds; build < model->builds + model->build_count; build++) {
			if (build->depth == depth) {
				print_build(build, &abilities, largest, size);
			}
		}
	}
	return 0;
}
