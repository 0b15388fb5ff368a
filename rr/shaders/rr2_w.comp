#version 450
#extension GL_GOOGLE_include_directive : require

// A block on the matrix units, one wave to a window. reference.block defines it:
//
//   r = x + act(conv3x3(x))
//   r = r + Out * attention(norm(r))
//   y = r + Down * act(Up * norm(r))
//
// A matrix row is a token and a column is a channel. Token n of the window lies in column n/2 % 8 and in row
// n/16 + 4*(n%2): rows four apart are interleaved, which gives the tokens under every tap of the convolution one
// stride in shared memory.

#include "stage.glsl"
#include "exact.glsl"
#include "matrix.glsl"

layout(local_size_x = LANES) in;
layout(constant_id = 0) const int HIDDEN = 64;

const int SLICES = 64 / TILE;  // tiles along the tokens
const int PARTS = 32 / TILE;   // tiles along the channels
const int HEAD = 16 / TILE;    // tiles along a head's channels

// The weights, in quads. A matrix is stored as tiles, row after row.
const int SQUARE = PARTS * PARTS * WEIGHT_TILE;
const int CONV = 0, QUERY = CONV + 9 * SQUARE, KEY = QUERY + SQUARE, VALUE = KEY + SQUARE, OUT = VALUE + SQUARE;
const int POSITION = OUT + SQUARE, CONV_BIAS = POSITION + 2 * SLICES * SLICES * HALF_TILE;
const int QUERY_BIAS = CONV_BIAS + 8, KEY_BIAS = QUERY_BIAS + 8, MLP = KEY_BIAS + 8;
const int MLP_STEP = 2 * PARTS * WEIGHT_TILE + BIAS_TILE; // Up, Down and the bias for one tile of hidden values

// The window and its border as 6 rows of 10 times 2 tokens. A token takes 4 quads; the fifth avoids bank conflicts.
const int TOKEN = 5, PITCH = 20;
shared uvec4 halo[6 * PITCH * TOKEN];

Half x[SLICES][PARTS];      // the residual, while it fits half precision
Half normed[SLICES][PARTS];
Sums r[SLICES][PARTS];

ivec2 origin() { return ivec2(gl_WorkGroupID.xy) * 8 - stage.shift; }

void loadHalo() {
    const int ROUNDS = (200 + LANES - 1) / LANES;
    uvec4 codes[ROUNDS];
    ivec2 corner = origin() - 1;
    bool edge = !inside(corner, stage.inSize) || !inside(corner + 9, stage.inSize);
    TILES(round, ROUNDS) {
        uint i = min(round * LANES + gl_LocalInvocationIndex, 199);
        ivec2 p = corner + ivec2(i / 2 % 10, i / 20);
        [[dont_flatten]] if (edge) p = mirror(p, stage.inSize);
        codes[round] = quads[tokenAt(stage.inOffset, stage.inSize, p) + i % 2];
    }
    TILES(round, ROUNDS) {
        uint i = round * LANES + gl_LocalInvocationIndex, row = i / 20;
        uint at = (row * PITCH + i % 20 / 2 * 2) * TOKEN + i % 2 * 2, lower = at - (4 * PITCH - 1) * TOKEN;
        uvec4 first = decode(codes[round].xy), second = decode(codes[round].zw);
        if (row < 6) { halo[at] = first; halo[at + 1] = second; }
        if (row >= 4 && row < 10) { halo[lower] = first; halo[lower + 1] = second; }
    }
    barrier();
}

// Where a part of a slice lies in the halo, moved right by dx. Moving down a row is 16 tokens on.
uint haloAt(int slice, int part, int dx) {
    return (slice * TILE / 16 * PITCH + slice * TILE % 16 + 2 * dx) * TOKEN + part * HALF_ROW;
}

