#version 450
#extension GL_GOOGLE_include_directive : require

// A block, one workgroup to a window, on any of the units of ../product. block.glsl is the work itself.

const int SLOTS = 256;

#include "../common/stage.glsl"
#include "../common/pixels.glsl"
#include "../product/product.glsl"
#include "../stages/head.glsl"
#include "block.glsl"

void main() {
    runBlock();
    if (FUSED_HEAD == 0) {
        storeToken(ownPlace(), toActivations(r));
    } else {
        storeOperand(THREAD, toActivations(r), ACTIVATIONS);
        runHead(0, weightsAfter(), stage.inputs[1]);
    }
}
