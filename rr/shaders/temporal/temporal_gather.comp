#version 450
#extension GL_GOOGLE_include_directive : require

// Samples and the past to tokens. Its features are finer than a byte can hold, so it is always compiled for operands
// that are halves; see kernels.forFineOperands. The weights are two panels, for 32 features each.

const int SLOTS = 64;

#define PREPARED stage.inputs[0]
#define PAST stage.inputs[1]
#define HISTORY stage.inputs[2]

#include "../common/stage.glsl"
#include "../product/product.glsl"
#include "numbers.glsl"
#include "layout.glsl"
#include "filters.glsl"
#include "samples.glsl"
#include "features.glsl"

Token featuresFrom(int first) {
    Token token;
    UNROLLED(i, 16) token.pairs[i] = toE4M3(features[first + channelOf(i)], features[first + channelOf(i) + 2]);
    return token;
}

void main() {
    ivec3 expected = gather(min(ownPlace(), sizeOf(PREPARED) - 1));
    storeOperand(THREAD, featuresFrom(0), ACTIVATIONS);
    Token later = featuresFrom(32);
    clearSums();
    multiply(0, panel(ownWeights() + GATHER_MATRIX, 32));
    storeOperand(THREAD, later, ACTIVATIONS);
    Factor second = panel(ownWeights() + GATHER_MATRIX + PANEL, 32);
#if !MATRICES
    second.quads = (FEATURES - 32) / 8; // The last quad holds only zeros.
#endif
    multiply(0, second);
    finishSums(ownWeights() + GATHER_BIAS, 32);
    storeToken(ownPlace(), toActivations(sums));
    if (inside(ownPlace(), stage.result)) {
        storeSample(stage.result, EXPECTED, ownPlace(), ivec4(expected, 0));
    }
}
