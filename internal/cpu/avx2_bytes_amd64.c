// AVX-VNNI: the dot products of AVX-512 on processors that lack its wide vectors. AVX2's own product of bytes would
// saturate.
#if __GNUC__ >= 11 || __clang_major__ >= 13

#define PACK 4
#define UNSIGNED_OPERANDS
#include "avx2.h"

INLINE ints add_products(ints sums, operand x, const packed *w) {
	__asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(x), "x"(all(*w)));
	return sums;
}

INLINE ints to_bytes(ints a, ints b) { return (a & 0xff) | shift_left(b, 8); }

#include "byte_body.h"

const struct byte_kernel *const twofold_avx2_bytes = &kernel;

#else // The tools are older than the instruction.

#include "kernel.h"

const struct byte_kernel *const twofold_avx2_bytes = 0;

#endif
