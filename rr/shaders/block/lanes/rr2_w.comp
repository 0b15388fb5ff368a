#version 450
#extension GL_GOOGLE_include_directive : require

// ../rr2_w.comp for tiles.glsl, with the layers before and after it fused in. ../block.glsl has the formula.

#include "tiles.glsl"
#include "dense.glsl"
#include "../../common/pixels.glsl"
#include "../../stages/colours.glsl"

// One piece of shared memory serves, in turn, for a gather's colours, the keys and values, and a head's corrections.
const int SQUARE_PIXELS = 10 * TOKEN + 2;
const int COLOUR_QUADS = BEFORE == GATHER ? SQUARE_PIXELS * SQUARE_PIXELS : 1;
const int OTHER_QUADS = WAVES > 1 ? 512 + (WAVES - 2) * 64 : FUSED_HEAD * 160;
shared uvec4 scratch[COLOUR_QUADS > OTHER_QUADS ? COLOUR_QUADS : OTHER_QUADS];

#include "before.glsl"
#include "head.glsl"

Half x[SLICES][2]; // the residual, while it fits half precision
Sums r[2][SLICES]; // the residual from Out on
Half normed[SLICES][2];
Operand normedOperands[SLICES];

// A slice under a tap is a row of the bordered window and the row four below it.
const int TAP_ROWS = SLICES + 2;

// Lanes 0 to 9 return where the rows of the bordered window start, and lanes 16 to 25 its columns, both in doubles.
int borderedWindowStart() {
    ivec2 size = gridSize();
    ivec2 p = windowOrigin() - 1 + LANE % 16;
    p = ivec2(mirror(p.x, size.x), mirror(p.y, size.y));
    if (BEFORE != NOTHING) {
        p -= squareOrigin();
        return 4 * (LANE < 16 ? 10 * p.y : p.x);
    }
    return 4 * (LANE < 16 ? p.y * size.x + int(stage.inputs[0].offset / 32) : p.x);
}

uvec2 loadPart(int at) {
    return BEFORE == NOTHING ? arenaDoubles[at] : square10[at];
}