void convolve() {
    const int ROW = 16 / TILE; // slices in a row of the halo
    TILES(o, PARTS) {
        Sums bias = loadBias(stage.weights + CONV_BIAS + o * BIAS_TILE);
        TILES(s, SLICES) r[s][o] = bias;
    }
    TILES(dx, 3) TILES(k, PARTS) {
        A rows[6 * ROW];
        TILES(s, 6 * ROW) {
            HalfA a;
            coopMatLoad(a, halo, haloAt(s, k, dx), TOKEN, BY_ROWS);
            rows[s] = activationA(a);
        }
        TILES(dy, 3) TILES(o, PARTS) {
            B w = weightB(stage.weights + CONV + ((o * 9 + dy * 3 + dx) * PARTS + k) * WEIGHT_TILE);
            TILES(s, SLICES) r[s][o] = coopMatMulAdd(rows[s + dy * ROW], w, r[s][o]);
        }
    }
    TILES(s, SLICES) TILES(o, PARTS) {
        HalfSums centre;
        coopMatLoad(centre, halo, haloAt(s + ROW, o, 1), TOKEN, BY_ROWS);
        Half h = halfOf(centre);
        EACH(i, PAIRS) x[s][o].p[i] = residual(h.p[i], act(narrow(sumsAt(r[s][o], i, WEIGHTED))));
    }
}

A operands[SLICES][PARTS]; // normed, ready for a product

void normalise() {
    TILES(s, SLICES) {
        Sums squares = Sums(0.0);
        TILES(k, PARTS) {
            Half h;
            EACH(i, PAIRS) h.p[i] = square(x[s][k].p[i]);
            squares = addRowSums(halfA(h), squares);
        }
        Half scale;
        EACH(i, PAIRS) scale.p[i] = Pair(normScale(sumsAt(squares, i, 1.0).x), normScale(sumsAt(squares, i, 1.0).y));
        TILES(k, PARTS) {
            EACH(i, PAIRS) normed[s][k].p[i] = toFP8(mul(x[s][k].p[i], scale.p[i]));
            operands[s][k] = activationA(halfA(normed[s][k]));
        }
    }
}

Half toActivations(Sums sums) {
    Half h;
    EACH(i, PAIRS) h.p[i] = q8(narrow(sumsAt(sums, i, WEIGHTED)));
    return h;
}

// One tile of outputs of a matrix that reads the normed tokens, for every slice.
Sums[SLICES] project(uint tiles, uint bias) {
    Sums sums[SLICES], start = loadBias(bias);
    TILES(s, SLICES) sums[s] = start;
    TILES(k, PARTS) {
        B w = weightB(tiles + k * WEIGHT_TILE);
        TILES(s, SLICES) sums[s] = coopMatMulAdd(operands[s][k], w, sums[s]);
    }
    return sums;
}

A queries[SLICES][HEAD];
B keys[SLICES][HEAD], values[SLICES][HEAD];

// Values are computed transposed, as weights times tokens, so that the one transposing conversion serves all.
void projectHead(int head) {
    TILES(d, HEAD) {
        int o = head * HEAD + d;
        uint tiles = stage.weights + o * PARTS * WEIGHT_TILE, bias = stage.weights + o * BIAS_TILE;
        Sums sums[SLICES] = project(tiles + KEY, bias + KEY_BIAS);
        TILES(s, SLICES) keys[s][d] = activationB(halfTransposedB(toActivations(sums[s])));
        TILES(s, SLICES) sums[s] = Sums(0.0);
        TILES(k, PARTS) {
            A w = weightA(tiles + VALUE + k * WEIGHT_TILE);
            TILES(s, SLICES) sums[s] = coopMatMulAdd(w, activationB(halfTransposedB(normed[s][k])), sums[s]);
        }
        TILES(s, SLICES) values[s][d] = activationB(halfTransposedB(toActivations(sums[s])));
        sums = project(tiles + QUERY, bias + QUERY_BIAS);
        TILES(s, SLICES) queries[s][d] = activationA(halfA(toActivations(sums[s])));
    }
}

