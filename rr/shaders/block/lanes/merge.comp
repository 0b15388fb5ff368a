#version 450
#extension GL_GOOGLE_include_directive : require

// ../../stages/merge.comp for tiles.glsl.

#include "tiles.glsl"

void main() {
    Sums sums[SLICES][2];
    TILES(s, SLICES) TILES(o, 2) sums[s][o] = loadBias(ownWeights(), MERGE_BIAS + o * BIAS_TILE);
    TILES(i, 4) TILES(s, SLICES) {
        ivec2 corner = 2 * windowOrigin() + ivec2(i % 2, i / 2);
        Bytes bytes = loadSlice(stage.inputs[0], corner + 2 * placeOf(s, 0), corner + 2 * placeOf(s, 1));
        TILES(k, 2) TILES(o, 2) {
            Half w = loadTile(ownWeights(), MERGE_MATRIX + (8 * o + 2 * i + k) * WEIGHT_TILE);
            sums[s][o] = multiplyAdd(decodeTile(bytes, k), w, sums[s][o]);
        }
    }
    TILES(s, SLICES) storeSlice(s, roundSlice(sums[s]));
}
