/* The program must be linked with -Wl,--wrap=calloc,--wrap=free. */
#include "saboteur.h"

#include "../../engine/src/internal.h"

sabotage saboteur;

static bool fails(const char *function) {
	if (++saboteur.calls != saboteur.failing_call) {
		return false;
	}
	saboteur.failed = function;
	return true;
}

void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);

void *__wrap_calloc(size_t count, size_t size) {
	if (fails("calloc")) {
		return NULL;
	}
	saboteur.held++;
	return __real_calloc(count, size);
}

void __wrap_free(void *block) {
	saboteur.held -= block != NULL;
	__real_free(block);
}

/* A failed call may leave anything in its result. */
#define SCRIBBLE(result) (memset(result, 0x5a, sizeof *(result)), saboteur.failure)

#define FAILING(name, parameters, arguments)                                                                           \
	static VkResult VKAPI_CALL my_##name parameters { return fails(#name) ? saboteur.failure : name arguments; }

#define CREATING(name, create_info_type, object_type)                                                                  \
	static VkResult VKAPI_CALL my_##name(VkDevice device, const create_info_type *create_info,                         \
	                                     const VkAllocationCallbacks *allocator, object_type *object) {                \
		return fails(#name) ? SCRIBBLE(object) : name(device, create_info, allocator, object);                         \
	}

CREATING(vkAllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory)
CREATING(vkCreateBuffer, VkBufferCreateInfo, VkBuffer)
CREATING(vkCreateCommandPool, VkCommandPoolCreateInfo, VkCommandPool)
CREATING(vkCreateDescriptorPool, VkDescriptorPoolCreateInfo, VkDescriptorPool)
CREATING(vkCreateDescriptorSetLayout, VkDescriptorSetLayoutCreateInfo, VkDescriptorSetLayout)
CREATING(vkCreatePipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout)
CREATING(vkCreateQueryPool, VkQueryPoolCreateInfo, VkQueryPool)
FAILING(vkAllocateCommandBuffers, (VkDevice d, const VkCommandBufferAllocateInfo *i, VkCommandBuffer *c), (d, i, c))
FAILING(vkAllocateDescriptorSets, (VkDevice d, const VkDescriptorSetAllocateInfo *i, VkDescriptorSet *s), (d, i, s))
FAILING(vkBeginCommandBuffer, (VkCommandBuffer c, const VkCommandBufferBeginInfo *i), (c, i))
FAILING(vkBindBufferMemory, (VkDevice d, VkBuffer b, VkDeviceMemory m, VkDeviceSize offset), (d, b, m, offset))
FAILING(vkEnumerateDeviceExtensionProperties,
        (VkPhysicalDevice d, const char *layer, uint32_t *count, VkExtensionProperties *list), (d, layer, count, list))
FAILING(vkQueueSubmit, (VkQueue q, uint32_t count, const VkSubmitInfo *i, VkFence f), (q, count, i, f))

static VkResult VKAPI_CALL my_vkQueueWaitIdle(VkQueue queue) {
	if (fails("vkQueueWaitIdle")) {
		return saboteur.failure;
	}
	VK(vkQueueWaitIdle(queue));
	if (saboteur.mapped != NULL && saboteur.wrong_results != 0) {
		saboteur.mapped[4000] ^= (unsigned char)(saboteur.wrong_results & 1); /* every check has more bytes than that */
		saboteur.wrong_results >>= 1;
	}
	saboteur.mapped = NULL;
	return VK_SUCCESS;
}

/* A real failure also ends the recording. */
static VkResult VKAPI_CALL my_vkEndCommandBuffer(VkCommandBuffer commands) {
	VkResult result = vkEndCommandBuffer(commands);
	return fails("vkEndCommandBuffer") ? saboteur.failure : result;
}

static tfvk_list_matrices list_matrices;

static VkResult VKAPI_CALL my_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(VkPhysicalDevice device,
                                                                                uint32_t *count,
                                                                                tfvk_matrix_properties *list) {
	const char *name = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
	return fails(name) ? saboteur.failure : list_matrices(device, count, list);
}

static VkResult VKAPI_CALL my_vkMapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                                          VkDeviceSize size, VkMemoryMapFlags flags, void **data) {
	if (fails("vkMapMemory")) {
		return SCRIBBLE(data);
	}
	VK(vkMapMemory(device, memory, offset, size, flags, data));
	saboteur.mapped = *data;
	return VK_SUCCESS;
}

static void VKAPI_CALL my_vkGetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *all) {
	vkGetPhysicalDeviceProperties2(device, all);
	if (saboteur.hardware) {
		all->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
	}
}

/* Validating and compiling the same shaders for each attempt would take minutes, so they are made once and kept. */
static struct {
	uint64_t key;
	VkShaderModule module;
	VkPipeline pipeline;
} kept[64];

static uint32_t place_for(uint64_t key, const void *bytes, size_t count) {
	for (size_t i = 0; i < count; i++) {
		key = 1000003 * key + ((const unsigned char *)bytes)[i];
	}
	uint32_t place = 0;
	while (kept[place].key != 0 && kept[place].key != key) {
		CHECK(++place < COUNT(kept));
	}
	kept[place].key = key;
	return place;
}

void destroy_kept_shaders(VkDevice device) {
	for (uint32_t i = 0; i < COUNT(kept); i++) {
		vkDestroyShaderModule(device, kept[i].module, NULL);
		vkDestroyPipeline(device, kept[i].pipeline, NULL);
	}
}

