// The scalar arithmetic of package exact, on pairs of half-precision values. With FLOAT16 a pair is one packed
// register; without it, two floats that are rounded after each operation.
//
// A caller's `precise` does not reach into a function, so every function that needs it says it itself.

#if FLOAT16
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Pair f16vec2
Pair rounded(Pair x) { return x; }
Pair narrow(vec2 x) { return Pair(x); }
uint bitsOf(Pair x) { return packFloat2x16(x); }
Pair pairOf(uint bits) { return unpackFloat2x16(bits); }
#else
#define Pair vec2
// Keeps 11 significant bits, to nearest even. No result depends on how half precision treats subnormals.
Pair rounded(Pair x) {
    precise vec2 high = x * 8192.0 - x * 8191.0;
    return high;
}
Pair narrow(vec2 x) { return rounded(x); }
uint bitsOf(Pair x) { return packHalf2x16(x); }
Pair pairOf(uint bits) { return unpackHalf2x16(bits); }
#endif

Pair add(Pair a, Pair b) {
    precise Pair sum = a + b;
    return rounded(sum);
}

Pair mul(Pair a, Pair b) {
    precise Pair product = a * b;
    return rounded(product);
}

// For a product that is exact, so that the driver may fuse it or not.
Pair mad(Pair a, float powerOfTwo, float c) { return a * Pair(powerOfTwo) + Pair(c); }

Pair limit(Pair h) { return clamp(h, Pair(-4), Pair(4)); }

// exact.Q8 of a value that cannot round to more than 4. A large number, added and taken away again, leaves it four
// significant bits and a step of at least 2^-7.
Pair toFP8(Pair h) {
#if FLOAT16
    // Both products are exact, so that the driver may fuse them or not.
    Pair power = max(pairOf(bitsOf(h) & 0x7c007c00u), Pair(0.0625));
    precise Pair result = fma(power, Pair(-192), fma(power, Pair(192), h));
#else
    Pair magic = max(uintBitsToFloat(floatBitsToUint(h) & 0x7f800000u), 0.0625) * 1572864.0;
    precise Pair result = (h + magic) - magic;
#endif
    return result;
}

Pair q8(Pair h) { return toFP8(limit(h)); }

Pair act(Pair h) { return mul(h, clamp(rounded(mad(h, 0.25, 0.5)), Pair(0), Pair(1))); }

// exact.Q8 of exact.Act, which is never below -1/4.
Pair actQ8(Pair h) { return toFP8(min(act(h), Pair(4))); }

Pair residual(Pair x, Pair a) {
    precise Pair snapped = add(a, Pair(2)) - Pair(2);
    return limit(add(x, snapped));
}

// exact.Square plus 1/8. normScale takes the 32 eighths away again.
Pair square(Pair h) { return add(mul(h, h), Pair(0.125)); }

// exact.Exp; the weights hold the bias with 192 added.
Pair exponential(Pair score, Pair bias) {
    Pair eighths = clamp(add(score, bias), Pair(186), Pair(200.75));
    return pairOf((bitsOf(eighths) - 0x59885988u) << 7);
}

// exact.Share, given shareMagic of the row's sum.
Pair share(Pair e, Pair magic) {
    precise Pair result = add(e, magic) - magic;
    return result;
}

float shareMagic(float z) { return uintBitsToFloat(floatBitsToUint(z) & 0x7f800000u) * 0.125; }

float rcp(float x) {
    uint a = floatBitsToUint(x) & 0xffff0000u;
    float y = uintBitsToFloat((0x7ef40000u - a) & 0xfffc0000u);
    precise float refined = y * (2.0 - uintBitsToFloat(a) * y);
    return uintBitsToFloat((floatBitsToUint(refined) + 0x10000u) & 0xfffe0000u);
}

// A head's output: its weighted sums of values, times rcp of the sum of the weights.
Pair attended(vec2 sums, vec2 reciprocal) {
    precise vec2 mean = sums * reciprocal;
    return toFP8(narrow(mean));
}

// exact.NormScale of the sum of 32 results of square.
float normScale(float squares) {
    uint a = floatBitsToUint(squares * 0.125 - (0.5 - 1.0 / 128.0)) & 0xfffe0000u;
    float y = uintBitsToFloat((0x5f3b0000u - (a >> 1)) & 0xfff80000u);
    precise float refined = y * (1.5 - 0.5 * uintBitsToFloat(a) * y * y);
    return uintBitsToFloat(floatBitsToUint(refined) & 0xfffe0000u);
}

// A word of four FP8 codes gives two pairs, bytes 0 and 2 and bytes 1 and 3, so that no byte has to move. The weights
// are permuted to match (kernels.paired).
uint decodePair(uint codes) {
    Pair t = pairOf((codes & 0x007f007fu) * 128u + 0x28002800u);
    return bitsOf(min(t, mad(t, 2.0, -0.0625))) | (codes << 8 & 0x80008000u);
}

uvec4 decode(uvec2 codes) {
    return uvec4(decodePair(codes.x), decodePair(codes.x >> 8), decodePair(codes.y), decodePair(codes.y >> 8));
}

uint biasedMagnitude(uint pair) {
    Pair a = abs(pairOf(pair));
    return bitsOf(max(a, mad(a, 0.5, 0.03125)));
}

uint encodeWord(uint even, uint odd) {
    uint magnitudes = (biasedMagnitude(even) >> 7) + (biasedMagnitude(odd) << 1) - 0x50505050u;
    return magnitudes | (even >> 8 & 0x00800080u) | (odd & 0x80008000u);
}

uvec2 encode(uvec4 pairs) { return uvec2(encodeWord(pairs.x, pairs.y), encodeWord(pairs.z, pairs.w)); }
