// Package exact, on vectors. Activations are integers in the steps of their format, and sums in steps of 2^-15.
//
// Wherever a product meets a sum here, the product is exact: the compiler may fuse them or not.

// Adding this to a small number rounds it to an integer, which then stands in the low bits.
#define TO_INTEGER 0x1.8p23f

INLINE floats masked(floats x, uint32_t mask) { return (floats)((words)x & mask); }
INLINE floats power_below(floats x) { return masked(x, 0x7f800000); }

INLINE floats limited(floats x, float low, float high) {
	return min_floats(max_floats(x, all_floats(low)), all_floats(high));
}

// Rounds to 11 significant bits, ties to even. That is half precision but for subnormals, on which no result depends.
INLINE floats f16(floats x) { return x * 8192 - (x * 8192 - x); }

// The functions that take a parameter `one` work on values times that power of two, which saves scaling a sum first.
#define SUM_ONE 0x1p15f

INLINE floats clamp(struct format f, floats x, float one) {
	return limited(x, -f.max_activation * one, f.max_activation * one);
}

// Q8 of a half-precision number that cannot round to more than the largest activation.
INLINE floats fp8(struct format f, floats h, float one) {
	floats power = max_floats(power_below(h), all_floats(one * f.min_normal));
	// A number this much larger has an eighth of that power as its last bit, so adding it rounds h to three bits.
	return (h + power * 0x1.8p20f) - power * 0x1.8p20f;
}

// The same as an activation, in the low 16 bits.
INLINE ints fp8_steps(struct format f, floats h, float one) {
	return (ints)(fp8(f, h, one) + TO_INTEGER * one * f.step);
}

INLINE ints q8(struct format f, floats x, float one) { return fp8_steps(f, f16(clamp(f, x, one)), one); }
INLINE ints q8_of_sum(struct format f, ints sum) { return q8(f, to_floats(sum), SUM_ONE); }

// Feature, which has the constants of format 1.
INLINE ints feature(floats x, float one) {
	const struct format first = {.max_activation = 4, .min_normal = 0x1p-4f, .step = 0x1p-7f};
	return q8(first, x, one);
}

// Act of a sum, times SUM_ONE. Callers finish a whole loop of these before they go on: a processor overlaps short
// chains of dependent operations better than long ones.
INLINE floats act(ints sum) {
	floats h = f16(to_floats(sum));
	floats gate = limited(f16(h * (0.25f / SUM_ONE) + 0.5f), 0, 1);
	return f16(h * gate);
}

// Q8 of a result of act, which is never below -1/4.
INLINE ints q8_of_act(struct format f, floats a) {
	return fp8_steps(f, min_floats(a, all_floats(f.max_activation * SUM_ONE)), SUM_ONE);
}

// Residual of an activation and a result of act, as the start of a sum.
INLINE ints residual(struct format f, ints x, floats a) {
	floats snapped = f16(a + 2 * SUM_ONE) - 2 * SUM_ONE;
	return to_ints(clamp(f, f16(to_floats(x) * (SUM_ONE * f.step) + snapped), SUM_ONE));
}

// Square plus 1/8, for h times SUM_ONE. norm_scale takes the eighths away again.
INLINE floats square(floats h) { return f16(f16(h * h) * (1 / SUM_ONE / SUM_ONE) + 0.125f); }

// Exp of a score, which counts steps of an activation squared, and a bias with EXP_ZERO added.
INLINE floats exponential(struct format f, ints score, floats bias) {
	floats eighths = limited(f16(to_floats(score)) * (f.step * f.step) + bias, EXP_ZERO - 6, EXP_ZERO + 8.75f);
	return (floats)shift_left((ints)eighths, 20);
}

// Returns how many steps of a share make 1, given the sum z of its row.
INLINE floats share_scale(struct format f, floats z) { return f.share_steps / power_below(z); }
INLINE ints share(floats e, floats scale) { return (ints)(e * scale + TO_INTEGER); }

INLINE floats rcp(floats x) {
	floats a = masked(x, 0xffff0000);
	floats y = masked((floats)(0x7ef40000 - (words)a), 0xfffc0000);
	return masked((floats)((words)(y * (2 - a * y)) + 0x10000), 0xfffe0000);
}

INLINE floats rsqrt(floats x) {
	floats a = masked(x, 0xfffe0000);
	floats y = masked((floats)(0x5f3b0000 - ((words)a >> 1)), 0xfff80000);
	return masked(y * (1.5f - 0.5f * a * y * y), 0xfffe0000);
}

INLINE floats norm_scale(floats squares) { return rsqrt((squares - CHANNELS / 8) * 0.125f + 0x1p-7f); }

// In format 2, a code is an activation's steps. In format 1 it is E4M3, whose bits are the top ones of an f32:
//
//	code    s         e e e e f f f
//	f32     s e e e e e e e e f f f and 20 zeros
//
// Adding this bias makes that f32 count steps of an activation. A code c below 8 is subnormal: it stands for c steps,
// and the same bits give 4 + c / 2.
enum { CODE_BIAS = (127 + 2) * 8 };

// Returns the activation whose code is in the low byte.
INLINE ints decode(struct format f, ints code) {
	if (f.version > 1) return shift_left(code, 24) >> 24;
	floats normal = (floats)shift_left((code & 0x7f) + CODE_BIAS, 20);
	floats magnitude = min_floats(normal, normal * 2 - 8);
	return to_ints((floats)((ints)magnitude | shift_left(code & 0x80, 24)));
}

// Returns the code of Q8 of a sum. Q8 never gives -0.
INLINE ints encode(struct format f, ints sum) {
	if (f.version > 1) return q8_of_sum(f, sum) & 0xff;
	floats v = fp8(f, f16(clamp(f, to_floats(sum), SUM_ONE)), SUM_ONE);
	floats magnitude = masked(v, 0x7fffffff) * (128 / SUM_ONE);
	ints code = ((ints)max_floats(magnitude, magnitude * 0.5f + 4) >> 20) - CODE_BIAS;
	return code | ((ints)v >> 24 & 0x80);
}
