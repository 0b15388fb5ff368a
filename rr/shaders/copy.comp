#version 450
#extension GL_GOOGLE_include_directive : require

// Copies 4 KiB a workgroup within the arena, to measure a device's bandwidth.

#include "stage.glsl"

layout(local_size_x = 64) in;

void main() {
    uint first = gl_WorkGroupID.x * 256 + gl_LocalInvocationIndex;
    uvec4 v[4];
    EACH(i, 4) v[i] = quads[first + 64 * i];
    EACH(i, 4) quads[stage.outOffset / 16 + first + 64 * i] = v[i];
}
