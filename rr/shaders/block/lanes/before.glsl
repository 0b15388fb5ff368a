// A gather or an expansion as the start of a block. It makes the tokens that the convolution reads, in shared memory.
// Those of a window and its border, once mirrored into the grid, always lie within a square of 10x10.

// The size of the grid that the block works over.
ivec2 gridSize() {
    if (BEFORE == GATHER) {
        return (sizeOf(stage.inputs[0]) + TOKEN - 1) / TOKEN;
    }
    return sizeOf(stage.inputs[BEFORE == EXPAND ? 1 : 0]);
}

// The square's first token: that of the border, or of what the far edge mirrors back beyond it.
ivec2 squareOrigin() {
    ivec2 first = windowOrigin() - 1;
    ivec2 mirroredLast = 2 * gridSize() - 1 - (first + 9);
    return max(min(first, mirroredLast), 0);
}

// Stores a slice as the tokens with the given numbers in the square.
void storeInSquare(ivec2 tokens, Sums sums[2]) {
    Bytes bytes = roundSlice(sums);
    storeDouble(2 * (SQUARE + 2 * tokens[0]) + PART, bytes.xy);
    storeDouble(2 * (SQUARE + 2 * tokens[1]) + PART, bytes.zw);
}

// Puts the colours of the square's pixels, with a border of one, into scratch.
void loadColours() {
    Grid pixels = stage.inputs[0];
    const int COUNT = SQUARE_PIXELS * SQUARE_PIXELS;
    const int TURNS = (COUNT + 32 * WAVES - 1) / (32 * WAVES);
    ivec2 corner = squareOrigin() * TOKEN - 1;
    bool atEdge = !inside(corner, pixels) || !inside(corner + SQUARE_PIXELS - 1, pixels);
    ivec2 places[TURNS];
    TILES(turn, TURNS) {
        uint i = min(turn * 32 * WAVES + gl_LocalInvocationIndex, COUNT - 1);
        places[turn] = corner + ivec2(i % SQUARE_PIXELS, i / SQUARE_PIXELS);
    }
    [[dont_flatten]] if (atEdge) {
        TILES(turn, TURNS) places[turn] = mirror(places[turn], pixels);
    }
    TILES(turn, TURNS) {
        vec3 colour = widened(loadPixel(pixels, places[turn].x, places[turn].y));
        uint i = turn * 32 * WAVES + gl_LocalInvocationIndex;
        if (i < COUNT) {
            scratch[i] = floatBitsToUint(vec4(colour, 0));
        }
    }
}

vec3 colourAt(int pixel) {
    return uintBitsToFloat(scratch[pixel].xyz);
}

// Fills a lane's part of one row of the three tiles of features. Each of a token's four lanes takes one column of its
// 4x4 pixels, which makes 12 features. Where a token has 3x3, the weights of the rest are zero.
void setFeatures(inout Half features[3], int lower, uint token) {
    const int SIDE = TOKEN + 2;
    int corner = int(token / 10 * SQUARE_PIXELS + token % 10) * TOKEN;
    vec3 own = colourAt(corner + SQUARE_PIXELS + 1);
    vec3 column[4];
    UNROLLED(y, 4) column[y] = y < SIDE ? colourAt(corner + y * SQUARE_PIXELS + min(PART, SIDE - 1)) - own : vec3(0);
    if (PART == 1) {
        column[1] = ownFeature(own);
    }
    UNROLLED(i, 6) {
        vec2 two = vec2(column[2 * i / 3][2 * i % 3], column[(2 * i + 1) / 3][(2 * i + 1) % 3]);
        features[i / 2].pairs[2 * lower + i % 2] = 2 * i < 3 * SIDE ? toFeature(two) : Pair(0);
    }
}

void gatherSquare() {
    loadColours();
    Half w[2][3];
    Sums bias[2];
    TILES(o, 2) {
        TILES(k, 3) w[o][k] = loadTile(weightsBefore(), GATHER_MATRIX + (3 * o + k) * WEIGHT_TILE);
        vec4 four = parameters.gatherBias[2 * PART + o];
        UNROLLED(i, 8) bias[o][i] = four[i % 2 * 2 + i / 2 % 2];
    }
    barrier();
    ROLLED(turn, (7 + WAVES - 1) / WAVES) {
        ivec2 tokens = 16 * (turn * WAVES + WAVE) + ROW + ivec2(0, 8);
        Half features[3];
        TILES(lower, 2) setFeatures(features, lower, min(tokens[lower], 99));
        Sums sums[2] = bias;
        TILES(o, 2) TILES(k, 3) sums[o] = multiplyAdd(features[k], w[o][k], sums[o]);
        storeInSquare(tokens, sums);
    }
}

// The 5x5 tokens of the square that have one place in their 2x2 share their weights, and fill two slices. The skip is
// scaled by two diagonal tiles.
void expandSquare() {
    uint first = weightsBefore();
    ivec2 origin = squareOrigin();
    TILES(turn, 4 / WAVES) {
        int place = turn * WAVES + WAVE;
        ivec2 offset = (ivec2(place, place >> 1) - origin) & 1;
        TILES(s, 2) {
            ivec2 p[2];
            ivec2 tokens;
            UNROLLED(lower, 2) {
                uint i = 16 * s + 8 * lower + ROW;
                ivec2 inSquare = offset + 2 * ivec2(i % 5, i / 5);
                p[lower] = origin + inSquare;
                tokens[lower] = 10 * inSquare.y + inSquare.x;
            }
            Bytes below = loadSlice(stage.inputs[0], p[0] >> 1, p[1] >> 1);
            Bytes skip = loadSlice(stage.inputs[1], p[0], p[1]);
            Sums sums[2];
            TILES(o, 2) {
                sums[o] = loadBias(first, EXPAND_BIAS + (2 * place + o) * BIAS_TILE);
                sums[o] = multiplyAdd(decodeTile(skip, o), loadTile(first, EXPAND_SKIP + o * WEIGHT_TILE), sums[o]);
                TILES(k, 2) {
                    Half w = loadTile(first, EXPAND_MATRIX + (4 * place + 2 * o + k) * WEIGHT_TILE);
                    sums[o] = multiplyAdd(decodeTile(below, k), w, sums[o]);
                }
            }
            storeInSquare(tokens, sums);
        }
    }
}

void runBefore() {
    if (BEFORE == GATHER) {
        gatherSquare();
    } else if (BEFORE == EXPAND) {
        expandSquare();
    }
    if (BEFORE != NOTHING) {
        barrier();
    }
}
