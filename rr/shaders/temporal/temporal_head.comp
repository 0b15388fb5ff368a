#version 450
#extension GL_GOOGLE_include_directive : require

// Tokens, samples and the past to the new history and the output pixels. The weights are one panel, with eight rows
// for each output pixel.

const int SLOTS = 64;

#include "../common/stage.glsl"
#include "../common/pixels.glsl"
#include "../product/product.glsl"
#include "numbers.glsl"
#include "layout.glsl"
#include "filters.glsl"
#include "samples.glsl"
#include "trials.glsl"

#define LAST_TOKENS stage.inputs[0]
#define PREPARED stage.inputs[1]
#define PAST stage.inputs[2]
#define GATHERED stage.inputs[3]
#define HISTORY stage.inputs[4]

const int REJECT = 0;
const int FORGET = 1;
const int CORRECTION = 2;
const int NOTE = 3;
const int GAINS = 4;
const int PIXEL_SUMS = 8;

const int MAX_GAIN = 3 * ONE;
const int MAX_MEMORY = 4 * ONE;
const int MEMORY_KEPT = ONE * 7 / 8;
const int CORRECTION_SCALE = 2;

int allBut(int sum) {
    int part = clamp(sum, 0, ONE);
    return ONE - times(part, part);
}

Kept blend(int own[PIXEL_SUMS], Kept past, ivec3 fresh, Samples s, ivec3 expected[4]) {
    int keep = past.doubt == NO_HISTORY ? 0 : allBut(own[REJECT]);
    int rate = NO_HISTORY - times(times(NO_HISTORY - past.doubt, keep), allBut(own[FORGET]));
    ivec3 total = ivec3(0);
    UNROLLED(k, 4) {
        ivec3 guess = fresh + times(expected[k] - fresh, keep);
        total += clamp(own[GAINS + k], -MAX_GAIN, MAX_GAIN) * (s.at[1 + k / 2][1 + k % 2] - guess);
    }
    ivec3 update = shrink(total, 12);
    update.x += clamp(CORRECTION_SCALE * own[CORRECTION], -s.lumaSpan, s.lumaSpan);
    ivec3 base = fresh + times(past.colour - fresh, keep);

    Kept next;
    next.colour = clampColour(base + times(update, (rate - LEAST_DOUBT) >> 2));
    next.doubt = max(rate - shrink(rate * rate, 16), LEAST_DOUBT);
    // Every other sum has a tighter limit of its own.
    int note = clamp(own[NOTE], -8 * ONE, 8 * ONE);
    next.memory = clamp(times(times(past.memory, keep), MEMORY_KEPT) + (note >> 1), -MAX_MEMORY, MAX_MEMORY);
    return next;
}

// Returns an output pixel's red, green and blue in DEPTH bits.
ivec3 shown(ivec3 c, int verdict) {
    ivec3 rgb = ivec3(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z);
    [[dont_flatten]] if (parameters.debug != 0) {
        rgb = (c.x * 3 >> 3) + TRIAL_TINTS[verdict] * LEVEL;
    }
    rgb = clamp(rgb, 0, WHITE);
    return DEPTH == 16 ? rgb << 1 | rgb >> 14 : shrink(rgb * 255, 15);
}

void finishPixel(ivec2 p, float pixelSums[32]) {
    Samples s = survey(PREPARED, p);
    ivec3 expected[4];
    UNROLLED(k, 4) expected[k] = loadSample(GATHERED, EXPECTED, p + corner(k)).xyz;
    Kept next[4];
    Kept past[2][2] = {loadKept(PAST, p.x, 2 * p.y), loadKept(PAST, p.x, 2 * p.y + 1)};
    UNROLLED(number, 4) {
        int own[PIXEL_SUMS];
        UNROLLED(i, PIXEL_SUMS) own[i] = int(floor(pixelSums[number * PIXEL_SUMS + i] * ONE));
        next[number] = blend(own, past[number / 2][number % 2], s.interpolated[number], s, expected);
    }
    Surface followed = loadSurface(PAST, FOLLOWED, p);

    ivec2 to = across(p, sizeOf(PREPARED));
    int verdict = loadSample(PREPARED, SAMPLES, across(to & -TILE_SIDE, sizeOf(PREPARED))).w;
    storeSurface(HISTORY, FOLLOWED, to, across(followed));
    UNROLLED(row, 2) {
        int y = 2 * to.y + (mirrored().y ? 1 - row : row);
        Kept left = mirrored().x ? next[2 * row + 1] : next[2 * row];
        Kept right = mirrored().x ? next[2 * row] : next[2 * row + 1];
        storeKept(HISTORY, to.x, y, left, right);
        storePixels(stage.result, ivec2(2 * to.x, y), shown(left.colour, verdict), shown(right.colour, verdict));
    }
}

void main() {
    storeOperand(THREAD, loadOperand(LAST_TOKENS, min(ownPlace(), sizeOf(PREPARED) - 1)));
    applyPanel(0, ownWeights() + HEAD_MATRIX, ownWeights() + HEAD_BIAS, 32);
    if (inside(ownPlace(), PREPARED)) {
        finishPixel(ownPlace(), sums);
    }
}
