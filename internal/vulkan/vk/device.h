// The logical device and the objects made on it.
#pragma once
#include "context.h"

// TfFeature has room for any of the feature structures, which are all a header and some flags.
typedef struct {
	uint32_t sType;
	void *pNext;
	VkBool32 flags[8];
} TfFeature;

// tf_create_device asks for queues[i] queues, at most two, of c->families[i].
static inline VkResult tf_create_device(TfContext *c, VkPhysicalDevice p, const uint32_t *queues, const VkPhysicalDeviceFeatures *core,
		const TfFeature *features, uint32_t featureCount, const VkExtensionProperties *extensions, uint32_t extensionCount) {
	const char *names[TF_MAX_NAMES];
	tf_names(names, extensions, extensionCount);
	TfFeature chain[TF_MAX_NAMES];
	for (uint32_t i = 0; i < featureCount; i++) {
		chain[i] = features[i];
		chain[i].pNext = i + 1 < featureCount ? &chain[i + 1] : NULL;
	}
	const float priorities[] = {0.5f, 1.0f};
	VkDeviceQueueCreateInfo queueInfos[2];
	for (uint32_t i = 0; i < c->familyCount; i++) {
		queueInfos[i] = (VkDeviceQueueCreateInfo){
			.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = c->families[i], .queueCount = queues[i], .pQueuePriorities = priorities};
	}
	VkDeviceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
		.pNext = featureCount ? chain : NULL,
		.queueCreateInfoCount = c->familyCount,
		.pQueueCreateInfos = queueInfos,
		.enabledExtensionCount = extensionCount,
		.ppEnabledExtensionNames = names,
		.pEnabledFeatures = core,
	};
	return c->vkCreateDevice(p, &info, NULL, &c->device);
}

static inline void tf_destroy_device(TfContext *c) { c->vkDestroyDevice(c->device, NULL); }

static inline VkQueue tf_queue(TfContext *c, uint32_t family, uint32_t index) {
	VkQueue queue;
	c->vkGetDeviceQueue(c->device, family, index, &queue);
	return queue;
}

// All destructors of a device's objects have this shape.
typedef void (*TfDestructor)(VkDevice, uint64_t, const VkAllocationCallbacks *);

static inline void tf_destroy(TfContext *c, TfDestructor destroy, uint64_t handle) { destroy(c->device, handle, NULL); }

static inline uint32_t tf_descriptor_type(uint32_t binding) {
	return binding < TF_STORAGE_BINDINGS ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
}

static inline VkResult tf_create_set_layout(TfContext *c, uint64_t *out) {
	VkDescriptorSetLayoutBinding bindings[TF_STORAGE_BINDINGS + 1];
	for (uint32_t i = 0; i <= TF_STORAGE_BINDINGS; i++) {
		bindings[i] = (VkDescriptorSetLayoutBinding){
			.binding = i, .descriptorType = tf_descriptor_type(i), .descriptorCount = 1, .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
	}
	VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = TF_STORAGE_BINDINGS + 1, .pBindings = bindings};
	return c->vkCreateDescriptorSetLayout(c->device, &info, NULL, out);
}

static inline VkResult tf_create_pipeline_layout(TfContext *c, uint64_t *out) {
	VkPushConstantRange push = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = TF_PUSH_BYTES};
	VkPipelineLayoutCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
		.setLayoutCount = 1, .pSetLayouts = &c->setLayout, .pushConstantRangeCount = 1, .pPushConstantRanges = &push};
	return c->vkCreatePipelineLayout(c->device, &info, NULL, out);
}

static inline VkResult tf_create_cache(TfContext *c, const uint8_t *data, size_t size, uint64_t *out) {
	VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, .initialDataSize = size, .pInitialData = data};
	return c->vkCreatePipelineCache(c->device, &info, NULL, out);
}

static inline VkResult tf_cache_data(TfContext *c, uint32_t *count, uint8_t *out) {
	size_t size = *count;
	VkResult result = c->vkGetPipelineCacheData(c->device, c->cache, &size, out);
	*count = size;
	return result;
}

