#version 450
#extension GL_GOOGLE_include_directive : require

// One token to 2x2, plus the scaled skip; reference.expand defines it. Each of the four has a panel.

const int SLOTS = 64;

#include "../common/stage.glsl"
#include "../product/product.glsl"

void addSkip(inout float values[32], Token skip) {
    UNROLLED(quad, 8) {
        vec4 scales = weightFloats(ownWeights() + EXPAND_SKIP + quad);
        UNROLLED(i, 4) values[4 * quad + i] += scales[i] * float(skip.pairs[2 * quad + i % 2][i / 2]);
    }
}

void main() {
    Grid lower = stage.inputs[0];
    Grid skip = stage.inputs[1];
    storeOperand(THREAD, loadOperand(lower, min(ownPlace(), sizeOf(lower) - 1)));
    ROLLED(i, 4) {
        applyPanel(0, ownWeights() + EXPAND_MATRIX + i * PANEL, ownWeights() + EXPAND_BIAS + 8 * i, 32);
        ivec2 p = 2 * ownPlace() + ivec2(i % 2, i / 2);
        addSkip(sums, loadToken(skip, min(p, sizeOf(skip) - 1)));
        storeToken(p, toActivations(sums));
    }
}
