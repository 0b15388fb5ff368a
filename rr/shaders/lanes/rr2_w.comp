#version 450
#extension GL_GOOGLE_include_directive : require

// ../rr2_w.comp for tiles.glsl. It uses no shared memory, which would leave room for fewer waves than the registers do.

#include "tiles.glsl"

layout(constant_id = 0) const int HIDDEN = 64;

// The weights, in quads. A matrix is stored as tiles, row after row.
const int SQUARE = 4 * WEIGHT_TILE;
const int CONV = 0, QUERY = CONV + 9 * SQUARE, KEY = QUERY + SQUARE, VALUE = KEY + SQUARE, OUT = VALUE + SQUARE;
const int POSITION = OUT + SQUARE, CONV_BIAS = POSITION + 2 * 7 * WEIGHT_TILE;
const int QUERY_BIAS = CONV_BIAS + 2 * BIAS_TILE, KEY_BIAS = QUERY_BIAS + 2 * BIAS_TILE, MLP = KEY_BIAS + 2 * BIAS_TILE;
const int MLP_STEP = 4 * WEIGHT_TILE + BIAS_TILE; // Up, Down and the bias for one tile of hidden values

Half x[4][2]; // the residual, while it fits half precision
Half normed[4][2];
Sums r[4][2];

ivec2 origin() { return ivec2(gl_WorkGroupID.xy) * 8 - stage.shift; }

void convolve() {
    // Lanes 0 to 9 work out where the rows of the window and its border start, and lanes 16 to 25 the columns.
    ivec2 p = mirror(origin() - 1 + int(LANE % 16), stage.inSize);
    int start = 4 * (LANE < 16 ? p.y * stage.inSize.x + int(stage.inOffset / 32) : p.x), rowStart[10];
    TILES(y, 10) rowStart[y] = fromLane(start, y);
    TILES(o, 2) {
        Sums bias = loadBias(CONV_BIAS + o * BIAS_TILE);
        TILES(s, 4) r[s][o] = bias;
    }
    TILES(step, 3) {
        int dx = (step + 2) % 3; // The middle comes last, so that x ends as the window's own tokens.
        uint column = fromLane(start, 16 + ROW + dx) + PART;
        uvec2 codes[10];
        TILES(y, 10) codes[y] = doubles[rowStart[y] + column];
        TILES(k, 2) {
            Half rows[6];
            TILES(y, 6) rows[y] = decodeTile(codes[y][k], codes[y + 4][k]);
            TILES(s, 4) x[s][k] = rows[s + 1];
            TILES(dy, 3) TILES(o, 2) {
                Half w = loadTile(CONV + ((o * 9 + dy * 3 + dx) * 2 + k) * WEIGHT_TILE);
                TILES(s, 4) r[s][o] = multiplyAdd(rows[s + dy], w, r[s][o]);
            }
        }
    }
    TILES(s, 4) TILES(o, 2) EACH(i, 4) x[s][o].p[i] = residual(x[s][o].p[i], act(narrowAt(r[s][o], i)));
}

// Adds each row's sum to its elements, of which 0 and 4 stand for the upper and the lower row.
Sums addRowSums(Half h, Sums sums) { return multiplyAdd(h, halfOf(uvec4(bitsOf(Pair(1)))), sums); }

void normalise() {
    TILES(s, 4) {
        Sums squares = ZERO;
        TILES(k, 2) {
            Half h;
            EACH(i, 4) h.p[i] = square(x[s][k].p[i]);
            squares = addRowSums(h, squares);
        }
        Pair scale[2] = {Pair(normScale(squares[0])), Pair(normScale(squares[4]))};
        TILES(k, 2) EACH(i, 4) normed[s][k].p[i] = toFP8(mul(x[s][k].p[i], scale[i / 2]));
    }
}

