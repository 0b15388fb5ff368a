// The logical device and the objects made on it.
#pragma once
#include "api.h"

// TfFeature has room for any of the feature structures, which are all a header and some flags.
typedef struct {
	uint32_t sType;
	void *pNext;
	VkBool32 flags[8];
} TfFeature;

// tf_create_device asks for queues[i] queues, at most two, of api->families[i].
static inline VkResult tf_create_device(TfApi *api, VkPhysicalDevice physical, const uint32_t *queues,
                                        const VkPhysicalDeviceFeatures *core, const TfFeature *features,
                                        uint32_t featureCount, const VkExtensionProperties *extensions,
                                        uint32_t extensionCount) {
	const char *names[TF_MAX_NAMES];
	tf_names(names, extensions, extensionCount);

	TfFeature chain[TF_MAX_NAMES];
	for (uint32_t i = 0; i < featureCount; i++) {
		chain[i] = features[i];
		chain[i].pNext = i + 1 < featureCount ? &chain[i + 1] : NULL;
	}

	const float priorities[] = {0.5f, 1.0f};
	VkDeviceQueueCreateInfo queueInfos[2];
	for (uint32_t i = 0; i < api->familyCount; i++) {
		queueInfos[i] = (VkDeviceQueueCreateInfo){
		    .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
		    .queueFamilyIndex = api->families[i],
		    .queueCount = queues[i],
		    .pQueuePriorities = priorities,
		};
	}

	VkDeviceCreateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
	    .pNext = featureCount ? chain : NULL,
	    .queueCreateInfoCount = api->familyCount,
	    .pQueueCreateInfos = queueInfos,
	    .enabledExtensionCount = extensionCount,
	    .ppEnabledExtensionNames = names,
	    .pEnabledFeatures = core,
	};
	return api->vkCreateDevice(physical, &info, NULL, &api->device);
}

static inline void tf_destroy_device(TfApi *api) {
	api->vkDestroyDevice(api->device, NULL);
}

static inline VkQueue tf_queue(TfApi *api, uint32_t family, uint32_t index) {
	VkQueue queue;
	api->vkGetDeviceQueue(api->device, family, index, &queue);
	return queue;
}

// All destructors of a device's objects have this shape.
typedef void (*TfDestructor)(VkDevice, uint64_t, const VkAllocationCallbacks *);

static inline void tf_destroy(TfApi *api, TfDestructor destroy, uint64_t handle) {
	destroy(api->device, handle, NULL);
}

static inline uint32_t tf_descriptor_type(uint32_t binding) {
	return binding < TF_STORAGE_BINDINGS ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
}

static inline VkResult tf_create_set_layout(TfApi *api, uint64_t *out) {
	VkDescriptorSetLayoutBinding bindings[TF_STORAGE_BINDINGS + 1];
	for (uint32_t i = 0; i <= TF_STORAGE_BINDINGS; i++) {
		bindings[i] = (VkDescriptorSetLayoutBinding){
		    .binding = i,
		    .descriptorType = tf_descriptor_type(i),
		    .descriptorCount = 1,
		    .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
		};
	}
	VkDescriptorSetLayoutCreateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
	    .bindingCount = TF_STORAGE_BINDINGS + 1,
	    .pBindings = bindings,
	};
	return api->vkCreateDescriptorSetLayout(api->device, &info, NULL, out);
}

static inline VkResult tf_create_pipeline_layout(TfApi *api, uint64_t *out) {
	VkPushConstantRange push = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = TF_PUSH_BYTES};
	VkPipelineLayoutCreateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
	    .setLayoutCount = 1,
	    .pSetLayouts = &api->setLayout,
	    .pushConstantRangeCount = 1,
	    .pPushConstantRanges = &push,
	};
	return api->vkCreatePipelineLayout(api->device, &info, NULL, out);
}

static inline VkResult tf_create_cache(TfApi *api, const uint8_t *data, size_t size, uint64_t *out) {
	VkPipelineCacheCreateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
	    .initialDataSize = size,
	    .pInitialData = data,
	};
	return api->vkCreatePipelineCache(api->device, &info, NULL, out);
}

static inline VkResult tf_cache_data(TfApi *api, uint32_t *count, uint8_t *out) {
	size_t size = *count;
	VkResult result = api->vkGetPipelineCacheData(api->device, api->cache, &size, out);
	*count = size;
	return result;
}

static inline VkResult tf_create_buffer(TfApi *api, uint64_t size, uint64_t *out) {
	VkBufferCreateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
	    .size = size,
	    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
	             VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
	    .sharingMode = api->familyCount > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
	    .queueFamilyIndexCount = api->familyCount,
	    .pQueueFamilyIndices = api->families,
	};
	return api->vkCreateBuffer(api->device, &info, NULL, out);
}

static inline VkMemoryRequirements tf_buffer_needs(TfApi *api, uint64_t buffer) {
	VkMemoryRequirements needs;
	api->vkGetBufferMemoryRequirements(api->device, buffer, &needs);
	return needs;
}

