// The head, for the thread's tokens, whose operands lie in the slots from `slots` on. reference.head defines it. Each
// pixel of a token has a panel, whose 12 rows are the three corrections of its four output pixels.

#include "colours.glsl"
#include "interpolation.glsl"

void runHead(int slots, uint first, Grid pixels) {
    ROLLED(t, TOKENS) {
        Surround around[4] = survey(pixels, ownPlace(t));
        UNROLLED(i, TOKEN * TOKEN) {
            applyPanel(slots, first + HEAD_MATRIX + i * PANEL, first + HEAD_BIAS + 8 * i, 12);
            vec3 corrections[4];
            UNROLLED(o, 4) UNROLLED(c, 3) corrections[o][c] = t == 0 ? sums[0][3 * o + c] : sums[TOKENS - 1][3 * o + c];
            upscalePixel(ownPlace(t) * TOKEN + ivec2(i % 2, i / 2), around[i], corrections);
        }
    }
}
