// Showing a buffer in a window.
#pragma once
#include "api.h"

static inline void tf_destroy_surface(TfApi *api, uint64_t surface) {
	api->vkDestroySurfaceKHR(api->instance, surface, NULL);
}

static inline VkResult tf_presents(TfApi *api, VkPhysicalDevice physical, uint32_t family, uint64_t surface,
                                   VkBool32 *out) {
	return api->vkGetPhysicalDeviceSurfaceSupportKHR(physical, family, surface, out);
}

static inline VkResult tf_surface_limits(TfApi *api, VkPhysicalDevice physical, uint64_t surface,
                                         VkSurfaceCapabilitiesKHR *out) {
	return api->vkGetPhysicalDeviceSurfaceCapabilitiesKHR(physical, surface, out);
}

static inline VkResult tf_surface_formats(TfApi *api, VkPhysicalDevice physical, uint64_t surface, uint32_t *count,
                                          VkSurfaceFormatKHR *out) {
	return api->vkGetPhysicalDeviceSurfaceFormatsKHR(physical, surface, count, out);
}

static inline VkResult tf_create_swapchain(TfApi *api, uint64_t surface, const VkSurfaceCapabilitiesKHR *limits,
                                           VkSurfaceFormatKHR format, VkExtent2D size, uint32_t transform, uint64_t old,
                                           uint64_t *out) {
	VkSwapchainCreateInfoKHR info = {
	    .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
	    .surface = surface,
	    .minImageCount = limits->minImageCount,
	    .imageFormat = format.format,
	    .imageColorSpace = format.colorSpace,
	    .imageExtent = size,
	    .imageArrayLayers = 1,
	    .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
	    .preTransform = transform,
	    .compositeAlpha =
	        limits->supportedCompositeAlpha & -limits->supportedCompositeAlpha, // opaque is the lowest bit
	    .presentMode = VK_PRESENT_MODE_FIFO_KHR,
	    .clipped = 1,
	    .oldSwapchain = old,
	};
	return api->vkCreateSwapchainKHR(api->device, &info, NULL, out);
}

static inline VkResult tf_swapchain_images(TfApi *api, uint64_t swapchain, uint32_t *count, uint64_t *out) {
	return api->vkGetSwapchainImagesKHR(api->device, swapchain, count, out);
}

// A suboptimal swapchain still shows the right picture, and a resize reaches us as an event.
static inline VkResult tf_good_enough(VkResult result) {
	return result == VK_SUBOPTIMAL_KHR ? VK_SUCCESS : result;
}

static inline VkResult tf_acquire(TfApi *api, uint64_t swapchain, uint64_t nanoseconds, uint64_t signal,
                                  uint32_t *index) {
	return tf_good_enough(api->vkAcquireNextImageKHR(api->device, swapchain, nanoseconds, signal, 0, index));
}

static inline VkResult tf_present(TfApi *api, VkQueue queue, uint64_t swapchain, uint32_t index) {
	VkPresentInfoKHR info = {
	    .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
	    .swapchainCount = 1,
	    .pSwapchains = &swapchain,
	    .pImageIndices = &index,
	};
	return tf_good_enough(api->vkQueuePresentKHR(queue, &info));
}

// tf_copy_to_screen fills a swapchain's image, whose old contents do not matter, and leaves it ready to present.
static inline void tf_copy_to_screen(TfApi *api, VkCommandBuffer commands, uint64_t image, uint64_t buffer,
                                     VkExtent2D size) {
	VkImageMemoryBarrier barrier = {
	    .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
	    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
	    .newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
	    .image = image,
	    .subresourceRange = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1},
	};
	api->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0,
	                          NULL, 1, &barrier);
	VkBufferImageCopy whole = {
	    .imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
	    .imageExtent = {.width = size.width, .height = size.height, .depth = 1},
	};
	api->vkCmdCopyBufferToImage(commands, buffer, image, barrier.newLayout, 1, &whole);
	barrier.srcAccessMask = barrier.dstAccessMask;
	barrier.dstAccessMask = 0;
	barrier.oldLayout = barrier.newLayout;
	barrier.newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
	api->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0,
	                          NULL, 0, NULL, 1, &barrier);
}
