#version 450
#extension GL_GOOGLE_include_directive : require

// RGBA of either depth to the opaque RGBA8 that a screen takes; frame.Narrow defines it. One invocation a pixel.

#include "../common/stage.glsl"
#include "../common/pixels.glsl"

layout(local_size_x = 32, local_size_y = 4) in;

void main() {
    ivec2 p = workgroup() * ivec2(gl_WorkGroupSize.xy) + ivec2(gl_LocalInvocationID.xy);
    if (!inside(p, stage.result)) {
        return;
    }
    uvec3 rgb = uvec3(loadPixel(stage.inputs[0], p.x, p.y));
    if (DEPTH == 16) {
        rgb = (rgb + 128) / 257;
    }
    uint word = rgb.r | rgb.g << 8 | rgb.b << 16 | 0xff000000u;
    targetWords[stage.result.offset / 4 + p.y * stage.result.width + p.x] = word;
}
