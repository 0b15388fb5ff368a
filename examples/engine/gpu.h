/* The Vulkan that any engine has: a device, a window's swap chain, and images. Any failure ends the program. */
#ifndef GPU_H
#define GPU_H

#include <stdbool.h>

#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>

void fail(const char *subject, const char *cause);
void check(VkResult result, const char *call);
#define VK(call) check(call, #call)

enum { MOST_SWAP_IMAGES = 8 };

typedef struct gpu {
	GLFWwindow *window;
	uint32_t api_version;
	VkInstance instance;
	VkSurfaceKHR surface;
	VkPhysicalDevice physical_device;
	uint32_t queue_family;

	/* An engine's wishes for its device, which may be added to before open_device. */
	VkDeviceQueueCreateInfo queue_create_info;
	VkDeviceCreateInfo device_create_info;

	VkDevice device;
	VkQueue queue;
	VkCommandPool pool;
	VkCommandBuffer commands;
	VkFence acquired;

	VkSwapchainKHR swap_chain;
	VkExtent2D swap_size;
	VkImage swap_images[MOST_SWAP_IMAGES];
} gpu;

void open_instance(gpu *g, GLFWwindow *window);
void open_device(gpu *g);
void close_gpu(gpu *g);

/* To stay short, the example waits for each frame, and keeps its images in VK_IMAGE_LAYOUT_GENERAL. */
void begin_commands(const gpu *g);
void run_commands(const gpu *g);

typedef struct image {
	VkImage handle;
	VkDeviceMemory memory;
	VkImageView view;
} image;

image create_image(const gpu *g, VkFormat format, VkExtent2D size, VkImageUsageFlags usage);
void destroy_image(const gpu *g, const image *i);

/* Records the bilinear stretching of the top left part of one image onto that of another. */
void stretch(const gpu *g, VkImage from, VkExtent2D from_size, VkImage to, VkExtent2D to_size);

/* Shows the top left part of an image in the window. */
void present(gpu *g, const image *i, VkExtent2D size);

/* Writes the top left part of an image of R8G8B8A8_UNORM as a PPM file. */
void save_image(const gpu *g, const image *i, VkExtent2D size, const char *path);

#endif
