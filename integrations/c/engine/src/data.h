/* The shape of the library's data: shaders, weights, stages and known answers. ../generate writes the data itself from
 * the Go packages that define them, so the C code knows no kernel and no model. It only sizes and replays. */
#ifndef TFVK_DATA_H
#define TFVK_DATA_H

#include <stdbool.h>
#include <stdint.h>

enum {
	TFVK_MAX_RESOURCES = 96,
	TFVK_MAX_CONSTANTS = 96,
	TFVK_MAX_KERNELS = 32,
	TFVK_MAX_BINDINGS = 12,
	TFVK_PUSH_WORDS = 32,
	TFVK_MAX_PARAMETER_WORDS = 64
};

typedef struct tfvk_words {
	const uint32_t *words;
	uint32_t count;
} tfvk_words;

/* ---- What a device can do ---- */

enum {
	/* How it can round. These three bits are also the index of a module's head. */
	TFVK_ROUND_EVEN_16 = 1 << 0,
	TFVK_ROUND_EVEN_32 = 1 << 1,
	TFVK_INDEPENDENT_ROUNDING = 1 << 2,
	TFVK_ROUNDINGS = 7,

	/* The features that an engine must enable. features.c says what Vulkan calls them. */
	TFVK_FLOAT16 = 1 << 3,
	TFVK_INT8 = 1 << 4,
	TFVK_DOT_PRODUCTS = 1 << 5,
	TFVK_MEMORY_MODEL = 1 << 6,
	TFVK_DEVICE_SCOPE = 1 << 7,
	TFVK_SUBGROUP_TYPES = 1 << 8,
	TFVK_SUBGROUP_SIZES = 1 << 9,
	TFVK_FULL_SUBGROUPS = 1 << 10,
	TFVK_MAINTENANCE4 = 1 << 11,
	TFVK_MATRICES = 1 << 12,
	TFVK_FLOAT8 = 1 << 13,
	TFVK_FLOAT8_MATRICES = 1 << 14,
	TFVK_UNFORMATTED_STORES = 1 << 15
};

typedef enum tfvk_element { TFVK_NO_ELEMENT, TFVK_HALVES, TFVK_E4M3, TFVK_BYTES } tfvk_element;

/* A product of an MxK and a KxN matrix. */
typedef struct tfvk_shape {
	uint32_t m, n, k;
	tfvk_element operands;
} tfvk_shape;

/* A product that a kernel can be built on. */
typedef struct tfvk_usable_shape {
	tfvk_shape shape;
	tfvk_shape companion;  /* another product that it then needs too, or zeros */
	uint32_t wanted_lanes; /* it gets the device's nearest subgroup size to this, */
	uint32_t usable_lanes; /* which must be one of the bits here */
} tfvk_usable_shape;

typedef struct tfvk_kernel {
	const char *name;
	const char *family; /* the other name that users may ask for */
	uint32_t needs;     /* bits of the enumeration above */
	uint32_t version;   /* of Vulkan */
	uint32_t shared_bytes;
	uint32_t vendor;                 /* 0 if any will do */
	const tfvk_usable_shape *shapes; /* NULL if it uses no matrix units */
	uint32_t shape_count;
	uint32_t yields_to; /* a bit for each kernel that is quicker wherever it runs */
} tfvk_kernel;

/* ---- Shaders ---- */

/* SPIR-V is a head, which declares the roundings that a device has, followed by a body. */
typedef struct tfvk_module {
	tfvk_words heads[TFVK_ROUNDINGS + 1];
	tfvk_words body;
} tfvk_module;

typedef struct tfvk_shader {
	const tfvk_module *module;
	tfvk_words constants; /* by their ids; those that come from the device are 1 where the shader uses them */
	uint32_t kernel;      /* whose product those describe; a kernel may borrow another's shader */
} tfvk_shader;

