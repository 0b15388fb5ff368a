#version 450
#extension GL_GOOGLE_include_directive : require

// Pixels to tokens; reference.gather defines it. Its features are finer than a byte can hold, and some half-precision
// matrix units are inexact, so it multiplies in floats. The weights are 32 floats for each feature.

#include "../common/stage.glsl"
#include "../common/pixels.glsl"
#include "../common/token.glsl"
#include "colours.glsl"

const int SIDE = TOKEN + 2; // pixels: a token's own, and a border of one

float sums[TOKENS][32];

// Adds the three features of one pixel for each of the thread's tokens.
void addFeatures(vec3 features[TOKENS], int pixel) {
    vec3 rounded[TOKENS];
    UNROLLED(t, TOKENS) rounded[t] = vec3(toFeature(features[t].xy), toFeature(features[t].zz).x);
    UNROLLED(c, 3) UNROLLED(quad, 8) {
        vec4 four = weightFloats(stage.weights + GATHER_MATRIX + 8 * (3 * pixel + c) + quad);
        UNROLLED(t, TOKENS) UNROLLED(i, 4) sums[t][4 * quad + i] += rounded[t][c] * four[i];
    }
}

vec3 colourAt(ivec2 p) {
    p = mirror(p, stage.inputs[0]);
    return widened(loadPixel(stage.inputs[0], p.x, p.y));
}

void main() {
    vec3 own[TOKENS];
    UNROLLED(t, TOKENS) {
        own[t] = colourAt(ownPlace(t) * TOKEN);
        UNROLLED(c, 32) sums[t][c] = parameters.gatherBias[c / 4][c % 4];
    }
    ROLLED(y, SIDE) UNROLLED(x, SIDE) {
        vec3 features[TOKENS];
        UNROLLED(t, TOKENS) {
            vec3 other = colourAt(ownPlace(t) * TOKEN + ivec2(x, y) - 1);
            features[t] = x == 1 && y == 1 ? ownFeature(own[t]) : other - own[t];
        }
        addFeatures(features, y * SIDE + x);
    }
    UNROLLED(t, TOKENS) storeToken(ownPlace(t), toActivations(sums[t]));
}
