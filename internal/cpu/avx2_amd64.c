#include <immintrin.h>

#define LANES 8
#define ROWS 4
#define TARGET __attribute__((target("avx2,fma")))
#include "vector.h"

typedef __m256i operand;

INLINE operand to_operand(ints x) { return (operand)x; }
INLINE ints add_products(ints sums, operand x, const pair *w) {
	return sums + (ints)_mm256_madd_epi16(x, (operand)all(*w));
}
INLINE ints to_pairs(ints a, ints b) { return (ints)_mm256_blend_epi16((__m256i)a, (__m256i)shift_left(b, 16), 0xaa); }
INLINE floats min_floats(floats a, floats b) { return _mm256_min_ps(a, b); }
INLINE floats max_floats(floats a, floats b) { return _mm256_max_ps(a, b); }
INLINE ints min_ints(ints a, ints b) { return (ints)_mm256_min_epi32((__m256i)a, (__m256i)b); }
INLINE ints max_ints(ints a, ints b) { return (ints)_mm256_max_epi32((__m256i)a, (__m256i)b); }

#include "body.h"

const struct kernel *twofold_avx2(void) {
	__builtin_cpu_init();
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &kernel : NULL;
}
