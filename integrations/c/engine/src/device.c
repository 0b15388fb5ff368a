/* The engine's device, and the plain Vulkan objects that the library makes on it. */
#include <stdlib.h>

#include "internal.h"

static twofold_vk_status load_functions(tfvk_device *device) {
#define LOAD(name)                                                                                                     \
	device->name = (PFN_##name)device->adapter.vkGetDeviceProcAddr(device->adapter.info.device, #name);                \
	if (device->name == NULL) {                                                                                        \
		return tfvk_fail(&device->adapter, TWOFOLD_VK_ERROR_UNSUPPORTED, "the device has no %s", #name);               \
	}
	TFVK_DEVICE_FUNCTIONS(LOAD)
	return TWOFOLD_VK_OK;
}

static twofold_vk_status read_queue_family(tfvk_device *device) {
	const tfvk_adapter *adapter = &device->adapter;
	VkQueueFamilyProperties families[32];
	uint32_t count = TFVK_COUNT(families);
	adapter->vkGetPhysicalDeviceQueueFamilyProperties(adapter->info.physical_device, &count, families);
	uint32_t family = adapter->info.queue_family;
	if (family >= count || !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT, "queue family %u does not compute", (unsigned)family);
	}
	device->timestamp_bits = families[family].timestampValidBits;
	return TWOFOLD_VK_OK;
}

static twofold_vk_status create_commands(tfvk_device *device) {
	VkCommandPoolCreateInfo pool = {
	    .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
	    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
	    .queueFamilyIndex = device->adapter.info.queue_family,
	};
	TFVK_CREATE(device, vkCreateCommandPool, &pool, &device->pool);
	VkCommandBufferAllocateInfo commands = {
	    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
	    .commandPool = device->pool,
	    .commandBufferCount = 1,
	};
	return TFVK_CALL(device, vkAllocateCommandBuffers, device->handle, &commands, &device->commands);
}

twofold_vk_status tfvk_open_device(tfvk_device *device) {
	const tfvk_adapter *adapter = &device->adapter;
	const twofold_vk_info *info = &adapter->info;
	if (info->device == NULL || info->queue == NULL || info->device_create_info == NULL) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT,
		                 "twofold_vk_info needs device, queue and device_create_info");
	}
	TFVK_TRY(read_queue_family(device));
	TFVK_TRY(
	    tfvk_read_abilities(adapter, tfvk_enabled_features(adapter, info->device_create_info), &device->abilities));
	TFVK_TRY(load_functions(device));
	device->pipelines = calloc(tfvk_shader_count, sizeof *device->pipelines);
	if (device->pipelines == NULL) {
		return tfvk_result(adapter, "calloc", VK_ERROR_OUT_OF_HOST_MEMORY);
	}
	device->handle = info->device; /* from here on, there may be objects to destroy */
	device->allocator = info->allocator;
	TFVK_TRY(create_commands(device));

	tfvk_layout *layout = &device->network_layout;
	layout->binding_count = tfvk_shader_interface.binding_count;
	for (uint32_t i = 0; i < layout->binding_count; i++) {
		layout->types[i] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
	}
	layout->types[tfvk_shader_interface.parameters_binding] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
	return tfvk_open_layout(device, layout);
}

void tfvk_close_device(tfvk_device *device) {
	if (device->handle == NULL) {
		return;
	}
	for (uint32_t i = 0; i < tfvk_shader_count; i++) {
		device->vkDestroyPipeline(device->handle, device->pipelines[i], device->allocator);
	}
	free(device->pipelines);
	tfvk_close_layout(device, &device->network_layout);
	device->vkDestroyCommandPool(device->handle, device->pool, device->allocator);
}

/* ---- Buffers ---- */

/* Vulkan guarantees a buffer a type of either kind, and lists the better ones first. */
static uint32_t memory_type(const tfvk_adapter *adapter, uint32_t allowed, tfvk_place place) {
	VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
	if (place == TFVK_ON_HOST) {
		wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
	}
	VkPhysicalDeviceMemoryProperties memory;
	adapter->vkGetPhysicalDeviceMemoryProperties(adapter->info.physical_device, &memory);
	for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
		if ((allowed >> i & 1) && (memory.memoryTypes[i].propertyFlags & wanted) == wanted) {
			return i;
		}
	}
	return 0;
}