/* The numbers that the network's shaders agree on. */
typedef struct tfvk_interface {
	uint32_t binding_count;
	uint32_t weights_binding;
	uint32_t parameters_binding; /* every other binding is the arena */

	/* The ids of the specialisation constants that come from the device. */
	uint32_t matrix_m_id, matrix_n_id, matrix_k_id, lanes_id;

	/* The words of the parameter block that change with each frame of a temporal model. */
	uint32_t jitter_x_word, jitter_y_word, reset_word, debug_word;
} tfvk_interface;

/* ---- Networks ---- */

/* (multiply * side + add) / divide, rounded down, where side is the input's width or height. */
typedef struct tfvk_formula {
	uint32_t multiply, add, divide;
} tfvk_formula;

/* A grid of pixels or tokens in the arena, row after row. */
typedef struct tfvk_resource {
	tfvk_formula width, height;
	uint32_t cell_bytes;
	uint32_t first_stage, last_stage; /* outside these, another resource may have its place */
} tfvk_resource;

/* A stage's push constants hold the offset, the width and the height of a resource, from one word on. */
typedef struct tfvk_grid {
	uint32_t word;
	uint32_t resource;
} tfvk_grid;

typedef struct tfvk_stage {
	const char *name;
	uint32_t shader; /* in tfvk_shaders */
	tfvk_words push;
	const tfvk_grid *grids; /* the last one is the stage's result */
	uint32_t grid_count;
	tfvk_formula groups_across, groups_down;
} tfvk_stage;

typedef struct tfvk_network {
	const tfvk_stage *stages;
	uint32_t stage_count;
	const tfvk_resource *resources; /* in the order in which they get their places */
	uint32_t resource_count;
	uint32_t input, output; /* among the resources */
	tfvk_words weights;
} tfvk_network;

typedef struct tfvk_known_frame {
	tfvk_words input;
	tfvk_words parameters;
	const uint64_t *hashes; /* of each stage's result: FNV-1a */
} tfvk_known_frame;

/* Frames whose results are known, if they are run in order. */
typedef struct tfvk_check {
	const tfvk_network *network;
	uint32_t width, height;
	const tfvk_known_frame *frames;
	uint32_t frame_count;
} tfvk_check;

/* A model as one kernel runs it, for pixels of one depth. */
typedef struct tfvk_build {
	uint32_t kernel; /* in tfvk_kernels */
	uint32_t depth;  /* 8 or 16 */
	const tfvk_network *network;
	const tfvk_check *checks; /* between them, they run every shader of the network */
	uint32_t check_count;
} tfvk_build;

typedef struct tfvk_source {
	const char *name;
	tfvk_words parameters;
} tfvk_source;

typedef struct tfvk_model {
	const char *name;
	bool temporal;
	uint32_t max_side, max_pixels; /* of an input */
	const tfvk_source *sources;
	uint32_t source_count;
	const tfvk_build *builds; /* in the order in which they are tried where the clock has no say */
	uint32_t build_count;
} tfvk_model;

extern const tfvk_interface tfvk_shader_interface;
extern const tfvk_kernel tfvk_kernels[];
extern const uint32_t tfvk_kernel_count;
extern const tfvk_shader tfvk_shaders[];
extern const uint32_t tfvk_shader_count;
extern const tfvk_model tfvk_models[];
extern const uint32_t tfvk_model_count;

/* The bits of two floats for each phase of the jitter. */
extern const tfvk_words tfvk_jitters;

/* The SPIR-V of ../shaders. */
extern const tfvk_words tfvk_spirv_read;
extern const tfvk_words tfvk_spirv_read_temporal;
extern const tfvk_words tfvk_spirv_write_unformatted;
extern const tfvk_words tfvk_spirv_write_rgba8;
extern const tfvk_words tfvk_spirv_write_rgb10_a2;
extern const tfvk_words tfvk_spirv_write_rgba16;
extern const tfvk_words tfvk_spirv_write_rgba16f;

#endif
