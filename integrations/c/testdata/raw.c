/* Upscales a frame without padding from standard input to standard output:
 *
 *     raw DEVICE FORMAT DEPTH WIDTH HEIGHT MATRIX RANGE SITING
 *
 * It lays the frame out in several ways, which must all give the same samples and touch nothing else.
 */
#include <string.h>

#include <twofold.h>

#include "check.h"

enum { PADDING = 0xa5 };

typedef struct layout {
	size_t padding; /* after each row and before the first; an odd amount misaligns deep samples */
	int bottom_up;
} layout;

typedef struct shape {
	size_t row_bytes;
	size_t rows; /* 0 if the format lacks the plane */
} shape;

static shape plane_shape(const twofold_frame *frame, int plane) {
	static const size_t packed_channels[] = {
	    [TWOFOLD_FORMAT_GREY] = 1, [TWOFOLD_FORMAT_GREY_ALPHA] = 2, [TWOFOLD_FORMAT_RGB] = 3,
	    [TWOFOLD_FORMAT_BGR] = 3,  [TWOFOLD_FORMAT_RGBA] = 4,       [TWOFOLD_FORMAT_BGRA] = 4,
	    [TWOFOLD_FORMAT_RGBX] = 4, [TWOFOLD_FORMAT_BGRX] = 4,
	};
	size_t sample = frame->depth > 8 || frame->format == TWOFOLD_FORMAT_P010 ? 2 : 1;
	shape whole = {sample * (size_t)frame->width, (size_t)frame->height};
	shape half = {sample * (size_t)((frame->width + 1) / 2), (whole.rows + 1) / 2};
	shape none = {0, 0};
	switch (frame->format) {
	case TWOFOLD_FORMAT_PLANAR_RGBA:
		return whole;
	case TWOFOLD_FORMAT_PLANAR_RGB:
	case TWOFOLD_FORMAT_YUV444:
		return (shape[]){whole, whole, whole, none}[plane];
	case TWOFOLD_FORMAT_YUV422:
		half.rows = whole.rows;
		return (shape[]){whole, half, half, none}[plane];
	case TWOFOLD_FORMAT_YUV420:
		return (shape[]){whole, half, half, none}[plane];
	case TWOFOLD_FORMAT_NV12:
	case TWOFOLD_FORMAT_P010:
		half.row_bytes *= 2;
		return (shape[]){whole, half, none, none}[plane];
	default:
		whole.row_bytes *= packed_channels[frame->format];
		return plane == 0 ? whole : none;
	}
}

/* Points the frame's planes into memory, and returns how much of that they take. */
static size_t lay_out(twofold_frame *frame, layout way, unsigned char *memory) {
	size_t used = way.padding;
	for (int p = 0; p < 4 && plane_shape(frame, p).rows > 0; p++) {
		shape s = plane_shape(frame, p);
		size_t stride = s.row_bytes + way.padding;
		frame->planes[p] = memory + used + (way.bottom_up ? stride * (s.rows - 1) : 0);
		frame->strides[p] = way.bottom_up ? -(ptrdiff_t)stride : way.padding > 0 ? (ptrdiff_t)stride : 0;
		used += stride * s.rows;
	}
	return used;
}

static unsigned char *row(const twofold_frame *frame, int plane, size_t y) {
	ptrdiff_t stride = frame->strides[plane] ? frame->strides[plane] : (ptrdiff_t)plane_shape(frame, plane).row_bytes;
	return (unsigned char *)frame->planes[plane] + (ptrdiff_t)y * stride;
}

static void copy_samples(const twofold_frame *to, const twofold_frame *from) {
	for (int p = 0; p < 4; p++) {
		for (size_t y = 0; y < plane_shape(from, p).rows; y++) {
			memcpy(row(to, p, y), row(from, p, y), plane_shape(from, p).row_bytes);
		}
	}
}

int main(int argc, char **argv) {
	enum { ROOM = 1 << 18 };
	static unsigned char given[ROOM], result[ROOM], input_memory[ROOM], output_memory[ROOM], expected[ROOM];
	CHECK(argc == 9);
	twofold_frame input = {
	    .size = sizeof input,
	    .format = atoi(argv[2]),
	    .depth = atoi(argv[3]),
	    .width = atoi(argv[4]),
	    .height = atoi(argv[5]),
	    .matrix = atoi(argv[6]),
	    .range = atoi(argv[7]),
	    .siting = atoi(argv[8]),
	};
	twofold_frame output = {
	    .size = sizeof output,
	    .format = input.format,
	    .depth = input.depth,
	    .width = 2 * input.width,
	    .height = 2 * input.height,
	};
	twofold_options options = {.size = sizeof options, .model = "fast", .source = "render", .device = argv[1]};
	twofold_upscaler *upscaler;
	CHECK(twofold_create(&options, &upscaler) == TWOFOLD_OK);

	const layout tight = {0, 0};
	CHECK(fread(given, 1, ROOM, stdin) == lay_out(&input, tight, given));
	size_t result_bytes = lay_out(&output, tight, result);
	CHECK(twofold_upscale(upscaler, &input, &output) == TWOFOLD_OK);

	const layout others[] = {{7, 0}, {64, 1}};
	for (int i = 0; i < 2; i++) {
		twofold_frame other_input = input, other_output = output;
		lay_out(&other_input, others[i], input_memory);
		copy_samples(&other_input, &input);
		memset(expected, PADDING, ROOM);
		lay_out(&other_output, others[i], expected);
		copy_samples(&other_output, &output);

		memset(output_memory, PADDING, ROOM);
		lay_out(&other_output, others[i], output_memory);
		CHECK(twofold_upscale(upscaler, &other_input, &other_output) == TWOFOLD_OK);
		CHECK(memcmp(output_memory, expected, ROOM) == 0);
	}

	/* With small tiles, an output that lies on its input is written while the input is still being read. */
	twofold_destroy(upscaler);
	options.tile = 16;
	CHECK(twofold_create(&options, &upscaler) == TWOFOLD_OK);
	lay_out(&output, tight, given);
	CHECK(twofold_upscale(upscaler, &input, &output) == TWOFOLD_OK);
	CHECK(memcmp(given, result, result_bytes) == 0);

	CHECK(fwrite(result, 1, result_bytes, stdout) == result_bytes);
	return twofold_destroy(upscaler);
}
