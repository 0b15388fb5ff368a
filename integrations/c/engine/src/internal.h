/* What the library's files share. From the bottom up:
 *
 *     adapter.c     a physical device, and errors        plan.c       sizes and places, as pure arithmetic
 *     features.c    which features there are             program.c    a network with its buffers and pipelines
 *     abilities.c   what they let each kernel do         choice.c     the race and the self-check
 *     spirv.c       a shader as a device gets it         images.c     the stages that read and write images
 *     device.c      Vulkan's objects, and the queue      temporal.c   what a temporal model adds
 *                                                        upscaler.c   the interface
 *
 * Whatever has an open and a close function starts as zeros, and must be closed even if opening it failed.
 */
#ifndef TFVK_INTERNAL_H
#define TFVK_INTERNAL_H

#include <stdbool.h>

#include "../twofold_vk.h"
#include "data.h"
#include "vulkan.h"

#define TFVK_COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))
#define TFVK_MEMBER(name) PFN_##name name;

/* Returns from the calling function if a step fails. */
#define TFVK_TRY(step)                                                                                                 \
	do {                                                                                                               \
		twofold_vk_status status_of_step = (step);                                                                     \
		if (status_of_step != TWOFOLD_VK_OK) {                                                                         \
			return status_of_step;                                                                                     \
		}                                                                                                              \
	} while (0)

/* ---- adapter.c ---- */

typedef struct tfvk_adapter {
	twofold_vk_info info;
	uint32_t version; /* the lower of the instance's and the device's */
	VkPhysicalDeviceProperties properties;
	VkDeviceSize max_buffer_bytes;
	TFVK_INSTANCE_FUNCTIONS(TFVK_MEMBER)
} tfvk_adapter;

/* An adapter holds nothing that needs closing. */
twofold_vk_status tfvk_describe_adapter(tfvk_adapter *adapter, const twofold_vk_info *info);

/* Fills one structure of the chain of VkPhysicalDeviceProperties2. */
void tfvk_read_properties(const tfvk_adapter *adapter, void *structure);

/* Reports a line, formatted as by printf, and returns status. */
#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((format(printf, 3, 4)))
#endif
twofold_vk_status
tfvk_fail(const tfvk_adapter *adapter, twofold_vk_status status, const char *format, ...);

/* Returns the status for the result of a Vulkan function, and reports a failure. */
twofold_vk_status tfvk_result(const tfvk_adapter *adapter, const char *function, VkResult result);

/* Copies one of the caller's structures, which begins with its size. */
twofold_vk_status tfvk_read_structure(const tfvk_adapter *adapter, const char *name, void *ours, size_t our_size,
                                      const void *theirs);

/* ---- features.c ---- */

/* Sets *features to the bits for those that the physical device has. */
twofold_vk_status tfvk_offered_features(const tfvk_adapter *adapter, uint32_t *features);

/* Returns the bits for the features that a device is created with. */
uint32_t tfvk_enabled_features(const tfvk_adapter *adapter, const VkDeviceCreateInfo *create_info);

twofold_vk_status tfvk_enable_features(const tfvk_adapter *adapter, uint32_t features, VkDeviceCreateInfo *create_info,
                                       twofold_vk_additions *additions);

/* Returns Vulkan's name for one of some features. */
const char *tfvk_feature_name(uint32_t features);

/* ---- abilities.c ---- */

enum { TFVK_MAX_SHAPES = 64 };

/* All that decides which kernels a device runs, and how. */
typedef struct tfvk_abilities {
	uint32_t features;
	uint32_t version;
	uint32_t vendor;
	uint32_t shared_bytes;
	bool software;

	uint32_t min_lanes, max_lanes; /* the sizes of subgroup that a shader can count on, or 0 */
	bool chooses_lanes;            /* whether a pipeline may require one */

	tfvk_shape shapes[TFVK_MAX_SHAPES];
	uint32_t shape_count;
} tfvk_abilities;

twofold_vk_status tfvk_read_abilities(const tfvk_adapter *adapter, uint32_t features, tfvk_abilities *abilities);

/* Returns the name of something that a kernel needs and the device lacks, or NULL if there is nothing. */
const char *tfvk_lack(const tfvk_kernel *kernel, const tfvk_abilities *abilities);

/* Fills in a shader's specialisation constants. */
void tfvk_specialise(const tfvk_shader *shader, const tfvk_abilities *abilities,
                     uint32_t constants[TFVK_MAX_CONSTANTS]);

