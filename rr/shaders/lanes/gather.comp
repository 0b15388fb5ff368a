#version 450
#extension GL_GOOGLE_include_directive : require

// ../gather.comp for tiles.glsl. Each of a token's four lanes takes one column of its 4x4 pixels, which makes 12
// features; where a token has 3x3, the weights of the rest are zero. Weights: the four hints, then the matrix.

#include "tiles.glsl"
#include "../pixels.glsl"

const int SIDE = TOKEN + 2, MATRIX = 8 * BIAS_TILE;

void main() {
    ivec2 origin = ivec2(gl_WorkGroupID.xy) * 8;
    int column = mirror((origin.x + ROW) * TOKEN + int(PART) - 1, stage.inSize.x);
    int rowStart = mirror(origin.y * TOKEN + int(LANE) - 1, stage.inSize.y) * stage.inSize.x;
    vec3 colours[18];
    TILES(y, 18) if (y < 8 * TOKEN + 2) colours[y] = widened(loadPixel(stage.inOffset, fromLane(rowStart, y) + column));

    Half w[2][3];
    Sums hint[2];
    TILES(o, 2) {
        hint[o] = loadBias((2 * stage.source + o) * BIAS_TILE);
        TILES(k, 3) w[o][k] = loadTile(MATRIX + (3 * o + k) * WEIGHT_TILE);
    }
    TILES(s, 4) {
        Half x[3];
        TILES(lower, 2) {
            int top = placeOf(s, lower).y * TOKEN;
            vec3 own, feature[4];
            EACH(c, 3) own[c] = intBitsToFloat(fromLane(floatBitsToInt(colours[top + 1][c]), 4 * ROW + 1));
            EACH(y, 4) feature[y] = y < SIDE ? colours[top + y] - own : vec3(0);
            if (PART == 1) feature[1] = ownFeature(own);
            EACH(i, 6) {
                vec2 pair = vec2(feature[2 * i / 3][2 * i % 3], feature[(2 * i + 1) / 3][(2 * i + 1) % 3]);
                x[i / 2].p[2 * lower + i % 2] = 2 * i < 3 * SIDE ? q8(narrow(pair)) : Pair(0);
            }
        }
        Sums sums[2] = hint;
        TILES(o, 2) TILES(k, 3) sums[o] = multiplyAdd(x[k], w[o][k], sums[o]);
        storeSlice(origin + placeOf(s, 0), origin + placeOf(s, 1), sums);
    }
}
