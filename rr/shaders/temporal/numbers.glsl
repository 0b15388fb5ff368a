// The integers of the temporal stages. Package reference/temporal defines all that is in this folder, under the same
// names, and says why. A colour is an ivec3 of luma, orange and green.

const int WHITE = 32767;
const int LEVEL = 128;
const int PIXEL = 256;
const int ONE = 4096;
const int NO_HISTORY = 16384;
const int LEAST_DOUBT = 512;
const int WILD = (1 << 21) - 1;

// These serve integers and their vectors alike.
#define shrink(value, bits) (((value) + (1 << ((bits) - 1))) >> (bits))
#define times(value, share) shrink((value) * (share), 12)

ivec3 clampColour(ivec3 colour) {
    return clamp(colour, ivec3(0, ivec2(-(WHITE + 1) / 2)), ivec3(WHITE, ivec2(WHITE / 2)));
}

// Turns input pixels into positions. What is too long, or no number, is found by its bits: a driver need not keep NaN.
int positionOf(uint floatBits) {
    bool known = (floatBits & 0x7fffffffu) < floatBitsToUint(WILD / 512.0);
    return known ? int(roundEven(uintBitsToFloat(floatBits) * 512.0)) : WILD;
}

// An engine writes the parameters itself, so the jitter is held to its range here.
ivec2 jitter() {
    uvec2 bits = floatBitsToUint(vec2(parameters.jitterX, parameters.jitterY));
    return clamp(ivec2(positionOf(bits.x), positionOf(bits.y)), -PIXEL, PIXEL);
}

bvec2 mirrored() {
    return greaterThan(jitter(), ivec2(0));
}

ivec2 sampleOffset() {
    return PIXEL / 2 - abs(jitter());
}

// Returns a if the frame is not mirrored along an axis, and else b.
ivec2 unlessMirrored(ivec2 a, ivec2 b) {
    return mix(a, b, mirrored());
}

// Returns the position on the other side of the mirror, in a grid of some size.
ivec2 across(ivec2 p, ivec2 size) {
    return unlessMirrored(p, size - 1 - p);
}

// One of an input pixel's 2x2 output pixels, or of the 2x2 samples between which they lie.
ivec2 corner(int number) {
    return ivec2(number % 2, number / 2);
}

struct Surface {
    int depth;
    ivec2 motion;
};

Surface across(Surface s) {
    return Surface(s.depth, unlessMirrored(s.motion, -s.motion));
}

ivec2 previous(Surface s, ivec2 p) {
    return p + shrink(s.motion, 9);
}

bool hasHistory(Surface s, ivec2 p, Grid grid) {
    return parameters.reset == 0 && all(lessThan(abs(s.motion), ivec2(WILD))) && inside(previous(s, p), grid);
}
