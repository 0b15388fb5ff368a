#version 450
#extension GL_GOOGLE_include_directive : require

// ../merge.comp for tiles.glsl. Weights: the bias, then the matrix.

#include "tiles.glsl"

void main() {
    ivec2 origin = ivec2(gl_WorkGroupID.xy) * 8;
    Sums sums[4][2];
    TILES(s, 4) TILES(o, 2) sums[s][o] = loadBias(o * BIAS_TILE);
    ROLLED(i, 4) TILES(s, 4) {
        ivec2 corner = ivec2(i % 2, i / 2) + 2 * origin;
        Half x[2] = loadSlice(stage.inOffset, stage.inSize, corner + 2 * placeOf(s, 0), corner + 2 * placeOf(s, 1));
        TILES(o, 2) TILES(k, 2) {
            sums[s][o] = multiplyAdd(x[k], loadTile(2 * BIAS_TILE + (8 * o + 2 * i + k) * WEIGHT_TILE), sums[s][o]);
        }
    }
    TILES(s, 4) storeSlice(origin + placeOf(s, 0), origin + placeOf(s, 1), sums[s]);
}
