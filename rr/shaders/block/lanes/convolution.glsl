// The block's first line: x = tokens + act(conv3x3(tokens)).
//
// A slice under a tap is a row of the bordered window and the row four below it. So there are six such slices for each
// column of taps, of which a wave needs four. They reach the waves through scratch.

const int TAP_ROWS = SLICES + 2;

// Lanes 0 to 9 hold where the rows of the bordered window start, and lanes 16 to 25 its columns, both in quads.
int starts;

void findStarts() {
    ivec2 size = gridSize();
    ivec2 corner = windowOrigin() - 1;
    bool isRow = LANE < 16;
    int place = mirror((isRow ? corner.y : corner.x) + min(LANE % 16, 9), isRow ? size.y : size.x);
    if (BEFORE == NOTHING) {
        starts = isRow ? int(tokenAt(stage.inputs[0], ivec2(0, place))) : 2 * place;
    } else {
        starts = isRow ? SQUARE + 20 * (place - squareOrigin().y) : 2 * (place - squareOrigin().x);
    }
}

int rowStart(int y) {
    return fromLane(starts, y);
}

int columnStart(int x) {
    return fromLane(starts, 16 + x);
}

// Waits until no wave reads the square any more, since the slices take its place.
void leaveSquare() {
    if (BEFORE != NOTHING) {
        barrier();
    }
}

void addResidual(int s, int o, Half own, Sums sums) {
    UNROLLED(i, 4) x[s][o].pairs[i] = residual(own.pairs[i], act(narrowAt(sums, i)));
}

#if INT8
#include "bytes.glsl"

// NVIDIA's compiler takes 30 instructions to fill a matrix of bytes element by element, and one to load it from shared
// memory. So the weights go through scratch too: six tiles of them follow the six slices of a column of taps. A wave
// brings three of each.
uvec4 broughtTokens[3][3];
uvec4 broughtWeights[3][3];
Counts counts[2][SLICES];

void bringTiles() {
    int y = 3 * WAVE + LANE / 16 * 4;
    int x = LANE / 2 % 8;
    ivec3 rows = ivec3(rowStart(y), rowStart(y + 1), rowStart(y + 2));
    ivec3 columns = ivec3(columnStart(x), columnStart(x + 1), columnStart(x + 2)) + LANE % 2;
    uint first = ownWeights() + 9 * WAVE * BYTE_TILE + LANE;
    UNROLLED(dx, 3) UNROLLED(i, 3) {
        int at = rows[i] + columns[dx];
        broughtTokens[dx][i] = BEFORE == NOTHING ? arenaQuads[at] : scratch[at];
        broughtWeights[dx][i] = weightQuad(first + (CONV + (3 * i + dx) * BYTE_TILE));
    }
}

void addColumnOfTaps(int dx) {
    UNROLLED(i, 3) {
        scratch[(3 * WAVE + i) * BYTE_TILE + LANE] = broughtTokens[dx][i];
        scratch[(6 + 3 * WAVE + i) * BYTE_TILE + LANE] = broughtWeights[dx][i];
    }
    barrier();
    LeftBytes rows[TAP_ROWS];
    TILES(y, TAP_ROWS) rows[y] = loadLeft((WAVE * SLICES + y) * BYTE_TILE);
    TILES(dy, 3) TILES(o, 2) {
        RightBytes w = loadRight((6 + 3 * o + dy) * BYTE_TILE);
        TILES(s, SLICES) counts[o][s] = multiplyBytes(rows[s + dy], w, counts[o][s]);
    }
}

void convolve() {
    findStarts();
    bringTiles();
    leaveSquare();
    TILES(o, 2) TILES(s, SLICES) counts[o][s] = START;
    // The middle comes last, so that scratch ends with the window's own tokens.
    addColumnOfTaps(0);
    barrier();
    addColumnOfTaps(2);
    barrier();
    addColumnOfTaps(1);
    Sums finishes[2];
    TILES(o, 2) finishes[o] = loadBias(ownWeights(), CONV_BIAS + o * BIAS_TILE);
    TILES(s, SLICES) {
        int upper = 2 * (WAVE * SLICES + s + 1) * BYTE_TILE + LANE;
        Bytes own = Bytes(loadDouble(upper), loadDouble(upper + BYTE_TILE));
        TILES(o, 2) addResidual(s, o, decodeTile(own, o), finishTile(counts[o][s], finishes[o]));
    }
    barrier();
}
#else
// Each token is decoded once. scratch gets the first tiles of six slices that are 10 wide, and then the second tiles.
const int SECOND_TILES = 256;

uvec2 loadPart(int quad) {
    return BEFORE == NOTHING ? arenaDoubles[2 * quad + PART] : loadDouble(2 * quad + PART);
}

Bytes bringPart(int turn) {
    uint token = 16 * turn + gl_LocalInvocationIndex / 4;
    int y = int(token / 10);
    int column = columnStart(int(token % 10));
    return Bytes(loadPart(rowStart(y) + column), loadPart(rowStart(y + 4) + column));
}

Half sliceUnderTap(int y, int dx, int k) {
    return leftOf(scratch[k * SECOND_TILES + 4 * (10 * (WAVE * SLICES + y) + dx) + LANE]);
}

void convolve() {
    findStarts();
    Bytes brought[4] = {bringPart(0), bringPart(1), bringPart(2), bringPart(3)};
    leaveSquare();
    UNROLLED(turn, 4) UNROLLED(k, 2) {
        scratch[k * SECOND_TILES + 64 * turn + gl_LocalInvocationIndex] = quadOf(decodeTile(brought[turn], k)).xzyw;
    }
    barrier();
    TILES(o, 2) {
        Sums bias = loadBias(ownWeights(), CONV_BIAS + o * BIAS_TILE);
        TILES(s, SLICES) r[o][s] = bias;
    }
    TILES(dx, 3) TILES(k, 2) {
        Half rows[TAP_ROWS];
        TILES(y, TAP_ROWS) rows[y] = sliceUnderTap(y, dx, k);
        TILES(dy, 3) TILES(o, 2) {
            Half w = loadTile(ownWeights(), CONV + (2 * (9 * o + 3 * dy + dx) + k) * WEIGHT_TILE);
            TILES(s, SLICES) r[o][s] = multiplyAdd(rows[s + dy], w, r[o][s]);
        }
    }
    TILES(o, 2) TILES(s, SLICES) addResidual(s, o, sliceUnderTap(s + 1, 1, o), r[o][s]);
    barrier();
}
#endif
