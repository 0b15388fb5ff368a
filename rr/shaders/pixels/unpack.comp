#version 450
#extension GL_GOOGLE_include_directive : require

// Planar YCbCr to RGB, and to the remainders that RGB cannot hold; ycbcr.Unpack defines it. One invocation a pixel.

#include "../common/stage.glsl"
#include "ycbcr.glsl"

int load(Plane plane, ivec2 p) {
    uint word = sourceWords[plane.first + p.y * plane.stride + uint(p.x) / PER_WORD];
    return min(int(bitfieldExtract(word, int(uint(p.x) % PER_WORD) * BITS, BITS)), TOP) << (16 - DEPTH);
}

// The Catmull-Rom weights, in 128ths, of four chroma samples in a line, for the pixel i.
ivec4 taps(int sampling, int i) {
    bool odd = (i & 1) == 1;
    if (sampling == CENTRED) {
        return odd ? ivec4(-9, 111, 29, -3) : ivec4(-3, 29, 111, -9);
    }
    return sampling == COSITED && odd ? ivec4(-8, 72, 72, -8) : ivec4(0, 128, 0, 0);
}

// Returns the first of those samples.
int firstTap(int sampling, int i) {
    if (sampling == FULL) {
        return i - 1;
    }
    return ((sampling == CENTRED ? i - 1 : i) >> 1) - 1;
}

void main() {
    ivec2 p = invocation();
    if (!inside(p, stage.inputs[0])) {
        return;
    }
    Plane planes[3] = planesOf(stage.inputs[0]);

    ivec4 across = taps(CHROMA_ACROSS, p.x);
    ivec4 down = taps(CHROMA_DOWN, p.y);
    ivec4 columns;
    ivec4 rows;
    UNROLLED(i, 4) {
        columns[i] = mirror(firstTap(CHROMA_ACROSS, p.x) + i, planes[1].size.x);
        rows[i] = mirror(firstTap(CHROMA_DOWN, p.y) + i, planes[1].size.y);
    }
    ivec2 sum = ivec2(0);
    UNROLLED(j, 4) UNROLLED(i, 4) {
        ivec2 at = ivec2(columns[i], rows[j]);
        sum += across[i] * down[j] * (ivec2(load(planes[1], at), load(planes[2], at)) - NEUTRAL);
    }
    int y = load(planes[0], p);
    ivec2 c = clamp((sum + (1 << 13)) >> 14, -NEUTRAL, NEUTRAL - 1);
    ivec3 rgb = toRGB(y, c);
    uvec3 rest = uvec3(y - luma(rgb), c - chroma(rgb)) & 0xffffu;

    uint index = stage.result.offset / 8 + p.y * stage.result.width + p.x;
    targetDoubles[index] = otherEndian(uvec2(rgb.r | rgb.g << 16, uint(rgb.b) | 0xffff0000u));
    targetDoubles[index + stage.result.width * stage.result.height] = uvec2(rest.x | rest.y << 16, rest.z);
}
