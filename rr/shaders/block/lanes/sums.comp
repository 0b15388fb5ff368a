#version 450
#extension GL_GOOGLE_include_directive : require

// ../../probes/sums.comp for tiles.glsl. It writes each sum where the layout says that it belongs, so it tests the
// layout too.

#include "tiles.glsl"

Sums rawSums(int firstToken, int o) {
    Sums bias = loadBias(CONV_BIAS + o * BIAS_TILE);
#if INT8
    Counts counts = START;
#endif
    ROLLED(tap, 9) {
        Bytes bytes = loadSlice(stage.inputs[0], ivec2(tap, firstToken + ROW), ivec2(tap, firstToken + ROW + 8));
#if INT8
        counts = multiplyAdd(bytes, weightQuad(CONV + (9 * o + tap) * WEIGHT_TILE + LANE), counts);
#else
        TILES(k, 2) {
            bias = multiplyAdd(decodeTile(bytes, k), loadTile(CONV + (18 * o + 2 * tap + k) * WEIGHT_TILE), bias);
        }
#endif
    }
#if INT8
    return finishTile(counts, bias);
#else
    return bias;
#endif
}

void main() {
    ROLLED(s, SLICES) ROLLED(o, 2) {
        int firstToken = 16 * (WAVE * SLICES + s);
        Sums sums = rawSums(firstToken, o);
        UNROLLED(i, 8) {
            int token = firstToken + ROW + i / 4 * 8;
            int channel = 8 * PART + 4 * o + i % 2 * 2 + i / 2 % 2;
            targetWords[stage.result.offset / 4 + 32 * token + channel] = floatBitsToUint(sums[i]);
        }
    }
}
