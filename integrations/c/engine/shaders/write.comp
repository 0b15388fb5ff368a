#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require

// Copies the network's output into the engine's image. FORMAT is that image's name in GLSL, if it has one.

#include "images.glsl"

#ifdef FORMAT
layout(binding = 2, FORMAT) uniform writeonly image2D outputImage;
#else
layout(binding = 2) uniform writeonly image2D outputImage;
#endif

// A device may round to the nearest code or down. Both give the right one from a little above it.
vec3 integersOf(uvec3 levels) {
    uvec3 codes = DEPTH == 8 ? levels : (levels * WHITE + 32767u) / 65535u;
    return (vec3(codes) + 0.0625) * (1.0 / float(WHITE));
}

// A device may round a float to either of the halves beside it, so these two return floats that are halves already.

// Times 65537, a level is its share of 65535 in steps of 2^-32. A half keeps 11 bits of that, and no step below 2^-24.
vec3 displayFloatsOf(uvec3 levels) {
    uvec3 share = levels * 65537u;
    uvec3 dropped = uvec3(max(findMSB(share) - 10, 8));
    uvec3 kept = ((share >> (dropped - 1)) + 1) >> 1;
    return ldexp(vec3(kept), ivec3(dropped) - 32);
}

vec3 linearFloatsOf(uvec3 levels) {
    uvec3 below = min(levels, BEND);
    uvec3 rise = below * RISE_BELOW + (levels - below) * RISE_ABOVE;
    precise vec3 exposed = uintBitsToFloat(floatBitsToUint(TOE) + rise) - TOE;
    precise vec3 light = min(exposed * frame.inverseExposure, 65504.0);
    // A half has 13 fraction bits fewer than a float. Below 2^-14 it has fixed steps of 2^-24.
    const float SMALLEST_NORMAL = 1.0 / 16384.0;
    vec3 rounded = uintBitsToFloat((floatBitsToUint(light) + 0x1000u) & ~0x1fffu);
    [[dont_flatten]] if (any(lessThan(light, vec3(SMALLEST_NORMAL)))) { // rare, and its conversions are slow
        vec3 steps = vec3((uvec3(min(light, 1.0) * 33554432.0) + 1) >> 1);
        rounded = mix(rounded, steps * (1.0 / 16777216.0), lessThan(light, vec3(SMALLEST_NORMAL)));
    }
    return rounded;
}

vec3 samplesOf(uvec3 levels) {
    switch (CODING) {
    case DISPLAY_FLOATS:
        return displayFloatsOf(levels);
    case LINEAR_FLOATS:
        return linearFloatsOf(levels);
    default:
        return integersOf(levels);
    }
}

// The models overshoot beside an edge, and count on white to cut that off. A high range has no white, so a pixel may
// pass 1 only as far as one of the 3x3 input pixels around it does.
uvec3 ceilingAround(ivec2 inputPixel) {
    uvec3 ceiling = uvec3(LEVEL_OF_ONE);
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 near = clamp(inputPixel + ivec2(i % 3, i / 3) - 1, ivec2(0), frame.size - 1);
        ceiling = max(ceiling, loadLevels(frame.inputOffset, near.y * frame.size.x + near.x));
    }
    return ceiling;
}

void main() {
    // All the loads come before any store, so that they can be under way together.
    uvec3 levels[ROWS];
    [[unroll]] for (int row = 0; row < ROWS; row++) {
        ivec2 p = min(pixelOf(row), 2 * frame.size - 1);
        levels[row] = loadLevels(frame.outputOffset, p.y * 2 * frame.size.x + p.x);
    }
    // Each two rows lie in one input pixel.
    [[unroll]] for (int row = 0; row < ROWS; row += 2) {
        if (CODING == LINEAR_FLOATS && any(greaterThan(max(levels[row], levels[row + 1]), uvec3(LEVEL_OF_ONE)))) {
            uvec3 ceiling = ceilingAround(pixelOf(row) / 2);
            levels[row] = min(levels[row], ceiling);
            levels[row + 1] = min(levels[row + 1], ceiling);
        }
    }
    [[unroll]] for (int row = 0; row < ROWS; row++) {
        if (all(lessThan(pixelOf(row), 2 * frame.size))) {
            imageStore(outputImage, pixelOf(row), vec4(samplesOf(levels[row]), 1.0));
        }
    }
}
