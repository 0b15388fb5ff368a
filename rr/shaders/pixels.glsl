// Reading and writing RGBA pixels, as frame.RGBA8 or the big-endian frame.RGBA16.

layout(constant_id = 0) const int TOKEN = 1; // pixels along a side
layout(constant_id = 1) const int DEPTH = 8;
const int WHITE = (1 << DEPTH) - 1;

uvec2 swapBytes(uvec2 v) { return (v & 0x00ff00ffu) << 8 | v >> 8 & 0x00ff00ffu; }

ivec3 loadPixel(uint offset, int index) {
    if (DEPTH == 8) return ivec3(uvec3(words[offset / 4 + index]) >> uvec3(0, 8, 16) & 0xffu);
    uvec2 v = swapBytes(doubles[offset / 8 + index]);
    return ivec3(v.x & 0xffffu, v.x >> 16, v.y & 0xffffu);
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
