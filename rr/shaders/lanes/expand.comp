#version 450
#extension GL_GOOGLE_include_directive : require

// ../expand.comp for tiles.glsl. Weights: the biases, the skip's scales as two diagonal tiles, then the matrix.

#include "tiles.glsl"

const int SKIP = 8 * BIAS_TILE, MATRIX = SKIP + 2 * WEIGHT_TILE;

void main() {
    ivec2 origin = ivec2(gl_WorkGroupID.xy) * 8;
    ROLLED(s, 4) {
        ivec2 upper = origin + placeOf(s, 0), lower = origin + placeOf(s, 1);
        Half x[2] = loadSlice(stage.inOffset, stage.inSize, upper, lower), skips[4][2];
        TILES(i, 4) skips[i] = loadSlice(stage.skipOffset, stage.skipSize, 2 * upper + ivec2(i % 2, i / 2), 2 * lower + ivec2(i % 2, i / 2));
        TILES(i, 4) {
            Sums sums[2];
            TILES(o, 2) {
                sums[o] = multiplyAdd(skips[i][o], loadTile(SKIP + o * WEIGHT_TILE), loadBias((2 * i + o) * BIAS_TILE));
                TILES(k, 2) sums[o] = multiplyAdd(x[k], loadTile(MATRIX + (4 * i + 2 * o + k) * WEIGHT_TILE), sums[o]);
            }
            storeSlice(2 * upper + ivec2(i % 2, i / 2), 2 * lower + ivec2(i % 2, i / 2), sums);
        }
    }
}
