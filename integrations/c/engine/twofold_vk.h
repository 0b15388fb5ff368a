/* Twofold for Vulkan engines: upscales one of the engine's images into another of twice the width and height, in the
 * engine's own command buffer. No pixel passes through the host. The manual is docs/engine.md.
 *
 *     twofold_vk_extend(&info, &device_create_info, &additions);   before vkCreateDevice
 *     twofold_vk_create(&info, &options, &upscaler);               once
 *     twofold_vk_record(upscaler, commands, &frame);               for each frame
 *     twofold_vk_destroy(upscaler);
 *
 * - A structure begins with its own size, and a field that is zero has its default. So start from
 *       twofold_vk_options options = {.size = sizeof options};
 * - The library links to no Vulkan function, starts no thread, opens no file, prints nothing and has no global state.
 * - One thread at a time may use an upscaler. Different upscalers are independent.
 */
#ifndef TWOFOLD_VK_H
#define TWOFOLD_VK_H

#include <stddef.h>
#include <stdint.h>

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A call that fails also gives twofold_vk_info.report a line that says why. */
typedef enum twofold_vk_status {
	TWOFOLD_VK_OK = 0,
	TWOFOLD_VK_ERROR_ARGUMENT = 1,    /* a null pointer, a wrong size field, or a value that no device accepts */
	TWOFOLD_VK_ERROR_UNSUPPORTED = 2, /* the device, as the engine created it, cannot do what was asked */
	TWOFOLD_VK_ERROR_INEXACT = 3,     /* no kernel passed the self-check */
	TWOFOLD_VK_ERROR_OUT_OF_MEMORY = 4,
	TWOFOLD_VK_ERROR_DEVICE_LOST = 5,
	TWOFOLD_VK_ERROR_VULKAN = 6 /* a Vulkan call failed in another way */
} twofold_vk_status;

/* What the engine lends. The library keeps the handles, the allocator and the callback until twofold_vk_destroy, and
 * no other pointer. */
typedef struct twofold_vk_info {
	size_t size;

	/* Unless NULL, this gets one line for each error, and for each kernel that is passed over because it failed. */
	void (*report)(void *context, const char *message);
	void *report_context;

	PFN_vkGetInstanceProcAddr get_instance_proc_addr;
	VkInstance instance;
	VkPhysicalDevice physical_device;
	/* The instance's VkApplicationInfo.apiVersion. It must be at least 1.1, and matrix units need 1.3. */
	uint32_t api_version;

	/* twofold_vk_extend does not read the rest. */

	/* The family of the queue below, and of the command buffers that frames are recorded into. It must compute. */
	uint32_t queue_family;
	/* Only twofold_vk_create uses it, to upload the model and to check the kernel. It waits until the queue is idle,
	 * and no other thread may use the queue meanwhile. */
	VkQueue queue;
	VkDevice device;
	/* What the device was created with. The library uses only the extensions and features that this enables. */
	const VkDeviceCreateInfo *device_create_info;

	VkPipelineCache pipeline_cache;         /* optional */
	const VkAllocationCallbacks *allocator; /* optional; for Vulkan's objects */
} twofold_vk_info;

/* ---- Creating the device ---- */

/* Room for what twofold_vk_extend adds. Its contents are the library's. */
typedef struct twofold_vk_additions {
	size_t size;
	void *room[1024];
} twofold_vk_additions;

/* Makes create_info also enable what the kernels can use on the physical device. That is optional: without it, the
 * upscaler takes the quickest kernel that the engine's own features allow.
 *
 * A feature whose structure is already in the pNext chain is switched on there, so those structures must be writable.
 * Anything else goes into additions, which must stay in place for as long as create_info is used. Nothing is switched
 * off, and after an error nothing has changed. */
twofold_vk_status twofold_vk_extend(const twofold_vk_info *info, VkDeviceCreateInfo *create_info,
                                    twofold_vk_additions *additions);

/* ---- Upscalers ---- */

/* What the values of the input and the output mean. */
typedef enum twofold_vk_encoding {
	/* Display, for an input of integers. An input of floats could be either, so there this is an error. */
	TWOFOLD_VK_ENCODING_DEFAULT = 0,
	/* Tone mapped and coded for a display, such as in sRGB, from 0 to 1. Anything beyond that is clamped. */
	TWOFOLD_VK_ENCODING_DISPLAY = 1,
	/* Linear light with a high range, before tone mapping. Both images must hold floats. */
	TWOFOLD_VK_ENCODING_LINEAR = 2
} twofold_vk_encoding;

/* What the values of a temporal model's depth image mean. */
typedef enum twofold_vk_depth {
	TWOFOLD_VK_DEPTH_USUAL = 0,    /* of a perspective camera, from 0 at the near plane to 1 at the far one */
	TWOFOLD_VK_DEPTH_REVERSED = 1, /* the same, from 1 at the near plane to 0 at the far one */
	TWOFOLD_VK_DEPTH_DISTANCE = 2  /* the distance from the camera, in any unit; 0 counts as the farthest */
} twofold_vk_depth;

