/* Chooses a kernel. All of them give the same bytes, so the clock ranks them. Vulkan promises no precision for matrix
 * units, and compilers have faults, so the winner must then reproduce known answers before it is used. */
#include <string.h>

#include "internal.h"

typedef struct candidate {
	const tfvk_build *build;
	const tfvk_kernel *kernel;
	bool contends;  /* whether it is timed */
	uint64_t ticks; /* of its quickest run, or UINT64_MAX */
} candidate;

typedef struct candidates {
	candidate each[TFVK_MAX_KERNELS];
	uint32_t count;
} candidates;

/* After these failures, another kernel may still work. */
static bool is_kernels_fault(twofold_vk_status status) {
	return status == TWOFOLD_VK_ERROR_INEXACT || status == TWOFOLD_VK_ERROR_VULKAN;
}

/* ---- Who can run ---- */

static bool is_called(const tfvk_kernel *kernel, const char *name) {
	return name == NULL || strcmp(name, kernel->name) == 0 || strcmp(name, kernel->family) == 0;
}

static const char *lack_of(const tfvk_device *device, const tfvk_request *request, const candidate *c) {
	tfvk_plan plan;
	tfvk_make_plan(&plan, c->build->network, request->largest_input);
	if (plan.arena_bytes > device->adapter.max_buffer_bytes) {
		return "a larger buffer than the device allows, at this max_width and max_height";
	}
	return tfvk_lack(c->kernel, &device->abilities);
}

/* Compiling a kernel takes seconds, and there is only the caller's thread to do it. So only the likeliest two are
 * timed, and none against a kernel that was written for this very make of GPU. */
static void pick_contenders(candidates *all, uint32_t present) {
	uint32_t places = all->count > 0 && all->each[0].kernel->vendor != 0 ? 1 : 2;
	for (candidate *c = all->each; c < all->each + all->count && places > 0; c++) {
		c->contends = (c->kernel->yields_to & present) == 0;
		places -= c->contends;
	}
}

static twofold_vk_status list_candidates(const tfvk_device *device, const tfvk_request *request, candidates *all) {
	const tfvk_model *model = request->model;
	const char *last_refused = NULL;
	const char *last_lack = NULL;
	uint32_t present = 0; /* a bit for each kernel */
	for (const tfvk_build *build = model->builds; build < model->builds + model->build_count; build++) {
		candidate c = {.build = build, .kernel = &tfvk_kernels[build->kernel], .ticks = UINT64_MAX};
		if (build->depth != request->depth || !is_called(c.kernel, request->kernel)) {
			continue;
		}
		const char *lack = lack_of(device, request, &c);
		if (lack == NULL) {
			all->each[all->count++] = c;
			present |= 1u << build->kernel;
		} else {
			last_refused = c.kernel->name;
			last_lack = lack;
		}
	}
	pick_contenders(all, present);

	if (all->count > 0) {
		return TWOFOLD_VK_OK;
	}
	if (last_refused == NULL) {
		return tfvk_fail(&device->adapter, TWOFOLD_VK_ERROR_ARGUMENT, "the model %s has no kernel called \"%s\"",
		                 model->name, request->kernel);
	}
	return tfvk_fail(&device->adapter, TWOFOLD_VK_ERROR_UNSUPPORTED, "the kernel %s needs %s", last_refused, last_lack);
}

/* ---- The race ---- */

enum {
	RACE_SIDE = 768, /* enough to fill a large GPU, and quick enough on a small one */
	ROUNDS = 3       /* a GPU that has idled takes a while to raise its clocks, which would wrong whoever is first */
};

typedef struct race {
	VkExtent2D input;
	VkQueryPool clock;
	tfvk_program programs[TFVK_MAX_KERNELS];
} race;