/* ---- spirv.c ---- */

/* Returns a module as a device gets it, for the caller to free, and sets *count to its words. It returns NULL if
 * there is no memory. */
uint32_t *tfvk_spirv_of(const tfvk_module *module, const tfvk_abilities *abilities, uint32_t *count);

/* Makes each loop that asks to be unrolled ask not to be. A software device then compiles in seconds, not minutes. */
void tfvk_roll_loops(uint32_t *spirv, size_t count);

/* ---- device.c ---- */

/* The descriptor sets and push constants that some pipelines take. */
typedef struct tfvk_layout {
	VkDescriptorType types[TFVK_MAX_BINDINGS];
	uint32_t binding_count;
	VkDescriptorSetLayout set;
	VkPipelineLayout pipeline;
} tfvk_layout;

typedef struct tfvk_device {
	tfvk_adapter adapter;
	tfvk_abilities abilities;
	VkDevice handle;
	const VkAllocationCallbacks *allocator;
	uint32_t timestamp_bits;
	TFVK_DEVICE_FUNCTIONS(TFVK_MEMBER)

	VkCommandPool pool;
	VkCommandBuffer commands; /* the library's own, for the work of twofold_vk_create */

	tfvk_layout network_layout;
	VkPipeline *pipelines; /* one for each of tfvk_shaders; null unless it has been needed */
} tfvk_device;

/* Calls a function of the device, and gives its status. */
#define TFVK_CALL(device, function, ...) tfvk_result(&(device)->adapter, #function, (device)->function(__VA_ARGS__))

/* Creates an object or, if that fails, returns from the calling function. Vulkan may leave anything in the handle of a
 * failed call, so it is cleared for the sake of the function that closes. */
#define TFVK_CREATE(device, function, create_info, object)                                                             \
	do {                                                                                                               \
		twofold_vk_status status_of_creation =                                                                         \
		    TFVK_CALL(device, function, (device)->handle, create_info, (device)->allocator, object);                   \
		if (status_of_creation != TWOFOLD_VK_OK) {                                                                     \
			*(object) = VK_NULL_HANDLE;                                                                                \
			return status_of_creation;                                                                                 \
		}                                                                                                              \
	} while (0)

/* The device's adapter must have been described. */
twofold_vk_status tfvk_open_device(tfvk_device *device);
void tfvk_close_device(tfvk_device *device);

typedef struct tfvk_buffer {
	VkBuffer handle;
	VkDeviceMemory memory;
} tfvk_buffer;

typedef enum tfvk_place { TFVK_ON_DEVICE, TFVK_ON_HOST } tfvk_place;

twofold_vk_status tfvk_open_buffer(const tfvk_device *device, tfvk_buffer *buffer, VkDeviceSize bytes,
                                   tfvk_place place);
void tfvk_close_buffer(const tfvk_device *device, tfvk_buffer *buffer);

/* The layout's types and binding_count must be set. */
twofold_vk_status tfvk_open_layout(const tfvk_device *device, tfvk_layout *layout);
void tfvk_close_layout(const tfvk_device *device, tfvk_layout *layout);

/* Makes a pool and fills it with count sets. Destroying the pool frees them. */
twofold_vk_status tfvk_create_sets(const tfvk_device *device, const tfvk_layout *layout, uint32_t count,
                                   VkDescriptorPool *pool, VkDescriptorSet *sets);

/* lanes is the size of subgroup that the shader counts on, or 0. */
twofold_vk_status tfvk_create_pipeline(const tfvk_device *device, const tfvk_layout *layout, tfvk_words spirv,
                                       tfvk_words constants, uint32_t lanes, VkPipeline *pipeline);

/* Between these two, the library records into device->commands. The second runs them, and waits. */
twofold_vk_status tfvk_begin(const tfvk_device *device);
twofold_vk_status tfvk_run(const tfvk_device *device);

/* Makes commands of the later stages wait for those of the earlier ones, and see what they wrote. */
void tfvk_barrier(const tfvk_device *device, VkCommandBuffer commands, VkPipelineStageFlags earlier,
                  VkPipelineStageFlags later);

/* Records a copy of some words into a buffer. They travel in the command buffer. */
void tfvk_upload(const tfvk_device *device, VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                 tfvk_words contents);

/* ---- plan.c ---- */

/* Where a network's resources lie in the arena. The places suit any input up to the size that they were made for. */
typedef struct tfvk_plan {
	const tfvk_network *network;
	uint64_t offsets[TFVK_MAX_RESOURCES];
	uint64_t arena_bytes;
} tfvk_plan;

