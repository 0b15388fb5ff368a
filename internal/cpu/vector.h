// Vector types for one instruction set, whose file defines these first:
//
//	LANES   32-bit lanes in a vector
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

enum { GROUP = STRIP / LANES }; // vectors in a strip

typedef float floats __attribute__((vector_size(4 * LANES), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * LANES), may_alias));
typedef uint32_t words __attribute__((vector_size(4 * LANES)));
typedef int16_t shorts __attribute__((vector_size(2 * LANES), may_alias));

// Four lanes, whatever LANES is.
typedef int32_t quad __attribute__((vector_size(16), aligned(4), may_alias));

// Two 16-bit operands of a product: neighbours along the sum.
typedef int32_t pair __attribute__((may_alias));

// One value, or one pair, for each token of a strip.
typedef ints strip[GROUP];

INLINE ints load(const void *from) {
	ints v;
	memcpy(&v, from, sizeof v);
	return v;
}

INLINE void store(void *to, ints v) { memcpy(to, &v, sizeof v); }
INLINE ints all(int32_t x) { return x - (ints){0}; }
INLINE floats all_floats(float x) { return x - (floats){0}; }
INLINE floats to_floats(ints x) { return __builtin_convertvector(x, floats); }
INLINE ints to_ints(floats x) { return __builtin_convertvector(x, ints); }
INLINE ints shift_left(ints x, int bits) { return (ints)((words)x << bits); }
