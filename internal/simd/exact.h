// Package exact, on vectors. Activations are integers in steps of 2^-7, and sums in steps of 2^-15.
//
// Wherever a product meets a sum here, the product is exact: the compiler may fuse them or not.

// Adding this to a small number rounds it to an integer, which then stands in the low bits.
#define TO_INTEGER 0x1.8p23f

INLINE floats masked(floats x, uint32_t mask) { return (floats)((words)x & mask); }
INLINE floats power_below(floats x) { return masked(x, 0x7f800000); }
INLINE floats limited(floats x, float low, float high) {
	return min_floats(max_floats(x, all_floats(low)), all_floats(high));
}
INLINE floats clamp(floats x) { return limited(x, -4, 4); }
INLINE floats from_sum(ints sum) { return to_floats(sum) * 0x1p-15f; }

// Rounds to 11 significant bits, ties to even. That is half precision but for subnormals, on which no result depends.
INLINE floats f16(floats x) { return x * 8192 - (x * 8192 - x); }

// Q8 of x / one, times one. Any power of two serves as one, which saves scaling a sum first.
INLINE floats q8_scaled(floats x, float one) {
	floats h = f16(limited(x, -4 * one, 4 * one));
	floats power = (floats)max_ints((ints)power_below(h), (ints)all_floats(one / 16));
	return (h + power * 0x1.8p20f) - power * 0x1.8p20f;
}

// The same as an activation, in the low 16 bits.
INLINE ints q8_steps(floats x, float one) { return (ints)(q8_scaled(x, one) + TO_INTEGER * one / 128); }
INLINE ints q8(floats x) { return q8_steps(x, 1); }
INLINE ints q8_of_sum(ints sum) { return q8_steps(to_floats(sum), 0x1p15f); }

INLINE floats act(ints sum) {
	floats h = f16(from_sum(sum));
	return f16(h * limited(f16(h * 0.25f + 0.5f), 0, 1));
}

// Residual of an activation and a result of act, as the start of a sum.
INLINE ints residual(ints x, floats a) {
	return to_ints(clamp(f16(to_floats(x) * 0x1p-7f + (f16(a + 2) - 2))) * 0x1p15f);
}

INLINE floats square(floats h) { return f16(f16(h * h) + 0.125f) - 0.125f; }

// Exp of a score in steps of 2^-14. The constant rounds the exponent to eighths, and leaves them in the low bits with
// f32's exponent bias added.
INLINE floats exponential(ints score, floats bias) {
	const float zero = TO_INTEGER / 8 + 127;
	floats eighths = limited(f16(to_floats(score)) * 0x1p-14f + (bias + zero), zero - 6, zero + 8.75f);
	return (floats)shift_left((ints)eighths, 20);
}

// Share counts in steps of 2^(k-13), where 2^k is the power of two at or below z. This returns the steps in 1.
INLINE floats share_scale(floats z) { return 0x1p13f / power_below(z); }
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

INLINE floats norm_scale(floats squares) { return rsqrt(squares * 0.125f + 0x1p-7f); }

// The E4M3 number 2^-9 in steps of an activation.
#define CODE_STEP 1.0f
// Added to a code, this gives the top bits of an f32 that counts in units of 2^-9, unless the code is subnormal.
enum { CODE_BIAS = (127 + 2) * 8 };

// Returns the activation whose code is in the low byte.
INLINE ints decode(ints code) {
	floats normal = (floats)shift_left((code & 0x7f) + CODE_BIAS, 20);
	floats magnitude = min_floats(normal, normal * 2 - 8) * CODE_STEP;
	return to_ints((floats)((ints)magnitude | shift_left(code & 0x80, 24)));
}

// Returns the code of Q8 of a sum. Q8 never gives -0.
INLINE ints encode(ints sum) {
	floats v = q8_scaled(to_floats(sum), 0x1p15f);
	floats magnitude = masked(v, 0x7fffffff) * (0x1p-8f / CODE_STEP);
	ints code = ((ints)max_floats(magnitude, magnitude * 0.5f + 4) >> 20) - CODE_BIAS;
	return code | ((ints)v >> 24 & 0x80);
}