typedef struct tfvk_dispatch {
	uint32_t push[TFVK_PUSH_WORDS];
	uint32_t groups_across, groups_down;
} tfvk_dispatch;

uint64_t tfvk_resource_bytes(const tfvk_resource *resource, VkExtent2D input);
void tfvk_make_plan(tfvk_plan *plan, const tfvk_network *network, VkExtent2D largest_input);
tfvk_dispatch tfvk_dispatch_of(const tfvk_plan *plan, uint32_t stage, VkExtent2D input);

/* ---- program.c ---- */

typedef struct tfvk_program {
	tfvk_plan plan;
	tfvk_buffer arena, weights, parameters;
	VkDescriptorPool pool;
	VkDescriptorSet set;
} tfvk_program;

/* Compiles the pipelines that the device does not have yet, allocates the buffers, and uploads. */
twofold_vk_status tfvk_open_program(tfvk_device *device, tfvk_program *program, const tfvk_network *network,
                                    VkExtent2D largest_input, tfvk_words parameters);
void tfvk_close_program(const tfvk_device *device, tfvk_program *program);

/* Records the dispatch of one stage, with no barrier. */
void tfvk_record_stage(const tfvk_device *device, VkCommandBuffer commands, const tfvk_program *program, uint32_t stage,
                       VkExtent2D input);

/* Destroys the pipelines that only other networks need. */
void tfvk_keep_pipelines_of(tfvk_device *device, const tfvk_network *network);

/* ---- choice.c ---- */

/* What the engine asks for. */
typedef struct tfvk_request {
	const tfvk_model *model;
	tfvk_words parameters;
	uint32_t depth;
	VkExtent2D largest_input;
	const char *kernel; /* NULL if any will do */
} tfvk_request;

/* Opens a program with the quickest kernel that passes the self-check, and sets *kernel to that. */
twofold_vk_status tfvk_choose(tfvk_device *device, const tfvk_request *request, tfvk_program *program,
                              const tfvk_kernel **kernel);

/* ---- images.c ---- */

enum { TFVK_MAX_FRAMES_IN_FLIGHT = 64 };

typedef enum tfvk_direction { TFVK_READ, TFVK_WRITE } tfvk_direction;
typedef struct tfvk_format tfvk_format;

typedef struct tfvk_images {
	const tfvk_format *input_format;
	const tfvk_format *output_format;
	bool linear;
	bool temporal;
	uint32_t depth; /* of the pixels that the network reads and writes */

	tfvk_layout layout;
	VkPipeline pipelines[2]; /* by direction */

	/* A set must not change while commands that use it are unfinished, so frames take turns with several. */
	VkDescriptorPool pool;
	VkDescriptorSet sets[TFVK_MAX_FRAMES_IN_FLIGHT];
	uint32_t set_count;
	uint32_t current_set;
} tfvk_images;

twofold_vk_status tfvk_open_images(const tfvk_device *device, tfvk_images *images, const twofold_vk_options *options,
                                   bool temporal);
void tfvk_close_images(const tfvk_device *device, tfvk_images *images);

twofold_vk_status tfvk_check_exposure(const tfvk_adapter *adapter, const char *name, float exposure);

/* These take a frame whose defaults have been filled in. Its images must be bound before a stage is recorded. */
void tfvk_bind_images(const tfvk_device *device, tfvk_images *images, const tfvk_program *program,
                      const twofold_vk_frame *frame);
void tfvk_record_images(const tfvk_device *device, VkCommandBuffer commands, const tfvk_images *images,
                        tfvk_direction direction, const tfvk_plan *plan, const twofold_vk_frame *frame);

/* ---- temporal.c ---- */

/* What the last frame's history was made with. */
typedef struct tfvk_history {
	VkExtent2D size;
	float exposure; /* of the scene's own light, before any pre-exposure */
} tfvk_history;

/* Checks the temporal fields of a frame, and fills in their defaults. */
twofold_vk_status tfvk_read_temporal_frame(const tfvk_adapter *adapter, twofold_vk_frame *frame);

/* Makes a frame follow the last one: it may get a reset, and gets the exposure that the history has. */
void tfvk_follow(tfvk_history *history, twofold_vk_frame *frame);

/* Records the upload of what changes with each frame. */
void tfvk_record_parameters(const tfvk_device *device, VkCommandBuffer commands, const tfvk_program *program,
                            const twofold_vk_frame *frame);

#endif
