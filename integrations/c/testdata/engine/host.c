#include "host.h"

static void keep_message(void *context, const char *message) {
	host *h = context;
	size_t used = strlen(h->reported);
	snprintf(h->reported + used, sizeof h->reported - used, "%s\n", message);
}

static VkBool32 VKAPI_CALL fail_validation(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                           VkDebugUtilsMessageTypeFlagsEXT types,
                                           const VkDebugUtilsMessengerCallbackDataEXT *data, void *context) {
	(void)severity, (void)types, (void)context;
	fprintf(stderr, "validation: %s\n", data->pMessage);
	abort();
}

static VkPhysicalDevice best_physical_device(VkInstance instance) {
	VkPhysicalDevice devices[16];
	uint32_t count = COUNT(devices);
	CHECK(vkEnumeratePhysicalDevices(instance, &count, devices) >= 0 && count > 0);
	for (uint32_t i = 0; i < count; i++) {
		VkPhysicalDeviceProperties properties;
		vkGetPhysicalDeviceProperties(devices[i], &properties);
		if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) {
			return devices[i];
		}
	}
	return devices[0];
}

void open_instance(host *h, uint32_t api_version) {
	*h = (host){.additions.size = sizeof h->additions};
	const char *layer = "VK_LAYER_KHRONOS_validation";
	const char *extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
	VkValidationFeatureEnableEXT synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
	VkValidationFeaturesEXT checks = {
	    .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
	    .enabledValidationFeatureCount = 1,
	    .pEnabledValidationFeatures = &synchronisation,
	};
	VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = api_version};
	VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
	const char *setting = getenv("TWOFOLD_VALIDATE");
	bool validates = setting != NULL && setting[0] != '\0';
	if (validates) {
		instance.pNext = &checks;
		instance.enabledLayerCount = 1;
		instance.ppEnabledLayerNames = &layer;
		instance.enabledExtensionCount = COUNT(extensions);
		instance.ppEnabledExtensionNames = extensions;
	}
	VK(vkCreateInstance(&instance, NULL, &h->info.instance));
	if (validates) {
		VkDebugUtilsMessengerCreateInfoEXT messenger = {
		    .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
		    .messageSeverity =
		        VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
		    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
		    .pfnUserCallback = fail_validation,
		};
		PFN_vkVoidFunction create = vkGetInstanceProcAddr(h->info.instance, "vkCreateDebugUtilsMessengerEXT");
		VK(((PFN_vkCreateDebugUtilsMessengerEXT)create)(h->info.instance, &messenger, NULL, &h->messenger));
	}

	h->info.size = sizeof h->info;
	h->info.report = keep_message;
	h->info.report_context = h;
	h->info.get_instance_proc_addr = vkGetInstanceProcAddr;
	h->info.api_version = api_version;
	h->info.physical_device = best_physical_device(h->info.instance);
	h->info.device_create_info = &h->create_info;

	/* On every driver, the first family draws and computes. */
	static const float priority = 1;
	h->queue_create_info = (VkDeviceQueueCreateInfo){
	    .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
	    .queueCount = 1,
	    .pQueuePriorities = &priority,
	};
	h->create_info = (VkDeviceCreateInfo){
	    .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
	    .queueCreateInfoCount = 1,
	    .pQueueCreateInfos = &h->queue_create_info,
	};
}

void close_instance(host *h) {
	if (h->messenger != VK_NULL_HANDLE) {
		PFN_vkVoidFunction destroy = vkGetInstanceProcAddr(h->info.instance, "vkDestroyDebugUtilsMessengerEXT");
		((PFN_vkDestroyDebugUtilsMessengerEXT)destroy)(h->info.instance, h->messenger, NULL);
	}
	vkDestroyInstance(h->info.instance, NULL);
}

void open_device(host *h) {
	VK(vkCreateDevice(h->info.physical_device, &h->create_info, NULL, &h->info.device));
	h->info.queue_family = h->queue_create_info.queueFamilyIndex;
	vkGetDeviceQueue(h->info.device, h->info.queue_family, 0, &h->info.queue);
	VkCommandPoolCreateInfo pool = {
	    .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
	    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
	    .queueFamilyIndex = h->info.queue_family,
	};
	VK(vkCreateCommandPool(h->info.device, &pool, NULL, &h->pool));
	VkCommandBufferAllocateInfo commands = {
	    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
	    .commandPool = h->pool,
	    .commandBufferCount = 1,
	};
	VK(vkAllocateCommandBuffers(h->info.device, &commands, &h->commands));
}

/* The validation layers report any object that is left on the device. */
void close_device(host *h) {
	vkDestroyCommandPool(h->info.device, h->pool, NULL);
	vkDestroyDevice(h->info.device, NULL);
}

void open_host(host *h) {
	open_instance(h, VK_API_VERSION_1_3);
	CHECK(twofold_vk_extend(&h->info, &h->create_info, &h->additions) == TWOFOLD_VK_OK);
	open_device(h);
}

void close_host(host *h) {
	close_device(h);
	close_instance(h);
}

void begin_commands(host *h) {
	VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
	VK(vkBeginCommandBuffer(h->commands, &begin));
}

void run_commands(host *h) {
	VkMemoryBarrier to_host = {
	    .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
	    .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
	    .dstAccessMask = VK_ACCESS_HOST_READ_BIT,
	};
	vkCmdPipelineBarrier(h->commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
	                     NULL, 0, NULL);
	VK(vkEndCommandBuffer(h->commands));
	VkSubmitInfo submit = {
	    .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
	    .commandBufferCount = 1,
	    .pCommandBuffers = &h->commands,
	};
	VK(vkQueueSubmit(h->info.queue, 1, &submit, VK_NULL_HANDLE));
	VK(vkQueueWaitIdle(h->info.queue));
}

