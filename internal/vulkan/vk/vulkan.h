// The part of Vulkan's ABI that the binding uses, so that building it needs no Vulkan headers. Enumerations and flags
// are plain integers, and runs of fields that we never touch are padding. header_test.go checks every size, offset and
// constant against Khronos's header. Only 64-bit platforms are described.
#pragma once
#include <stddef.h>
#include <stdint.h>

_Static_assert(sizeof(void *) == 8, "the Vulkan binding needs a 64-bit platform: build with CGO_ENABLED=0");

typedef int32_t VkResult;
typedef uint32_t VkBool32;
typedef struct VkCommandBuffer_T *VkCommandBuffer;
typedef struct VkDevice_T *VkDevice;
typedef struct VkInstance_T *VkInstance;
typedef struct VkPhysicalDevice_T *VkPhysicalDevice;
typedef struct VkQueue_T *VkQueue;
typedef uint64_t VkBuffer;
typedef uint64_t VkCommandPool;
typedef uint64_t VkDebugUtilsMessengerEXT;
typedef uint64_t VkDescriptorPool;
typedef uint64_t VkDescriptorSet;
typedef uint64_t VkDescriptorSetLayout;
typedef uint64_t VkDeviceMemory;
typedef uint64_t VkFence;
typedef uint64_t VkImage;
typedef uint64_t VkPipeline;
typedef uint64_t VkPipelineCache;
typedef uint64_t VkPipelineLayout;
typedef uint64_t VkQueryPool;
typedef uint64_t VkSemaphore;
typedef uint64_t VkShaderModule;
typedef uint64_t VkSurfaceKHR;
typedef uint64_t VkSwapchainKHR;
typedef struct VkBufferMemoryBarrier VkBufferMemoryBarrier;
typedef struct VkCopyDescriptorSet VkCopyDescriptorSet;

