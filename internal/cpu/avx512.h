// The primitives of AVX-512 that do not depend on the width of a product's operands.
#include <immintrin.h>

#define LANES 16
#define ROWS 16
#define TARGET __attribute__((target("avx512f,avx512vnni")))
#include "vector.h"

typedef ints operand;

INLINE operand to_operand(ints x) { return x; }
INLINE ints to_pairs(ints a, ints b) { return (a & 0xffff) | shift_left(b, 16); }
INLINE floats min_floats(floats a, floats b) { return _mm512_min_ps(a, b); }
INLINE floats max_floats(floats a, floats b) { return _mm512_max_ps(a, b); }
INLINE ints min_ints(ints a, ints b) { return (ints)_mm512_min_epi32((__m512i)a, (__m512i)b); }
INLINE ints max_ints(ints a, ints b) { return (ints)_mm512_max_epi32((__m512i)a, (__m512i)b); }
