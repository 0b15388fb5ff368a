#version 450
#extension GL_GOOGLE_include_directive : require

// Upscaled RGB and the input's remainders to planar YCbCr; ycbcr.Pack defines it. An invocation writes one word of each
// chroma plane and the luma words of the same pixels, so no word has two writers. Padding becomes zero.

#include "../common/stage.glsl"
#include "ycbcr.glsl"

#define COLOURS stage.inputs[0]
#define REMAINDERS stage.inputs[1]

ivec3 colourAt(ivec2 p) {
    uvec2 words = otherEndian(sourceDoubles[COLOURS.offset / 8 + p.y * COLOURS.width + p.x]);
    return ivec3(words.x & 0xffffu, words.x >> 16, words.y & 0xffffu);
}

// A pixel's remainders are three signed 16-bit numbers: | Cb | Y | in the first word, and | 0 | Cr | in the second.
ivec3 remainderAt(int x, int y) {
    ivec2 words = ivec2(sourceDoubles[REMAINDERS.offset / 8 + (REMAINDERS.height + y) * REMAINDERS.width + x]);
    return ivec3(words.x << 16, words.x, words.y << 16) >> 16;
}

// The near and the far input pixel of a sample at the output pixel i, along an axis of n input pixels.
ivec2 between(int i, int n, int sampling) {
    int near = i >> 1;
    int far = clamp(near + 2 * (i & 1) - 1, 0, n - 1);
    return ivec2(near, sampling == CENTRED ? near : far);
}

// Sixteen times the remainders at a sample whose first pixel is p.
ivec3 remainder(ivec2 p, int across, int down) {
    ivec2 x = between(p.x, REMAINDERS.width, across);
    ivec2 y = between(p.y, REMAINDERS.height, down);
    ivec3 beside = remainderAt(x[1], y[0]) + remainderAt(x[0], y[1]);
    return 9 * remainderAt(x[0], y[0]) + 3 * beside + remainderAt(x[1], y[1]);
}

// The weights, in quarters, of the three pixels around a chroma sample's first.
ivec3 tent(int sampling) {
    if (sampling == FULL) {
        return ivec3(0, 4, 0);
    }
    return sampling == COSITED ? ivec3(1, 2, 1) : ivec3(0, 2, 2);
}

ivec3 average(ivec2 p) {
    ivec3 sum = ivec3(8);
    UNROLLED(j, 3) UNROLLED(i, 3) {
        ivec2 neighbour = clamp(p + ivec2(i, j) - 1, ivec2(0), sizeOf(COLOURS) - 1);
        sum += tent(CHROMA_ACROSS)[i] * tent(CHROMA_DOWN)[j] * colourAt(neighbour);
    }
    return sum >> 4;
}

// Rounds a 16-bit value with four more fraction bits, and moves it to the place of a word's i-th sample.
uint placed(int value, int i) {
    int rounded = (value + (1 << (19 - DEPTH))) >> (20 - DEPTH);
    return uint(clamp(rounded, 0, TOP)) << (i * BITS);
}

void packLuma(Plane plane, ivec2 word) {
    if (word.x >= plane.stride) {
        return;
    }
    uint bits = 0;
    ROLLED(i, PER_WORD) {
        ivec2 p = ivec2(word.x * PER_WORD + i, word.y);
        if (p.x < plane.size.x) {
            bits |= placed(16 * luma(colourAt(p)) + remainder(p, FULL, FULL).x, i);
        }
    }
    targetWords[plane.first + word.y * plane.stride + word.x] = bits;
}

void main() {
    Plane planes[3] = planesOf(stage.result);
    ivec2 word = invocation();
    if (word.x >= planes[1].stride || word.y >= planes[1].size.y) {
        return;
    }

    uvec2 bits = uvec2(0);
    ROLLED(i, PER_WORD) {
        ivec2 p = ivec2(word.x * PER_WORD + i, word.y) << chromaShift();
        if (p.x < stage.result.width) {
            ivec2 c = 16 * (chroma(average(p)) + NEUTRAL) + remainder(p, CHROMA_ACROSS, CHROMA_DOWN).yz;
            bits |= uvec2(placed(c.x, i), placed(c.y, i));
        }
    }
    UNROLLED(i, 2) targetWords[planes[i + 1].first + word.y * planes[1].stride + word.x] = bits[i];

    ivec2 count = 1 + chromaShift();
    ROLLED(i, count.x * count.y) packLuma(planes[0], word * count + ivec2(i & 1, i >> 1));
}
