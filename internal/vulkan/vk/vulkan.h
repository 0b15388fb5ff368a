// The part of Vulkan's ABI that the binding uses, so that building it needs no Vulkan headers. Enumerations and flags
// are plain integers, and runs of fields that we never touch are padding, called "unused". header_test.go checks every
// size, offset and constant against Khronos's header. Only 64-bit platforms are described.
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

typedef struct {
	void *pUserData;
	uint32_t unused0[10];
} VkAllocationCallbacks;

typedef struct {
	uint32_t sType;
	const void *pNext;
	const char *pApplicationName;
	uint32_t unused0[5];
	uint32_t apiVersion;
} VkApplicationInfo;

typedef struct {
	uint64_t srcOffset;
	uint64_t dstOffset;
	uint64_t size;
} VkBufferCopy;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	uint64_t size;
	uint32_t usage;
	uint32_t sharingMode;
	uint32_t queueFamilyIndexCount;
	const uint32_t *pQueueFamilyIndices;
} VkBufferCreateInfo;

typedef struct {
	uint32_t aspectMask;
	uint32_t mipLevel;
	uint32_t baseArrayLayer;
	uint32_t layerCount;
} VkImageSubresourceLayers;

typedef struct {
	uint32_t width;
	uint32_t height;
	uint32_t depth;
} VkExtent3D;

typedef struct {
	uint32_t unused0[4];
	VkImageSubresourceLayers imageSubresource;
	uint32_t unused1[3];
	VkExtent3D imageExtent;
} VkBufferImageCopy;

typedef struct {
	uint32_t sType;
	const void *pNext;
	VkCommandPool commandPool;
	uint32_t level;
	uint32_t commandBufferCount;
} VkCommandBufferAllocateInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	const void *pInheritanceInfo;
} VkCommandBufferBeginInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	uint32_t queueFamilyIndex;
} VkCommandPoolCreateInfo;

typedef struct {
	uint32_t constantID;
	uint32_t offset;
	size_t size;
} VkSpecializationMapEntry;

typedef struct {
	uint32_t mapEntryCount;
	const VkSpecializationMapEntry *pMapEntries;
	size_t dataSize;
	const void *pData;
} VkSpecializationInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	uint32_t stage;
	VkShaderModule module;
	const char *pName;
	const VkSpecializationInfo *pSpecializationInfo;
} VkPipelineShaderStageCreateInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	VkPipelineShaderStageCreateInfo stage;
	VkPipelineLayout layout;
	VkPipeline basePipelineHandle;
	int32_t basePipelineIndex;
} VkComputePipelineCreateInfo;

typedef struct {
	uint32_t sType;
	void *pNext;
	uint32_t MSize;
	uint32_t NSize;
	uint32_t KSize;
	uint32_t AType;
	uint32_t BType;
	uint32_t CType;
	uint32_t ResultType;
	VkBool32 saturatingAccumulation;
	uint32_t scope;
} VkCooperativeMatrixPropertiesKHR;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	const void *pMessageIdName;
	int32_t messageIdNumber;
	const char *pMessage;
	uint32_t unused0[12];
} VkDebugUtilsMessengerCallbackDataEXT;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	uint32_t messageSeverity;
	uint32_t messageType;
	void *pfnUserCallback;
	void *pUserData;
} VkDebugUtilsMessengerCreateInfoEXT;

typedef struct {
	VkBuffer buffer;
	uint64_t offset;
	uint64_t range;
} VkDescriptorBufferInfo;

typedef struct {
	uint32_t type;
	uint32_t descriptorCount;
} VkDescriptorPoolSize;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	uint32_t maxSets;
	uint32_t poolSizeCount;
	const VkDescriptorPoolSize *pPoolSizes;
} VkDescriptorPoolCreateInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	VkDescriptorPool descriptorPool;
	uint32_t descriptorSetCount;
	const VkDescriptorSetLayout *pSetLayouts;
} VkDescriptorSetAllocateInfo;

typedef struct {
	uint32_t binding;
	uint32_t descriptorType;
	uint32_t descriptorCount;
	uint32_t stageFlags;
	const void *pImmutableSamplers;
} VkDescriptorSetLayoutBinding;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	uint32_t bindingCount;
	const VkDescriptorSetLayoutBinding *pBindings;
} VkDescriptorSetLayoutCreateInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	uint32_t queueFamilyIndex;
	uint32_t queueCount;
	const float *pQueuePriorities;
} VkDeviceQueueCreateInfo;

