// The Vulkan functions that the binding calls, as X(result, name, parameters). Checked like vulkan.h.
#pragma once

#define VK_FUNCTIONS(X) \
	X(VkResult, vkAcquireNextImageKHR, (VkDevice, VkSwapchainKHR, uint64_t, VkSemaphore, VkFence, uint32_t *)) \
	X(VkResult, vkAllocateCommandBuffers, (VkDevice, const VkCommandBufferAllocateInfo *, VkCommandBuffer *)) \
	X(VkResult, vkAllocateDescriptorSets, (VkDevice, const VkDescriptorSetAllocateInfo *, VkDescriptorSet *)) \
	X(VkResult, vkAllocateMemory, \
	  (VkDevice, const VkMemoryAllocateInfo *, const VkAllocationCallbacks *, VkDeviceMemory *)) \
	X(VkResult, vkBeginCommandBuffer, (VkCommandBuffer, const VkCommandBufferBeginInfo *)) \
	X(VkResult, vkBindBufferMemory, (VkDevice, VkBuffer, VkDeviceMemory, uint64_t)) \
	X(void, vkCmdBindDescriptorSets, \
	  (VkCommandBuffer, uint32_t, VkPipelineLayout, uint32_t, uint32_t, const VkDescriptorSet *, uint32_t, \
	   const uint32_t *)) \
	X(void, vkCmdBindPipeline, (VkCommandBuffer, uint32_t, VkPipeline)) \
	X(void, vkCmdCopyBuffer, (VkCommandBuffer, VkBuffer, VkBuffer, uint32_t, const VkBufferCopy *)) \
	X(void, vkCmdCopyBufferToImage, \
	  (VkCommandBuffer, VkBuffer, VkImage, uint32_t, uint32_t, const VkBufferImageCopy *)) \
	X(void, vkCmdDispatch, (VkCommandBuffer, uint32_t, uint32_t, uint32_t)) \
	X(void, vkCmdPipelineBarrier, \
	  (VkCommandBuffer, uint32_t, uint32_t, uint32_t, uint32_t, const VkMemoryBarrier *, uint32_t, \
	   const VkBufferMemoryBarrier *, uint32_t, const VkImageMemoryBarrier *)) \
	X(void, vkCmdPushConstants, (VkCommandBuffer, VkPipelineLayout, uint32_t, uint32_t, uint32_t, const void *)) \
	X(void, vkCmdResetQueryPool, (VkCommandBuffer, VkQueryPool, uint32_t, uint32_t)) \
	X(void, vkCmdWriteTimestamp, (VkCommandBuffer, uint32_t, VkQueryPool, uint32_t)) \
	X(VkResult, vkCreateBuffer, (VkDevice, const VkBufferCreateInfo *, const VkAllocationCallbacks *, VkBuffer *)) \
	X(VkResult, vkCreateCommandPool, \
	  (VkDevice, const VkCommandPoolCreateInfo *, const VkAllocationCallbacks *, VkCommandPool *)) \
	X(VkResult, vkCreateComputePipelines, \
	  (VkDevice, VkPipelineCache, uint32_t, const VkComputePipelineCreateInfo *, const VkAllocationCallbacks *, \
	   VkPipeline *)) \
	X(VkResult, vkCreateDebugUtilsMessengerEXT, \
	  (VkInstance, const VkDebugUtilsMessengerCreateInfoEXT *, const VkAllocationCallbacks *, \
	   VkDebugUtilsMessengerEXT *)) \
	X(VkResult, vkCreateDescriptorPool, \
	  (VkDevice, const VkDescriptorPoolCreateInfo *, const VkAllocationCallbacks *, VkDescriptorPool *)) \
	X(VkResult, vkCreateDescriptorSetLayout, \
	  (VkDevice, const VkDescriptorSetLayoutCreateInfo *, const VkAllocationCallbacks *, VkDescriptorSetLayout *)) \
	X(VkResult, vkCreateDevice, \
	  (VkPhysicalDevice, const VkDeviceCreateInfo *, const VkAllocationCallbacks *, VkDevice *)) \
	X(VkResult, vkCreateFence, (VkDevice, const VkFenceCreateInfo *, const VkAllocationCallbacks *, VkFence *)) \
	X(VkResult, vkCreateInstance, (const VkInstanceCreateInfo *, const VkAllocationCallbacks *, VkInstance *)) \
	X(VkResult, vkCreatePipelineCache, \
	  (VkDevice, const VkPipelineCacheCreateInfo *, const VkAllocationCallbacks *, VkPipelineCache *)) \
	X(VkResult, vkCreatePipelineLayout, \
	  (VkDevice, const VkPipelineLayoutCreateInfo *, const VkAllocationCallbacks *, VkPipelineLayout *)) \
	X(VkResult, vkCreateQueryPool, \
	  (VkDevice, const VkQueryPoolCreateInfo *, const VkAllocationCallbacks *, VkQueryPool *)) \
	X(VkResult, vkCreateSemaphore, \
	  (VkDevice, const VkSemaphoreCreateInfo *, const VkAllocationCallbacks *, VkSemaphore *)) \
	X(VkResult, vkCreateShaderModule, \
	  (VkDevice, const VkShaderModuleCreateInfo *, const VkAllocationCallbacks *, VkShaderModule *)) \
	X(VkResult, vkCreateSwapchainKHR, \
	  (VkDevice, const VkSwapchainCreateInfoKHR *, const VkAllocationCallbacks *, VkSwapchainKHR *)) \
	X(void, vkDestroyBuffer, (VkDevice, VkBuffer, const VkAllocationCallbacks *)) \
	X(void, vkDestroyCommandPool, (VkDevice, VkCommandPool, const VkAllocationCallbacks *)) \
	X(void, vkDestroyDebugUtilsMessengerEXT, (VkInstance, VkDebugUtilsMessengerEXT, const VkAllocationCallbacks *)) \
	X(void, vkDestroyDescriptorPool, (VkDevice, VkDescriptorPool, const VkAllocationCallbacks *)) \
	X(void, vkDestroyDescriptorSetLayout, (VkDevice, VkDescriptorSetLayout, const VkAllocationCallbacks *)) \
	X(void, vkDestroyDevice, (VkDevice, const VkAllocationCallbacks *)) \
	X(void, vkDestroyFence, (VkDevice, VkFence, const VkAllocationCallbacks *)) \
	X(void, vkDestroyInstance, (VkInstance, const VkAllocationCallbacks *)) \
	X(void, vkDestroyPipeline, (VkDevice, VkPipeline, const VkAllocationCallbacks *)) \
	X(void, vkDestroyPipelineCache, (VkDevice, VkPipelineCache, const VkAllocationCallbacks *)) \
	X(void, vkDestroyPipelineLayout, (VkDevice, VkPipelineLayout, const VkAllocationCallbacks *)) \
	X(void, vkDestroyQueryPool, (VkDevice, VkQueryPool, const VkAllocationCallbacks *)) \
	X(void, vkDestroySemaphore, (VkDevice, VkSemaphore, const VkAllocationCallbacks *)) \
	X(void, vkDestroyShaderModule, (VkDevice, VkShaderModule, const VkAllocationCallbacks *)) \
	X(void, vkDestroySurfaceKHR, (VkInstance, VkSurfaceKHR, const VkAllocationCallbacks *)) \
	X(void, vkDestroySwapchainKHR, (VkDevice, VkSwapchainKHR, const VkAllocationCallbacks *)) \
	X(VkResult, vkEndCommandBuffer, (VkCommandBuffer)) \
	X(VkResult, vkEnumerateDeviceExtensionProperties, \
	  (VkPhysicalDevice, const char *, uint32_t *, VkExtensionProperties *)) \
	X(VkResult, vkEnumerateInstanceExtensionProperties, (const char *, uint32_t *, VkExtensionProperties *)) \
	X(VkResult, vkEnumeratePhysicalDevices, (VkInstance, uint32_t *, VkPhysicalDevice *)) \
	X(void, vkFreeMemory, (VkDevice, VkDeviceMemory, const VkAllocationCallbacks *)) \
	X(void, vkGetBufferMemoryRequirements, (VkDevice, VkBuffer, VkMemoryRequirements *)) \
	X(void, vkGetDeviceQueue, (VkDevice, uint32_t, uint32_t, VkQueue *)) \
	X(VkResult, vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR, \
	  (VkPhysicalDevice, uint32_t *, VkCooperativeMatrixPropertiesKHR *)) \
	X(void, vkGetPhysicalDeviceFeatures, (VkPhysicalDevice, VkPhysicalDeviceFeatures *)) \
	X(void, vkGetPhysicalDeviceFeatures2, (VkPhysicalDevice, VkPhysicalDeviceFeatures2 *)) \
	X(void, vkGetPhysicalDeviceMemoryProperties, (VkPhysicalDevice, VkPhysicalDeviceMemoryProperties *)) \
	X(void, vkGetPhysicalDeviceProperties, (VkPhysicalDevice, VkPhysicalDeviceProperties *)) \
	X(void, vkGetPhysicalDeviceProperties2, (VkPhysicalDevice, VkPhysicalDeviceProperties2 *)) \
	X(void, vkGetPhysicalDeviceQueueFamilyProperties, (VkPhysicalDevice, uint32_t *, VkQueueFamilyProperties *)) \
	X(VkResult, vkGetPhysicalDeviceSurfaceCapabilitiesKHR, \
	  (VkPhysicalDevice, VkSurfaceKHR, VkSurfaceCapabilitiesKHR *)) \
	X(VkResult, vkGetPhysicalDeviceSurfaceFormatsKHR, \
	  (VkPhysicalDevice, VkSurfaceKHR, uint32_t *, VkSurfaceFormatKHR *)) \
	X(VkResult, vkGetPhysicalDeviceSurfaceSupportKHR, (VkPhysicalDevice, uint32_t, VkSurfaceKHR, VkBool32 *)) \
	X(VkResult, vkGetPipelineCacheData, (VkDevice, VkPipelineCache, size_t *, void *)) \
	X(VkResult, vkGetPipelineExecutableStatisticsKHR, \
	  (VkDevice, const VkPipelineExecutableInfoKHR *, uint32_t *, VkPipelineExecutableStatisticKHR *)) \
	X(VkResult, vkGetQueryPoolResults, \
	  (VkDevice, VkQueryPool, uint32_t, uint32_t, size_t, void *, uint64_t, uint32_t)) \
	X(VkResult, vkGetSwapchainImagesKHR, (VkDevice, VkSwapchainKHR, uint32_t *, VkImage *)) \
	X(VkResult, vkMapMemory, (VkDevice, VkDeviceMemory, uint64_t, uint64_t, uint32_t, void **)) \
	X(VkResult, vkQueuePresentKHR, (VkQueue, const VkPresentInfoKHR *)) \
	X(VkResult, vkQueueSubmit, (VkQueue, uint32_t, const VkSubmitInfo *, VkFence)) \
	X(VkResult, vkResetFences, (VkDevice, uint32_t, const VkFence *)) \
	X(void, vkUpdateDescriptorSets, \
	  (VkDevice, uint32_t, const VkWriteDescriptorSet *, uint32_t, const VkCopyDescriptorSet *)) \
	X(VkResult, vkWaitForFences, (VkDevice, uint32_t, const VkFence *, VkBool32, uint64_t))
