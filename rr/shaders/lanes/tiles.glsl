// Tiles of 16x16 as the lanes of NVIDIA's matrix units hold them. Vulkan does not promise this layout; the self-check
// vouches for it. Relying on it turns sums into operands for free, makes a tile of weights one 16-byte load a lane,
// and moves tokens between the arena and the registers with no shared memory.
//
// A lane holds rows ROW and ROW + 8, and of each the columns 2*PART, 2*PART + 1 and the two that lie 8 further on.
// Rows are tokens. The weights order the channels so that a lane's part of a token is 8 adjacent bytes of the arena.

#include "../stage.glsl"
#include "../exact.glsl"

layout(local_size_x = 32) in;
#define LANE gl_LocalInvocationIndex
#define ROW int(LANE / 4)
#define PART (LANE % 4)

// Two pairs of the upper row, then two of the lower.
struct Half { Pair p[4]; };

#if EMULATED
#include "emulated.glsl"
#else
#include "../coopmat.glsl"
#extension GL_KHR_shader_subgroup_shuffle : require

// Returns sums + a * transpose(b).
Sums multiplyAdd(Half a, Half b, Sums sums) {
    HalfA left;
    HalfB right;
    EACH(i, 8) {
        left[i] = a.p[i / 2][i % 2];
        right[i] = b.p[i / 2][i % 2];
    }
    return coopMatMulAdd(left, right, sums);
}

#define ZERO Sums(0.0)
#define fromLane subgroupShuffle
#endif

const int WEIGHT_TILE = 32, BIAS_TILE = 8; // in quads

Half halfOf(uvec4 q) { return Half(Pair[](pairOf(q.x), pairOf(q.y), pairOf(q.z), pairOf(q.w))); }
uvec4 quadOf(Half h) { return uvec4(bitsOf(h.p[0]), bitsOf(h.p[1]), bitsOf(h.p[2]), bitsOf(h.p[3])); }

Half loadTile(uint at) { return halfOf(weights[stage.weights + LANE + at]); }

// The weights hold a bias once for each row, so that a load fills four registers that a product reads together.
Sums loadBias(uint at) {
    Sums s;
    EACH(side, 2) {
        vec4 bias = floats(stage.weights + PART + at + 4 * side);
        EACH(i, 4) s[i / 2 * 4 + 2 * side + i % 2] = bias[i];
    }
    return s;
}

Pair narrowAt(Sums s, int i) { return narrow(vec2(s[2 * i], s[2 * i + 1])); }

Half toActivations(Sums s) {
    Half h;
    EACH(i, 4) h.p[i] = q8(narrowAt(s, i));
    return h;
}

// A wave owns 8x8 tokens as four slices. A slice has one row of them in its upper half and the row four below in its lower.
ivec2 placeOf(int slice, int lower) { return ivec2(ROW, slice + 4 * lower); }

uint partAt(uint offset, ivec2 size, ivec2 p) { return 2 * tokenAt(offset, size, p) + PART; }

// decodePair of bytes 1 and 3, in fewer steps. It needs subnormals, which these units keep.
Pair decodeHigh(uint codes) {
    uint high = codes & 0xff00ff00u;
    return pairOf(high & 0xc000c000u | high >> 1 & ~0xc000c000u) * Pair(1024);
}

Half decodeTile(uint upper, uint lower) {
    return Half(Pair[](decodeHigh(upper << 8), decodeHigh(upper), decodeHigh(lower << 8), decodeHigh(lower)));
}

// Places beyond the edge repeat the last token.
Half[2] loadSlice(uint offset, ivec2 size, ivec2 upper, ivec2 lower) {
    uvec2 a = doubles[partAt(offset, size, min(upper, size - 1))], b = doubles[partAt(offset, size, min(lower, size - 1))];
    return Half[](decodeTile(a.x, b.x), decodeTile(a.y, b.y));
}

void storeSlice(ivec2 upper, ivec2 lower, Sums sums[2]) {
    uvec2 first = encode(quadOf(toActivations(sums[0]))), second = encode(quadOf(toActivations(sums[1])));
    if (inside(upper, stage.outSize)) doubles[partAt(stage.outOffset, stage.outSize, upper)] = uvec2(first.x, second.x);
    if (inside(lower, stage.outSize)) doubles[partAt(stage.outOffset, stage.outSize, lower)] = uvec2(first.y, second.y);
}
