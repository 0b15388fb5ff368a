#version 450
#extension GL_GOOGLE_include_directive : require

// 2x2 tokens to one; reference.merge defines it. Each of the four has a panel.

const int SLOTS = 64;

#include "../common/stage.glsl"
#include "../product/product.glsl"

void main() {
    Grid upper = stage.inputs[0];
    clearSums();
    ROLLED(i, 4) {
        ivec2 p = min(2 * ownPlace() + ivec2(i % 2, i / 2), sizeOf(upper) - 1);
        storeOperand(THREAD, loadOperand(upper, p));
        multiply(0, panel(ownWeights() + MERGE_MATRIX + i * PANEL, 32));
    }
    finishSums(ownWeights() + MERGE_BIAS, 32);
    storeToken(ownPlace(), toActivations(sums));
}
