#define PACK 4
#define UNSIGNED_OPERANDS
#include "avx512.h"

INLINE ints add_products(ints sums, operand x, const packed *w) {
	__asm__("vpdpbusd %2%{1to16%}, %1, %0" : "+v"(sums) : "v"(x), "m"(*w));
	return sums;
}

INLINE ints to_bytes(ints a, ints b) {
	enum { FIRST_WHERE_THIRD_ELSE_SECOND = 0xe4 };
	__m512i high = (__m512i)shift_left(b, 8);
	return (ints)_mm512_ternarylogic_epi32((__m512i)a, high, (__m512i)all(0xff), FIRST_WHERE_THIRD_ELSE_SECOND);
}

#include "byte_body.h"

const struct byte_kernel *const twofold_avx512_bytes = &kernel;
