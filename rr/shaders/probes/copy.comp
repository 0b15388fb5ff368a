#version 450
#extension GL_GOOGLE_include_directive : require

// Copies 4 KiB a workgroup within the arena, to measure a device's bandwidth.

#include "../common/stage.glsl"

layout(local_size_x = 64) in;

void main() {
    uint first = gl_WorkGroupID.x * 256 + gl_LocalInvocationIndex;
    uvec4 quads[4];
    UNROLLED(i, 4) quads[i] = arenaQuads[first + 64 * i];
    UNROLLED(i, 4) arenaQuads[stage.result.offset / 16 + first + 64 * i] = quads[i];
}
