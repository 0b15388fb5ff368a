#define PACK 2
#include "avx512.h"

INLINE ints add_products(ints sums, operand x, const packed *w) {
	// With the intrinsic, gcc 12 copies every sum to another register and back around each product.
	__asm__("vpdpwssd %2%{1to16%}, %1, %0" : "+v"(sums) : "v"(x), "m"(*w));
	return sums;
}

#include "body.h"

const struct kernel *const twofold_avx512 = &kernel;
