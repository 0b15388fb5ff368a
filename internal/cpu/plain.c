// The kernel for any little-endian processor, in the compiler's own vector operations.
#define LANES 4
#define PACK 2
#define ROWS 2
#define TARGET
#include "vector.h"

typedef ints operand;

INLINE operand to_operand(ints x) { return x; }

INLINE ints pick(ints mask, ints yes, ints no) { return (yes & mask) | (no & ~mask); }
INLINE ints min_ints(ints a, ints b) { return pick(a < b, a, b); }
INLINE ints max_ints(ints a, ints b) { return pick(a > b, a, b); }
INLINE ints to_pairs(ints a, ints b) { return (a & 0xffff) | shift_left(b, 16); }

#ifdef __SSE2__
#include <emmintrin.h>
INLINE ints add_products(ints sums, operand x, const packed *w) {
	return sums + (ints)_mm_madd_epi16((__m128i)x, (__m128i)all(*w));
}
INLINE floats min_floats(floats a, floats b) { return _mm_min_ps(a, b); }
INLINE floats max_floats(floats a, floats b) { return _mm_max_ps(a, b); }
#else
INLINE ints add_products(ints sums, operand x, const packed *w) {
	return sums + (shift_left(x, 16) >> 16) * (int16_t)*w + (x >> 16) * (*w >> 16);
}
INLINE floats min_floats(floats a, floats b) { return (floats)pick(a < b, (ints)a, (ints)b); }
INLINE floats max_floats(floats a, floats b) { return (floats)pick(a > b, (ints)a, (ints)b); }
#endif

#include "body.h"

const struct kernel *const twofold_plain = &kernel;
