#version 450
#extension GL_GOOGLE_include_directive : require

// Pixels to tokens; reference.gather defines it. Weights: the four hints, then the chunks by operand and half.

#include "stage.glsl"
#include "exact.glsl"
#include "linear.glsl"
#include "pixels.glsl"

const int SIDE = TOKEN + 2, HINTS = 32;

void main() {
    ivec2 first = position() * TOKEN;
    int columns[4], rows[4];
    EACH(i, 4) {
        columns[i] = mirror(first.x + i - 1, stage.inSize.x);
        rows[i] = mirror(first.y + i - 1, stage.inSize.y) * stage.inSize.x;
    }
    vec3 own = widened(loadPixel(stage.inOffset, rows[1] + columns[1]));
    float features[64];
    EACH(i, 64) features[i] = 0.0;
    EACH(i, 16) if (i < SIDE * SIDE) {
        vec3 other = widened(loadPixel(stage.inOffset, rows[i / SIDE] + columns[i % SIDE]));
        vec3 feature = i == SIDE + 1 ? ownFeature(own) : other - own;
        EACH(c, 3) features[3 * i + c] = feature[c];
    }

    Outputs sums[2];
    EACH(side, 2) sums[side] = loadOutputs(stage.weights + 8 * stage.source + 4 * side);
    EACH(part, 2) if (part < TOKEN) {
        Operand x;
        EACH(i, 16) x.pairs[i / 4][i % 4] = bitsOf(q8(narrow(vec2(features[32 * part + 2 * i], features[32 * part + 2 * i + 1]))));
        setOperand(x);
        EACH(side, 2) multiply(sums[side], stage.weights + HINTS + (2 * part + side) * CHUNK);
    }
    EACH(side, 2) storeHalf(position(), side, sums[side]);
}
