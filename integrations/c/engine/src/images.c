/* The two stages between the engine's images and the network's pixels. ../shaders has their code. */
#include "internal.h"

/* These mirror ../shaders/images.glsl. */
enum { ARENA_BINDING, COLOUR_BINDING, OUTPUT_BINDING, MOTION_BINDING, DEPTH_BINDING, BINDING_COUNT };
enum { GROUP_WIDTH = 32, GROUP_HEIGHT = 16 };
typedef enum coding { INTEGERS, SRGB, DISPLAY_FLOATS, LINEAR_FLOATS } coding;

typedef struct push_constants {
	uint32_t width, height;
	uint32_t input_offset, output_offset;
	float exposure, inverse_exposure;
	float motion_scale[2];
} push_constants;

struct tfvk_format {
	VkFormat format;
	coding coding;
	uint32_t white;          /* the largest integer */
	const tfvk_words *write; /* NULL if it cannot be an output */
};

/* GLSL has no name for the formats that begin with blue. */
static const tfvk_format formats[] = {
    {VK_FORMAT_R8G8B8A8_UNORM, INTEGERS, 255, &tfvk_spirv_write_rgba8},
    {VK_FORMAT_B8G8R8A8_UNORM, INTEGERS, 255, &tfvk_spirv_write_unformatted},
    {VK_FORMAT_R8G8B8A8_SRGB, SRGB, 255, NULL},
    {VK_FORMAT_B8G8R8A8_SRGB, SRGB, 255, NULL},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, INTEGERS, 1023, &tfvk_spirv_write_rgb10_a2},
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, INTEGERS, 1023, &tfvk_spirv_write_unformatted},
    {VK_FORMAT_R16G16B16A16_UNORM, INTEGERS, 65535, &tfvk_spirv_write_rgba16},
    {VK_FORMAT_R16G16B16A16_SFLOAT, DISPLAY_FLOATS, 65535, &tfvk_spirv_write_rgba16f},
    {VK_FORMAT_B10G11R11_UFLOAT_PACK32, DISPLAY_FLOATS, 65535, NULL},
};

static const tfvk_format *find_format(VkFormat format) {
	for (uint32_t i = 0; i < TFVK_COUNT(formats); i++) {
		if (formats[i].format == format) {
			return &formats[i];
		}
	}
	return NULL;
}

static bool holds_floats(const tfvk_format *format) { return format->coding == DISPLAY_FLOATS; }

static twofold_vk_status check_output(const tfvk_device *device, const tfvk_format *output) {
	const tfvk_adapter *adapter = &device->adapter;
	VkFormatProperties properties;
	adapter->vkGetPhysicalDeviceFormatProperties(adapter->info.physical_device, output->format, &properties);
	if (!(properties.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_UNSUPPORTED, "the device has no storage images of output_format %d",
		                 (int)output->format);
	}
	if (output->write == &tfvk_spirv_write_unformatted && !(device->abilities.features & TFVK_UNFORMATTED_STORES)) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_UNSUPPORTED, "output_format %d needs %s", (int)output->format,
		                 tfvk_feature_name(TFVK_UNFORMATTED_STORES));
	}
	return TWOFOLD_VK_OK;
}

static twofold_vk_status choose_formats(const tfvk_adapter *adapter, tfvk_images *images,
                                        const twofold_vk_options *options) {
	const twofold_vk_status refused = TWOFOLD_VK_ERROR_ARGUMENT;
	const tfvk_format *input = find_format(options->input_format);
	const tfvk_format *output = find_format(options->output_format);
	if (input == NULL) {
		return tfvk_fail(adapter, refused, "input_format %d is not one that twofold_vk.h lists",
		                 (int)options->input_format);
	}
	if (output != NULL && output->coding == SRGB) {
		return tfvk_fail(adapter, refused, "a shader cannot store into an SRGB view: give a UNORM one as the output");
	}
	if (output == NULL || output->write == NULL) {
		return tfvk_fail(adapter, refused, "output_format %d is not one that twofold_vk.h lists for an output",
		                 (int)options->output_format);
	}

	if ((unsigned)options->encoding > TWOFOLD_VK_ENCODING_LINEAR) {
		return tfvk_fail(adapter, refused, "%d is not a twofold_vk_encoding", (int)options->encoding);
	}
	if (options->encoding == TWOFOLD_VK_ENCODING_DEFAULT && holds_floats(input)) {
		return tfvk_fail(adapter, refused,
		                 "an input of floats needs an encoding: linear light, or coded for a display");
	}
	images->linear = options->encoding == TWOFOLD_VK_ENCODING_LINEAR;
	if (images->linear && !(holds_floats(input) && holds_floats(output))) {
		return tfvk_fail(adapter, refused, "the linear encoding needs an input and an output of floats");
	}
	images->input_format = input;
	images->output_format = output;
	images->depth = input->white == 255 && output->white == 255 ? 8 : 16;
	return TWOFOLD_VK_OK;
}

twofold_vk_status tfvk_check_exposure(const tfvk_adapter *adapter, const char *name, float exposure) {
	if (exposure >= 1e-15f && exposure <= 1e15f) {
		return TWOFOLD_VK_OK;
	}
	return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT, "%s is %g, and not from 1e-15 to 1e15", name,
	                 (double)exposure);
}