static VkDeviceMemory allocate(host *h, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted) {
	VkPhysicalDeviceMemoryProperties all;
	vkGetPhysicalDeviceMemoryProperties(h->info.physical_device, &all);
	uint32_t type = 0;
	while (!(needs.memoryTypeBits >> type & 1) || (all.memoryTypes[type].propertyFlags & wanted) != wanted) {
		CHECK(++type < all.memoryTypeCount);
	}
	VkMemoryAllocateInfo allocation = {
	    .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
	    .allocationSize = needs.size,
	    .memoryTypeIndex = type,
	};
	VkDeviceMemory memory;
	VK(vkAllocateMemory(h->info.device, &allocation, NULL, &memory));
	return memory;
}

size_t bytes_of(const picture *p) { return p->pixel_bytes * p->size.width * p->size.height; }

static void open_host_copy(host *h, picture *p) {
	VkDevice device = h->info.device;
	VkBufferCreateInfo buffer = {
	    .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
	    .size = bytes_of(p),
	    .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
	};
	VK(vkCreateBuffer(device, &buffer, NULL, &p->buffer));
	VkMemoryRequirements needs;
	vkGetBufferMemoryRequirements(device, p->buffer, &needs);
	p->buffer_memory = allocate(h, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
	VK(vkBindBufferMemory(device, p->buffer, p->buffer_memory, 0));
	void *mapped;
	VK(vkMapMemory(device, p->buffer_memory, 0, VK_WHOLE_SIZE, 0, &mapped));
	p->pixels = memset(mapped, 0, bytes_of(p));
}

picture open_picture(host *h, VkFormat format, VkExtent2D size, VkImageUsageFlags usage) {
	VkDevice device = h->info.device;
	bool is_wide = format == VK_FORMAT_R16G16B16A16_UNORM || format == VK_FORMAT_R16G16B16A16_SFLOAT ||
	               format == VK_FORMAT_R32G32_SFLOAT;
	picture p = {
	    .size = size,
	    .pixel_bytes = is_wide ? 8 : 4,
	    .aspect = format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
	};
	VkImageCreateInfo image = {
	    .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
	    .imageType = VK_IMAGE_TYPE_2D,
	    .format = format,
	    .extent = {size.width, size.height, 1},
	    .mipLevels = 1,
	    .arrayLayers = 1,
	    .samples = VK_SAMPLE_COUNT_1_BIT,
	    .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
	};
	VK(vkCreateImage(device, &image, NULL, &p.image));
	VkMemoryRequirements needs;
	vkGetImageMemoryRequirements(device, p.image, &needs);
	p.image_memory = allocate(h, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
	VK(vkBindImageMemory(device, p.image, p.image_memory, 0));
	VkImageViewCreateInfo view = {
	    .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
	    .image = p.image,
	    .viewType = VK_IMAGE_VIEW_TYPE_2D,
	    .format = format,
	    .subresourceRange = {.aspectMask = p.aspect, .levelCount = 1, .layerCount = 1},
	};
	VK(vkCreateImageView(device, &view, NULL, &p.view));
	open_host_copy(h, &p);

	VkImageMemoryBarrier to_general = {
	    .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
	    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
	    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
	    .image = p.image,
	    .subresourceRange = view.subresourceRange,
	};
	begin_commands(h);
	vkCmdPipelineBarrier(h->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL,
	                     0, NULL, 1, &to_general);
	run_commands(h);
	return p;
}

void close_picture(host *h, picture *p) {
	vkDestroyImageView(h->info.device, p->view, NULL);
	vkDestroyImage(h->info.device, p->image, NULL);
	vkDestroyBuffer(h->info.device, p->buffer, NULL);
	vkFreeMemory(h->info.device, p->image_memory, NULL);
	vkFreeMemory(h->info.device, p->buffer_memory, NULL);
}

static VkBufferImageCopy whole(const picture *p) {
	return (VkBufferImageCopy){
	    .imageSubresource = {.aspectMask = p->aspect, .layerCount = 1},
	    .imageExtent = {p->size.width, p->size.height, 1},
	};
}

void upload(host *h, const picture *p) {
	VkBufferImageCopy copy = whole(p);
	vkCmdCopyBufferToImage(h->commands, p->buffer, p->image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
}

void download(host *h, const picture *p) {
	VkBufferImageCopy copy = whole(p);
	vkCmdCopyImageToBuffer(h->commands, p->image, VK_IMAGE_LAYOUT_GENERAL, p->buffer, 1, &copy);
}

twofold_vk_upscaler *create_upscaler(host *h, const twofold_vk_options *options) {
	twofold_vk_upscaler *upscaler;
	if (twofold_vk_create(&h->info, options, &upscaler) != TWOFOLD_VK_OK) {
		fputs(h->reported, stderr);
	}
	CHECK(upscaler != NULL);
	return upscaler;
}

twofold_vk_frame frame_of(const picture *input, const picture *output) {
	return (twofold_vk_frame){
	    .size = sizeof(twofold_vk_frame),
	    .width = input->size.width,
	    .height = input->size.height,
	    .colour = {input->view, VK_IMAGE_LAYOUT_GENERAL},
	    .output = output->view,
	};
}
