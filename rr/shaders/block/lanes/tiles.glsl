// Tiles of 16x16 as the lanes of NVIDIA's matrix units hold them. Vulkan does not promise this layout; the self-check
// vouches for it. Relying on it turns sums into operands for free, makes a tile of weights one 16-byte load a lane,
// and moves tokens between the arena and the registers with no shared memory.
//
// A lane holds eight elements: of the rows ROW and ROW + 8, the columns 2 * PART, the next, and the two 8 further on.
//
//   column     0 1   2 3   4 5   6 7   8 9  10 11 12 13 14 15
//   PART        0     1     2     3     0     1     2     3
//   row ROW    0 1                     2 3                       the elements of a lane with PART 0
//   ROW + 8    4 5                     6 7
//
// Rows are tokens, and 16 of them are a slice. The weights order the channels so that a lane's part of the two tiles of
// a token is 8 adjacent bytes of the arena (kernels.inLanes).

#include "../../common/stage.glsl"
#include "../../common/exact.glsl"
#include "../../common/codes.glsl"
#include "../../common/integers.glsl"

// A wave is a subgroup of 32 lanes. A workgroup has a window, and each of its waves two of the four slices. One wave
// would need so many registers that too few fit on a multiprocessor to hide its waits.
const int WAVES = 2;
const int SLICES = 4 / WAVES;
layout(local_size_x = 32 * WAVES) in;
#define WAVE int(gl_LocalInvocationIndex / 32)
#define LANE int(gl_LocalInvocationIndex % 32)
#define ROW int(gl_LocalInvocationIndex % 32 / 4)
#define PART int(gl_LocalInvocationIndex % 4)

// A tile of halves: two pairs of the upper row, then two of the lower.
struct Half {
    Pair pairs[4];
};

// A slice of tokens as the arena holds it: the lane's 8 bytes of the upper row, then those of the lower.
#define Bytes uvec4

#if EMULATED
#include "emulated.glsl"
#else
#include "native.glsl"
#endif

const int WEIGHT_TILE = 32; // quads
const int BIAS_TILE = 8;

Half halfOf(uvec4 words) {
    return Half(Pair[](pairOf(words.x), pairOf(words.y), pairOf(words.z), pairOf(words.w)));
}

// The same for words in the order of a left operand's registers, which has the middle two swapped.
Half leftOf(uvec4 words) {
    return halfOf(words.xzyw);
}

uvec4 quadOf(Half h) {
    return uvec4(bitsOf(h.pairs[0]), bitsOf(h.pairs[1]), bitsOf(h.pairs[2]), bitsOf(h.pairs[3]));
}

// Returns the tile `at` quads into a layer's weights. With the constant added last, a load needs one addition.
Half loadTile(uint layer, int at) {
    return halfOf(weightQuad(layer + LANE + at));
}

// The weights hold a bias once for each row, so that a load fills four registers that a product reads together.
Sums loadBias(uint layer, int at) {
    Sums sums;
    UNROLLED(side, 2) {
        vec4 bias = weightFloats(layer + PART + (at + 4 * side));
        UNROLLED(i, 4) sums[i / 2 * 4 + 2 * side + i % 2] = bias[i];
    }
    return sums;
}

Pair narrowAt(Sums sums, int pair) {
    return narrow(vec2(sums[2 * pair], sums[2 * pair + 1]));
}

Half toActivations(Sums sums) {
    Half h;
    UNROLLED(i, 4) h.pairs[i] = q8(narrowAt(sums, i));
    return h;
}

// decodeE4M3 in fewer steps. It needs subnormals, which these units keep.
Pair decodeQuickly(uint word, int odd) {
    if (FORMAT != 1) {
        return decode(word, odd);
    }
    uint high = word << 8 * (1 - odd) & ~LOW_BYTES;
    return pairOf((high & 0xc000c000u) | (high >> 1 & ~0xc000c000u)) * Pair(1024);
}

// Returns the first or the second tile of a slice.
Half decodeTile(Bytes bytes, int k) {
    Half h;
    UNROLLED(i, 4) h.pairs[i] = decodeQuickly(bytes[i / 2 * 2 + k], i % 2);
    return h;
}

Bytes encodeSlice(Half tiles[2]) {
    Bytes bytes;
    UNROLLED(lower, 2) UNROLLED(k, 2) {
        bytes[2 * lower + k] = encode(tiles[k].pairs[2 * lower], tiles[k].pairs[2 * lower + 1]);
    }
    return bytes;
}

Bytes roundSlice(Sums sums[2]) {
    return encodeSlice(Half[](toActivations(sums[0]), toActivations(sums[1])));
}

// Where a token of the wave's slice s lies in the window. A slice has one row of the window in its upper half, and the
// row four below in its lower.
ivec2 placeOf(int s, int lower) {
    return ivec2(ROW, WAVE * SLICES + s + 4 * lower);
}

ivec2 windowOrigin() {
    return workgroup() * 8 - stage.shift;
}

uint partAt(Grid grid, ivec2 p) {
    return 2 * tokenAt(grid, p) + PART;
}

// Places beyond the far edges repeat the last token.
Bytes loadSlice(Grid grid, ivec2 upper, ivec2 lower) {
    ivec2 last = sizeOf(grid) - 1;
    return Bytes(arenaDoubles[partAt(grid, min(upper, last))], arenaDoubles[partAt(grid, min(lower, last))]);
}

// Stores the wave's slice s of the window in the stage's result.
void storeSlice(int s, Bytes bytes) {
    UNROLLED(lower, 2) {
        ivec2 p = windowOrigin() + placeOf(s, lower);
        if (inside(p, stage.result)) {
            arenaDoubles[partAt(stage.result, p)] = lower == 0 ? bytes.xy : bytes.zw;
        }
    }
}
