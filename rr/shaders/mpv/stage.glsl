// What takes the place of ../common/stage.glsl in an mpv user shader, which has textures and no buffers. Package mpv
// puts before it what interface.glsl would declare, and says which textures TOKENS, SKIPPED and WEIGHTS are.

#define HOSTED 1

// The forms on dot products are for Vulkan alone, so they may use its extensions.
#if EXTENSIONS
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_spirv_intrinsics : require
#endif

#if FLOAT16
// RoundingModeRTE for 16 bits, as kernels.declareRounding adds it to our own SPIR-V.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4467], 4462, 16);
#endif

struct Grid {
    bool isSkipped; // it lies in SKIPPED, and not in TOKENS
    int width;
    int height;
};

// hook.glsl fills this in.
struct Stage {
    Grid inputs[2];
    Grid result;
    uint weights;
    uint weightsAfter;
    int shift;
} stage;

#include "../common/grid.glsl"

#if EXTENSIONS
// The player's optimiser would take seconds to unroll these loops. It cannot see this zero, and the driver can.
layout(constant_id = 900) const int DRIVERS_ZERO = 0;
#undef UNROLLED
#define UNROLLED(i, n) [[unroll]] for (int i = 0; i < (n) + DRIVERS_ZERO; i++)
#endif

ivec2 workgroup() {
    return ivec2(gl_WorkGroupID.xy);
}

// The player chooses the format of a pass's texture. A byte in each channel comes back the same from any of them, so a
// token takes eight texels. Each word has a plane as large as the grid, so that neighbouring threads use neighbouring
// texels:
//
//   | word 0 | word 1 | word 2 | word 3 |   the first quad
//   | word 4 | word 5 | word 6 | word 7 |   the second
ivec2 texelOf(Grid grid, ivec2 p, int quad, int word) {
    return p + ivec2(word, quad) * sizeOf(grid);
}

uvec4 loadTokenQuad(Grid grid, ivec2 p, int quad) {
    uvec4 words;
    UNROLLED(i, 4) {
        ivec2 at = texelOf(grid, p, quad, i);
        words[i] = packUnorm4x8(grid.isSkipped ? texelFetch(SKIPPED, at, 0) : texelFetch(TOKENS, at, 0));
    }
    return words;
}

void storeTokenQuad(Grid grid, ivec2 p, int quad, uvec4 words) {
    UNROLLED(i, 4) imageStore(out_image, texelOf(grid, p, quad, i), unpackUnorm4x8(words[i]));
}

uint ownWeights() { return stage.weights; }
uint weightsAfter() { return stage.weightsAfter; }

// WEIGHTS holds floats, with a number added to their bits that keeps them normal; see mpv.weightsTexture.
uvec4 weightQuad(uint at) {
    ivec2 place = ivec2(at % uint(WEIGHTS_WIDTH), at / uint(WEIGHTS_WIDTH));
    return floatBitsToUint(texelFetch(WEIGHTS, place, 0)) - WEIGHTS_ADDEND;
}

vec4 weightFloats(uint at) {
    return uintBitsToFloat(weightQuad(at));
}
