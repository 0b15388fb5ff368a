/* The least Vulkan program that can lend a device to the engine library. Any failure ends it, and so does any message
 * of the validation layers, which the variable TWOFOLD_VALIDATE turns on. */
#ifndef HOST_H
#define HOST_H

#include <stdbool.h>
#include <string.h>

#include <twofold_vk.h>

#include "../check.h"

#define VK(call) CHECK((call) == VK_SUCCESS)
#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

typedef struct host {
	twofold_vk_info info;
	char reported[4096]; /* the library's messages, one a line */

	VkDebugUtilsMessengerEXT messenger;
	VkDeviceQueueCreateInfo queue_create_info;
	VkDeviceCreateInfo create_info;
	twofold_vk_additions additions;

	VkCommandPool pool;
	VkCommandBuffer commands;
} host;

/* Creates the instance, and prepares create_info, which then enables nothing. */
void open_instance(host *h, uint32_t api_version);
void close_instance(host *h);

void open_device(host *h);
void close_device(host *h);

/* Does both, with everything that twofold_vk_extend asks for. */
void open_host(host *h);
void close_host(host *h);

void begin_commands(host *h);
void run_commands(host *h);

/* An image in VK_IMAGE_LAYOUT_GENERAL, with a copy on the host. */
typedef struct picture {
	VkExtent2D size;
	size_t pixel_bytes;
	unsigned char *pixels;
	VkImageView view;

	VkImageAspectFlags aspect;
	VkImage image;
	VkBuffer buffer;
	VkDeviceMemory image_memory, buffer_memory;
} picture;

picture open_picture(host *h, VkFormat format, VkExtent2D size, VkImageUsageFlags usage);
void close_picture(host *h, picture *p);
size_t bytes_of(const picture *p);

/* These record the copies. They leave the barriers around the library's commands to the library. */
void upload(host *h, const picture *p);
void download(host *h, const picture *p);

twofold_vk_upscaler *create_upscaler(host *h, const twofold_vk_options *options);

/* Returns a frame that upscales the whole of one picture into another. */
twofold_vk_frame frame_of(const picture *input, const picture *output);

#endif