#define VK_ACCESS_HOST_READ_BIT 8192
#define VK_ACCESS_SHADER_READ_BIT 32
#define VK_ACCESS_SHADER_WRITE_BIT 64
#define VK_ACCESS_TRANSFER_READ_BIT 2048
#define VK_ACCESS_TRANSFER_WRITE_BIT 4096
#define VK_ACCESS_UNIFORM_READ_BIT 8
#define VK_BUFFER_USAGE_STORAGE_BUFFER_BIT 32
#define VK_BUFFER_USAGE_TRANSFER_DST_BIT 2
#define VK_BUFFER_USAGE_TRANSFER_SRC_BIT 1
#define VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT 16
#define VK_COLOR_SPACE_SRGB_NONLINEAR_KHR 0
#define VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT 2
#define VK_COMPONENT_TYPE_FLOAT16_KHR 0
#define VK_COMPONENT_TYPE_FLOAT32_KHR 1
#define VK_COMPONENT_TYPE_FLOAT8_E4M3_EXT 1000491002
#define VK_COMPONENT_TYPE_SINT32_KHR 5
#define VK_COMPONENT_TYPE_SINT8_KHR 3
#define VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT 4096
#define VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT 256
#define VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT 2
#define VK_DESCRIPTOR_TYPE_STORAGE_BUFFER 7
#define VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER 6
#define VK_FORMAT_B8G8R8A8_SRGB 50
#define VK_FORMAT_B8G8R8A8_UNORM 44
#define VK_FORMAT_R8G8B8A8_SRGB 43
#define VK_FORMAT_R8G8B8A8_UNORM 37
#define VK_IMAGE_ASPECT_COLOR_BIT 1
#define VK_IMAGE_LAYOUT_PRESENT_SRC_KHR 1000001002
#define VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL 7
#define VK_IMAGE_USAGE_TRANSFER_DST_BIT 2
#define VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR 1
#define VK_LAYER_SETTING_TYPE_BOOL32_EXT 0
#define VK_MEMORY_HEAP_DEVICE_LOCAL_BIT 1
#define VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT 1
#define VK_MEMORY_PROPERTY_HOST_CACHED_BIT 8
#define VK_MEMORY_PROPERTY_HOST_COHERENT_BIT 4
#define VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT 2
#define VK_PIPELINE_BIND_POINT_COMPUTE 1
#define VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR 64
#define VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR 0
#define VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR 1
#define VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR 2
#define VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT 2
#define VK_PIPELINE_STAGE_ALL_COMMANDS_BIT 65536
#define VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT 8192
#define VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT 2048
#define VK_PIPELINE_STAGE_HOST_BIT 16384
#define VK_PIPELINE_STAGE_TRANSFER_BIT 4096
#define VK_PRESENT_MODE_FIFO_KHR 2
#define VK_QUERY_RESULT_64_BIT 1
#define VK_QUERY_TYPE_TIMESTAMP 2
#define VK_QUEUE_COMPUTE_BIT 2
#define VK_QUEUE_GRAPHICS_BIT 1
#define VK_QUEUE_OPTICAL_FLOW_BIT_NV 256
#define VK_QUEUE_TRANSFER_BIT 4
#define VK_QUEUE_VIDEO_DECODE_BIT_KHR 32
#define VK_QUEUE_VIDEO_ENCODE_BIT_KHR 64
#define VK_SCOPE_SUBGROUP_KHR 3
#define VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE 2
#define VK_SHADER_STAGE_COMPUTE_BIT 32
#define VK_SHARING_MODE_CONCURRENT 1
#define VK_SHARING_MODE_EXCLUSIVE 0
#define VK_STRUCTURE_TYPE_APPLICATION_INFO 0
#define VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO 12
#define VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO 40
#define VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO 42
#define VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO 39
#define VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO 29
#define VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR 1000506001
#define VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT 1000128004
#define VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO 33
#define VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO 34
#define VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO 32
#define VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO 3
#define VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO 2
#define VK_STRUCTURE_TYPE_FENCE_CREATE_INFO 8
#define VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER 45
#define VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO 1
#define VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT 1000496000
#define VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO 5
#define VK_STRUCTURE_TYPE_MEMORY_BARRIER 46
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES 1000083000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES 1000177000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR 1000506000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES 1000196000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2 1000059000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES 1000197000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES 1000071004
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES 1000168000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES 1000413000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR 1000269000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2 1000059001
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES 1000082000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT8_FEATURES_EXT 1000567000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES 1000280000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES 1000175000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES 1000225002
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES 1000225000
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES 1000211000
#define VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO 17
#define VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR 1000269003
#define VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR 1000269004
#define VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO 30
#define VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO 18
#define VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO 1000225001
#define VK_STRUCTURE_TYPE_PRESENT_INFO_KHR 1000001001
#define VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO 11
#define VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO 9
#define VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO 16
#define VK_STRUCTURE_TYPE_SUBMIT_INFO 4
#define VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR 1000001000
#define VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET 35
#define VK_SUBOPTIMAL_KHR 1000001003
#define VK_SUCCESS 0
#define VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR 1
#define VK_WHOLE_SIZE (~0ULL)

