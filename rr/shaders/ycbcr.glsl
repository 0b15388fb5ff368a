// What unpack.comp and pack.comp share: the fields of ycbcr.Conversion, in order, and its functions. A pixel of RGB is
// big-endian frame.RGBA16; its remainders lie a whole grid further on.

layout(local_size_x = 32, local_size_y = 4) in;

layout(constant_id = 0) const int DEPTH = 8;
layout(constant_id = 1) const int ACROSS = 0;
layout(constant_id = 2) const int DOWN = 0;
layout(constant_id = 3) const int BLACK = 0;
layout(constant_id = 4) const int GAIN = 0;
layout(constant_id = 5) const int CR_TO_R = 0;
layout(constant_id = 6) const int CB_TO_G = 0;
layout(constant_id = 7) const int CR_TO_G = 0;
layout(constant_id = 8) const int CB_TO_B = 0;
layout(constant_id = 9) const int R_TO_Y = 0;
layout(constant_id = 10) const int G_TO_Y = 0;
layout(constant_id = 11) const int B_TO_Y = 0;
layout(constant_id = 12) const int R_TO_CB = 0;
layout(constant_id = 13) const int B_TO_CB = 0;
layout(constant_id = 14) const int R_TO_CR = 0;
layout(constant_id = 15) const int B_TO_CR = 0;

const int FULL = 0, COSITED = 1, CENTRED = 2;
const int NEUTRAL = 1 << 15, TOP = (1 << DEPTH) - 1;
const int BITS = DEPTH == 8 ? 8 : 16, PER_WORD = 32 / BITS; // of a stored sample

// Turns luma coordinates into chroma coordinates.
ivec2 chromaShift() { return min(ivec2(ACROSS, DOWN), 1); }

// A plane of frame.Packed, in words.
struct Plane {
    uint first, stride;
    ivec2 size;
};

Plane planeAt(uint first, ivec2 size) { return Plane(first, uint(size.x + PER_WORD - 1) / PER_WORD, size); }

Plane[3] planesOf(uint offset, ivec2 size) {
    Plane planes[3];
    planes[0] = planeAt(offset / 4, size);
    EACH(i, 2) {
        uint end = planes[i].first + planes[i].stride * planes[i].size.y;
        planes[i + 1] = planeAt(end, (size + chromaShift()) >> chromaShift());
    }
    return planes;
}

uvec2 otherEndian(uvec2 v) { return (v >> 8 & 0x00ff00ffu) | (v << 8 & 0xff00ff00u); }

ivec3 toRGB(int y, ivec2 c) {
    ivec3 tint = ivec3(CR_TO_R * c.y, CB_TO_G * c.x + CR_TO_G * c.y, CB_TO_B * c.x);
    return clamp((GAIN * (y - BLACK) + (1 << 12) + tint) >> 13, 0, 0xffff);
}

int luma(ivec3 c) { return BLACK + ((R_TO_Y * c.r + G_TO_Y * c.g + B_TO_Y * c.b + (1 << 14)) >> 15); }

ivec2 chroma(ivec3 c) {
    return (ivec2(R_TO_CB, R_TO_CR) * (c.r - c.g) + ivec2(B_TO_CB, B_TO_CR) * (c.b - c.g) + (1 << 14)) >> 15;
}
