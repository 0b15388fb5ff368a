#version 450
#extension GL_GOOGLE_include_directive : require

// ../rr2_w.comp for tiles.glsl, with the layers before and after it fused in. ../block.glsl has the formula.

#include "tiles.glsl"
#include "../../common/pixels.glsl"
#include "../../stages/colours.glsl"

// NVIDIA's driver gives a multiprocessor only 64 to 100 KB of shared memory. So one piece serves, in turn, for a
// gather's colours and the square of before.glsl, the convolution's input, the keys and values, and a head's
// corrections.
const int SQUARE_PIXELS = 10 * TOKEN + 2;
const int SQUARE = BEFORE == GATHER ? SQUARE_PIXELS * SQUARE_PIXELS : 0; // its first quad
const int SQUARE_END = SQUARE + 2 * 140; // The last slices run past its 100 tokens, which saves their stores a test.
shared uvec4 scratch[SQUARE_END > 512 ? SQUARE_END : 512];

uvec2 loadDouble(uint at) {
    return uvec2(scratch[at / 2][at % 2 * 2], scratch[at / 2][at % 2 * 2 + 1]);
}

void storeDouble(uint at, uvec2 words) {
    scratch[at / 2][at % 2 * 2] = words.x;
    scratch[at / 2][at % 2 * 2 + 1] = words.y;
}

#include "before.glsl"
#include "head.glsl"

Half x[SLICES][2]; // the residual, while it fits half precision
Sums r[2][SLICES]; // the residual from Out on
Half normed[SLICES][2];

#include "convolution.glsl"

// Adds each row's sum, times a weight, to its elements, of which 0 and 4 stand for the upper and the lower row. The
// lanes whose ROW is 2p give the weight for the lanes whose PART is p.
Sums addRowSums(Half h, Sums sums, float weight) {
    return multiplyAdd(h, halfOf(uvec4(bitsOf(Pair(weight)))), sums);
}

// The four lanes of a row would all work out the same factor from its sum. So each takes one slice instead, and this
// hands their results round.
ivec2 fromEachSlice(int own) {
    return ivec2(fromLane(own, 4 * ROW), fromLane(own, 4 * ROW + 1));
}

void normalise() {
    Sums squares = ZERO;
    TILES(s, SLICES) TILES(k, 2) {
        Half h;
        UNROLLED(i, 4) h.pairs[i] = square(x[s][k].pairs[i]);
        squares = addRowSums(h, squares, float(ROW == 2 * s));
    }
    ivec2 scales = fromEachSlice(int(bitsOf(Pair(normScale(squares[0]), normScale(squares[4])))));
    TILES(s, SLICES) {
        Pair scale = pairOf(scales[s]);
        TILES(k, 2) UNROLLED(i, 4) normed[s][k].pairs[i] = toFP8(mul(x[s][k].pairs[i], Pair(scale[i / 2])));
    }
}

const int DENSE_TILE = 2 * WEIGHT_TILE; // 16 outputs of 32 inputs

void accumulate(inout Sums sums[SLICES], Half tokens[SLICES][2], int tile) {
    TILES(k, 2) {
        Half w = loadTile(ownWeights(), tile + k * WEIGHT_TILE);
        TILES(s, SLICES) sums[s] = multiplyAdd(tokens[s][k], w, sums[s]);
    }
}

void project(out Sums sums[SLICES], Half tokens[SLICES][2], int tile, int bias) {
    Sums start = loadBias(ownWeights(), bias);
    TILES(s, SLICES) sums[s] = start;
    accumulate(sums, tokens, tile);
}

#include "attention.glsl"

void mlp() {
    ROLLED(tile, HIDDEN / 16) {
        Sums sums[SLICES];
        project(sums, normed, UP + tile * DENSE_TILE, UP_BIAS + tile * BIAS_TILE);
        Half down[2];
        TILES(o, 2) down[o] = loadTile(ownWeights(), DOWN + (2 * tile + o) * WEIGHT_TILE);
        TILES(s, SLICES) {
            Half hidden;
            UNROLLED(i, 4) hidden.pairs[i] = actQ8(narrowAt(sums[s], i));
            TILES(o, 2) r[o][s] = multiplyAdd(hidden, down[o], r[o][s]);
        }
    }
}

void main() {
    runBefore();
    convolve();
    normalise();
    attention();
    normalise();
    mlp();
    Half result[SLICES][2];
    TILES(s, SLICES) TILES(o, 2) result[s][o] = toActivations(r[o][s]);
    if (FUSED_HEAD == 0) {
        TILES(s, SLICES) storeSlice(s, encodeSlice(result[s]));
    } else {
        runHead(result);
    }
}
