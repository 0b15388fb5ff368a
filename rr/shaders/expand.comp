#version 450
#extension GL_GOOGLE_include_directive : require

// One token to 2x2, plus the scaled skip; reference.expand defines it. Weights: the skip's scales, the biases, then the
// chunks by output token and half.

#include "stage.glsl"
#include "exact.glsl"
#include "linear.glsl"

const int BIASES = 8, CHUNKS = BIASES + 32;

void main() {
    setOperand(loadToken(stage.inOffset, stage.inSize, position()));
    ROLLED(i, 4) {
        ivec2 p = 2 * position() + ivec2(i % 2, i / 2);
        Operand skip = loadToken(stage.skipOffset, stage.skipSize, p);
        Outputs sums[2];
        EACH(side, 2) {
            sums[side] = loadOutputs(stage.weights + BIASES + 8 * i + 4 * side);
            multiply(sums[side], stage.weights + CHUNKS + (2 * i + side) * CHUNK);
            EACH(q, 4) {
                uvec4 pairs = skip.pairs[2 * side + q / 2];
                vec4 values = vec4(unpackHalf2x16(pairs[q % 2 * 2]), unpackHalf2x16(pairs[q % 2 * 2 + 1]));
                sums[side].v[q] += floats(stage.weights + 4 * side + q) * values;
            }
        }
        EACH(side, 2) storeHalf(p, side, sums[side]);
    }
}
