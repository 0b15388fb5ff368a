// The scalar arithmetic of package exact, on pairs of half-precision values. With FLOAT16 a pair is one packed
// register. Without it, it is two floats that are rounded after each operation.
//
// A caller's `precise` does not reach into a function, so every function that needs it says it itself. Wherever fma
// stands, the product is exact, so that the driver may fuse it or not.
//
// GLSL cannot mark an fma as precise, and a driver may then simplify a rounding away. compileshaders adds the marks. A
// HOSTED shader, which a player compiles, spends an instruction more in their place.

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
#if HOSTED
    precise vec2 high = x * 8192.0 - x * 8191.0;
#else
    precise vec2 low = x * -8191.0;
    precise vec2 high = fma(x, vec2(8192), low);
#endif
    return high;
}
Pair narrow(vec2 x) { return rounded(x); }
uint bitsOf(Pair x) { return packHalf2x16(x); }
Pair pairOf(uint bits) { return unpackHalf2x16(bits); }
#endif

const uint EXPONENT_BITS = 0x7f800000u; // of a float

// Returns the power of two at or below the size of x.
float powerBelow(float x) {
    return uintBitsToFloat(floatBitsToUint(x) & EXPONENT_BITS);
}

Pair add(Pair a, Pair b) {
    precise Pair sum = a + b;
    return rounded(sum);
}

Pair mul(Pair a, Pair b) {
    precise Pair product = a * b;
    return rounded(product);
}

// Returns a * powerOfTwo + c, rounded once.
Pair scaleAndAdd(Pair a, Pair powerOfTwo, float c) {
    precise Pair result = fma(a, powerOfTwo, Pair(c));
    return rounded(result);
}

Pair limit(Pair h) {
    return clamp(h, Pair(-MAX_ACTIVATION), Pair(MAX_ACTIVATION));
}

// Rounds to four significant bits, and below minNormal to the step that it has. A large number, added and taken away
// again, pushes the other bits out.
Pair roundToE4M3(Pair h, float minNormal) {
#if FLOAT16
    Pair power = max(pairOf(bitsOf(h) & 0x7c007c00u), Pair(minNormal));
#if HOSTED
    precise Pair result = (h + power * Pair(192)) - power * Pair(192);
#else
    precise Pair result = fma(power, Pair(-192), fma(power, Pair(192), h));
#endif
#else
    Pair large = max(vec2(powerBelow(h.x), powerBelow(h.y)), minNormal) * 1572864.0;
    precise Pair result = (h + large) - large;
#endif
    return result;
}

// exact.Format.Q8 of a value that cannot round to more than MAX_ACTIVATION.
Pair toFP8(Pair h) {
    return roundToE4M3(h, MIN_NORMAL);
}

Pair q8(Pair h) {
    return toFP8(limit(h));
}

// exact.Feature. A feature lies within ±4 already.
Pair toFeature(vec2 x) {
    return roundToE4M3(narrow(x), FEATURE_MIN_NORMAL);
}

Pair act(Pair h) {
    Pair gate = clamp(scaleAndAdd(h, Pair(0.25), 0.5), Pair(0), Pair(1));
    return mul(h, gate);
}

// Q8 of exact.Act, which is never below -1/4.
Pair actQ8(Pair h) {
    return toFP8(min(act(h), Pair(MAX_ACTIVATION)));
}

Pair residual(Pair x, Pair a) {
    precise Pair snapped = add(a, Pair(2)) - Pair(2);
    return limit(add(x, snapped));
}

// exact.Square plus 1/8. normScale takes the 32 eighths away again.
Pair square(Pair h) {
    return add(mul(h, h), Pair(0.125));
}

// exact.NormScale of the sum of 32 results of square.
float normScale(float squares) {
    uint a = floatBitsToUint(squares * 0.125 - (0.5 - 1.0 / 128.0)) & 0xfffe0000u;
    float guess = uintBitsToFloat((0x5f3b0000u - (a >> 1)) & 0xfff80000u);
    precise float refined = guess * (1.5 - 0.5 * uintBitsToFloat(a) * guess * guess);
    return uintBitsToFloat(floatBitsToUint(refined) & 0xfffe0000u);
}

// exact.Exp. The weights hold the bias with 192 added, where a half counts eighths in its lowest bits. Those move up to
// become the result's exponent and first three fraction bits:
//
//   sum, less 177   . . . . . . . . e e e e e f f f
//   result          0 e e e e e f f f 0 0 0 0 0 0 0
Pair exponential(Pair score, Pair bias) {
    Pair eighths = clamp(add(score, bias), Pair(186), Pair(200.75));
    return pairOf((bitsOf(eighths) - 0x59885988u) << 7);
}

// Returns a / b for powers of two. A division need not be exact.
float ratioOfPowers(float a, float b) {
    return uintBitsToFloat(floatBitsToUint(a) + floatBitsToUint(1.0) - floatBitsToUint(b));
}

// Returns how many of a row's share steps make 1, given its sum z.
float shareScale(float z) {
    return ratioOfPowers(SHARE_STEPS, powerBelow(z));
}

// exact.Format.Share, counted in its steps. From 1024 on, a half holds only whole numbers.
Pair share(Pair e, Pair scale) {
    precise Pair steps = scaleAndAdd(e, scale, 1024.0) - Pair(1024);
    return steps;
}

float rcp(float x) {
    uint a = floatBitsToUint(x) & 0xffff0000u;
    float guess = uintBitsToFloat((0x7ef40000u - a) & 0xfffc0000u);
    precise float refined = guess * (2.0 - uintBitsToFloat(a) * guess);
    return uintBitsToFloat((floatBitsToUint(refined) + 0x10000u) & 0xfffe0000u);
}

// Returns what turns a row's sums of share steps times values into means, given its sum z.
float meanFactor(float z) {
    return rcp(z) * ratioOfPowers(powerBelow(z), SHARE_STEPS);
}

// A head's output. In format 1 the product is inexact, and has to be rounded to a float before it is narrowed. Some
// drivers fuse a product with the narrowing that follows, so an exact one stands between them. In format 2 the product
// is exact, but the rounded shares can total more than z, so the mean needs its clamp.
Pair attended(vec2 sums, float factor) {
    if (FORMAT == 1) {
        precise vec2 twice = sums * (2.0 * factor);
        precise vec2 mean = twice * 0.5;
        return toFP8(narrow(mean));
    }
    return q8(narrow(sums * factor));
}