typedef struct {
	uint32_t unused0[41];
	VkBool32 shaderInt16;
	uint32_t unused1[13];
} VkPhysicalDeviceFeatures;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	uint32_t queueCreateInfoCount;
	const VkDeviceQueueCreateInfo *pQueueCreateInfos;
	uint32_t enabledLayerCount;
	const char *const *ppEnabledLayerNames;
	uint32_t enabledExtensionCount;
	const char *const *ppEnabledExtensionNames;
	const VkPhysicalDeviceFeatures *pEnabledFeatures;
} VkDeviceCreateInfo;

typedef struct {
	char extensionName[256];
	uint32_t specVersion;
} VkExtensionProperties;

typedef struct {
	uint32_t width;
	uint32_t height;
} VkExtent2D;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
} VkFenceCreateInfo;

typedef struct {
	uint32_t aspectMask;
	uint32_t baseMipLevel;
	uint32_t levelCount;
	uint32_t baseArrayLayer;
	uint32_t layerCount;
} VkImageSubresourceRange;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t srcAccessMask;
	uint32_t dstAccessMask;
	uint32_t oldLayout;
	uint32_t newLayout;
	uint32_t srcQueueFamilyIndex;
	uint32_t dstQueueFamilyIndex;
	VkImage image;
	VkImageSubresourceRange subresourceRange;
} VkImageMemoryBarrier;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	const VkApplicationInfo *pApplicationInfo;
	uint32_t enabledLayerCount;
	const char *const *ppEnabledLayerNames;
	uint32_t enabledExtensionCount;
	const char *const *ppEnabledExtensionNames;
} VkInstanceCreateInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t enabledValidationFeatureCount;
	const uint32_t *pEnabledValidationFeatures;
	uint32_t disabledValidationFeatureCount;
	const uint32_t *pDisabledValidationFeatures;
} VkValidationFeaturesEXT;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint64_t allocationSize;
	uint32_t memoryTypeIndex;
} VkMemoryAllocateInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t srcAccessMask;
	uint32_t dstAccessMask;
} VkMemoryBarrier;

typedef struct {
	uint64_t size;
	uint64_t alignment;
	uint32_t memoryTypeBits;
} VkMemoryRequirements;

typedef struct {
	uint32_t sType;
	void *pNext;
	VkBool32 cooperativeMatrix;
	VkBool32 cooperativeMatrixRobustBufferAccess;
} VkPhysicalDeviceCooperativeMatrixFeaturesKHR;

typedef struct {
	uint32_t sType;
	void *pNext;
	uint32_t driverID;
	char driverName[256];
	char driverInfo[256];
	uint32_t unused0[1];
} VkPhysicalDeviceDriverProperties;

typedef struct {
	uint32_t sType;
	void *pNext;
	VkPhysicalDeviceFeatures features;
} VkPhysicalDeviceFeatures2;

typedef struct {
	uint32_t sType;
	void *pNext;
	uint32_t denormBehaviorIndependence;
	uint32_t roundingModeIndependence;
	uint32_t unused0[9];
	VkBool32 shaderRoundingModeRTEFloat16;
	VkBool32 shaderRoundingModeRTEFloat32;
	uint32_t unused1[5];
} VkPhysicalDeviceFloatControlsProperties;

typedef struct {
	uint32_t sType;
	void *pNext;
	uint8_t deviceUUID[16];
	uint32_t unused0[8];
} VkPhysicalDeviceIDProperties;

typedef struct {
	uint32_t sType;
	void *pNext;
	uint32_t maxPerSetDescriptors;
	uint64_t maxMemoryAllocationSize;
} VkPhysicalDeviceMaintenance3Properties;

typedef struct {
	uint32_t propertyFlags;
	uint32_t heapIndex;
} VkMemoryType;

typedef struct {
	uint64_t size;
	uint32_t flags;
} VkMemoryHeap;

typedef struct {
	uint32_t memoryTypeCount;
	VkMemoryType memoryTypes[32];
	uint32_t memoryHeapCount;
	VkMemoryHeap memoryHeaps[16];
} VkPhysicalDeviceMemoryProperties;

typedef struct {
	_Alignas(8) uint32_t unused0[7];
	uint32_t maxStorageBufferRange;
	uint32_t unused1[46];
	uint32_t maxComputeSharedMemorySize;
	uint32_t unused2[51];
	float timestampPeriod;
	uint32_t unused3[19];
} VkPhysicalDeviceLimits;

typedef struct {
	uint32_t apiVersion;
	uint32_t driverVersion;
	uint32_t vendorID;
	uint32_t deviceID;
	uint32_t deviceType;
	char deviceName[256];
	uint8_t pipelineCacheUUID[16];
	VkPhysicalDeviceLimits limits;
	uint32_t unused0[6];
} VkPhysicalDeviceProperties;

typedef struct {
	uint32_t sType;
	void *pNext;
	VkPhysicalDeviceProperties properties;
} VkPhysicalDeviceProperties2;