typedef struct { void *pUserData; uint32_t unused0[10]; } VkAllocationCallbacks;
typedef struct { uint32_t sType; const void *pNext; const char *pApplicationName; uint32_t unused0[5]; uint32_t apiVersion; } VkApplicationInfo;
typedef struct { uint64_t srcOffset; uint64_t dstOffset; uint64_t size; } VkBufferCopy;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; uint64_t size; uint32_t usage; uint32_t sharingMode;
	uint32_t queueFamilyIndexCount; const uint32_t *pQueueFamilyIndices;
} VkBufferCreateInfo;
typedef struct { uint32_t aspectMask; uint32_t mipLevel; uint32_t baseArrayLayer; uint32_t layerCount; } VkImageSubresourceLayers;
typedef struct { uint32_t width; uint32_t height; uint32_t depth; } VkExtent3D;
typedef struct { uint32_t unused0[4]; VkImageSubresourceLayers imageSubresource; uint32_t unused1[3]; VkExtent3D imageExtent; } VkBufferImageCopy;
typedef struct {
	uint32_t sType; const void *pNext; VkCommandPool commandPool; uint32_t level; uint32_t commandBufferCount;
} VkCommandBufferAllocateInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t flags; const void *pInheritanceInfo; } VkCommandBufferBeginInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t flags; uint32_t queueFamilyIndex; } VkCommandPoolCreateInfo;
typedef struct { uint32_t constantID; uint32_t offset; size_t size; } VkSpecializationMapEntry;
typedef struct { uint32_t mapEntryCount; const VkSpecializationMapEntry *pMapEntries; size_t dataSize; const void *pData; } VkSpecializationInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; uint32_t stage; VkShaderModule module; const char *pName;
	const VkSpecializationInfo *pSpecializationInfo;
} VkPipelineShaderStageCreateInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; VkPipelineShaderStageCreateInfo stage; VkPipelineLayout layout;
	VkPipeline basePipelineHandle; int32_t basePipelineIndex;
} VkComputePipelineCreateInfo;
typedef struct {
	uint32_t sType; void *pNext; uint32_t MSize; uint32_t NSize; uint32_t KSize; uint32_t AType; uint32_t BType; uint32_t CType;
	uint32_t ResultType; VkBool32 saturatingAccumulation; uint32_t scope;
} VkCooperativeMatrixPropertiesKHR;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; const void *pMessageIdName; int32_t messageIdNumber; const char *pMessage;
	uint32_t unused0[12];
} VkDebugUtilsMessengerCallbackDataEXT;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; uint32_t messageSeverity; uint32_t messageType; void *pfnUserCallback;
	void *pUserData;
} VkDebugUtilsMessengerCreateInfoEXT;
typedef struct { VkBuffer buffer; uint64_t offset; uint64_t range; } VkDescriptorBufferInfo;
typedef struct { uint32_t type; uint32_t descriptorCount; } VkDescriptorPoolSize;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; uint32_t maxSets; uint32_t poolSizeCount;
	const VkDescriptorPoolSize *pPoolSizes;
} VkDescriptorPoolCreateInfo;
typedef struct {
	uint32_t sType; const void *pNext; VkDescriptorPool descriptorPool; uint32_t descriptorSetCount;
	const VkDescriptorSetLayout *pSetLayouts;
} VkDescriptorSetAllocateInfo;
typedef struct {
	uint32_t binding; uint32_t descriptorType; uint32_t descriptorCount; uint32_t stageFlags; const void *pImmutableSamplers;
} VkDescriptorSetLayoutBinding;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; uint32_t bindingCount; const VkDescriptorSetLayoutBinding *pBindings;
} VkDescriptorSetLayoutCreateInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; uint32_t queueFamilyIndex; uint32_t queueCount; const float *pQueuePriorities;
} VkDeviceQueueCreateInfo;
typedef struct { uint32_t unused0[41]; VkBool32 shaderInt16; uint32_t unused1[13]; } VkPhysicalDeviceFeatures;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; uint32_t queueCreateInfoCount;
	const VkDeviceQueueCreateInfo *pQueueCreateInfos; uint32_t enabledLayerCount; const char *const *ppEnabledLayerNames;
	uint32_t enabledExtensionCount; const char *const *ppEnabledExtensionNames; const VkPhysicalDeviceFeatures *pEnabledFeatures;
} VkDeviceCreateInfo;
typedef struct { char extensionName[256]; uint32_t specVersion; } VkExtensionProperties;
typedef struct { uint32_t width; uint32_t height; } VkExtent2D;
typedef struct { uint32_t sType; const void *pNext; uint32_t flags; } VkFenceCreateInfo;
typedef struct {
	uint32_t aspectMask; uint32_t baseMipLevel; uint32_t levelCount; uint32_t baseArrayLayer; uint32_t layerCount;
} VkImageSubresourceRange;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t srcAccessMask; uint32_t dstAccessMask; uint32_t oldLayout; uint32_t newLayout;
	uint32_t srcQueueFamilyIndex; uint32_t dstQueueFamilyIndex; VkImage image; VkImageSubresourceRange subresourceRange;
} VkImageMemoryBarrier;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; const VkApplicationInfo *pApplicationInfo; uint32_t enabledLayerCount;
	const char *const *ppEnabledLayerNames; uint32_t enabledExtensionCount; const char *const *ppEnabledExtensionNames;
} VkInstanceCreateInfo;
typedef struct { const char *pLayerName; const char *pSettingName; uint32_t type; uint32_t valueCount; const void *pValues; } VkLayerSettingEXT;
typedef struct { uint32_t sType; const void *pNext; uint32_t settingCount; const VkLayerSettingEXT *pSettings; } VkLayerSettingsCreateInfoEXT;
typedef struct { uint32_t sType; const void *pNext; uint64_t allocationSize; uint32_t memoryTypeIndex; } VkMemoryAllocateInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t srcAccessMask; uint32_t dstAccessMask; } VkMemoryBarrier;
typedef struct { uint64_t size; uint64_t alignment; uint32_t memoryTypeBits; } VkMemoryRequirements;
typedef struct {
	uint32_t sType; void *pNext; VkBool32 cooperativeMatrix; VkBool32 cooperativeMatrixRobustBufferAccess;
} VkPhysicalDeviceCooperativeMatrixFeaturesKHR;
typedef struct {
	uint32_t sType; void *pNext; uint32_t driverID; char driverName[256]; char driverInfo[256]; uint32_t unused0[1];
} VkPhysicalDeviceDriverProperties;
typedef struct { uint32_t sType; void *pNext; VkPhysicalDeviceFeatures features; } VkPhysicalDeviceFeatures2;
typedef struct {
	uint32_t sType; void *pNext; uint32_t denormBehaviorIndependence; uint32_t roundingModeIndependence; uint32_t unused0[9];
	VkBool32 shaderRoundingModeRTEFloat16; VkBool32 shaderRoundingModeRTEFloat32; uint32_t unused1[5];
} VkPhysicalDeviceFloatControlsProperties;
typedef struct { uint32_t sType; void *pNext; uint8_t deviceUUID[16]; uint32_t unused0[8]; } VkPhysicalDeviceIDProperties;
typedef struct {
	uint32_t sType; void *pNext; uint32_t maxPerSetDescriptors; uint64_t maxMemoryAllocationSize;
} VkPhysicalDeviceMaintenance3Properties;
typedef struct { uint32_t propertyFlags; uint32_t heapIndex; } VkMemoryType;
typedef struct { uint64_t size; uint32_t flags; } VkMemoryHeap;
typedef struct {
	uint32_t memoryTypeCount; VkMemoryType memoryTypes[32]; uint32_t memoryHeapCount; VkMemoryHeap memoryHeaps[16];
} VkPhysicalDeviceMemoryProperties;
typedef struct { uint32_t sType; void *pNext; VkBool32 pipelineExecutableInfo; } VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR;
typedef struct {
	_Alignas(8) uint32_t unused0[7]; uint32_t maxStorageBufferRange; uint32_t unused1[46]; uint32_t maxComputeSharedMemorySize;
	uint32_t unused2[51]; float timestampPeriod; uint32_t unused3[19];
} VkPhysicalDeviceLimits;
typedef struct {
	uint32_t apiVersion; uint32_t driverVersion; uint32_t vendorID; uint32_t deviceID; uint32_t deviceType; char deviceName[256];
	uint8_t pipelineCacheUUID[16]; VkPhysicalDeviceLimits limits; uint32_t unused0[6];
} VkPhysicalDeviceProperties;
typedef struct { uint32_t sType; void *pNext; VkPhysicalDeviceProperties properties; } VkPhysicalDeviceProperties2;
typedef struct { uint32_t sType; void *pNext; VkBool32 shaderFloat16; VkBool32 shaderInt8; } VkPhysicalDeviceShaderFloat16Int8Features;
typedef struct {
	uint32_t sType; void *pNext; VkBool32 shaderFloat8; VkBool32 shaderFloat8CooperativeMatrix;
} VkPhysicalDeviceShaderFloat8FeaturesEXT;
typedef struct {
	uint32_t sType; void *pNext; VkBool32 subgroupSizeControl; VkBool32 computeFullSubgroups;
} VkPhysicalDeviceSubgroupSizeControlFeatures;
typedef struct {
	uint32_t sType; void *pNext; uint32_t minSubgroupSize; uint32_t maxSubgroupSize; uint32_t maxComputeWorkgroupSubgroups;
	uint32_t requiredSubgroupSizeStages;
} VkPhysicalDeviceSubgroupSizeControlProperties;
typedef struct {
	uint32_t sType; void *pNext; VkBool32 vulkanMemoryModel; VkBool32 vulkanMemoryModelDeviceScope;
	VkBool32 vulkanMemoryModelAvailabilityVisibilityChains;
} VkPhysicalDeviceVulkanMemoryModelFeatures;
typedef struct { uint32_t sType; const void *pNext; uint32_t flags; size_t initialDataSize; const void *pInitialData; } VkPipelineCacheCreateInfo;
typedef struct { uint32_t sType; const void *pNext; VkPipeline pipeline; uint32_t executableIndex; } VkPipelineExecutableInfoKHR;
typedef union { VkBool32 b32; int64_t i64; uint64_t u64; double f64; } VkPipelineExecutableStatisticValueKHR;
typedef struct {
	uint32_t sType; void *pNext; char name[256]; char description[256]; uint32_t format; VkPipelineExecutableStatisticValueKHR value;
} VkPipelineExecutableStatisticKHR;
typedef struct { uint32_t stageFlags; uint32_t offset; uint32_t size; } VkPushConstantRange;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; uint32_t setLayoutCount; const VkDescriptorSetLayout *pSetLayouts;
	uint32_t pushConstantRangeCount; const VkPushConstantRange *pPushConstantRanges;
} VkPipelineLayoutCreateInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t requiredSubgroupSize; } VkPipelineShaderStageRequiredSubgroupSizeCreateInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t waitSemaphoreCount; const VkSemaphore *pWaitSemaphores; uint32_t swapchainCount;
	const VkSwapchainKHR *pSwapchains; const uint32_t *pImageIndices; const void *pResults;
} VkPresentInfoKHR;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; uint32_t queryType; uint32_t queryCount; uint32_t pipelineStatistics;
} VkQueryPoolCreateInfo;
typedef struct { uint32_t queueFlags; uint32_t queueCount; uint32_t timestampValidBits; uint32_t unused0[3]; } VkQueueFamilyProperties;
typedef struct { uint32_t sType; const void *pNext; uint32_t flags; } VkSemaphoreCreateInfo;
typedef struct { uint32_t sType; const void *pNext; uint32_t flags; size_t codeSize; const uint32_t *pCode; } VkShaderModuleCreateInfo;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t waitSemaphoreCount; const VkSemaphore *pWaitSemaphores;
	const uint32_t *pWaitDstStageMask; uint32_t commandBufferCount; const VkCommandBuffer *pCommandBuffers;
	uint32_t signalSemaphoreCount; const VkSemaphore *pSignalSemaphores;
} VkSubmitInfo;
typedef struct {
	uint32_t minImageCount; uint32_t unused0[3]; VkExtent2D minImageExtent; VkExtent2D maxImageExtent; uint32_t maxImageArrayLayers;
	uint32_t supportedTransforms; uint32_t currentTransform; uint32_t supportedCompositeAlpha; uint32_t supportedUsageFlags;
} VkSurfaceCapabilitiesKHR;
typedef struct { uint32_t format; uint32_t colorSpace; } VkSurfaceFormatKHR;
typedef struct {
	uint32_t sType; const void *pNext; uint32_t flags; VkSurfaceKHR surface; uint32_t minImageCount; uint32_t imageFormat;
	uint32_t imageColorSpace; VkExtent2D imageExtent; uint32_t imageArrayLayers; uint32_t imageUsage; uint32_t imageSharingMode;
	uint32_t queueFamilyIndexCount; const uint32_t *pQueueFamilyIndices; uint32_t preTransform; uint32_t compositeAlpha;
	uint32_t presentMode; VkBool32 clipped; VkSwapchainKHR oldSwapchain;
} VkSwapchainCreateInfoKHR;
typedef struct {
	uint32_t sType; const void *pNext; VkDescriptorSet dstSet; uint32_t dstBinding; uint32_t dstArrayElement;
	uint32_t descriptorCount; uint32_t descriptorType; const void *pImageInfo; const VkDescriptorBufferInfo *pBufferInfo;
	const void *pTexelBufferView;
} VkWriteDescriptorSet;