// One head's output for one slice of queries.
A[HEAD] attend(int head, int s) {
    Half e[SLICES];
    Sums z = Sums(0.0);
    TILES(j, SLICES) {
        Sums scores = Sums(0.0);
        TILES(d, HEAD) scores = coopMatMulAdd(queries[s][d], keys[j][d], scores);
        Half bias = loadHalf(stage.weights + POSITION + ((head * SLICES + s) * SLICES + j) * HALF_TILE);
        EACH(i, PAIRS) e[j].p[i] = exponential(narrow(sumsAt(scores, i, ACTIVATION * ACTIVATION)), bias.p[i]);
        z = addRowSums(halfA(e[j]), z);
    }
    Half magic;
    EACH(i, PAIRS) magic.p[i] = Pair(shareMagic(sumsAt(z, i, 1.0).x), shareMagic(sumsAt(z, i, 1.0).y));
    Sums sums[HEAD];
    TILES(d, HEAD) sums[d] = Sums(0.0);
    TILES(j, SLICES) {
        EACH(i, PAIRS) e[j].p[i] = share(e[j].p[i], magic.p[i]);
        A shares = shareA(halfA(e[j]));
        TILES(d, HEAD) sums[d] = coopMatMulAdd(shares, values[j][d], sums[d]);
    }
    A result[HEAD];
    TILES(d, HEAD) {
        Half h;
        EACH(i, PAIRS) {
            vec2 total = sumsAt(z, i, 1.0);
            h.p[i] = attended(sumsAt(sums[d], i, ACTIVATION), vec2(rcp(total.x), rcp(total.y)));
        }
        result[d] = activationA(halfA(h));
    }
    return result;
}

// Once the convolution is done, the halo holds the window's own tokens in order.
void park(Half h, int s, int k) { coopMatStore(matrixOf(h), halo, s * TILE * TOKEN + k * HALF_ROW, TOKEN, BY_ROWS); }

void attention() {
    barrier();
    TILES(s, SLICES) TILES(k, PARTS) park(x[s][k], s, k); // frees their registers
    barrier();
    A mixed[2][SLICES][HEAD];
    ROLLED(head, 2) {
        projectHead(head);
        TILES(s, SLICES) { mixed[0][s] = mixed[1][s]; mixed[1][s] = attend(head, s); }
    }
    TILES(o, PARTS) {
        TILES(s, SLICES) {
            HalfSums parked;
            coopMatLoad(parked, halo, s * TILE * TOKEN + o * HALF_ROW, TOKEN, BY_ROWS);
            r[s][o] = widen(halfOf(parked));
        }
        TILES(k, PARTS) {
            B w = weightB(stage.weights + OUT + (o * PARTS + k) * WEIGHT_TILE);
            TILES(s, SLICES) r[s][o] = coopMatMulAdd(mixed[k / HEAD][s][k % HEAD], w, r[s][o]);
        }
        TILES(s, SLICES) EACH(i, PAIRS) x[s][o].p[i] = limit(narrow(sumsAt(r[s][o], i, WEIGHTED)));
    }
}

void mlp() {
    ROLLED(tile, HIDDEN / TILE) {
        uint at = stage.weights + MLP + tile * MLP_STEP;
        Sums sums[SLICES] = project(at, at + 2 * PARTS * WEIGHT_TILE);
        B down[PARTS];
        TILES(o, PARTS) down[o] = weightB(at + (PARTS + o) * WEIGHT_TILE);
        TILES(s, SLICES) {
            Half h;
            EACH(i, PAIRS) h.p[i] = actQ8(narrow(sumsAt(sums[s], i, WEIGHTED)));
            A hidden = activationA(halfA(h));
            TILES(o, PARTS) r[s][o] = coopMatMulAdd(hidden, down[o], r[s][o]);
        }
    }
}

void store() {
    barrier();
    TILES(s, SLICES) TILES(o, PARTS) park(toActivations(r[s][o]), s, o);
    barrier();
    TILES(round, 128 / LANES) {
        uint i = round * LANES + gl_LocalInvocationIndex, n = i / 2, at = n * TOKEN + i % 2 * 2;
        ivec2 p = origin() + ivec2(n / 2 % 8, n / 16 + n % 2 * 4);
        uvec4 codes = uvec4(encode(halo[at]), encode(halo[at + 1]));
        if (inside(p, stage.outSize)) quads[tokenAt(stage.outOffset, stage.outSize, p) + i % 2] = codes;
    }
}

void main() {
    loadHalo();
    convolve();
    normalise();
    attention();
    normalise();
    mlp();
    store();
}