static inline VkResult tf_create_buffer(TfContext *c, uint64_t size, uint64_t *out) {
	VkBufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
		.size = size,
		.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
		.sharingMode = c->familyCount > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
		.queueFamilyIndexCount = c->familyCount,
		.pQueueFamilyIndices = c->families,
	};
	return c->vkCreateBuffer(c->device, &info, NULL, out);
}

static inline VkMemoryRequirements tf_buffer_needs(TfContext *c, uint64_t buffer) {
	VkMemoryRequirements needs;
	c->vkGetBufferMemoryRequirements(c->device, buffer, &needs);
	return needs;
}

static inline VkResult tf_allocate(TfContext *c, uint64_t size, uint32_t type, uint64_t *out) {
	VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = size, .memoryTypeIndex = type};
	return c->vkAllocateMemory(c->device, &info, NULL, out);
}

static inline VkResult tf_bind(TfContext *c, uint64_t buffer, uint64_t memory) { return c->vkBindBufferMemory(c->device, buffer, memory, 0); }

static inline VkResult tf_map(TfContext *c, uint64_t memory, void **out) { return c->vkMapMemory(c->device, memory, 0, VK_WHOLE_SIZE, 0, out); }

static inline VkResult tf_create_module(TfContext *c, const uint32_t *code, size_t size, uint64_t *out) {
	VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
	return c->vkCreateShaderModule(c->device, &info, NULL, out);
}

static inline VkResult tf_create_pipeline(TfContext *c, uint64_t module, const uint32_t *constants, uint32_t count, uint32_t lanes, _Bool requireLanes, _Bool statistics, uint64_t *out) {
	VkSpecializationMapEntry entries[count + 1];
	for (uint32_t i = 0; i < count; i++) entries[i] = (VkSpecializationMapEntry){.constantID = i, .offset = 4 * i, .size = 4};
	VkSpecializationInfo special = {.mapEntryCount = count, .pMapEntries = entries, .dataSize = 4 * count, .pData = constants};
	VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, .requiredSubgroupSize = lanes};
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
		.layout = c->pipelineLayout,
	};
	return c->vkCreateComputePipelines(c->device, c->cache, 1, &info, NULL, out);
}

// tf_statistics asks about the first executable, which is a compute pipeline's only one.
static inline VkResult tf_statistics(TfContext *c, uint64_t pipeline, uint32_t *count, VkPipelineExecutableStatisticKHR *out) {
	for (uint32_t i = 0; out && i < *count; i++) out[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
	VkPipelineExecutableInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
	return c->vkGetPipelineExecutableStatisticsKHR(c->device, &info, count, out);
}

static inline double tf_statistic_value(const VkPipelineExecutableStatisticKHR *s) {
	switch (s->format) {
	case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR: return s->value.b32;
	case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR: return s->value.i64;
	case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR: return s->value.u64;
	default: return s->value.f64;
	}
}

static inline VkResult tf_create_descriptor_pool(TfContext *c, uint64_t *out) {
	VkDescriptorPoolSize sizes[] = {{.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .descriptorCount = TF_STORAGE_BINDINGS}, {.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, .descriptorCount = 1},};
	VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 2, .pPoolSizes = sizes};
	return c->vkCreateDescriptorPool(c->device, &info, NULL, out);
}

static inline VkResult tf_allocate_set(TfContext *c, uint64_t pool, uint64_t *out) {
	VkDescriptorSetAllocateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool, .descriptorSetCount = 1, .pSetLayouts = &c->setLayout};
	return c->vkAllocateDescriptorSets(c->device, &info, out);
}

static inline void tf_write_set(TfContext *c, uint64_t set, uint32_t binding, uint64_t buffer) {
	VkDescriptorBufferInfo whole = {.buffer = buffer, .range = VK_WHOLE_SIZE};
	VkWriteDescriptorSet write = {
		.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
		.dstSet = set, .dstBinding = binding, .descriptorCount = 1, .descriptorType = tf_descriptor_type(binding), .pBufferInfo = &whole};
	c->vkUpdateDescriptorSets(c->device, 1, &write, 0, NULL);
}

static inline VkResult tf_create_semaphore(TfContext *c, uint64_t *out) {
	VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
	return c->vkCreateSemaphore(c->device, &info, NULL, out);
}