static VkResult VKAPI_CALL my_vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *create_info,
                                                   const VkAllocationCallbacks *allocator, VkShaderModule *module) {
	if (fails("vkCreateShaderModule")) {
		return SCRIBBLE(module);
	}
	VkShaderModule *one = &kept[place_for(1, create_info->pCode, create_info->codeSize)].module;
	if (*one == VK_NULL_HANDLE) {
		/* Whatever the device claims to be, it still needs the shaders that lavapipe compiles quickly. */
		uint32_t *code = memcpy(malloc(create_info->codeSize), create_info->pCode, create_info->codeSize);
		tfvk_roll_loops(code, create_info->codeSize / 4);
		VkShaderModuleCreateInfo rolled = *create_info;
		rolled.pCode = code;
		VK(vkCreateShaderModule(device, &rolled, allocator, one));
		__real_free(code);
	}
	*module = *one;
	saboteur.held++;
	return VK_SUCCESS;
}

static VkResult VKAPI_CALL my_vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                                       const VkComputePipelineCreateInfo *create_info,
                                                       const VkAllocationCallbacks *allocator, VkPipeline *pipeline) {
	if (fails("vkCreateComputePipelines")) {
		return SCRIBBLE(pipeline);
	}
	const VkSpecializationInfo *constants = create_info->stage.pSpecializationInfo;
	uint64_t module = (uint64_t)create_info->stage.module;
	VkPipeline *one = &kept[place_for(module, constants->pData, constants->dataSize)].pipeline;
	if (*one == VK_NULL_HANDLE) {
		VK(vkCreateComputePipelines(device, cache, count, create_info, allocator, one));
	}
	*pipeline = *one;
	saboteur.held++;
	return VK_SUCCESS;
}

#define KEEPING(name, object_type)                                                                                     \
	static void VKAPI_CALL my_##name(VkDevice device, object_type object, const VkAllocationCallbacks *allocator) {    \
		(void)device, (void)allocator;                                                                                 \
		saboteur.held -= object != VK_NULL_HANDLE;                                                                     \
	}

KEEPING(vkDestroyShaderModule, VkShaderModule)
KEEPING(vkDestroyPipeline, VkPipeline)

static VkResult VKAPI_CALL my_vkGetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                                    size_t size, void *data, VkDeviceSize stride,
                                                    VkQueryResultFlags flags) {
	if (fails("vkGetQueryPoolResults")) {
		return saboteur.failure;
	}
	VK(vkGetQueryPoolResults(device, pool, first, count, size, data, stride, flags));
	uint64_t *times = data;
	times[1] = times[0] + (++saboteur.timings == saboteur.quick_turn ? 1 : 1000);
	return VK_SUCCESS;
}

static void VKAPI_CALL my_vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
	saboteur.dispatches++;
	vkCmdDispatch(commands, x, y, z);
}

static PFN_vkVoidFunction VKAPI_CALL my_vkGetDeviceProcAddr(VkDevice device, const char *name);

static bool returns_nothing(const char *name) {
	static const char *const beginnings[] = {
	    "vkCmd", "vkDestroy", "vkFreeMemory", "vkGetBuffer", "vkGetPhysicalDevice", "vkUpdate",
	};
	bool found = false;
	for (uint32_t i = 0; i < COUNT(beginnings); i++) {
		found = found || strncmp(name, beginnings[i], strlen(beginnings[i])) == 0;
	}
	return found;
}

static PFN_vkVoidFunction replace(const char *name, PFN_vkVoidFunction real) {
#define REPLACE(function)                                                                                              \
	if (real != NULL && strcmp(name, #function) == 0) {                                                                \
		return (PFN_vkVoidFunction)my_##function;                                                                      \
	}
	REPLACE(vkAllocateCommandBuffers)
	REPLACE(vkAllocateDescriptorSets)
	REPLACE(vkAllocateMemory)
	REPLACE(vkBeginCommandBuffer)
	REPLACE(vkBindBufferMemory)
	REPLACE(vkCmdDispatch)
	REPLACE(vkCreateBuffer)
	REPLACE(vkCreateCommandPool)
	REPLACE(vkCreateComputePipelines)
	REPLACE(vkCreateDescriptorPool)
	REPLACE(vkCreateDescriptorSetLayout)
	REPLACE(vkCreatePipelineLayout)
	REPLACE(vkCreateQueryPool)
	REPLACE(vkCreateShaderModule)
	REPLACE(vkDestroyPipeline)
	REPLACE(vkDestroyShaderModule)
	REPLACE(vkEndCommandBuffer)
	REPLACE(vkEnumerateDeviceExtensionProperties)
	REPLACE(vkGetDeviceProcAddr)
	REPLACE(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)
	REPLACE(vkGetPhysicalDeviceProperties2)
	REPLACE(vkGetQueryPoolResults)
	REPLACE(vkMapMemory)
	REPLACE(vkQueueSubmit)
	REPLACE(vkQueueWaitIdle)
	CHECK(returns_nothing(name)); /* or else the library uses a function that is never made to fail */
	return real;
}

static PFN_vkVoidFunction VKAPI_CALL my_vkGetDeviceProcAddr(VkDevice device, const char *name) {
	return replace(name, vkGetDeviceProcAddr(device, name));
}

PFN_vkVoidFunction VKAPI_CALL sabotaged_function(VkInstance instance, const char *name) {
	PFN_vkVoidFunction real = vkGetInstanceProcAddr(instance, name);
	if (strcmp(name, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR") == 0) {
		list_matrices = (tfvk_list_matrices)real;
	}
	return replace(name, real);
}
