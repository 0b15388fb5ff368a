/* The functions of twofold_vk.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

enum { USUAL_FRAMES_IN_FLIGHT = 8 };

struct twofold_vk_upscaler {
	tfvk_device device;
	tfvk_images images;
	tfvk_program program;
	const tfvk_kernel *kernel;
	VkExtent2D largest_input;
	tfvk_history history;
};

twofold_vk_status twofold_vk_extend(const twofold_vk_info *info, VkDeviceCreateInfo *create_info,
                                    twofold_vk_additions *additions) {
	tfvk_adapter adapter;
	TFVK_TRY(tfvk_describe_adapter(&adapter, info));
	if (create_info == NULL || additions == NULL || additions->size < sizeof *additions) {
		return tfvk_fail(
		    &adapter, TWOFOLD_VK_ERROR_ARGUMENT,
		    "twofold_vk_extend needs a VkDeviceCreateInfo, and additions whose size field is their sizeof");
	}
	uint32_t offered;
	tfvk_abilities abilities;
	TFVK_TRY(tfvk_offered_features(&adapter, &offered));
	TFVK_TRY(tfvk_read_abilities(&adapter, offered, &abilities));

	uint32_t wanted = TFVK_ROUNDINGS | TFVK_UNFORMATTED_STORES;
	for (const tfvk_model *model = tfvk_models; model < tfvk_models + tfvk_model_count; model++) {
		for (uint32_t i = 0; i < model->build_count; i++) {
			const tfvk_kernel *kernel = &tfvk_kernels[model->builds[i].kernel];
			wanted |= tfvk_lack(kernel, &abilities) == NULL ? kernel->needs : 0;
		}
	}
	/* The memory model alone would outlaw the engine's own shaders that use atomics across the device. */
	if (wanted & TFVK_MEMORY_MODEL) {
		wanted |= TFVK_DEVICE_SCOPE;
	}
	return tfvk_enable_features(&adapter, wanted & offered, create_info, additions);
}

/* ---- Creating ---- */

static bool is_empty(const char *text) { return text == NULL || text[0] == '\0'; }

static twofold_vk_status read_options(const tfvk_adapter *adapter, twofold_vk_options *options,
                                      const twofold_vk_options *given) {
	TFVK_TRY(tfvk_read_structure(adapter, "twofold_vk_options", options, sizeof *options, given));
	if ((unsigned)options->depth > TWOFOLD_VK_DEPTH_DISTANCE || options->reserved != 0) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT,
		                 "depth must be a twofold_vk_depth, and reserved must be 0");
	}
	if (options->frames_in_flight > TFVK_MAX_FRAMES_IN_FLIGHT) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT, "frames_in_flight must be at most %d",
		                 TFVK_MAX_FRAMES_IN_FLIGHT);
	}

	if (options->frames_in_flight == 0) {
		options->frames_in_flight = USUAL_FRAMES_IN_FLIGHT;
	}
	if (options->input_format == VK_FORMAT_UNDEFINED) {
		options->input_format = VK_FORMAT_R8G8B8A8_UNORM;
	}
	if (options->output_format == VK_FORMAT_UNDEFINED) {
		options->output_format = options->input_format;
	}
	if (is_empty(options->model)) {
		options->model = "default";
	}
	if (is_empty(options->source)) {
		options->source = "auto";
	}
	if (is_empty(options->kernel) || strcmp(options->kernel, "auto") == 0) {
		options->kernel = NULL;
	}
	return TWOFOLD_VK_OK;
}

/* A list of names for a message. */
typedef struct names {
	char text[256];
} names;

static void add_name(names *list, const char *name) {
	size_t used = strlen(list->text);
	snprintf(list->text + used, sizeof list->text - used, "%s%s", used > 0 ? ", " : "", name);
}

static twofold_vk_status find_model(const tfvk_adapter *adapter, const char *name, tfvk_request *request) {
	names known = {""};
	for (const tfvk_model *model = tfvk_models; model < tfvk_models + tfvk_model_count; model++) {
		if (strcmp(model->name, name) == 0) {
			request->model = model;
			return TWOFOLD_VK_OK;
		}
		add_name(&known, model->name);
	}
	return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT, "the library was built with the models %s, and not \"%s\"",
	                 known.text, name);
}

