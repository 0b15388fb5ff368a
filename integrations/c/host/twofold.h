/* libtwofold upscales pictures and video frames in host memory to twice their width and height, on a Vulkan GPU or on
 * the CPU. One model and one input give the same bytes on every device. The manual is docs/c.md.
 *
 * - A structure begins with its own size, and a field that is zero has its default. So start from
 *       twofold_options options = {.size = sizeof options};
 *   and the program keeps working with later releases, whose structures have more fields.
 * - Every function may be called from any thread, also on one upscaler at once.
 * - No function prints, and none keeps a pointer that it was given, except notify_context.
 * - The library does not work in the child of a fork: every call there returns TWOFOLD_ERROR_FORKED.
 */
#ifndef TWOFOLD_H
#define TWOFOLD_H

#include <stddef.h>
#include <stdint.h>

#ifndef TWOFOLD_API
#define TWOFOLD_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef enum twofold_status {
	TWOFOLD_OK = 0,
	TWOFOLD_ERROR_ARGUMENT = 1,      /* a null pointer, a wrong size field, or an option that no machine accepts */
	TWOFOLD_ERROR_MODEL = 2,         /* the model is unknown, unreadable, damaged or of the wrong kind */
	TWOFOLD_ERROR_FRAME = 3,         /* a frame's description is impossible, or the output's does not fit the input's */
	TWOFOLD_ERROR_TOO_LARGE = 4,     /* the output has more than max_pixels */
	TWOFOLD_ERROR_UNAVAILABLE = 5,   /* this machine lacks the device or the kernel that was named */
	TWOFOLD_ERROR_OUT_OF_MEMORY = 6, /* on the host or on the device */
	TWOFOLD_ERROR_DEVICE = 7,        /* the device failed, and the options leave nothing to fall back on */
	TWOFOLD_ERROR_DESTROYED = 8,     /* the upscaler has been destroyed */
	TWOFOLD_ERROR_FORKED = 9,        /* this process is a fork of the one that loaded the library */
	TWOFOLD_ERROR_INTERNAL = 10      /* a fault in Twofold */
} twofold_status;

/* Returns one line of UTF-8 about the latest call on this thread: why it failed, or "" if it did not. The text is
 * valid until this thread's next call. */
TWOFOLD_API const char *twofold_error_message(void);

/* Returns the library's release, such as "1.2.0". In the child of a fork, it is "". */
TWOFOLD_API const char *twofold_version(void);

/* ---- Upscalers ---- */

/* The strings take the words of the flags of the `upscale` command. */
typedef struct twofold_options {
	size_t size;

	/* These decide the result. */
	const char *model;      /* a built-in model, or the path of a model file; NULL is "default" */
	const void *model_data; /* unless NULL, the contents of a model file, which take the place of model */
	size_t model_data_size;
	const char *source; /* how the input was made: "auto", "photo", "render" or "compressed" */
	const char *edge;   /* what lies beyond its edges: "mirror", or "wrap" for tileable textures */
	const char *alpha;  /* "opacity", or "separate" if the fourth channel has nothing to do with the colours */
	/* Unless NULL, how much a model that restores cleans, from 0 to 100. Other models ignore it. */
	const int64_t *strength;

	/* These decide only where and how it is computed. */
	const char *device; /* "auto", "cpu", an id, a part of a name, a list of ids such as "0,1", or "all" */
	const char *kernel; /* "auto", or the name of a kernel */
	int64_t tile;       /* the side of the pieces that a frame is cut into, in input pixels */
	int64_t max_pixels; /* the most pixels in an output; the default is 1,000,000,000 */

	/* Unless NULL, this gets one line whenever the upscaler does without something, such as a GPU. It is called during
	 * a call on the upscaler, but perhaps on another thread. */
	void (*notify)(void *context, const char *message);
	void *notify_context;
} twofold_options;

typedef struct twofold_upscaler twofold_upscaler;

/* Loads the model, opens the device and checks its kernel. That takes a while, so keep one upscaler for many frames.
 * options may be NULL. After an error, *upscaler is NULL. */
TWOFOLD_API twofold_status twofold_create(const twofold_options *options, twofold_upscaler **upscaler);

/* Waits for the frames that are on the device, and frees everything. It does nothing with NULL, or a second time. */
TWOFOLD_API twofold_status twofold_destroy(twofold_upscaler *upscaler);

/* ---- Frames ---- */

/* The letters of a name give the order of the samples in memory. A is straight alpha, not premultiplied, and is
 * upscaled too. X is ignored in an input and opaque in an output. Halved sizes are rounded up. */
typedef enum twofold_format {
	/* One plane. */
	TWOFOLD_FORMAT_GREY = 1,
	TWOFOLD_FORMAT_GREY_ALPHA = 2,
	TWOFOLD_FORMAT_RGB = 3,
	TWOFOLD_FORMAT_BGR = 4,
	TWOFOLD_FORMAT_RGBA = 5,
	TWOFOLD_FORMAT_BGRA = 6,
	TWOFOLD_FORMAT_RGBX = 7,
	TWOFOLD_FORMAT_BGRX = 8,

	/* One plane for each letter. For another order, such as ffmpeg's GBR, exchange the pointers. */
	TWOFOLD_FORMAT_PLANAR_RGB = 9,
	TWOFOLD_FORMAT_PLANAR_RGBA = 10,

	/* Planes of Y, Cb and Cr. */
	TWOFOLD_FORMAT_YUV444 = 11,
	TWOFOLD_FORMAT_YUV422 = 12, /* chroma has half the width */
	TWOFOLD_FORMAT_YUV420 = 13, /* chroma has half the width and half the height */

	/* A plane of Y, and one of (Cb, Cr) pairs with half the width and half the height. */
	TWOFOLD_FORMAT_NV12 = 14,
	TWOFOLD_FORMAT_P010 = 15 /* samples lie in the high bits; with a depth of 12 or 16, this is P012 or P016 */
} twofold_format;