typedef struct twofold_vk_options {
	size_t size;

	/* The largest input, in pixels. These have no default. */
	uint32_t max_width;
	uint32_t max_height;

	/* The formats of the views. Both may be R8G8B8A8_UNORM, B8G8R8A8_UNORM, A2B10G10R10_UNORM_PACK32,
	 * A2R10G10B10_UNORM_PACK32, R16G16B16A16_UNORM or R16G16B16A16_SFLOAT. The input may also be R8G8B8A8_SRGB,
	 * B8G8R8A8_SRGB or B10G11R11_UFLOAT_PACK32. */
	VkFormat input_format;  /* the default is R8G8B8A8_UNORM */
	VkFormat output_format; /* the default is input_format */
	twofold_vk_encoding encoding;

	/* How many recorded frames may be unfinished at once. A frame's commands stay valid until that many more have been
	 * recorded. The default is 8. */
	uint32_t frames_in_flight;

	/* One of the models that were built into the library. The default is "default". Those that are temporal, such as
	 * "temporal", also take motion, depth and jitter, and each upscaler keeps the history of one camera. */
	const char *model;
	const char *source; /* how the input was made: "auto" by default, "render", "photo" or "compressed" */
	/* By default, the likeliest kernels for the device are compiled and timed, and the quickest is taken. Naming one,
	 * such as what twofold_vk_kernel returned in an earlier run, saves that time. It is never replaced by another. */
	const char *kernel;

	twofold_vk_depth depth; /* for a temporal model */
	uint32_t reserved;      /* must be 0 */
} twofold_vk_options;

typedef struct twofold_vk_upscaler twofold_vk_upscaler;

/* Compiles the pipelines, makes their kernel prove that it computes exactly, and allocates all the memory that frames
 * will need. That can take seconds. After an error, *upscaler is NULL and nothing is left allocated. */
twofold_vk_status twofold_vk_create(const twofold_vk_info *info, const twofold_vk_options *options,
                                    twofold_vk_upscaler **upscaler);

/* Frees everything. The commands that were recorded must have finished. It does nothing with NULL. */
void twofold_vk_destroy(twofold_vk_upscaler *upscaler);

/* Returns the name of the kernel in use. The text is constant. */
const char *twofold_vk_kernel(const twofold_vk_upscaler *upscaler);

/* ---- Frames ---- */

/* An image that the library reads. It has one sample a pixel, and VK_IMAGE_USAGE_SAMPLED_BIT. */
typedef struct twofold_vk_input {
	VkImageView view; /* of the type VK_IMAGE_VIEW_TYPE_2D */
	/* The layout that it is in when the commands run, and stays in. The default is SHADER_READ_ONLY_OPTIMAL. */
	VkImageLayout layout;
} twofold_vk_input;

typedef struct twofold_vk_frame {
	size_t size;

	/* The part of the input that is upscaled, from its top left corner. It may change with each frame. The default is
	 * the largest size. */
	uint32_t width;
	uint32_t height;

	twofold_vk_input colour; /* its alpha is ignored */
	/* A 2D view of an image with VK_IMAGE_USAGE_STORAGE_BIT, in VK_IMAGE_LAYOUT_GENERAL. Twice the width and height are
	 * written from its top left corner, opaque, and the rest is left alone. */
	VkImageView output;

	/* For the linear encoding: what the engine's tone mapper multiplies the colours by. The output is on the input's
	 * scale whatever this is, but light above 16384 / exposure is clamped. The default is 1. */
	float exposure;

	/* Unless the pool is VK_NULL_HANDLE, the commands reset twofold_vk_stage_count() + 1 of its queries, from the first
	 * on, and write a timestamp before the first stage and after each. */
	uint32_t first_timestamp;
	VkQueryPool timestamps;

	/* The rest is for a temporal model, and the others ignore it. x runs to the right and y down, as the image's
	 * columns and rows do, and lengths are in input pixels. The images have any format that a shader reads as floats.
	 */

	/* Times motion_scale, its first two channels say where each pixel's surface was in the last frame minus where it is
	 * now, without the jitter of either frame. Where a value is not finite, that pixel starts afresh. */
	twofold_vk_input motion;
	twofold_vk_input depth; /* its first channel; a view of a depth image must have only the depth aspect */
	float motion_scale[2];  /* the default is 1 and 1 */
	/* Where each pixel was sampled, from its centre: from -0.5 to 0.5. The picture moves the other way. */
	float jitter[2];
	/* For the linear encoding: what the engine has multiplied the input by already. The default is 1. */
	float pre_exposure;
	/* Forget the frames before, as after a cut. The first frame, and one of another size than the last, need not say
	 * so. The frame after one that was recorded and never submitted should. */
	VkBool32 reset;
	/* Write a grey picture that is tinted where a sign of the jitter or the motion seems wrong. */
	VkBool32 debug;
	uint32_t reserved; /* must be 0 */
} twofold_vk_frame;

/* Records a frame, outside any render pass. It never submits, waits or allocates, and after an error it has recorded
 * nothing.
 *
 * The commands begin and end with a memory barrier against all other commands of the queue, and change no image's
 * layout. They replace the bound compute pipeline, its descriptor set 0 and the push constants. */
twofold_vk_status twofold_vk_record(twofold_vk_upscaler *upscaler, VkCommandBuffer commands,
                                    const twofold_vk_frame *frame);

/* Sets the jitter that the temporal models know best for a frame, counted from 0. */
void twofold_vk_jitter(uint64_t frame, float jitter[2]);

/* The stages of a frame, in order. The first reads the engine's images and the last writes the output; the network is
 * those in between. A name is constant, and NULL beyond the last stage. */
uint32_t twofold_vk_stage_count(const twofold_vk_upscaler *upscaler);
const char *twofold_vk_stage_name(const twofold_vk_upscaler *upscaler, uint32_t stage);

#ifdef __cplusplus
}
#endif

#endif