static twofold_vk_status find_source(const tfvk_adapter *adapter, const char *name, tfvk_request *request) {
	const tfvk_model *model = request->model;
	names known = {""};
	for (const tfvk_source *source = model->sources; source < model->sources + model->source_count; source++) {
		if (strcmp(source->name, name) == 0) {
			request->parameters = source->parameters;
			return TWOFOLD_VK_OK;
		}
		add_name(&known, source->name);
	}
	return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT, "the source must be one of %s, and not \"%s\"", known.text,
	                 name);
}

static twofold_vk_status check_size(const tfvk_adapter *adapter, const tfvk_request *request) {
	const tfvk_model *model = request->model;
	VkExtent2D size = request->largest_input;
	uint64_t pixels = (uint64_t)size.width * size.height;
	if (pixels == 0 || pixels > model->max_pixels || size.width > model->max_side || size.height > model->max_side) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT,
		                 "for the model %s, max_width and max_height must be from 1 to %u, with at most %u pixels",
		                 model->name, (unsigned)model->max_side, (unsigned)model->max_pixels);
	}
	return TWOFOLD_VK_OK;
}

static twofold_vk_status open_upscaler(twofold_vk_upscaler *upscaler, const twofold_vk_options *given) {
	tfvk_device *device = &upscaler->device;
	twofold_vk_options options;
	TFVK_TRY(read_options(&device->adapter, &options, given));
	upscaler->largest_input = (VkExtent2D){options.max_width, options.max_height};
	tfvk_request request = {.largest_input = upscaler->largest_input, .kernel = options.kernel};
	TFVK_TRY(find_model(&device->adapter, options.model, &request));
	TFVK_TRY(find_source(&device->adapter, options.source, &request));
	TFVK_TRY(check_size(&device->adapter, &request));

	TFVK_TRY(tfvk_open_device(device));
	TFVK_TRY(tfvk_open_images(device, &upscaler->images, &options, request.model->temporal));
	request.depth = upscaler->images.depth;
	return tfvk_choose(device, &request, &upscaler->program, &upscaler->kernel);
}

twofold_vk_status twofold_vk_create(const twofold_vk_info *info, const twofold_vk_options *options,
                                    twofold_vk_upscaler **result) {
	if (result != NULL) {
		*result = NULL;
	}
	tfvk_adapter adapter;
	TFVK_TRY(tfvk_describe_adapter(&adapter, info));
	if (result == NULL) {
		return tfvk_fail(&adapter, TWOFOLD_VK_ERROR_ARGUMENT, "the place for the upscaler is NULL");
	}
	twofold_vk_upscaler *upscaler = calloc(1, sizeof *upscaler);
	if (upscaler == NULL) {
		return tfvk_result(&adapter, "calloc", VK_ERROR_OUT_OF_HOST_MEMORY);
	}
	upscaler->device.adapter = adapter;
	twofold_vk_status status = open_upscaler(upscaler, options);
	if (status == TWOFOLD_VK_OK) {
		*result = upscaler;
	} else {
		twofold_vk_destroy(upscaler);
	}
	return status;
}

void twofold_vk_destroy(twofold_vk_upscaler *upscaler) {
	if (upscaler != NULL && upscaler->device.handle != NULL) {
		tfvk_close_program(&upscaler->device, &upscaler->program);
		tfvk_close_images(&upscaler->device, &upscaler->images);
		tfvk_close_device(&upscaler->device);
	}
	free(upscaler);
}

/* ---- Describing ---- */

const char *twofold_vk_kernel(const twofold_vk_upscaler *upscaler) {
	return upscaler != NULL ? upscaler->kernel->name : NULL;
}

uint32_t twofold_vk_stage_count(const twofold_vk_upscaler *upscaler) {
	return upscaler != NULL ? upscaler->program.plan.network->stage_count + 2 : 0;
}

const char *twofold_vk_stage_name(const twofold_vk_upscaler *upscaler, uint32_t stage) {
	uint32_t count = twofold_vk_stage_count(upscaler);
	if (stage >= count) {
		return NULL;
	}
	if (stage == 0) {
		return "read";
	}
	return stage == count - 1 ? "write" : upscaler->program.plan.network->stages[stage - 1].name;
}

/* ---- Recording ---- */