typedef struct {
	uint32_t sType;
	void *pNext;
	VkBool32 shaderFloat16;
	VkBool32 shaderInt8;
} VkPhysicalDeviceShaderFloat16Int8Features;

typedef struct {
	uint32_t sType;
	void *pNext;
	VkBool32 shaderFloat8;
	VkBool32 shaderFloat8CooperativeMatrix;
} VkPhysicalDeviceShaderFloat8FeaturesEXT;

typedef struct {
	uint32_t sType;
	void *pNext;
	VkBool32 subgroupSizeControl;
	VkBool32 computeFullSubgroups;
} VkPhysicalDeviceSubgroupSizeControlFeatures;

typedef struct {
	uint32_t sType;
	void *pNext;
	uint32_t minSubgroupSize;
	uint32_t maxSubgroupSize;
	uint32_t maxComputeWorkgroupSubgroups;
	uint32_t requiredSubgroupSizeStages;
} VkPhysicalDeviceSubgroupSizeControlProperties;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	size_t initialDataSize;
	const void *pInitialData;
} VkPipelineCacheCreateInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	VkPipeline pipeline;
	uint32_t executableIndex;
} VkPipelineExecutableInfoKHR;

typedef union {
	VkBool32 b32;
	int64_t i64;
	uint64_t u64;
	double f64;
} VkPipelineExecutableStatisticValueKHR;

typedef struct {
	uint32_t sType;
	void *pNext;
	char name[256];
	char description[256];
	uint32_t format;
	VkPipelineExecutableStatisticValueKHR value;
} VkPipelineExecutableStatisticKHR;

typedef struct {
	uint32_t stageFlags;
	uint32_t offset;
	uint32_t size;
} VkPushConstantRange;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	uint32_t setLayoutCount;
	const VkDescriptorSetLayout *pSetLayouts;
	uint32_t pushConstantRangeCount;
	const VkPushConstantRange *pPushConstantRanges;
} VkPipelineLayoutCreateInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t requiredSubgroupSize;
} VkPipelineShaderStageRequiredSubgroupSizeCreateInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t waitSemaphoreCount;
	const VkSemaphore *pWaitSemaphores;
	uint32_t swapchainCount;
	const VkSwapchainKHR *pSwapchains;
	const uint32_t *pImageIndices;
	const void *pResults;
} VkPresentInfoKHR;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	uint32_t queryType;
	uint32_t queryCount;
	uint32_t pipelineStatistics;
} VkQueryPoolCreateInfo;

typedef struct {
	uint32_t queueFlags;
	uint32_t queueCount;
	uint32_t timestampValidBits;
	uint32_t unused0[3];
} VkQueueFamilyProperties;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
} VkSemaphoreCreateInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	size_t codeSize;
	const uint32_t *pCode;
} VkShaderModuleCreateInfo;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t waitSemaphoreCount;
	const VkSemaphore *pWaitSemaphores;
	const uint32_t *pWaitDstStageMask;
	uint32_t commandBufferCount;
	const VkCommandBuffer *pCommandBuffers;
	uint32_t signalSemaphoreCount;
	const VkSemaphore *pSignalSemaphores;
} VkSubmitInfo;

typedef struct {
	uint32_t minImageCount;
	uint32_t unused0[3];
	VkExtent2D minImageExtent;
	VkExtent2D maxImageExtent;
	uint32_t maxImageArrayLayers;
	uint32_t supportedTransforms;
	uint32_t currentTransform;
	uint32_t supportedCompositeAlpha;
	uint32_t supportedUsageFlags;
} VkSurfaceCapabilitiesKHR;

typedef struct {
	uint32_t format;
	uint32_t colorSpace;
} VkSurfaceFormatKHR;

typedef struct {
	uint32_t sType;
	const void *pNext;
	uint32_t flags;
	VkSurfaceKHR surface;
	uint32_t minImageCount;
	uint32_t imageFormat;
	uint32_t imageColorSpace;
	VkExtent2D imageExtent;
	uint32_t imageArrayLayers;
	uint32_t imageUsage;
	uint32_t imageSharingMode;
	uint32_t queueFamilyIndexCount;
	const uint32_t *pQueueFamilyIndices;
	uint32_t preTransform;
	uint32_t compositeAlpha;
	uint32_t presentMode;
	VkBool32 clipped;
	VkSwapchainKHR oldSwapchain;
} VkSwapchainCreateInfoKHR;

typedef struct {
	uint32_t sType;
	const void *pNext;
	VkDescriptorSet dstSet;
	uint32_t dstBinding;
	uint32_t dstArrayElement;
	uint32_t descriptorCount;
	uint32_t descriptorType;
	const void *pImageInfo;
	const VkDescriptorBufferInfo *pBufferInfo;
	const void *pTexelBufferView;
} VkWriteDescriptorSet;
