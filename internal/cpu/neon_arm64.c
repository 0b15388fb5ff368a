#include <arm_neon.h>

#define LANES 4
#define ROWS 4
#define TARGET
#include "vector.h"

typedef int16x4x2_t operand; // the first of each pair, and the second

INLINE operand to_operand(ints x) { return (operand){{vmovn_s32((int32x4_t)x), vshrn_n_s32((int32x4_t)x, 16)}}; }
INLINE ints add_products(ints sums, operand x, const pair *w) {
	int16x4_t weights = vreinterpret_s16_s32(vdup_n_s32(*w));
	return (ints)vmlal_lane_s16(vmlal_lane_s16((int32x4_t)sums, x.val[0], weights, 0), x.val[1], weights, 1);
}
INLINE ints to_pairs(ints a, ints b) { return (ints)vsliq_n_s32((int32x4_t)a, (int32x4_t)b, 16); }
INLINE floats min_floats(floats a, floats b) { return (floats)vminq_f32((float32x4_t)a, (float32x4_t)b); }
INLINE floats max_floats(floats a, floats b) { return (floats)vmaxq_f32((float32x4_t)a, (float32x4_t)b); }
INLINE ints min_ints(ints a, ints b) { return (ints)vminq_s32((int32x4_t)a, (int32x4_t)b); }
INLINE ints max_ints(ints a, ints b) { return (ints)vmaxq_s32((int32x4_t)a, (int32x4_t)b); }

#include "body.h"

const struct kernel *twofold_neon(void) { return &kernel; }
