// The dot products of Armv8.2.
#define PACK 4
#ifdef __clang__
#define TARGET __attribute__((target("dotprod")))
#else
#define TARGET __attribute__((target("arch=armv8.2-a+dotprod")))
#endif
#include "neon.h"

typedef ints operand;

INLINE operand to_operand(ints x) { return x; }

INLINE ints add_products(ints sums, operand x, const packed *w) {
	// Before version 16, clang has the intrinsic only if the whole file may use the instruction.
	__asm__("sdot %0.4s, %1.16b, %2.4b[0]" : "+w"(sums) : "w"(x), "w"(*w));
	return sums;
}

INLINE ints to_bytes(ints a, ints b) { return (ints)vsliq_n_s32((int32x4_t)a, (int32x4_t)b, 8); }

#include "byte_body.h"

const struct byte_kernel *const twofold_neon_bytes = &kernel;
