/* The Vulkan that the library uses. */
#ifndef TFVK_VULKAN_H
#define TFVK_VULKAN_H

#include <vulkan/vulkan_core.h>

#ifndef VK_VERSION_1_3
#error "Twofold needs the headers of Vulkan 1.3 or later"
#endif

#define TFVK_INSTANCE_FUNCTIONS(X)                                                                                     \
	X(vkEnumerateDeviceExtensionProperties)                                                                            \
	X(vkGetDeviceProcAddr)                                                                                             \
	X(vkGetPhysicalDeviceFeatures2)                                                                                    \
	X(vkGetPhysicalDeviceFormatProperties)                                                                             \
	X(vkGetPhysicalDeviceMemoryProperties)                                                                             \
	X(vkGetPhysicalDeviceProperties2)                                                                                  \
	X(vkGetPhysicalDeviceQueueFamilyProperties)

#define TFVK_DEVICE_FUNCTIONS(X)                                                                                       \
	X(vkAllocateCommandBuffers)                                                                                        \
	X(vkAllocateDescriptorSets)                                                                                        \
	X(vkAllocateMemory)                                                                                                \
	X(vkBeginCommandBuffer)                                                                                            \
	X(vkBindBufferMemory)                                                                                              \
	X(vkCmdBindDescriptorSets)                                                                                         \
	X(vkCmdBindPipeline)                                                                                               \
	X(vkCmdCopyBuffer)                                                                                                 \
	X(vkCmdDispatch)                                                                                                   \
	X(vkCmdPipelineBarrier)                                                                                            \
	X(vkCmdPushConstants)                                                                                              \
	X(vkCmdResetQueryPool)                                                                                             \
	X(vkCmdUpdateBuffer)                                                                                               \
	X(vkCmdWriteTimestamp)                                                                                             \
	X(vkCreateBuffer)                                                                                                  \
	X(vkCreateCommandPool)                                                                                             \
	X(vkCreateComputePipelines)                                                                                        \
	X(vkCreateDescriptorPool)                                                                                          \
	X(vkCreateDescriptorSetLayout)                                                                                     \
	X(vkCreatePipelineLayout)                                                                                          \
	X(vkCreateQueryPool)                                                                                               \
	X(vkCreateShaderModule)                                                                                            \
	X(vkDestroyBuffer)                                                                                                 \
	X(vkDestroyCommandPool)                                                                                            \
	X(vkDestroyDescriptorPool)                                                                                         \
	X(vkDestroyDescriptorSetLayout)                                                                                    \
	X(vkDestroyPipeline)                                                                                               \
	X(vkDestroyPipelineLayout)                                                                                         \
	X(vkDestroyQueryPool)                                                                                              \
	X(vkDestroyShaderModule)                                                                                           \
	X(vkEndCommandBuffer)                                                                                              \
	X(vkFreeMemory)                                                                                                    \
	X(vkGetBufferMemoryRequirements)                                                                                   \
	X(vkGetQueryPoolResults)                                                                                           \
	X(vkMapMemory)                                                                                                     \
	X(vkQueueSubmit)                                                                                                   \
	X(vkQueueWaitIdle)                                                                                                 \
	X(vkUpdateDescriptorSets)

/* VK_KHR_cooperative_matrix and VK_EXT_shader_float8 are newer than many systems' headers. They are declared here under
 * names of our own, so that the library is the same whichever headers build it. A test compares them with Khronos's. */

#define TFVK_TYPE_MATRIX_FEATURES ((VkStructureType)1000506000)
#define TFVK_TYPE_MATRIX_PROPERTIES ((VkStructureType)1000506001)
#define TFVK_TYPE_FLOAT8_FEATURES ((VkStructureType)1000567000)

enum {
	TFVK_COMPONENT_FLOAT16 = 0,
	TFVK_COMPONENT_FLOAT32 = 1,
	TFVK_COMPONENT_SINT8 = 3,
	TFVK_COMPONENT_SINT32 = 5,
	TFVK_COMPONENT_E4M3 = 1000491002,
	TFVK_SCOPE_SUBGROUP = 3
};

typedef struct tfvk_matrix_features {
	VkStructureType sType;
	void *pNext;
	VkBool32 cooperativeMatrix;
	VkBool32 cooperativeMatrixRobustBufferAccess;
} tfvk_matrix_features;

typedef struct tfvk_float8_features {
	VkStructureType sType;
	void *pNext;
	VkBool32 shaderFloat8;
	VkBool32 shaderFloat8CooperativeMatrix;
} tfvk_float8_features;

typedef struct tfvk_matrix_properties {
	VkStructureType sType;
	void *pNext;
	uint32_t MSize, NSize, KSize;
	uint32_t AType, BType, CType, ResultType;
	VkBool32 saturatingAccumulation;
	uint32_t scope;
} tfvk_matrix_properties;

typedef VkResult(VKAPI_PTR *tfvk_list_matrices)(VkPhysicalDevice, uint32_t *, tfvk_matrix_properties *);

#endif
