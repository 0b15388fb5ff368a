// What unpack.comp and pack.comp share: the functions of ycbcr.Conversion, whose fields are constants of
// interface.glsl. A pixel of RGB is big-endian frame.RGBA16, and its remainders lie a whole grid further on.

layout(local_size_x = 32, local_size_y = 4) in;

// The values of ycbcr.Sampling.
const int FULL = 0;
const int COSITED = 1;
const int CENTRED = 2;

const int NEUTRAL = 1 << 15;
const int TOP = (1 << DEPTH) - 1;
const int BITS = DEPTH == 8 ? 8 : 16; // of a stored sample
const int PER_WORD = 32 / BITS;

ivec2 invocation() {
    return workgroup() * ivec2(gl_WorkGroupSize.xy) + ivec2(gl_LocalInvocationID.xy);
}

// Turns luma coordinates into chroma coordinates.
ivec2 chromaShift() { return min(ivec2(CHROMA_ACROSS, CHROMA_DOWN), 1); }

// A plane of frame.Packed, in words.
struct Plane {
    uint first;
    uint stride;
    ivec2 size;
};

Plane planeAt(uint first, ivec2 size) { return Plane(first, uint(size.x + PER_WORD - 1) / PER_WORD, size); }

Plane[3] planesOf(Grid grid) {
    ivec2 size = sizeOf(grid);
    Plane planes[3];
    planes[0] = planeAt(grid.offset / 4, size);
    UNROLLED(i, 2) {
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
