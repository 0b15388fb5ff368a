#version 450
#extension GL_GOOGLE_include_directive : require

// The self-check's means of attention, in format 1: products that a driver gets wrong if it fuses them with the
// narrowing that follows. Real pictures have too few of those for a test picture to meet one. Each thread has a quad
// of the weights: two sums, and their row's z.

#include "../common/stage.glsl"
#include "../common/exact.glsl"

layout(local_size_x = 64) in;

void main() {
    vec4 given = weightFloats(gl_LocalInvocationIndex);
    vec2 means = vec2(attended(given.xy, meanFactor(given.z)));
    targetDoubles[gl_LocalInvocationIndex] = floatBitsToUint(means);
}
