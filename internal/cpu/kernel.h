// What Go and C share. No structure holds a pointer, so all of them can live in Go's memory.
#ifndef TWOFOLD_KERNEL_H
#define TWOFOLD_KERNEL_H

#include <stdint.h>

enum {
	CHANNELS = 32,
	HEADS = 2,
	WINDOW = 8,
	MAX_HIDDEN = 256,
	UNIT = WINDOW * WINDOW, // tokens in a unit of work: a window of a block, or else a run along a row
	STRIP = 16,             // tokens that are worked on together
	TERMS = 16,             // products that make 2x2 tokens of a convolution
	PROBE_SUMS = 12,        // vectors that the probe of the peak rate keeps in flight
};

// Added to an exponent in f32, this rounds it to eighths and leaves them in the low bits, with f32's exponent bias.
enum { EXP_ZERO = (3 << 19) + 127 };

enum kind { GATHER, BLOCK, MERGE, EXPAND, HEAD, WARP, TEMPORAL_GATHER, TEMPORAL_HEAD };

// What exact.Format says, in the form that the kernels use. A sum counts steps of 2^-15 in either format.
struct format {
	int32_t version;
	float max_activation, min_normal;
	float step;        // of an activation
	float share_steps; // in the power of two at or below a softmax's sum
};

// Weights lie row after row, each row padded to an even length. Their step times that of their inputs is 2^-15, which
// is the step of the biases.
struct linear_weights {
	int32_t bias[4 * CHANNELS];
	int32_t skip[CHANNELS];
	int16_t matrix[4 * CHANNELS * CHANNELS];
};

struct block_weights {
	int32_t conv_bias[CHANNELS], query_bias[CHANNELS], key_bias[CHANNELS], up_bias[MAX_HIDDEN];
	int16_t conv[TERMS][CHANNELS * CHANNELS]; // see convolution.h
	int32_t conv_shift[CHANNELS];
	int16_t query[CHANNELS * CHANNELS], key[CHANNELS * CHANNELS], value[CHANNELS * CHANNELS], out[CHANNELS * CHANNELS];
	int16_t up[MAX_HIDDEN * CHANNELS], down[CHANNELS * MAX_HIDDEN];
	float position[HEADS][UNIT / STRIP][UNIT][STRIP]; // by head, the query's strip, the key and the query's lane
};

// A grid of tokens or of RGBA pixels in the arena.
struct grid {
	int32_t offset, width, height;
};

// What all stages of a temporal model's frame share: its temporal.Setting, and its resources in input pixels.
struct temporal {
	int32_t mirror[2], offset[2], reset;
	struct grid prepared, past, gathered, history;
};

struct stage {
	struct format format;
	int32_t kind, token, shift, hidden;
	int32_t depth; // of the pixels: 8 or 16
	struct grid in, skip, out;
	int32_t gather_bias[CHANNELS];
	struct temporal temporal;
};

// The network for one instruction set.
struct kernel {
	// Runs the unit of work in column x and row y of a stage.
	void (*run)(const struct stage *stage, const void *weights, uint8_t *arena, int x, int y);
	// Does rounds * PROBE_SUMS * lanes multiply-adds in f32, and nothing else.
	float (*probe)(int rounds, float factor);
	int lanes;
};

// Each returns null if this processor lacks the instructions.
const struct kernel *twofold_avx512(void), *twofold_avx2(void), *twofold_neon(void), *twofold_plain(void);

#endif