static twofold_vk_status time_frame(const tfvk_device *device, const race *r, const tfvk_program *program,
                                    uint64_t *quickest) {
	VkCommandBuffer commands = device->commands;
	TFVK_TRY(tfvk_begin(device));
	device->vkCmdResetQueryPool(commands, r->clock, 0, 2);
	device->vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, r->clock, 0);
	for (uint32_t stage = 0; stage < program->plan.network->stage_count; stage++) {
		tfvk_record_stage(device, commands, program, stage, r->input);
		tfvk_barrier(device, commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
	}
	device->vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, r->clock, 1);
	TFVK_TRY(tfvk_run(device));

	uint64_t times[2];
	TFVK_TRY(TFVK_CALL(device, vkGetQueryPoolResults, device->handle, r->clock, 0, 2, sizeof times, times,
	                   sizeof times[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
	uint64_t ticks = (times[1] - times[0]) & (UINT64_MAX >> (64 - device->timestamp_bits));
	if (ticks < *quickest) {
		*quickest = ticks;
	}
	return TWOFOLD_VK_OK;
}

static twofold_vk_status time_contenders(tfvk_device *device, const tfvk_request *request, candidates *all, race *r) {
	VkQueryPoolCreateInfo clock = {
	    .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
	    .queryType = VK_QUERY_TYPE_TIMESTAMP,
	    .queryCount = 2,
	};
	TFVK_CREATE(device, vkCreateQueryPool, &clock, &r->clock);

	for (uint32_t i = 0; i < all->count; i++) {
		candidate *c = &all->each[i];
		if (!c->contends) {
			continue;
		}
		twofold_vk_status status =
		    tfvk_open_program(device, &r->programs[i], c->build->network, r->input, request->parameters);
		if (is_kernels_fault(status)) {
			c->contends = false;
		} else {
			TFVK_TRY(status);
		}
	}
	for (uint32_t turn = 0; turn < ROUNDS * all->count; turn++) {
		uint32_t i = turn % all->count;
		if (all->each[i].contends) {
			TFVK_TRY(time_frame(device, r, &r->programs[i], &all->each[i].ticks));
		}
	}
	return TWOFOLD_VK_OK;
}

/* Puts the quickest first. Those that were not timed keep their order. */
static twofold_vk_status rank(tfvk_device *device, const tfvk_request *request, candidates *all) {
	uint32_t contenders = 0;
	for (uint32_t i = 0; i < all->count; i++) {
		contenders += all->each[i].contends;
	}
	/* A software device is for tests, and would take minutes. */
	if (contenders < 2 || device->timestamp_bits == 0 || device->abilities.software) {
		return TWOFOLD_VK_OK;
	}

	race r = {.input = request->largest_input};
	r.input.width = r.input.width < RACE_SIDE ? r.input.width : RACE_SIDE;
	r.input.height = r.input.height < RACE_SIDE ? r.input.height : RACE_SIDE;
	twofold_vk_status status = time_contenders(device, request, all, &r);
	for (uint32_t i = 0; i < all->count; i++) {
		tfvk_close_program(device, &r.programs[i]);
	}
	device->vkDestroyQueryPool(device->handle, r.clock, device->allocator);

	for (uint32_t sorted = 1; sorted < all->count; sorted++) {
		for (uint32_t i = sorted; i > 0 && all->each[i].ticks < all->each[i - 1].ticks; i--) {
			candidate quicker = all->each[i];
			all->each[i] = all->each[i - 1];
			all->each[i - 1] = quicker;
		}
	}
	return status;
}

/* ---- The self-check ---- */

/* One run of a check. Each stage's result is copied out before a later stage can take its place. */
typedef struct trial {
	const tfvk_check *check;
	VkExtent2D input;
	tfvk_program program;
	tfvk_buffer results;
	void *mapped_results;
} trial;

static uint32_t result_of(const trial *t, uint32_t index) {
	const tfvk_stage *stage = &t->check->network->stages[index];
	return stage->grids[stage->grid_count - 1].resource;
}

static VkDeviceSize result_bytes(const trial *t, uint32_t stage) {
	return tfvk_resource_bytes(&t->check->network->resources[result_of(t, stage)], t->input);
}

static void record_trial(const tfvk_device *device, const trial *t, const tfvk_known_frame *frame) {
	const VkPipelineStageFlags both = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
	const tfvk_network *network = t->check->network;
	const uint64_t *offsets = t->program.plan.offsets;
	VkCommandBuffer commands = device->commands;
	VkBuffer arena = t->program.arena.handle;

	tfvk_upload(device, commands, arena, offsets[network->input], frame->input);
	tfvk_upload(device, commands, t->program.parameters.handle, 0, frame->parameters);
	VkBufferCopy copy = {.dstOffset = 0};
	for (uint32_t stage = 0; stage < network->stage_count; stage++) {
		tfvk_barrier(device, commands, both, both);
		tfvk_record_stage(device, commands, &t->program, stage, t->input);
		tfvk_barrier(device, commands, both, both);
		copy.srcOffset = offsets[result_of(t, stage)];
		copy.size = result_bytes(t, stage);
		device->vkCmdCopyBuffer(commands, arena, t->results.handle, 1, &copy);
		copy.dstOffset += copy.size;
	}
}

static uint64_t fnv1a(const unsigned char *bytes, VkDeviceSize count) {
	uint64_t hash = UINT64_C(0xcbf29ce484222325);
	for (VkDeviceSize i = 0; i < count; i++) {
		hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
	}
	return hash;
}

static twofold_vk_status check_frame(const tfvk_device *device, const candidate *c, const trial *t,
                                     const tfvk_known_frame *frame) {
	TFVK_TRY(tfvk_begin(device));
	record_trial(device, t, frame);
	TFVK_TRY(tfvk_run(device));

	const tfvk_network *network = t->check->network;
	const unsigned char *result = t->mapped_results;
	for (uint32_t stage = 0; stage < network->stage_count; stage++) {
		if (fnv1a(result, result_bytes(t, stage)) != frame->hashes[stage]) {
			return tfvk_fail(&device->adapter, TWOFOLD_VK_ERROR_INEXACT,
			                 "the kernel %s failed the self-check: its stage %s differs from the reference",
			                 c->kernel->name, network->stages[stage].name);
		}
		result += result_bytes(t, stage);
	}
	return TWOFOLD_VK_OK;
}

static twofold_vk_status run_trial(tfvk_device *device, const candidate *c, trial *t) {
	const tfvk_check *check = t->check;
	VkDeviceSize total = 0;
	for (uint32_t stage = 0; stage < check->network->stage_count; stage++) {
		total += result_bytes(t, stage);
	}
	TFVK_TRY(tfvk_open_program(device, &t->program, check->network, t->input, check->frames[0].parameters));
	TFVK_TRY(tfvk_open_buffer(device, &t->results, total, TFVK_ON_HOST));
	TFVK_TRY(
	    TFVK_CALL(device, vkMapMemory, device->handle, t->results.memory, 0, VK_WHOLE_SIZE, 0, &t->mapped_results));
	for (uint32_t i = 0; i < check->frame_count; i++) {
		TFVK_TRY(check_frame(device, c, t, &check->frames[i]));
	}
	return TWOFOLD_VK_OK;
}

static twofold_vk_status self_check(tfvk_device *device, const candidate *c) {
	for (const tfvk_check *check = c->build->checks; check < c->build->checks + c->build->check_count; check++) {
		trial t = {.check = check, .input = {check->width, check->height}};
		twofold_vk_status status = run_trial(device, c, &t);
		tfvk_close_buffer(device, &t.results);
		tfvk_close_program(device, &t.program);
		TFVK_TRY(status);
	}
	return TWOFOLD_VK_OK;
}

twofold_vk_status tfvk_choose(tfvk_device *device, const tfvk_request *request, tfvk_program *program,
                              const tfvk_kernel **kernel) {
	candidates all = {.count = 0};
	TFVK_TRY(list_candidates(device, request, &all));
	TFVK_TRY(rank(device, request, &all));

	const candidate *c = all.each;
	twofold_vk_status status = self_check(device, c);
	while (is_kernels_fault(status) && c + 1 < all.each + all.count) {
		status = self_check(device, ++c);
	}
	TFVK_TRY(status);

	*kernel = c->kernel;
	tfvk_keep_pipelines_of(device, c->build->network);
	return tfvk_open_program(device, program, c->build->network, request->largest_input,
	                         request->parameters);
}
