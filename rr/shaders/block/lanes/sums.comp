#version 450
#extension GL_GOOGLE_include_directive : require

// ../../probes/sums.comp for tiles.glsl. It writes each sum where the layout says that it belongs, so it tests the
// layout too.

#include "tiles.glsl"

// Returns the sums of one slice of tokens for one tile of rows.
#if INT8
shared uvec4 scratch[64 * WAVES];
#include "bytes.glsl"

Sums rawSums(int firstToken, int o) {
    int left = 2 * WAVE * BYTE_TILE;
    int right = left + BYTE_TILE;
    Counts counts = START;
    ROLLED(tap, 9) {
        scratch[left + LANE] = arenaQuads[tokenAt(stage.inputs[0], ivec2(tap, firstToken + LANE / 2)) + LANE % 2];
        scratch[right + LANE] = weightQuad(CONV + (9 * o + tap) * BYTE_TILE + LANE);
        barrier();
        counts = multiplyBytes(loadLeft(left), loadRight(right), counts);
        barrier();
    }
    return finishTile(counts, loadBias(0, CONV_BIAS + o * BIAS_TILE));
}
#else
Sums rawSums(int firstToken, int o) {
    Sums sums = loadBias(0, CONV_BIAS + o * BIAS_TILE);
    ROLLED(tap, 9) {
        Bytes bytes = loadSlice(stage.inputs[0], ivec2(tap, firstToken + ROW), ivec2(tap, firstToken + ROW + 8));
        TILES(k, 2) {
            sums = multiplyAdd(decodeTile(bytes, k), loadTile(0, CONV + (18 * o + 2 * tap + k) * WEIGHT_TILE), sums);
        }
    }
    return sums;
}
#endif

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
