#version 450
#extension GL_GOOGLE_include_directive : require

// History to the past. One invocation an input pixel, whose 2x2 output pixels share their motion, and so their taps and
// most of what they read.

#include "../common/stage.glsl"
#include "numbers.glsl"
#include "layout.glsl"
#include "filters.glsl"

layout(local_size_x = 32, local_size_y = 4) in;

#define PREPARED stage.inputs[0]
#define HISTORY stage.inputs[1]

#include "resample.glsl"

const int DEPTH_EDGE = 16;

Surface follow(ivec2 p) {
    Surface own = loadSurface(PREPARED, SURFACES, p);
    Surface chosen = own;
    UNROLLED(i, 3) {
        Surface other = loadSurface(PREPARED, SURFACES, p + corner(i + 1));
        int slope = max(0, loadSurface(PREPARED, SURFACES, p - corner(i + 1)).depth - own.depth);
        if (own.depth - other.depth > DEPTH_EDGE + 2 * slope && other.depth < chosen.depth) {
            chosen = other;
        }
    }
    return chosen;
}

void main() {
    ivec2 p = workgroup() * ivec2(gl_WorkGroupSize.xy) + ivec2(gl_LocalInvocationID.xy);
    if (!inside(p, PREPARED)) {
        return;
    }
    Surface followed = follow(p);
    Kept past[4];
    if (hasHistory(followed, p, PREPARED)) {
        ivec2 position = 2 * PIXEL * p + followed.motion;
        ivec4 lumas = resampledLuma(position);
        ivec2 chromas[4] = resampledPairs(CHROMAS, CHROMA_FILTER, position);
        ivec2 states[4] = resampledPairs(STATES, LINEAR, position);
        UNROLLED(i, 4) past[i] = Kept(clampColour(ivec3(lumas[i], chromas[i])), states[i].x, states[i].y);
    } else {
        UNROLLED(i, 4) past[i] = Kept(loadSample(PREPARED, SAMPLES, p).xyz, NO_HISTORY, 0);
    }
    storeSurface(stage.result, FOLLOWED, p, followed);
    UNROLLED(row, 2) storeKept(stage.result, p.x, 2 * p.y + row, past[2 * row], past[2 * row + 1]);
}
