// Reading and writing RGBA pixels, as frame.RGBA8 or the big-endian frame.RGBA16.

layout(constant_id = 0) const int TOKEN = 1; // pixels along a side
layout(constant_id = 1) const int DEPTH = 8;
const int WHITE = (1 << DEPTH) - 1;

uvec2 swapBytes(uvec2 v) { return (v & 0x00ff00ffu) << 8 | v >> 8 & 0x00ff00ffu; }

ivec3 loadPixel(uint offset, int index) {
    if (DEPTH == 8) return ivec3(uvec3(words[offset / 4 + index]) >> uvec3(0, 8, 16) & 0xffu);
    // Byte by byte: with swapBytes here, NVIDIA's driver 580 compiles the portable gather wrongly.
    uvec2 v = doubles[offset / 8 + index];
    uvec3 samples = uvec3(v.x, v.x >> 16, v.y);
    return ivec3((samples & 0xffu) * 256u + (samples >> 8 & 0xffu));
}

// Stores two opaque pixels, from an even index on.
void storePixels(uint offset, int index, ivec3 a, ivec3 b) {
    uvec2 red = uvec2(a.r, b.r), green = uvec2(a.g, b.g), blue = uvec2(a.b, b.b);
    if (DEPTH == 8) {
        doubles[offset / 8 + index / 2] = red | green << 8 | blue << 16 | 0xff000000u;
    } else {
        quads[offset / 16 + index / 2] = uvec4(swapBytes(red | green << 16), swapBytes(blue | 0xffff0000u)).xzyw;
    }
}

ivec3 opponent(ivec3 c) { return ivec3(c.r + 2 * c.g + c.b, 2 * (c.r - c.b), 2 * c.g - c.r - c.b); }

// A pixel's opponent colours as the gather scales them. These are integers of at most 19 bits times a power of two, so
// their differences are exact.
vec3 widened(ivec3 rgb) { return vec3(opponent(rgb)) * (float(0xffff / WHITE) / 65536.0); }

// What stands for a token's first pixel, from which the other features are differences.
vec3 ownFeature(vec3 own) { return (own - vec3(2, 0, 0)) * 0.25; }
