#include <immintrin.h>

#define LANES 16
#define ROWS 16
#define TARGET __attribute__((target("avx512f,avx512vnni")))
#include "vector.h"

typedef __m512i operand;

INLINE operand to_operand(ints x) { return (operand)x; }
INLINE ints add_products(ints sums, operand x, const pair *w) {
	// With the intrinsic, gcc 12 copies every sum to another register and back around each product.
	__asm__("vpdpwssd %2%{1to16%}, %1, %0" : "+v"(sums) : "v"(x), "m"(*w));
	return sums;
}
INLINE ints to_pairs(ints a, ints b) { return (a & 0xffff) | shift_left(b, 16); }
INLINE floats min_floats(floats a, floats b) { return _mm512_min_ps(a, b); }
INLINE floats max_floats(floats a, floats b) { return _mm512_max_ps(a, b); }
INLINE ints min_ints(ints a, ints b) { return (ints)_mm512_min_epi32((__m512i)a, (__m512i)b); }
INLINE ints max_ints(ints a, ints b) { return (ints)_mm512_max_epi32((__m512i)a, (__m512i)b); }

#include "body.h"

const struct kernel *twofold_avx512(void) {
	__builtin_cpu_init();
	return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vnni") ? &kernel : NULL;
}