// One tile of outputs of a matrix that reads the normed tokens, for every slice.
void project(out Sums sums[4], uint tiles, uint bias) {
    Sums start = loadBias(bias);
    TILES(s, 4) sums[s] = start;
    TILES(k, 2) {
        Half w = loadTile(tiles + k * WEIGHT_TILE);
        TILES(s, 4) sums[s] = multiplyAdd(normed[s][k], w, sums[s]);
    }
}

Half queries[4], keys[4], values[4];

// Values are computed transposed, as weights times tokens, which is how the product with the shares needs them.
void projectHead(int head) {
    uint tiles = head * 2 * WEIGHT_TILE;
    Sums sums[4];
    project(sums, KEY + tiles, KEY_BIAS + head * BIAS_TILE);
    TILES(s, 4) keys[s] = toActivations(sums[s]);
    TILES(s, 4) sums[s] = ZERO;
    TILES(k, 2) {
        Half w = halfOf(quadOf(loadTile(VALUE + tiles + k * WEIGHT_TILE)).xzyw);
        TILES(s, 4) sums[s] = multiplyAdd(w, normed[s][k], sums[s]);
    }
    TILES(s, 4) values[s] = toActivations(sums[s]);
    project(sums, QUERY + tiles, QUERY_BIAS + head * BIAS_TILE);
    TILES(s, 4) queries[s] = toActivations(sums[s]);
}

// One head's output for one slice of queries.
Half attend(int head, int s) {
    Half e[4], result;
    Sums z = ZERO, sums = ZERO;
    TILES(j, 4) {
        Sums scores = multiplyAdd(queries[s], keys[j], ZERO);
        Half bias = loadTile(POSITION + (head * 7 + 3 + s - j) * WEIGHT_TILE);
        EACH(i, 4) e[j].p[i] = exponential(narrowAt(scores, i), bias.p[i]);
        z = addRowSums(e[j], z);
    }
    Pair magic[2] = {Pair(shareMagic(z[0])), Pair(shareMagic(z[4]))};
    TILES(j, 4) {
        EACH(i, 4) e[j].p[i] = share(e[j].p[i], magic[i / 2]);
        sums = multiplyAdd(e[j], values[j], sums);
    }
    float reciprocal[2] = {rcp(z[0]), rcp(z[4])};
    EACH(i, 4) result.p[i] = attended(vec2(sums[2 * i], sums[2 * i + 1]), vec2(reciprocal[i / 2]));
    return result;
}

void attention() {
    Half mixed[2][4];
    TILES(head, 2) {
        projectHead(head);
        TILES(s, 4) mixed[head][s] = attend(head, s);
    }
    TILES(o, 2) {
        TILES(s, 4) EACH(i, 8) r[s][o][i] = float(x[s][o].p[i / 2][i % 2]);
        TILES(k, 2) {
            Half w = loadTile(OUT + (o * 2 + k) * WEIGHT_TILE);
            TILES(s, 4) r[s][o] = multiplyAdd(mixed[k][s], w, r[s][o]);
        }
        TILES(s, 4) EACH(i, 4) x[s][o].p[i] = limit(narrowAt(r[s][o], i));
    }
}

void mlp() {
    ROLLED(tile, HIDDEN / 16) {
        uint at = MLP + tile * MLP_STEP;
        Sums sums[4];
        project(sums, at, at + 4 * WEIGHT_TILE);
        Half down[2] = {loadTile(at + 2 * WEIGHT_TILE), loadTile(at + 3 * WEIGHT_TILE)};
        TILES(s, 4) {
            Half hidden;
            EACH(i, 4) hidden.p[i] = actQ8(narrowAt(sums[s], i));
            TILES(o, 2) r[s][o] = multiplyAdd(hidden, down[o], r[s][o]);
        }
    }
}

void main() {
    convolve();
    normalise();
    attention();
    normalise();
    mlp();
    TILES(s, 4) storeSlice(origin() + placeOf(s, 0), origin() + placeOf(s, 1), r[s]);
}
