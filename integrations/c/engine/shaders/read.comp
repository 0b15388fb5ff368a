#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_samplerless_texture_functions : require

// Copies the engine's images into the network's input. With TEMPORAL defined, those include motion and depth.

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
    precise vec3 lifted = uintBitsToFloat(clampedBits(exposed, 65504.0)) + TOE;
    uvec3 rise = floatBitsToUint(lifted) - floatBitsToUint(TOE);
    uvec3 below = min(rise, BEND * RISE_BELOW);
    return min((below + RISE_BELOW / 2) / RISE_BELOW + (rise - below + RISE_ABOVE / 2) / RISE_ABOVE, 65535u);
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

#ifdef TEMPORAL
const int USUAL = 0;
const int REVERSED = 1;
const int DISTANCE = 2;
layout(constant_id = 3) const uint DEPTH_MEANING = USUAL;

layout(binding = 3) uniform texture2D motionImage;
layout(binding = 4) uniform texture2D depthImage;

// Returns the bits of a float that grows as the distance does, or 0 for the farthest. The network compares only the
// logarithms of distances, and takes a float's bits for those, so negating the bits serves as an exact reciprocal.
uint distanceBits(float depth) {
    const uint SMALLEST_NORMAL = 0x00800000u;
    const uint TWICE_ONE = 0x7f000000u;
    if (DEPTH_MEANING == DISTANCE) {
        return floatBitsToUint(depth);
    }
    precise float nearness = DEPTH_MEANING == REVERSED ? depth : 1.0 - depth;
    uint bits = clampedBits(vec3(nearness), 1.0).x;
    return bits < SMALLEST_NORMAL ? 0 : TWICE_ONE - bits;
}

// The input has every pixel's levels, then every pixel's two floats of motion, and then every pixel's distance.
void storeGeometry(ivec2 p, int index) {
    uint area = frame.size.x * frame.size.y;
    uint motions = frame.inputOffset / 4 + area * (DEPTH / 8);
    precise vec2 motion = texelFetch(motionImage, p, 0).xy * frame.motionScale;
    arenaWords[motions + 2 * index] = floatBitsToUint(motion.x);
    arenaWords[motions + 2 * index + 1] = floatBitsToUint(motion.y);
    arenaWords[motions + 2 * area + index] = distanceBits(texelFetch(depthImage, p, 0).x);
}
#endif

void main() {
    vec3 samples[ROWS];
    [[unroll]] for (int row = 0; row < ROWS; row++) {
        samples[row] = texelFetch(colourImage, min(pixelOf(row), frame.size - 1), 0).rgb;
    }
    [[unroll]] for (int row = 0; row < ROWS; row++) {
        ivec2 p = pixelOf(row);
        if (all(lessThan(p, frame.size))) {
            int index = p.y * frame.size.x + p.x;
            storeLevels(frame.inputOffset, index, levelsOf(samples[row]));
#ifdef TEMPORAL
            storeGeometry(p, index);
#endif
        }
    }
}
