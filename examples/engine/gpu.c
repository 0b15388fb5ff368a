#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

void fail(const char *subject, const char *cause) {
	fprintf(stderr, "%s: %s\n", subject, cause);
	exit(1);
}

void check(VkResult result, const char *call) {
	if (result < 0) {
		fprintf(stderr, "%s: VkResult %d\n", call, (int)result);
		exit(1);
	}
}

/* ---- The device ---- */

static bool find_queue_family(gpu *g, VkPhysicalDevice device) {
	const VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
	VkQueueFamilyProperties families[16];
	uint32_t count = 16;
	vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
	for (uint32_t i = 0; i < count; i++) {
		VkBool32 presents;
		VK(vkGetPhysicalDeviceSurfaceSupportKHR(device, i, g->surface, &presents));
		if (presents && (families[i].queueFlags & both) == both) {
			g->queue_family = i;
			return true;
		}
	}
	return false;
}

/* It takes the first device that can show the window, or else a discrete one that can. */
static void choose_device(gpu *g) {
	VkPhysicalDevice devices[16];
	uint32_t count = 16;
	VK(vkEnumeratePhysicalDevices(g->instance, &count, devices));
	for (uint32_t i = 0; i < count; i++) {
		VkPhysicalDeviceProperties properties;
		vkGetPhysicalDeviceProperties(devices[i], &properties);
		bool is_better = g->physical_device == NULL || properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
		if (is_better && find_queue_family(g, devices[i])) {
			g->physical_device = devices[i];
		}
	}
	if (g->physical_device == NULL) {
		fail("Vulkan", "no device can show the window");
	}
}

void open_instance(gpu *g, GLFWwindow *window) {
	*g = (gpu){.window = window, .api_version = VK_API_VERSION_1_3};
	VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = g->api_version};
	VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
	instance.ppEnabledExtensionNames = glfwGetRequiredInstanceExtensions(&instance.enabledExtensionCount);
	VK(vkCreateInstance(&instance, NULL, &g->instance));
	VK(glfwCreateWindowSurface(g->instance, window, NULL, &g->surface));
	choose_device(g);

	static const float priority = 1;
	static const char *const extensions[] = {VK_KHR_SWAPCHAIN_EXTENSION_NAME};
	g->queue_create_info = (VkDeviceQueueCreateInfo){
	    .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
	    .queueFamilyIndex = g->queue_family,
	    .queueCount = 1,
	    .pQueuePriorities = &priority,
	};
	g->device_create_info = (VkDeviceCreateInfo){
	    .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
	    .queueCreateInfoCount = 1,
	    .pQueueCreateInfos = &g->queue_create_info,
	    .enabledExtensionCount = 1,
	    .ppEnabledExtensionNames = extensions,
	};
}

void open_device(gpu *g) {
	VK(vkCreateDevice(g->physical_device, &g->device_create_info, NULL, &g->device));
	vkGetDeviceQueue(g->device, g->queue_family, 0, &g->queue);
	VkCommandPoolCreateInfo pool = {
	    .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
	    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
	    .queueFamilyIndex = g->queue_family,
	};
	VK(vkCreateCommandPool(g->device, &pool, NULL, &g->pool));
	VkCommandBufferAllocateInfo commands = {
	    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
	    .commandPool = g->pool,
	    .commandBufferCount = 1,
	};
	VK(vkAllocateCommandBuffers(g->device, &commands, &g->commands));
	VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
	VK(vkCreateFence(g->device, &fence, NULL, &g->acquired));
}

void close_gpu(gpu *g) {
	VK(vkDeviceWaitIdle(g->device));
	vkDestroySwapchainKHR(g->device, g->swap_chain, NULL);
	vkDestroyFence(g->device, g->acquired, NULL);
	vkDestroyCommandPool(g->device, g->pool, NULL);
	vkDestroyDevice(g->device, NULL);
	vkDestroySurfaceKHR(g->instance, g->surface, NULL);
	vkDestroyInstance(g->instance, NULL);
}

/* ---- Commands ---- */

static void wait_for_earlier_commands(const gpu *g) {
	VkMemoryBarrier barrier = {
	    .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
	    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
	    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
	};
	vkCmdPipelineBarrier(g->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
	                     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
	                     NULL);
}

void begin_commands(const gpu *g) {
	VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
	VK(vkBeginCommandBuffer(g->commands, &begin));
}

void run_commands(const gpu *g) {
	wait_for_earlier_commands(g);
	VK(vkEndCommandBuffer(g->commands));
	VkSubmitInfo submit = {
	    .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
	    .commandBufferCount = 1,
	    .pCommandBuffers = &g->commands,
	};
	VK(vkQueueSubmit(g->queue, 1, &submit, VK_NULL_HANDLE));
	VK(vkQueueWaitIdle(g->queue));
}