twofold_vk_status tfvk_open_buffer(const tfvk_device *device, tfvk_buffer *buffer, VkDeviceSize bytes,
                                   tfvk_place place) {
	VkBufferCreateInfo create_info = {
	    .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
	    .size = bytes,
	    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
	             VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
	};
	TFVK_CREATE(device, vkCreateBuffer, &create_info, &buffer->handle);
	VkMemoryRequirements needs;
	device->vkGetBufferMemoryRequirements(device->handle, buffer->handle, &needs);
	VkMemoryAllocateInfo allocation = {
	    .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
	    .allocationSize = needs.size,
	    .memoryTypeIndex = memory_type(&device->adapter, needs.memoryTypeBits, place),
	};
	TFVK_CREATE(device, vkAllocateMemory, &allocation, &buffer->memory);
	return TFVK_CALL(device, vkBindBufferMemory, device->handle, buffer->handle, buffer->memory, 0);
}

void tfvk_close_buffer(const tfvk_device *device, tfvk_buffer *buffer) {
	device->vkDestroyBuffer(device->handle, buffer->handle, device->allocator);
	device->vkFreeMemory(device->handle, buffer->memory, device->allocator);
	*buffer = (tfvk_buffer){VK_NULL_HANDLE, VK_NULL_HANDLE};
}

/* ---- Pipelines and what they take ---- */

twofold_vk_status tfvk_open_layout(const tfvk_device *device, tfvk_layout *layout) {
	VkDescriptorSetLayoutBinding bindings[TFVK_MAX_BINDINGS];
	for (uint32_t i = 0; i < layout->binding_count; i++) {
		bindings[i] = (VkDescriptorSetLayoutBinding){
		    .binding = i,
		    .descriptorType = layout->types[i],
		    .descriptorCount = 1,
		    .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
		};
	}
	VkDescriptorSetLayoutCreateInfo set = {
	    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
	    .bindingCount = layout->binding_count,
	    .pBindings = bindings,
	};
	TFVK_CREATE(device, vkCreateDescriptorSetLayout, &set, &layout->set);

	VkPushConstantRange push = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = 4 * TFVK_PUSH_WORDS};
	VkPipelineLayoutCreateInfo pipeline = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
	    .setLayoutCount = 1,
	    .pSetLayouts = &layout->set,
	    .pushConstantRangeCount = 1,
	    .pPushConstantRanges = &push,
	};
	TFVK_CREATE(device, vkCreatePipelineLayout, &pipeline, &layout->pipeline);
	return TWOFOLD_VK_OK;
}

void tfvk_close_layout(const tfvk_device *device, tfvk_layout *layout) {
	device->vkDestroyPipelineLayout(device->handle, layout->pipeline, device->allocator);
	device->vkDestroyDescriptorSetLayout(device->handle, layout->set, device->allocator);
}

twofold_vk_status tfvk_create_sets(const tfvk_device *device, const tfvk_layout *layout, uint32_t count,
                                   VkDescriptorPool *pool, VkDescriptorSet *sets) {
	VkDescriptorPoolSize sizes[TFVK_MAX_BINDINGS];
	for (uint32_t i = 0; i < layout->binding_count; i++) {
		sizes[i] = (VkDescriptorPoolSize){.type = layout->types[i], .descriptorCount = count};
	}
	VkDescriptorPoolCreateInfo create_info = {
	    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
	    .maxSets = count,
	    .poolSizeCount = layout->binding_count,
	    .pPoolSizes = sizes,
	};
	TFVK_CREATE(device, vkCreateDescriptorPool, &create_info, pool);

	VkDescriptorSetLayout layouts[TFVK_MAX_FRAMES_IN_FLIGHT];
	for (uint32_t i = 0; i < count; i++) {
		layouts[i] = layout->set;
	}
	VkDescriptorSetAllocateInfo allocation = {
	    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
	    .descriptorPool = *pool,
	    .descriptorSetCount = count,
	    .pSetLayouts = layouts,
	};
	return TFVK_CALL(device, vkAllocateDescriptorSets, device->handle, &allocation, sets);
}

