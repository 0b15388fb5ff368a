#version 450
#extension GL_GOOGLE_include_directive : require

// The self-check's raw sums: a 16 by TERMS matrix of activations times the transpose of one of weights, plus a start
// for each column, written unrounded. It goes through the primitives of the block that it vouches for.
// Weights: the starts, the activations, then the weights.

#include "stage.glsl"
#include "exact.glsl"

const int TERMS = 288, ACTIVATIONS = 4;

#if TILE
#include "matrix.glsl"

layout(local_size_x = LANES) in;

void main() {
    const int STEPS = TERMS / TILE, WEIGHTS = ACTIVATIONS + 16 * TERMS / 8;
    ROLLED(row, 16 / TILE) ROLLED(column, 16 / TILE) {
        Sums sums = loadBias(column * BIAS_TILE);
        ROLLED(k, STEPS) {
            A a = activationA(halfA(loadHalf(ACTIVATIONS + (row * STEPS + k) * HALF_TILE)));
            sums = coopMatMulAdd(a, weightB(WEIGHTS + (column * STEPS + k) * WEIGHT_TILE), sums);
        }
        coopMatStore(sums * (1.0 / WEIGHTED), quads, (row * 16 + column) * TILE / 4, 4, BY_ROWS);
    }
}
#else
layout(local_size_x = 64) in;

void main() {
    const int WEIGHTS = ACTIVATIONS + 16 * TERMS / 4;
    uint row = gl_LocalInvocationIndex / 4, part = gl_LocalInvocationIndex % 4;
    vec4 sums = floats(part);
    ROLLED(k, TERMS) sums += floats(ACTIVATIONS + 4 * k + row / 4)[row % 4] * floats(WEIGHTS + 4 * k + part);
    quads[gl_LocalInvocationIndex] = floatBitsToUint(sums);
}
#endif