static inline VkResult tf_allocate(TfApi *api, uint64_t size, uint32_t type, uint64_t *out) {
	VkMemoryAllocateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
	    .allocationSize = size,
	    .memoryTypeIndex = type,
	};
	return api->vkAllocateMemory(api->device, &info, NULL, out);
}

static inline VkResult tf_bind(TfApi *api, uint64_t buffer, uint64_t memory) {
	return api->vkBindBufferMemory(api->device, buffer, memory, 0);
}

static inline VkResult tf_map(TfApi *api, uint64_t memory, void **out) {
	return api->vkMapMemory(api->device, memory, 0, VK_WHOLE_SIZE, 0, out);
}

static inline VkResult tf_create_module(TfApi *api, const uint32_t *code, size_t size, uint64_t *out) {
	VkShaderModuleCreateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
	    .codeSize = size,
	    .pCode = code,
	};
	return api->vkCreateShaderModule(api->device, &info, NULL, out);
}

// tf_create_pipeline numbers the specialisation constants from 0. Unless lanes is zero, subgroups are full. Without
// requireLanes their size is left to the device, which must then have no other.
static inline VkResult tf_create_pipeline(TfApi *api, uint64_t module, const uint32_t *constants, uint32_t count,
                                          uint32_t lanes, _Bool requireLanes, _Bool statistics, uint64_t *out) {
	VkSpecializationMapEntry entries[count + 1]; // An array cannot be empty.
	for (uint32_t i = 0; i < count; i++) {
		entries[i] = (VkSpecializationMapEntry){.constantID = i, .offset = 4 * i, .size = 4};
	}
	VkSpecializationInfo special = {
	    .mapEntryCount = count,
	    .pMapEntries = entries,
	    .dataSize = 4 * count,
	    .pData = constants,
	};
	VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
	    .requiredSubgroupSize = lanes,
	};
	VkPipelineShaderStageCreateInfo stage = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
	    .pNext = lanes && requireLanes ? &subgroup : NULL,
	    .flags = lanes ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0,
	    .stage = VK_SHADER_STAGE_COMPUTE_BIT,
	    .module = module,
	    .pName = "main",
	    .pSpecializationInfo = &special,
	};
	VkComputePipelineCreateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
	    .flags = statistics ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0,
	    .stage = stage,
	    .layout = api->pipelineLayout,
	};
	return api->vkCreateComputePipelines(api->device, api->cache, 1, &info, NULL, out);
}

// tf_statistics asks about the first executable, which is a compute pipeline's only one.
static inline VkResult tf_statistics(TfApi *api, uint64_t pipeline, uint32_t *count,
                                     VkPipelineExecutableStatisticKHR *out) {
	for (uint32_t i = 0; out && i < *count; i++) {
		out[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
	}
	VkPipelineExecutableInfoKHR info = {
	    .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
	    .pipeline = pipeline,
	};
	return api->vkGetPipelineExecutableStatisticsKHR(api->device, &info, count, out);
}

static inline double tf_statistic_value(const VkPipelineExecutableStatisticKHR *statistic) {
	switch (statistic->format) {
	case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR: return statistic->value.b32;
	case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR: return statistic->value.i64;
	case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR: return statistic->value.u64;
	default: return statistic->value.f64;
	}
}

static inline VkResult tf_create_descriptor_pool(TfApi *api, uint64_t *out) {
	VkDescriptorPoolSize sizes[] = {
	    {
	        .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
	        .descriptorCount = TF_STORAGE_BINDINGS,
	    },
	    {.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, .descriptorCount = 1},
	};
	VkDescriptorPoolCreateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
	    .maxSets = 1,
	    .poolSizeCount = 2,
	    .pPoolSizes = sizes,
	};
	return api->vkCreateDescriptorPool(api->device, &info, NULL, out);
}

static inline VkResult tf_allocate_set(TfApi *api, uint64_t pool, uint64_t *out) {
	VkDescriptorSetAllocateInfo info = {
	    .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
	    .descriptorPool = pool,
	    .descriptorSetCount = 1,
	    .pSetLayouts = &api->setLayout,
	};
	return api->vkAllocateDescriptorSets(api->device, &info, out);
}

static inline void tf_write_set(TfApi *api, uint64_t set, uint32_t binding, uint64_t buffer) {
	VkDescriptorBufferInfo whole = {.buffer = buffer, .range = VK_WHOLE_SIZE};
	VkWriteDescriptorSet write = {
	    .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
	    .dstSet = set,
	    .dstBinding = binding,
	    .descriptorCount = 1,
	    .descriptorType = tf_descriptor_type(binding),
	    .pBufferInfo = &whole,
	};
	api->vkUpdateDescriptorSets(api->device, 1, &write, 0, NULL);
}

static inline VkResult tf_create_semaphore(TfApi *api, uint64_t *out) {
	VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
	return api->vkCreateSemaphore(api->device, &info, NULL, out);
}
