#version 450
#extension GL_GOOGLE_include_directive : require

// ../sums.comp for tiles.glsl. It writes each sum where the layout says that it belongs, so it tests the layout too.

#include "tiles.glsl"

const int STEPS = 288 / 16;

void main() {
    Sums sums = loadBias(0);
    ROLLED(k, STEPS) sums = multiplyAdd(loadTile(BIAS_TILE + k * WEIGHT_TILE), loadTile(BIAS_TILE + (STEPS + k) * WEIGHT_TILE), sums);
    EACH(i, 8) words[(ROW + i / 4 * 8) * 16 + 2 * PART + i % 2 + (i & 2) * 4] = floatBitsToUint(sums[i]);
}
