#version 450
#extension GL_GOOGLE_include_directive : require

// A renderer's frame to integers, on the other side of the mirror. One invocation an input pixel.

#include "../common/stage.glsl"
#include "../common/pixels.glsl"
#include "numbers.glsl"
#include "layout.glsl"
#include "trials.glsl"

layout(local_size_x = 32, local_size_y = 4) in;

#define INPUT stage.inputs[0]
#define HISTORY stage.inputs[1]

ivec3 colourAt(ivec2 p) {
    ivec3 c = loadPixel(INPUT, p.x, p.y) * (DEPTH == 8 ? 257 : 1) >> 1;
    return ivec3(c.r + 2 * c.g + c.b, 2 * (c.r - c.b), 2 * c.g - c.r - c.b) >> 2;
}

int depthOf(uint floatBits) {
    const uint INFINITE = 0x7f800000u;
    const uint LEAST_NORMAL = 0x00800000u;
    uint bits = floatBits & 0x7fffffffu;
    return int((bits < LEAST_NORMAL ? INFINITE : min(bits, INFINITE)) >> 11);
}

// The motion of all pixels follows their colours, and then their depth.
Surface surfaceAt(ivec2 p) {
    uint index = uint(p.y * INPUT.width + p.x);
    uint motion = INPUT.offset / 4 + uint(areaOf(INPUT) * (DEPTH / 8));
    uint depth = motion + uint(2 * areaOf(INPUT));
    int x = positionOf(sourceWords[motion + 2 * index]);
    int y = positionOf(sourceWords[motion + 2 * index + 1]);
    return Surface(depthOf(sourceWords[depth + index]), ivec2(x, y));
}

int meanLuma(ivec2 p) {
    int total = 0;
    UNROLLED(i, 4) total += loadLuma(HISTORY, 2 * p + corner(i));
    return total >> 2;
}

// A position counts 256ths of an input pixel.
int lumaInHistory(ivec2 position) {
    ivec2 first = position >> 8;
    ivec2 second = (position & (PIXEL - 1)) * (ONE / PIXEL); // the taps of the second column and row
    int rows[2];
    UNROLLED(y, 2) {
        int left = meanLuma(first + ivec2(0, y));
        rows[y] = left + times(meanLuma(first + ivec2(1, y)) - left, second.x);
    }
    return rows[0] + times(rows[1] - rows[0], second.y);
}

const int MARGIN = 2;
const int TRIAL_SIDE = TILE_SIDE + 2 * MARGIN;

int misfit(ivec2 tile, ivec4 signs) {
    int total = 0;
    ROLLED(i, TRIAL_SIDE * TRIAL_SIDE) {
        ivec2 p = clamp(tile - MARGIN + ivec2(i % TRIAL_SIDE, i / TRIAL_SIDE), ivec2(0), sizeOf(INPUT) - 1);
        Surface own = surfaceAt(p);
        if (hasHistory(own, p, INPUT)) {
            ivec2 from = PIXEL * p + ((signs.xy * jitter() + signs.zw * own.motion) >> 1);
            total += abs(colourAt(p).x - lumaInHistory(from));
        }
    }
    return total;
}

int judge(ivec2 tile) {
    int best = misfit(tile, TRIAL_SIGNS[0]) * 15 / 16 - TRIAL_SIDE * TRIAL_SIDE * LEVEL / 4;
    int verdict = 0;
    ROLLED(i, TRIALS - 1) {
        int other = misfit(tile, TRIAL_SIGNS[i + 1]);
        if (other < best) {
            best = other;
            verdict = i + 1;
        }
    }
    return verdict;
}

void main() {
    ivec2 p = workgroup() * ivec2(gl_WorkGroupSize.xy) + ivec2(gl_LocalInvocationID.xy);
    if (!inside(p, INPUT)) {
        return;
    }
    int verdict = 0;
    if (parameters.debug != 0 && p % TILE_SIDE == ivec2(0)) {
        verdict = judge(p);
    }
    ivec2 to = across(p, sizeOf(INPUT));
    storeSample(stage.result, SAMPLES, to, ivec4(colourAt(p), verdict));
    storeSurface(stage.result, SURFACES, to, across(surfaceAt(p)));
}
