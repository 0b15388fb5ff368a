#version 450
#extension GL_GOOGLE_include_directive : require

// ../rr2_w.comp for tiles.glsl, with the layers before and after it fused in. ../block.glsl has the formula.

#include "tiles.glsl"
#include "../../common/pixels.glsl"
#include "../../stages/colours.glsl"

// NVIDIA's driver gives a multiprocessor only 64 to 100 KB of shared memory. So one piece serves, in turn, for a
// gather's colours and the square of before.glsl, the convolution's input, the keys and values, and a head's corrections.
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

// Adds each row's sum to its elements, of which 0 and 4 stand for the upper and the lower row. The weight is 1, or 0 in
// the lanes that hold the columns of other lanes' elements.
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
        Half w = loadTile(stage.weights, tile + k * WEIGHT_TILE);
        TILES(s, SLICES) sums[s] = multiplyAdd(tokens[s][k], w, sums[s]);
    }
}

void project(out Sums sums[SLICES], Half tokens[SLICES][2], int tile, int bias) {
    Sums start = loadBias(stage.weights, bias);
    TILES(s, SLICES) sums[s] = start;
    accumulate(sums, tokens, tile);
}

Half queries[SLICES];
Half keys[4];
Half values[4];

// Hands the wave's keys and values to the other waves, and takes theirs.
void exchange(int head) {
    TILES(s, SLICES) {
        int at = (8 * head + WAVE * SLICES + s) * 32 + LANE;
        scratch[at] = quadOf(keys[s]);
        scratch[at + 4 * 32] = quadOf(values[s]);
    }
    barrier();
    TILES(s, 4) {
        int at = (8 * head + s) * 32 + LANE;
        keys[s] = halfOf(scratch[at]);
        values[s] = halfOf(scratch[at + 4 * 32]);
    }
}

// Values are computed transposed, as weights times tokens, which is how the product with the shares needs them.
void projectHead(int head) {
    Sums sums[SLICES];
    int tile = PROJECTIONS + head * DENSE_TILE;
    int bias = PROJECTION_BIAS + head * BIAS_TILE;
    project(sums, normed, tile, bias);
    TILES(s, SLICES) keys[s] = toActivations(sums[s]);

    TILES(s, SLICES) sums[s] = ZERO;
    TILES(k, 2) {
        Half w = leftOf(quadOf(loadTile(stage.weights, VALUE + (2 * head + k) * WEIGHT_TILE)));
        TILES(s, SLICES) sums[s] = multiplyAdd(w, normed[s][k], sums[s]);
    }
    TILES(s, SLICES) values[s] = toActivations(sums[s]);

    project(sums, normed, tile + 2 * DENSE_TILE, bias + 2 * BIAS_TILE);
    TILES(s, SLICES) queries[s] = toActivations(sums[s]);
    exchange(head);
}

// A half's least step is 2^-24, so one product with a power of two rounds a term to a whole number of share steps. To
// keep that power within a half's range, the terms are 2^-8 of exact.Exp. These units keep subnormals.
const float TERM = 1.0 / 256.0;
const float LEAST_HALF = 1.0 / 16777216.0;

// Returns the sums of one slice's shares times the values, in steps of LEAST_HALF, and the sums z of its two rows. The
// position bias of two slices depends only on how far apart they are.
Sums weighValues(int head, int s, out vec2 z) {
    Half e[4];
    Sums total = ZERO;
    TILES(j, 4) {
        Sums scores = multiplyAdd(queries[s], keys[j], ZERO);
        Half bias = loadTile(stage.weights, POSITION + (7 * head + 3 + WAVE * SLICES + s - j) * WEIGHT_TILE);
        UNROLLED(i, 4) e[j].pairs[i] = pairOf(bitsOf(exponential(narrowAt(scores, i), bias.pairs[i])) - 0x20002000u);
        total = addRowSums(e[j], total, 1.0 / TERM);
    }
    z = vec2(total[0], total[4]);
    float steps = SHARE_STEPS * (LEAST_HALF / TERM);
    Pair scale = Pair(ratioOfPowers(steps, powerBelow(z[0])), ratioOfPowers(steps, powerBelow(z[1])));
    Sums sums = ZERO;
    TILES(j, 4) {
        UNROLLED(i, 4) e[j].pairs[i] = mul(e[j].pairs[i], Pair(scale[i / 2]));
        sums = multiplyAdd(e[j], values[j], sums);
    }
    return sums;
}

void attend(int head, out Half means[SLICES]) {
    projectHead(head);
    Sums sums[SLICES];
    vec2 ownZ = vec2(1);
    TILES(s, SLICES) {
        vec2 z;
        sums[s] = weighValues(head, s, z);
        ownZ = PART == s ? z : ownZ;
    }
    ivec2 own = floatBitsToInt(vec2(meanFactor(ownZ[0]), meanFactor(ownZ[1])) * (1.0 / LEAST_HALF));
    ivec2 factors[2] = {fromEachSlice(own[0]), fromEachSlice(own[1])};
    TILES(s, SLICES) UNROLLED(lower, 2) {
        float factor = intBitsToFloat(factors[lower][s]);
        UNROLLED(i, 2) {
            int pair = 2 * lower + i;
            means[s].pairs[pair] = attended(vec2(sums[s][2 * pair], sums[s][2 * pair + 1]), factor);
        }
    }
}

void attention() {
    Half mixed[SLICES][2];
    Half means[SLICES];
    ROLLED(head, 2) {
        attend(head, means);
        TILES(s, SLICES) {
            mixed[s][0] = mixed[s][1]; // An index that is not constant would move them out of the registers.
            mixed[s][1] = means[s];
        }
    }
    TILES(o, 2) {
        TILES(s, SLICES) UNROLLED(i, 8) r[o][s][i] = float(x[s][o].pairs[i / 2][i % 2]);
        accumulate(r[o], mixed, OUT + o * DENSE_TILE);
        TILES(s, SLICES) UNROLLED(i, 4) x[s][o].pairs[i] = limit(narrowAt(r[o][s], i));
    }
}

void mlp() {
    ROLLED(tile, HIDDEN / 16) {
        Sums sums[SLICES];
        project(sums, normed, UP + tile * DENSE_TILE, UP_BIAS + tile * BIAS_TILE);
        Half down[2];
        TILES(o, 2) down[o] = loadTile(stage.weights, DOWN + (2 * tile + o) * WEIGHT_TILE);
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
