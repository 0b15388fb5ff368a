#version 450
#extension GL_GOOGLE_include_directive : require

#include "scene.glsl"

layout(location = 0) in vec4 now;
layout(location = 1) in vec4 before;
layout(location = 2) in vec3 inBox;
layout(location = 3) flat in vec3 normal;
layout(location = 4) flat in vec3 paint;
layout(location = 5) flat in int material;

layout(location = 0) out vec4 colour; // coded for the display
layout(location = 1) out vec2 motion; // the previous position minus this one, in pixels

// Returns how much of a pixel is covered by stripes that take a share of each unit. With jitter, it filters over half a
// pixel, which is what a mip bias of -1 does to a texture.
vec2 stripes(vec2 place, float share) {
    vec2 width = fwidth(place) * (frame.jitter == vec2(0) ? 1.0 : 0.5) + 1e-4;
    vec2 low = place - width / 2;
    vec2 high = place + width / 2;
    return ((floor(high) - floor(low)) * share + min(fract(high), share) - min(fract(low), share)) / width;
}

vec3 surface() {
    vec2 wall = vec2(inBox.x + inBox.z, inBox.y);
    vec2 joints = stripes(inBox.xz * 2.0, 0.08);
    vec2 mortar = stripes(wall * vec2(2.5, 5.0), 0.15);
    vec2 windows = stripes(wall * vec2(0.8, 0.6), 0.5);
    vec2 bars = stripes(wall * vec2(4.8, 3.6), 0.15);
    if (material == GROUND) {
        return paint * (1.0 - 0.75 * max(joints.x, joints.y));
    }
    if (material == HOUSE) {
        vec3 bricks = mix(paint * paint, vec3(0.6), max(mortar.x, mortar.y));
        vec3 glass = mix(vec3(0.02, 0.04, 0.08), vec3(0.8), max(bars.x, bars.y));
        return mix(bricks, glass, windows.x * windows.y);
    }
    return paint;
}

void main() {
    const vec3 SUN = normalize(vec3(0.5, 0.7, 0.4));
    vec3 light = surface() * (0.35 + 0.8 * max(dot(normal, SUN), 0.0));
    if (material == SKY) {
        light = mix(vec3(0.8, 0.85, 0.95), paint, clamp(2.5 * normalize(inBox).y, 0.0, 1.0));
    }
    colour = vec4(pow(light, vec3(1.0 / 2.2)), 1);
    motion = (before.xy / before.w - now.xy / now.w) * frame.size / 2.0;
}
