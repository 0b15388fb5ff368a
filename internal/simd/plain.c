// The kernel for any little-endian processor, in the compiler's own vector operations.
#define LANES 4
#define GROUP 2
#define TARGET
#include "vector.h"

typedef ints operand;

INLINE operand load_operand(const pair *x) { return load(x); }

#ifdef __SSE2__
#include <emmintrin.h>
INLINE ints add_products(ints sums, operand x, pair w) { return sums + (ints)_mm_madd_epi16((__m128i)x, (__m128i)all(w)); }
#else
INLINE ints add_products(ints sums, operand x, pair w) {
	return sums + (shift_left(x, 16) >> 16) * (int16_t)w + (x >> 16) * (w >> 16);
}
#endif

INLINE ints pick(ints mask, ints yes, ints no) { return (yes & mask) | (no & ~mask); }
INLINE floats min_floats(floats a, floats b) { return (floats)pick(a < b, (ints)a, (ints)b); }
INLINE floats max_floats(floats a, floats b) { return (floats)pick(a > b, (ints)a, (ints)b); }
INLINE ints min_ints(ints a, ints b) { return pick(a < b, a, b); }
INLINE ints max_ints(ints a, ints b) { return pick(a > b, a, b); }

#include "body.h"

const struct kernel *twofold_plain(void) { return &kernel; }
