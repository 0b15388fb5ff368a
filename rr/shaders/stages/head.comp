#version 450
#extension GL_GOOGLE_include_directive : require

// The head as a stage of its own: tokens and input pixels to output pixels.

const int SLOTS = 64;

#include "../common/stage.glsl"
#include "../common/pixels.glsl"
#include "../product/product.glsl"
#include "head.glsl"

void main() {
    Grid tokens = stage.inputs[0];
    storeOperand(THREAD, loadOperand(tokens, mirror(ownPlace(), tokens)));
    runHead(0, ownWeights(), stage.inputs[1]);
}
