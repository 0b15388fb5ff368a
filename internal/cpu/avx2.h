// The primitives of AVX2 that do not depend on the width of a product's operands.
#include <immintrin.h>

#define LANES 8
#define ROWS 4
#define TARGET __attribute__((target("avx2,fma")))
#include "vector.h"

typedef ints operand;

INLINE operand to_operand(ints x) { return x; }
INLINE ints to_pairs(ints a, ints b) { return (ints)_mm256_blend_epi16((__m256i)a, (__m256i)shift_left(b, 16), 0xaa); }
INLINE floats min_floats(floats a, floats b) { return _mm256_min_ps(a, b); }
INLINE floats max_floats(floats a, floats b) { return _mm256_max_ps(a, b); }
INLINE ints min_ints(ints a, ints b) { return (ints)_mm256_min_epi32((__m256i)a, (__m256i)b); }
INLINE ints max_ints(ints a, ints b) { return (ints)_mm256_max_epi32((__m256i)a, (__m256i)b); }