twofold_vk_status tfvk_create_pipeline(const tfvk_device *device, const tfvk_layout *layout, tfvk_words spirv,
                                       tfvk_words constants, uint32_t lanes, VkPipeline *pipeline) {
	VkShaderModuleCreateInfo code = {
	    .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
	    .codeSize = 4 * (size_t)spirv.count,
	    .pCode = spirv.words,
	};
	VkShaderModule module;
	TFVK_CREATE(device, vkCreateShaderModule, &code, &module);

	VkSpecializationMapEntry entries[TFVK_MAX_CONSTANTS];
	for (uint32_t i = 0; i < constants.count; i++) {
		entries[i] = (VkSpecializationMapEntry){.constantID = i, .offset = 4 * i, .size = 4};
	}
	VkSpecializationInfo specialisation = {
	    .mapEntryCount = constants.count,
	    .pMapEntries = entries,
	    .dataSize = 4 * (size_t)constants.count,
	    .pData = constants.words,
	};
	VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
	    .requiredSubgroupSize = lanes,
	};
	VkPipelineShaderStageCreateInfo stage = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
	    .pNext = lanes != 0 && device->abilities.chooses_lanes ? &subgroup : NULL,
	    .flags = lanes != 0 ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0,
	    .stage = VK_SHADER_STAGE_COMPUTE_BIT,
	    .module = module,
	    .pName = "main",
	    .pSpecializationInfo = &specialisation,
	};
	VkComputePipelineCreateInfo create_info = {
	    .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
	    .stage = stage,
	    .layout = layout->pipeline,
	};
	VkPipelineCache cache = device->adapter.info.pipeline_cache;
	twofold_vk_status status = TFVK_CALL(device, vkCreateComputePipelines, device->handle, cache, 1, &create_info,
	                                     device->allocator, pipeline);
	if (status != TWOFOLD_VK_OK) {
		*pipeline = VK_NULL_HANDLE;
	}
	device->vkDestroyShaderModule(device->handle, module, device->allocator);
	return status;
}

/* ---- Commands ---- */

twofold_vk_status tfvk_begin(const tfvk_device *device) {
	VkCommandBufferBeginInfo begin = {
	    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
	    .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
	};
	return TFVK_CALL(device, vkBeginCommandBuffer, device->commands, &begin);
}

twofold_vk_status tfvk_run(const tfvk_device *device) {
	tfvk_barrier(device, device->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
	             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT);
	TFVK_TRY(TFVK_CALL(device, vkEndCommandBuffer, device->commands));
	VkQueue queue = device->adapter.info.queue;
	VkSubmitInfo submit = {
	    .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
	    .commandBufferCount = 1,
	    .pCommandBuffers = &device->commands,
	};
	TFVK_TRY(TFVK_CALL(device, vkQueueSubmit, queue, 1, &submit, VK_NULL_HANDLE));
	twofold_vk_status status = TFVK_CALL(device, vkQueueWaitIdle, queue);
	if (status != TWOFOLD_VK_OK) {
		/* The commands may still be running, and the caller is about to free what they use. */
		(void)device->vkQueueWaitIdle(queue);
	}
	return status;
}

void tfvk_barrier(const tfvk_device *device, VkCommandBuffer commands, VkPipelineStageFlags earlier,
                  VkPipelineStageFlags later) {
	VkMemoryBarrier barrier = {
	    .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
	    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
	    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
	};
	/* Between two shaders, a narrower barrier lets the driver flush fewer caches. */
	if ((earlier | later) == VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT) {
		barrier.srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT;
		barrier.dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
	}
	device->vkCmdPipelineBarrier(commands, earlier, later, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void tfvk_upload(const tfvk_device *device, VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                 tfvk_words contents) {
	enum { MOST_WORDS = 65536 / 4 }; /* that one command takes */
	for (uint32_t done = 0; done < contents.count; done += MOST_WORDS) {
		VkDeviceSize words = contents.count - done < MOST_WORDS ? contents.count - done : MOST_WORDS;
		device->vkCmdUpdateBuffer(commands, buffer, offset + 4 * (VkDeviceSize)done, 4 * words, contents.words + done);
	}
}
