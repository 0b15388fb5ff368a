// What Go and C share. No structure holds a pointer, so all of them can live in Go's memory.
#ifndef TWOFOLD_KERNEL_H
#define TWOFOLD_KERNEL_H

#include <stdbool.h>
#include <stdint.h>

enum {
	CHANNELS = 32,
	HEADS = 2,
	WINDOW = 8,
	MAX_HIDDEN = 256,
	UNIT = WINDOW * WINDOW, // tokens in a unit of work: a window of a block, or else a run along a row
	STRIP = 16,             // tokens that are worked on together
	TAPS = 9,               // of a convolution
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

// Weights are 16-bit integers, row after row, each row padded to an even length. Their step times that of their inputs
// is 2^-15, which is the step of the biases.
struct linear_weights {
	int32_t bias[4 * CHANNELS];
	int32_t skip[CHANNELS];
	int16_t matrix[4 * CHANNELS * CHANNELS];
};

// What turns the products of some rows into sums.
//
// Weights in bytes have a step for each row, so their products are shifted left to the step of a sum. The bias then
// also takes away what the kernel's activation_offset added.
struct row_scales {
	int32_t bias[CHANNELS], shift[CHANNELS];
};

// CHANNELS rows and columns of a block's matrix.
struct panel {
	struct row_scales rows;
	int32_t weights[CHANNELS * CHANNELS / 2]; // packed, row after row; bytes fill the first half
};

// A convolution in 16 bits: see winograd.h.
struct winograd_weights {
	struct row_scales rows; // the shift is to the right
	int16_t terms[TERMS][CHANNELS * CHANNELS];
};

// A convolution in bytes: see convolution.h.
struct convolution_weights {
	struct row_scales rows;
	int32_t weights[CHANNELS * TAPS * CHANNELS / 4]; // packed, row after row
};

struct block_weights {
	struct winograd_weights winograd; // only one of these two is filled
	struct convolution_weights convolution;
	struct panel query, key, value, out;
	struct panel up[MAX_HIDDEN / CHANNELS], down[MAX_HIDDEN / CHANNELS];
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

// Runs the unit of work in column x and row y of a stage.
typedef void (*unit_function)(const struct stage *stage, const void *weights, uint8_t *arena, int x, int y);

// The whole network in 16-bit integers, for one instruction set.
struct kernel {
	unit_function run;
	// Does rounds * PROBE_SUMS * lanes multiply-adds in f32, and nothing else.
	float (*probe)(int rounds, float factor);
	int lanes;
};

// The block of format 2 in bytes, for an instruction set that has dot products of them. The other stages are a few
// hundredths of the work, and are not worth compiling twice.
struct byte_kernel {
	unit_function run;
	int activation_offset; // added to each activation, where the instruction wants one operand unsigned
};

// The instruction sets that only some processors of a kind have.
struct features {
	bool avx2, avx_vnni, avx512_vnni, neon_dot;
};

struct features twofold_features(void);

// Each is null if it is not compiled for this kind of processor. The features say whether this very one can run it.
extern const struct kernel *const twofold_avx512, *const twofold_avx2, *const twofold_neon, *const twofold_plain;
extern const struct byte_kernel *const twofold_avx512_bytes, *const twofold_avx2_bytes, *const twofold_neon_bytes;

#endif
