// The primitives of NEON that do not depend on the width of a product's operands.
#include <arm_neon.h>

#define LANES 4
#define ROWS 4
#include "vector.h"

INLINE ints to_pairs(ints a, ints b) { return (ints)vsliq_n_s32((int32x4_t)a, (int32x4_t)b, 16); }
INLINE floats min_floats(floats a, floats b) { return (floats)vminq_f32((float32x4_t)a, (float32x4_t)b); }
INLINE floats max_floats(floats a, floats b) { return (floats)vmaxq_f32((float32x4_t)a, (float32x4_t)b); }
INLINE ints min_ints(ints a, ints b) { return (ints)vminq_s32((int32x4_t)a, (int32x4_t)b); }
INLINE ints max_ints(ints a, ints b) { return (ints)vmaxq_s32((int32x4_t)a, (int32x4_t)b); }
