#define PACK 2
#include "avx2.h"

INLINE ints add_products(ints sums, operand x, const packed *w) {
	return sums + (ints)_mm256_madd_epi16((__m256i)x, (__m256i)all(*w));
}

#include "body.h"

const struct kernel *const twofold_avx2 = &kernel;
