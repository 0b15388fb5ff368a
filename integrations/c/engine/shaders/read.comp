#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_samplerless_texture_functions : require

// Copies the engine's image into the network's input.

#include "images.glsl"

layout(binding = 1) uniform texture2D colourImage;

// Returns the bits of the nearest float from 0 to a limit. A NaN counts as 0. Going by the bits leaves a compiler no
// room to assume that there is none.
uvec3 clampedBits(vec3 values, float limit) {
    const uint INFINITY = 0x7f800000u;
    uvec3 bits = floatBitsToUint(values);
    return mix(min(bits, floatBitsToUint(limit)), uvec3(0), greaterThan(bits, uvec3(INFINITY)));
}

// A view of an SRGB format decodes as it is read. Its codes lie so far apart that any device's power finds them again.
vec3 encodeSRGB(vec3 light) {
    return mix(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, 12.92 * light, lessThan(light, vec3(0.0031308)));
}

uvec3 levelsOfIntegers(vec3 samples) {
    uvec3 codes = uvec3(samples * float(WHITE) + 0.5);
    return DEPTH == 8 ? codes : (codes * 65535u + WHITE / 2) / WHITE;
}

// A half is a whole number of steps of 2^-24. So the level, which is 65535 times the sample, is the high word of
// steps * 65535 * 2^8, and the low word's top bit rounds it.
uvec3 levelsOfDisplayFloats(vec3 samples) {
    uvec3 steps = uvec3(uintBitsToFloat(clampedBits(samples, 1.0)) * 16777216.0);
    uvec3 high;
    uvec3 low;
    umulExtended(steps, uvec3(65535u << 8), high, low);
    return high + (low >> 31);
}

uvec3 levelsOfLinearFloats(vec3 samples) {
    // The product is rounded before the sum: going through bits keeps them from being fused.
    precise vec3 exposed = uintBitsToFloat(clampedBits(samples, 65504.0)) * frame.exposure;
    precise vec3 lifted = uintBitsToFloat(clampedBits(exposed, 65504.0)) + KNEE;
    return min((floatBitsToUint(lifted) - floatBitsToUint(KNEE) + BITS_A_LEVEL / 2) / BITS_A_LEVEL, 65535u);
}

uvec3 levelsOf(vec3 samples) {
    switch (CODING) {
    case SRGB:
        return levelsOfIntegers(encodeSRGB(samples));
    case DISPLAY_FLOATS:
        return levelsOfDisplayFloats(samples);
    case LINEAR_FLOATS:
        return levelsOfLinearFloats(samples);
    default:
        return levelsOfIntegers(samples);
    }
}

void main() {
    for (int row = 0; row < ROWS; row++) {
        ivec2 p = pixelOf(row);
        if (all(lessThan(p, frame.size))) {
            storeLevels(frame.inputOffset, p.y * frame.size.x + p.x, levelsOf(texelFetch(colourImage, p, 0).rgb));
        }
    }
}