static twofold_vk_status compile(const tfvk_device *device, tfvk_images *images, tfvk_direction direction,
                                 twofold_vk_depth depth) {
	const tfvk_format *format = images->output_format;
	const tfvk_words *spirv = format->write;
	if (direction == TFVK_READ) {
		format = images->input_format;
		spirv = images->temporal ? &tfvk_spirv_read_temporal : &tfvk_spirv_read;
	}
	uint32_t constants[] = {images->depth, images->linear ? LINEAR_FLOATS : format->coding, format->white, depth};
	tfvk_words specialisation = {constants, TFVK_COUNT(constants)};
	return tfvk_create_pipeline(device, &images->layout, *spirv, specialisation, 0, &images->pipelines[direction]);
}

twofold_vk_status tfvk_open_images(const tfvk_device *device, tfvk_images *images, const twofold_vk_options *options,
                                   bool temporal) {
	images->temporal = temporal;
	TFVK_TRY(choose_formats(&device->adapter, images, options));
	TFVK_TRY(check_output(device, images->output_format));

	images->layout.binding_count = temporal ? BINDING_COUNT : MOTION_BINDING;
	images->layout.types[ARENA_BINDING] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
	images->layout.types[COLOUR_BINDING] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
	images->layout.types[OUTPUT_BINDING] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
	images->layout.types[MOTION_BINDING] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
	images->layout.types[DEPTH_BINDING] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
	TFVK_TRY(tfvk_open_layout(device, &images->layout));
	TFVK_TRY(compile(device, images, TFVK_READ, options->depth));
	TFVK_TRY(compile(device, images, TFVK_WRITE, options->depth));
	images->set_count = options->frames_in_flight;
	return tfvk_create_sets(device, &images->layout, images->set_count, &images->pool, images->sets);
}

void tfvk_close_images(const tfvk_device *device, tfvk_images *images) {
	device->vkDestroyDescriptorPool(device->handle, images->pool, device->allocator);
	device->vkDestroyPipeline(device->handle, images->pipelines[TFVK_WRITE], device->allocator);
	device->vkDestroyPipeline(device->handle, images->pipelines[TFVK_READ], device->allocator);
	tfvk_close_layout(device, &images->layout);
}

static VkDescriptorImageInfo describe(twofold_vk_input input) {
	bool is_stated = input.layout != VK_IMAGE_LAYOUT_UNDEFINED;
	VkImageLayout layout = is_stated ? input.layout : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
	return (VkDescriptorImageInfo){.imageView = input.view, .imageLayout = layout};
}

void tfvk_bind_images(const tfvk_device *device, tfvk_images *images, const tfvk_program *program,
                      const twofold_vk_frame *frame) {
	images->current_set = (images->current_set + 1) % images->set_count;
	VkDescriptorBufferInfo arena = {.buffer = program->arena.handle, .range = VK_WHOLE_SIZE};
	VkDescriptorImageInfo views[BINDING_COUNT] = {
	    [COLOUR_BINDING] = describe(frame->colour),
	    [OUTPUT_BINDING] = {.imageView = frame->output, .imageLayout = VK_IMAGE_LAYOUT_GENERAL},
	    [MOTION_BINDING] = describe(frame->motion),
	    [DEPTH_BINDING] = describe(frame->depth),
	};
	VkWriteDescriptorSet writes[BINDING_COUNT];
	for (uint32_t binding = 0; binding < BINDING_COUNT; binding++) {
		writes[binding] = (VkWriteDescriptorSet){
		    .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
		    .dstSet = images->sets[images->current_set],
		    .dstBinding = binding,
		    .descriptorCount = 1,
		    .descriptorType = images->layout.types[binding],
		    .pImageInfo = &views[binding], /* the type decides which of these two Vulkan reads */
		    .pBufferInfo = &arena,
		};
	}
	device->vkUpdateDescriptorSets(device->handle, images->layout.binding_count, writes, 0, NULL);
}

void tfvk_record_images(const tfvk_device *device, VkCommandBuffer commands, const tfvk_images *images,
                        tfvk_direction direction, const tfvk_plan *plan, const twofold_vk_frame *frame) {
	push_constants push = {
	    .width = frame->width,
	    .height = frame->height,
	    .input_offset = (uint32_t)plan->offsets[plan->network->input],
	    .output_offset = (uint32_t)plan->offsets[plan->network->output],
	    .exposure = frame->exposure,
	    .inverse_exposure = 1 / frame->exposure,
	    .motion_scale = {frame->motion_scale[0], frame->motion_scale[1]},
	};
	uint32_t scale = direction == TFVK_READ ? 1 : 2;
	uint32_t groups_across = (scale * frame->width + GROUP_WIDTH - 1) / GROUP_WIDTH;
	uint32_t groups_down = (scale * frame->height + GROUP_HEIGHT - 1) / GROUP_HEIGHT;

	VkPipelineLayout layout = images->layout.pipeline;
	const VkDescriptorSet *set = &images->sets[images->current_set];
	device->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, images->pipelines[direction]);
	device->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, set, 0, NULL);
	device->vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof push, &push);
	device->vkCmdDispatch(commands, groups_across, groups_down, 1);
}
