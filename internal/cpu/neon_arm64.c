#define PACK 2
#define TARGET
#include "neon.h"

typedef int16x4x2_t operand; // the first of each pair, and the second

INLINE operand to_operand(ints x) { return (operand){{vmovn_s32((int32x4_t)x), vshrn_n_s32((int32x4_t)x, 16)}}; }

INLINE ints add_products(ints sums, operand x, const packed *w) {
	int16x4_t weights = vcreate_s16((uint32_t)*w);
	int32x4_t with_first = vmlal_lane_s16((int32x4_t)sums, x.val[0], weights, 0);
	return (ints)vmlal_lane_s16(with_first, x.val[1], weights, 1);
}

#include "body.h"

const struct kernel *const twofold_neon = &kernel;
