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

// Luma comes as a pair too, whose second value the compiler drops.
ivec2 historyAt(int part, ivec2 p) {
    p = across(p, 2 * sizeOf(HISTORY));
    return part == LUMAS ? ivec2(loadLuma(HISTORY, p), 0) : loadPair(HISTORY, part, p);
}

// Returns a part of history for the 2x2 output pixels of which the first comes from a position.
ivec2[4] resampled(int part, Filter f, ivec2 position) {
    ivec2 taps[8] = tapsAt(f, position & (PIXEL - 1));
    ivec2 first = (position >> 8) - MIDDLE;
    ivec2 totals[4] = {ivec2(0), ivec2(0), ivec2(0), ivec2(0)};
    // The window has one more row and column than the filter, for the second output pixel.
    int skipped = 4 - f.pairs;
    UNROLLED(y, 9) if (y >= skipped && y <= 8 - skipped) {
        ivec2 rows[2] = {ivec2(0), ivec2(0)};
        UNROLLED(x, 9) if (x >= skipped && x <= 8 - skipped) {
            ivec2 value = historyAt(part, first + ivec2(x, y));
            UNROLLED(column, 2) if (x - column >= 0 && x - column < 8) {
                rows[column] += taps[x - column].x * value;
            }
        }
        UNROLLED(i, 4) if (y - i / 2 >= 0 && y - i / 2 < 8) {
            totals[i] += taps[y - i / 2].y * shrink(rows[i % 2], 12);
        }
    }
    UNROLLED(i, 4) totals[i] = shrink(totals[i], 12);
    return totals;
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
        ivec2 lumas[4] = resampled(LUMAS, LUMA_FILTER, position);
        ivec2 chromas[4] = resampled(CHROMAS, CHROMA_FILTER, position);
        ivec2 states[4] = resampled(STATES, LINEAR, position);
        UNROLLED(i, 4) past[i] = Kept(clampColour(ivec3(lumas[i].x, chromas[i])), states[i].x, states[i].y);
    } else {
        UNROLLED(i, 4) past[i] = Kept(loadSample(PREPARED, SAMPLES, p).xyz, NO_HISTORY, 0);
    }
    storeSurface(stage.result, FOLLOWED, p, followed);
    UNROLLED(row, 2) storeKept(stage.result, p.x, 2 * p.y + row, past[2 * row], past[2 * row + 1]);
}