void convolve() {
    int start = borderedWindowStart();
    ivec2 rowStarts[TAP_ROWS];
    TILES(y, TAP_ROWS) UNROLLED(lower, 2) rowStarts[y][lower] = fromLane(start, WAVE * SLICES + y + 4 * lower);
#if INT8
    Counts counts[2][SLICES];
    TILES(o, 2) TILES(s, SLICES) counts[o][s] = START;
#else
    TILES(o, 2) {
        Sums bias = loadBias(stage.weights + CONV_BIAS + o * BIAS_TILE);
        TILES(s, SLICES) r[o][s] = bias;
    }
#endif
    Bytes rows[TAP_ROWS];
#if ROLL_CONV
    ROLLED(turn, 3) {
#else
    TILES(turn, 3) {
#endif
        int dx = (turn + 2) % 3; // The middle comes last, so that rows ends with the window's own tokens.
        int column = fromLane(start, 16 + ROW + dx) + PART;
        TILES(y, TAP_ROWS) rows[y] = Bytes(loadPart(rowStarts[y][0] + column), loadPart(rowStarts[y][1] + column));
#if INT8
        TILES(dy, 3) TILES(o, 2) {
            Bytes w = weightQuad(stage.weights + CONV + (9 * o + 3 * dy + dx) * WEIGHT_TILE + LANE);
            TILES(s, SLICES) counts[o][s] = multiplyAdd(rows[s + dy], w, counts[o][s]);
        }
#else
        TILES(k, 2) {
            Half decoded[TAP_ROWS];
            TILES(y, TAP_ROWS) decoded[y] = decodeTile(rows[y], k);
            TILES(dy, 3) TILES(o, 2) {
                Half w = loadTile(stage.weights + CONV + (2 * (9 * o + 3 * dy + dx) + k) * WEIGHT_TILE);
                TILES(s, SLICES) r[o][s] = multiplyAdd(decoded[s + dy], w, r[o][s]);
            }
        }
#endif
    }
    TILES(o, 2) TILES(s, SLICES) {
#if INT8
        r[o][s] = finishTile(counts[o][s], loadBias(stage.weights + CONV_BIAS + o * BIAS_TILE));
#endif
        Half own = decodeTile(rows[s + 1], o);
        UNROLLED(i, 4) x[s][o].pairs[i] = residual(own.pairs[i], act(narrowAt(r[o][s], i)));
    }
}

// Adds each row's sum to its elements, of which 0 and 4 stand for the upper and the lower row.
Sums addRowSums(Half h, Sums sums) {
    return multiplyAdd(h, halfOf(uvec4(bitsOf(Pair(1)))), sums);
}

void normalise() {
    TILES(s, SLICES) {
        Sums squares = ZERO;
        TILES(k, 2) {
            Half h;
            UNROLLED(i, 4) h.pairs[i] = square(x[s][k].pairs[i]);
            squares = addRowSums(h, squares);
        }
        Pair scale[2] = {Pair(normScale(squares[0])), Pair(normScale(squares[4]))};
        TILES(k, 2) UNROLLED(i, 4) normed[s][k].pairs[i] = toFP8(mul(x[s][k].pairs[i], scale[i / 2]));
        normedOperands[s] = operandOf(normed[s]);
    }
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
    uint tile = stage.weights + PROJECTIONS + head * DENSE_TILE;
    uint bias = stage.weights + PROJECTION_BIAS + head * BIAS_TILE;
    project(sums, normedOperands, tile, bias);
    TILES(s, SLICES) keys[s] = toActivations(sums[s]);

    TILES(s, SLICES) sums[s] = ZERO;
    TILES(k, 2) {
        // The middle words are stored swapped, which is the order of a left operand's registers.
        Half w = halfOf(weightQuad(stage.weights + VALUE + (2 * head + k) * WEIGHT_TILE + LANE).xzyw);
        TILES(s, SLICES) sums[s] = multiplyAdd(w, normed[s][k], sums[s]);
    }
    TILES(s, SLICES) values[s] = toActivations(sums[s]);

    project(sums, normedOperands, tile + 2 * DENSE_TILE, bias + 2 * BIAS_TILE);
    TILES(s, SLICES) queries[s] = toActivations(sums[s]);
    if (WAVES > 1) {
        exchange(head);
    }
}

// One head's output for one slice of queries. The position bias of two slices depends only on how far apart they are.
Half attend(int head, int s) {
    Half e[4];
    Sums z = ZERO;
    TILES(j, 4) {
        Sums scores = multiplyAdd(queries[s], keys[j], ZERO);
        Half bias = loadTile(stage.weights + POSITION + (7 * head + 3 + WAVE * SLICES + s - j) * WEIGHT_TILE);
        UNROLLED(i, 4) e[j].pairs[i] = exponential(narrowAt(scores, i), bias.pairs[i]);
        z = addRowSums(e[j], z);
    }
    Pair scale[2] = {Pair(shareScale(z[0])), Pair(shareScale(z[4]))};
    Sums sums = ZERO;
    TILES(j, 4) {
        UNROLLED(i, 4) e[j].pairs[i] = share(e[j].pairs[i], scale[i / 2]);
        sums = multiplyAdd(e[j], values[j], sums);
    }
    float factor[2] = {meanFactor(z[0]), meanFactor(z[4])};
    Half result;
    UNROLLED(i, 4) result.pairs[i] = attended(vec2(sums[2 * i], sums[2 * i + 1]), factor[i / 2]);
    return result;
}

void attention() {
    Half mixed[SLICES][2];
#if ROLL_HEADS
    ROLLED(head, 2) {
#else
    TILES(head, 2) {
#endif
        projectHead(head);
        TILES(s, SLICES) {
            mixed[s][0] = mixed[s][1]; // An index that is not constant would move them out of the registers.
            mixed[s][1] = attend(head, s);
        }
    }
    Operand operands[SLICES];
    TILES(s, SLICES) operands[s] = operandOf(mixed[s]);
    TILES(o, 2) {
        TILES(s, SLICES) UNROLLED(i, 8) r[o][s][i] = float(x[s][o].pairs[i / 2][i % 2]);
        accumulate(r[o], operands, stage.weights + OUT + o * DENSE_TILE, stage.weights + OUT_BIAS + o * BIAS_TILE);
        TILES(s, SLICES) UNROLLED(i, 4) x[s][o].pairs[i] = limit(narrowAt(r[o][s], i));
    }
}

void mlp() {
    ROLLED(part, HIDDEN / 32) {
        Half hidden[SLICES][2];
        TILES(k, 2) {
            Sums sums[SLICES];
            int tile = 2 * part + k;
            uint bias = stage.weights + UP_BIAS + tile * BIAS_TILE;
            project(sums, normedOperands, stage.weights + UP + tile * DENSE_TILE, bias);
            TILES(s, SLICES) UNROLLED(i, 4) hidden[s][k].pairs[i] = actQ8(narrowAt(sums[s], i));
        }
        Operand operands[SLICES];
        TILES(s, SLICES) operands[s] = operandOf(hidden[s]);
        TILES(o, 2) {
            uint bias = stage.weights + DOWN_BIAS + o * BIAS_TILE;
            accumulate(r[o], operands, stage.weights + DOWN + (2 * part + o) * DENSE_TILE, bias);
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
