// Vector types for one instruction set, whose file defines these first:
//
//	LANES   32-bit lanes in a vector
//	PACK    operands of a product in a lane: 2 of 16 bits, or 4 of 8
//	ROWS    strips of sums that stay in registers during a product; it divides 16
//	TARGET  the attribute that enables the instructions
//
// A lane is always a token. So weights are broadcast, and no sum ever crosses lanes.
#include <stddef.h>
#include <string.h>

#include "kernel.h"

#ifdef __FAST_MATH__
#error "-ffast-math would remove the roundings that define the network"
#endif

#if defined(_WIN64) && defined(__x86_64__) && !defined(__clang__)
// On Windows, gcc spills wide vectors with aligned moves to a stack that it has not aligned (gcc bug 54412).
#define UNALIGN(aligned, unaligned) __asm__(".macro " aligned " operands:vararg\n" unaligned " \\operands\n.endm");
UNALIGN("vmovaps", "vmovups")
UNALIGN("vmovdqa", "vmovdqu")
UNALIGN("vmovdqa32", "vmovdqu32")
UNALIGN("vmovdqa64", "vmovdqu64")
#endif

#define INLINE static inline __attribute__((always_inline)) TARGET
#define FUNCTION static __attribute__((noinline)) TARGET
#define ALIGNED __attribute__((aligned(64)))
#define UNROLLED _Pragma("GCC unroll 16")
#define UNROLLED_TWICE _Pragma("GCC unroll 2")

enum { GROUP = STRIP / LANES }; // vectors in a strip

// A loop over the vectors of a strip.
#define EACH_VECTOR(g)                                                                                                 \
	UNROLLED                                                                                                           \
	for (int g = 0; g < GROUP; g++)

typedef float floats __attribute__((vector_size(4 * LANES), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * LANES), may_alias));
typedef uint32_t words __attribute__((vector_size(4 * LANES)));

// Four lanes, whatever LANES is.
typedef int32_t quad __attribute__((vector_size(16), aligned(4), may_alias));

// PACK operands of a product, which are neighbours along its sum. The first has the lowest bits.
//
//	bit        31      24      16       8       0
//	PACK 2     |     second    |     first     |
//	PACK 4     | fourth| third | second| first |
typedef int32_t packed __attribute__((may_alias));

// One value, or one packed word, for each token of a strip.
typedef ints strip[GROUP];

INLINE ints load(const void *from) {
	ints v;
	memcpy(&v, from, sizeof v);
	return v;
}

INLINE void store(void *to, ints v) { memcpy(to, &v, sizeof v); }

// These put one value in every lane.
INLINE ints all(int32_t x) { return x - (ints){0}; }
INLINE floats all_floats(float x) { return x - (floats){0}; }

INLINE floats to_floats(ints x) { return __builtin_convertvector(x, floats); }
INLINE ints to_ints(floats x) { return __builtin_convertvector(x, ints); }
INLINE ints shift_left(ints x, int bits) { return (ints)((words)x << bits); }