static twofold_vk_status read_frame(const twofold_vk_upscaler *upscaler, twofold_vk_frame *frame,
                                    const twofold_vk_frame *given) {
	const twofold_vk_status refused = TWOFOLD_VK_ERROR_ARGUMENT;
	const tfvk_adapter *adapter = &upscaler->device.adapter;
	VkExtent2D largest = upscaler->largest_input;
	TFVK_TRY(tfvk_read_structure(adapter, "twofold_vk_frame", frame, sizeof *frame, given));
	if (frame->width == 0 && frame->height == 0) {
		frame->width = largest.width;
		frame->height = largest.height;
	}
	if (frame->exposure == 0) {
		frame->exposure = 1;
	}

	if (frame->width < 1 || frame->width > largest.width || frame->height < 1 || frame->height > largest.height) {
		return tfvk_fail(adapter, refused, "a frame of %ux%u is not from 1x1 to max_width by max_height, %ux%u",
		                 (unsigned)frame->width, (unsigned)frame->height, (unsigned)largest.width,
		                 (unsigned)largest.height);
	}
	if (frame->colour.view == VK_NULL_HANDLE || frame->output == VK_NULL_HANDLE) {
		return tfvk_fail(adapter, refused, "a frame needs colour.view and output");
	}
	if (frame->reserved != 0) {
		return tfvk_fail(adapter, refused, "reserved must be 0");
	}
	TFVK_TRY(tfvk_check_exposure(adapter, "exposure", frame->exposure));
	if (!upscaler->images.linear) { /* so that a change in these cannot reset a history */
		frame->exposure = 1;
		frame->pre_exposure = 1;
	}
	if (frame->timestamps != VK_NULL_HANDLE && upscaler->device.timestamp_bits == 0) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_UNSUPPORTED, "the queue family has no timestamps");
	}
	return upscaler->images.temporal ? tfvk_read_temporal_frame(adapter, frame) : TWOFOLD_VK_OK;
}

static void record_timestamp(const tfvk_device *device, VkCommandBuffer commands, const twofold_vk_frame *frame,
                             uint32_t stages_done) {
	if (frame->timestamps != VK_NULL_HANDLE) {
		uint32_t query = frame->first_timestamp + stages_done;
		device->vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, frame->timestamps, query);
	}
}

twofold_vk_status twofold_vk_record(twofold_vk_upscaler *upscaler, VkCommandBuffer commands,
                                    const twofold_vk_frame *given) {
	if (upscaler == NULL) {
		return TWOFOLD_VK_ERROR_ARGUMENT;
	}
	const tfvk_device *device = &upscaler->device;
	if (commands == NULL) {
		return tfvk_fail(&device->adapter, TWOFOLD_VK_ERROR_ARGUMENT, "the command buffer is NULL");
	}
	twofold_vk_frame frame;
	TFVK_TRY(read_frame(upscaler, &frame, given));

	const VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
	const VkPipelineStageFlags anything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	const tfvk_program *program = &upscaler->program;
	uint32_t count = twofold_vk_stage_count(upscaler);
	tfvk_bind_images(device, &upscaler->images, program, &frame);
	if (frame.timestamps != VK_NULL_HANDLE) {
		device->vkCmdResetQueryPool(commands, frame.timestamps, frame.first_timestamp, count + 1);
	}

	VkPipelineStageFlags reading = compute;
	if (upscaler->images.temporal) {
		reading |= VK_PIPELINE_STAGE_TRANSFER_BIT;
	}
	tfvk_barrier(device, commands, anything, reading);
	record_timestamp(device, commands, &frame, 0);
	if (upscaler->images.temporal) {
		tfvk_follow(&upscaler->history, &frame);
		tfvk_record_parameters(device, commands, program, &frame);
	}
	tfvk_record_images(device, commands, &upscaler->images, TFVK_READ, &program->plan, &frame);
	tfvk_barrier(device, commands, reading, compute);
	record_timestamp(device, commands, &frame, 1);

	for (uint32_t stage = 0; stage < program->plan.network->stage_count; stage++) {
		tfvk_record_stage(device, commands, program, stage, (VkExtent2D){frame.width, frame.height});
		tfvk_barrier(device, commands, compute, compute);
		record_timestamp(device, commands, &frame, 2 + stage);
	}

	tfvk_record_images(device, commands, &upscaler->images, TFVK_WRITE, &program->plan, &frame);
	tfvk_barrier(device, commands, compute, anything);
	record_timestamp(device, commands, &frame, count);
	return TWOFOLD_VK_OK;
}