typedef enum twofold_matrix {
	TWOFOLD_MATRIX_AUTO = 0, /* as players guess: BT.709 from 1280 pixels wide or above 576 high, and else BT.601 */
	TWOFOLD_MATRIX_BT601 = 1,
	TWOFOLD_MATRIX_BT709 = 2,
	TWOFOLD_MATRIX_BT2020 = 3 /* with non-constant luminance */
} twofold_matrix;

typedef enum twofold_range {
	TWOFOLD_RANGE_LIMITED = 0, /* luma from 16 to 235 at 8 bits */
	TWOFOLD_RANGE_FULL = 1
} twofold_range;

/* Where a subsampled chroma sample lies among the luma samples that it covers. */
typedef enum twofold_siting {
	TWOFOLD_SITING_LEFT = 0,    /* MPEG-2, H.264 */
	TWOFOLD_SITING_CENTER = 1,  /* JPEG */
	TWOFOLD_SITING_TOP_LEFT = 2 /* BT.2020 */
} twofold_siting;

/* A sample of more than 8 bits is a uint16_t. With a depth of 10, it is
 *
 *     bit  15           10 9            0        15            6 5           0
 *         [ 0 0 0 0 0 0   |    sample    ]      [    sample     | 0 0 0 0 0 0 ]
 *                in most formats                           in P010
 */
typedef struct twofold_frame {
	size_t size;
	int32_t format; /* a twofold_format, which has no default */
	int32_t depth;  /* bits a sample, 8 to 16; the default is 8, and 10 for P010 */
	int32_t width;
	int32_t height;

	void *planes[4]; /* the top left sample of each plane, with any alignment */
	/* The bytes from one row to the row below. The default is rows with no padding. A picture that is stored bottom
	 * row first has a negative stride. */
	ptrdiff_t strides[4];

	/* These describe a YUV input, and are ignored otherwise. The output is coded in the same way. */
	int32_t matrix;   /* a twofold_matrix */
	int32_t range;    /* a twofold_range */
	int32_t siting;   /* a twofold_siting */
	int32_t reserved; /* must be 0 */
} twofold_frame;

/* Fills the planes of output, which has the format and depth of input and twice its width and height. The padding of
 * rows is left alone, and the two frames may share memory. After an error, the output's samples hold anything.
 * Calls from several threads overlap on the device; three keep a GPU busy. */
TWOFOLD_API twofold_status twofold_upscale(twofold_upscaler *upscaler, const twofold_frame *input,
                                           const twofold_frame *output);

/* ---- Temporal models ---- */

/* This is twofold_create for a temporal model, which adds up the detail that one camera's frames sample. The default
 * model is "temporal". The upscaler takes its frames from twofold_upscale_rendered alone. */
TWOFOLD_API twofold_status twofold_create_sequence(const twofold_options *options, twofold_upscaler **upscaler);

/* One frame as a renderer makes it. x runs to the right and y down, and lengths are in input pixels. */
typedef struct twofold_rendered {
	size_t size;
	/* As a screen shows it, in a format with neither alpha nor YUV. Each pixel is one sample, which was taken at its
	 * centre plus the jitter. */
	const twofold_frame *colour;
	/* x and y for each pixel, top row first and with no padding: where its surface was in the last frame minus where it
	 * is now, without the jitter of either. Where a value is not finite, that pixel starts afresh. */
	const float *motion;
	/* Each pixel's distance from the camera, in any unit and in the same order. 0 counts as the farthest. */
	const float *depth;
	float jitter[2]; /* from -0.5 to 0.5 */
	int32_t reset;   /* unless 0, the frames before are forgotten, as after a cut; a new size does that too */
	int32_t debug;   /* unless 0, the output shows where a sign of the jitter or the motion seems wrong */
} twofold_rendered;

/* Upscales the next frame of a sequence. After an error, the sequence is as it was. */
TWOFOLD_API twofold_status twofold_upscale_rendered(twofold_upscaler *upscaler, const twofold_rendered *input,
                                                    const twofold_frame *output);

/* Sets the jitter that the models know best for a frame, counted from 0. */
TWOFOLD_API twofold_status twofold_jitter(uint64_t frame, float jitter[2]);

/* ---- Devices ---- */

typedef struct twofold_device {
	size_t size;
	const char *id;     /* what twofold_options.device takes: a number, or "cpu" */
	const char *name;   /* as the driver gives it */
	const char *kind;   /* "discrete", "integrated", "virtual", "software", "other" or "cpu" */
	const char *driver; /* its name and version; "" for the CPU */
	int64_t memory;     /* in bytes; 0 for the CPU */
	const char *kernel; /* the one in use; "" in twofold_list_devices */
} twofold_device;

/* The description and its strings are valid until this returns. It is called on the caller's thread. */
typedef void (*twofold_device_callback)(void *context, const twofold_device *device);

/* Calls back for each Vulkan device, and then for the CPU. A machine without Vulkan is no error. */
TWOFOLD_API twofold_status twofold_list_devices(twofold_device_callback callback, void *context);

/* Calls back once, with the device that the upscaler uses now. A fallback changes it. */
TWOFOLD_API twofold_status twofold_current_device(twofold_upscaler *upscaler, twofold_device_callback callback,
                                                  void *context);

#ifdef __cplusplus
}
#endif

#endif
