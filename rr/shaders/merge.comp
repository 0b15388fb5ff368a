#version 450
#extension GL_GOOGLE_include_directive : require

// 2x2 tokens to one; reference.merge defines it. Weights: the bias, then the chunks by input token and half.

#include "stage.glsl"
#include "exact.glsl"
#include "linear.glsl"

void main() {
    Outputs sums[2];
    EACH(side, 2) sums[side] = loadOutputs(stage.weights + 4 * side);
    ROLLED(i, 4) {
        setOperand(loadToken(stage.inOffset, stage.inSize, 2 * position() + ivec2(i % 2, i / 2)));
        EACH(side, 2) multiply(sums[side], stage.weights + 8 + (2 * i + side) * CHUNK);
    }
    EACH(side, 2) storeHalf(position(), side, sums[side]);
}