/* ---- Images ---- */

static VkDeviceMemory allocate(const gpu *g, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted) {
	VkPhysicalDeviceMemoryProperties all;
	vkGetPhysicalDeviceMemoryProperties(g->physical_device, &all);
	VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size};
	for (uint32_t type = all.memoryTypeCount; type-- > 0;) {
		if ((needs.memoryTypeBits >> type & 1) && (all.memoryTypes[type].propertyFlags & wanted) == wanted) {
			allocation.memoryTypeIndex = type;
		}
	}
	VkDeviceMemory memory;
	VK(vkAllocateMemory(g->device, &allocation, NULL, &memory));
	return memory;
}

static void change_layout(const gpu *g, VkImage handle, VkImageAspectFlags aspect, VkImageLayout from,
                          VkImageLayout to) {
	VkImageMemoryBarrier barrier = {
	    .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
	    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
	    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
	    .oldLayout = from,
	    .newLayout = to,
	    .image = handle,
	    .subresourceRange = {.aspectMask = aspect, .levelCount = 1, .layerCount = 1},
	};
	vkCmdPipelineBarrier(g->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
	                     NULL, 0, NULL, 1, &barrier);
}

image create_image(const gpu *g, VkFormat format, VkExtent2D size, VkImageUsageFlags usage) {
	image i;
	VkImageCreateInfo create_info = {
	    .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
	    .imageType = VK_IMAGE_TYPE_2D,
	    .format = format,
	    .extent = {size.width, size.height, 1},
	    .mipLevels = 1,
	    .arrayLayers = 1,
	    .samples = VK_SAMPLE_COUNT_1_BIT,
	    .usage = usage,
	};
	VK(vkCreateImage(g->device, &create_info, NULL, &i.handle));
	VkMemoryRequirements needs;
	vkGetImageMemoryRequirements(g->device, i.handle, &needs);
	i.memory = allocate(g, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
	VK(vkBindImageMemory(g->device, i.handle, i.memory, 0));

	bool is_depth = (usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT) != 0;
	VkImageAspectFlags aspect = is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
	VkImageViewCreateInfo view = {
	    .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
	    .image = i.handle,
	    .viewType = VK_IMAGE_VIEW_TYPE_2D,
	    .format = format,
	    .subresourceRange = {.aspectMask = aspect, .levelCount = 1, .layerCount = 1},
	};
	VK(vkCreateImageView(g->device, &view, NULL, &i.view));
	begin_commands(g);
	change_layout(g, i.handle, aspect, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
	run_commands(g);
	return i;
}

void destroy_image(const gpu *g, const image *i) {
	vkDestroyImageView(g->device, i->view, NULL);
	vkDestroyImage(g->device, i->handle, NULL);
	vkFreeMemory(g->device, i->memory, NULL);
}

static const VkImageSubresourceLayers colours = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1};

void stretch(const gpu *g, VkImage from, VkExtent2D from_size, VkImage to, VkExtent2D to_size) {
	VkImageBlit blit = {
	    .srcSubresource = colours,
	    .srcOffsets[1] = {(int32_t)from_size.width, (int32_t)from_size.height, 1},
	    .dstSubresource = colours,
	    .dstOffsets[1] = {(int32_t)to_size.width, (int32_t)to_size.height, 1},
	};
	wait_for_earlier_commands(g);
	vkCmdBlitImage(g->commands, from, VK_IMAGE_LAYOUT_GENERAL, to, VK_IMAGE_LAYOUT_GENERAL, 1, &blit, VK_FILTER_LINEAR);
}

void save_image(const gpu *g, const image *i, VkExtent2D size, const char *path) {
	size_t pixels = (size_t)size.width * size.height;
	VkBufferCreateInfo create_info = {
	    .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
	    .size = 4 * pixels,
	    .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
	};
	VkBuffer buffer;
	VK(vkCreateBuffer(g->device, &create_info, NULL, &buffer));
	VkMemoryRequirements needs;
	vkGetBufferMemoryRequirements(g->device, buffer, &needs);
	VkDeviceMemory memory =
	    allocate(g, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
	VK(vkBindBufferMemory(g->device, buffer, memory, 0));

	VkBufferImageCopy copy = {.imageSubresource = colours, .imageExtent = {size.width, size.height, 1}};
	begin_commands(g);
	vkCmdCopyImageToBuffer(g->commands, i->handle, VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &copy);
	run_commands(g);

	void *mapped;
	VK(vkMapMemory(g->device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
	FILE *file = fopen(path, "wb");
	if (file == NULL) {
		fail(path, "cannot be created");
	}
	fprintf(file, "P6\n%u %u\n255\n", (unsigned)size.width, (unsigned)size.height);
	for (size_t p = 0; p < pixels; p++) {
		fwrite((const char *)mapped + 4 * p, 3, 1, file);
	}
	if (ferror(file) || fclose(file) != 0) {
		fail(path, "cannot be written");
	}
	vkDestroyBuffer(g->device, buffer, NULL);
	vkFreeMemory(g->device, memory, NULL);
}

/* ---- The window ---- */

/* The scene's colours are coded for the display already, so an SRGB format would code them twice. */
static VkSurfaceFormatKHR choose_surface_format(const gpu *g) {
	VkSurfaceFormatKHR formats[64];
	uint32_t count = 64;
	VK(vkGetPhysicalDeviceSurfaceFormatsKHR(g->physical_device, g->surface, &count, formats));
	for (uint32_t i = 0; i < count; i++) {
		bool is_plain = formats[i].format == VK_FORMAT_B8G8R8A8_UNORM || formats[i].format == VK_FORMAT_R8G8B8A8_UNORM;
		if (is_plain && formats[i].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) {
			return formats[i];
		}
	}
	fail("the window", "has no UNORM format of 8 bits");
	return formats[0];
}

/* Returns false if the window has no pixels, as when it is minimised. */
static bool fit_swap_chain(gpu *g) {
	VkSurfaceCapabilitiesKHR surface;
	VK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(g->physical_device, g->surface, &surface));
	VkExtent2D size = surface.currentExtent;
	if (size.width == UINT32_MAX) { /* Wayland leaves the size to us */
		int width, height;
		glfwGetFramebufferSize(g->window, &width, &height);
		size = (VkExtent2D){(uint32_t)width, (uint32_t)height};
	}
	if (size.width == 0 || size.height == 0) {
		return false;
	}
	if (size.width == g->swap_size.width && size.height == g->swap_size.height) {
		return true;
	}
	VkSurfaceFormatKHR format = choose_surface_format(g);
	VkSwapchainCreateInfoKHR create_info = {
	    .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
	    .surface = g->surface,
	    .minImageCount = surface.minImageCount,
	    .imageFormat = format.format,
	    .imageColorSpace = format.colorSpace,
	    .imageExtent = size,
	    .imageArrayLayers = 1,
	    .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
	    .preTransform = surface.currentTransform,
	    .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
	    .presentMode = VK_PRESENT_MODE_FIFO_KHR,
	};
	VK(vkDeviceWaitIdle(g->device));
	vkDestroySwapchainKHR(g->device, g->swap_chain, NULL);
	VK(vkCreateSwapchainKHR(g->device, &create_info, NULL, &g->swap_chain));
	uint32_t count;
	VK(vkGetSwapchainImagesKHR(g->device, g->swap_chain, &count, NULL));
	if (count > MOST_SWAP_IMAGES) {
		fail("the window", "has too many images");
	}
	VK(vkGetSwapchainImagesKHR(g->device, g->swap_chain, &count, g->swap_images));
	g->swap_size = size;
	return true;
}

/* Returns whether a result lets the frame go on. If the swap chain is out of date, the next frame makes a new one. */
static bool is_current(gpu *g, VkResult result, const char *call) {
	if (result == VK_ERROR_OUT_OF_DATE_KHR) {
		g->swap_size = (VkExtent2D){0, 0};
		return false;
	}
	check(result, call);
	return true;
}

void present(gpu *g, const image *i, VkExtent2D size) {
	if (!fit_swap_chain(g)) {
		return;
	}
	uint32_t index;
	VkResult result = vkAcquireNextImageKHR(g->device, g->swap_chain, UINT64_MAX, VK_NULL_HANDLE, g->acquired, &index);
	if (!is_current(g, result, "vkAcquireNextImageKHR")) {
		return;
	}
	VK(vkWaitForFences(g->device, 1, &g->acquired, VK_TRUE, UINT64_MAX));
	VK(vkResetFences(g->device, 1, &g->acquired));

	/* A window of an odd size leaves out the last row or column. */
	size.width = size.width < g->swap_size.width ? size.width : g->swap_size.width;
	size.height = size.height < g->swap_size.height ? size.height : g->swap_size.height;
	VkImage target = g->swap_images[index];
	begin_commands(g);
	change_layout(g, target, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
	stretch(g, i->handle, size, target, g->swap_size);
	change_layout(g, target, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
	run_commands(g);

	VkPresentInfoKHR presentation = {
	    .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
	    .swapchainCount = 1,
	    .pSwapchains = &g->swap_chain,
	    .pImageIndices = &index,
	};
	is_current(g, vkQueuePresentKHR(g->queue, &presentation), "vkQueuePresentKHR");
}
