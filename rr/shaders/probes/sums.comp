#version 450
#extension GL_GOOGLE_include_directive : require

// The self-check's raw sums: 64 tokens of 288 activations times 32 rows of weights, plus a bias, written unrounded. It
// goes through the products of the block that it vouches for. The tokens lie in the first input, nine to a row.

const int SLOTS = 64;

#include "../common/stage.glsl"
#include "../product/product.glsl"

void main() {
    clearSums();
    ROLLED(i, 9) {
        storeOperand(THREAD, loadOperand(stage.inputs[0], ivec2(i, THREAD)));
        multiply(0, panel(CONV + i * PANEL, 32));
    }
    finishSums(CONV_BIAS, 32);
    UNROLLED(c, 32) {
        targetWords[stage.result.offset / 4 + 32 * THREAD + c] = floatBitsToUint(sums[c]);
    }
}
