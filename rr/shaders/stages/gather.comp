#version 450
#extension GL_GOOGLE_include_directive : require

// Pixels to tokens; reference.gather defines it. Its features are finer than a byte can hold, and some half-precision
// matrix units are inexact, so every variant compiles it without either. A panel takes 32 features.

const int SLOTS = 64;

#include "../common/stage.glsl"
#include "../common/pixels.glsl"
#include "../product/product.glsl"
#include "colours.glsl"

const int SIDE = TOKEN + 2; // pixels: a token's own, and a border of one

float features[64];

void loadFeatures() {
    Grid pixels = stage.inputs[0];
    ivec2 places[4]; // the columns in x, and the rows in y
    UNROLLED(i, SIDE) places[i] = mirror(ownPlace() * TOKEN + i - 1, pixels);
    vec3 own = widened(loadPixel(pixels, places[1].x, places[1].y));
    UNROLLED(i, 64) features[i] = 0.0;
    UNROLLED(y, SIDE) UNROLLED(x, SIDE) {
        vec3 other = widened(loadPixel(pixels, places[x].x, places[y].y));
        vec3 three = x == 1 && y == 1 ? ownFeature(own) : other - own;
        UNROLLED(c, 3) features[3 * (y * SIDE + x) + c] = three[c];
    }
}

void addFeatures(int part) {
    Token token;
    UNROLLED(i, 16) {
        int first = 32 * part + channelOf(i);
        token.pairs[i] = toFeature(vec2(features[first], features[first + 2]));
    }
    storeOperand(THREAD, token, ACTIVATIONS);
    Factor factor = panel(ownWeights() + GATHER_MATRIX + part * PANEL, 32);
    factor.quads /= 1 + part; // There are only 48 features.
    multiply(0, factor);
}

void main() {
    loadFeatures();
    clearSums();
    addFeatures(0);
    if (TOKEN == 2) {
        addFeatures(1);
    }
    fetchSums(32);
    UNROLLED(c, 32) sums[c] += parameters.gatherBias[c / 4][c % 4];
    storeToken(ownPlace(), toActivations(sums));
}
