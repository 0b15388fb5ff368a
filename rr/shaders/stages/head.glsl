// The head, for the tokens whose operands lie in the slots from `slots` on. reference.head defines it. Each pixel of a
// token has a panel, whose 12 rows are the three corrections of its four output pixels.

// Only NVIDIA's GPUs, for which the staged dot products are, have registers to spare.
#if STAGED && !MATRICES && !TILED || PAIRED
const int SURVEYED = TOKEN;
#else
const int SURVEYED = 1;
#endif

#include "colours.glsl"
#include "interpolation.glsl"

void runHead(int slots, uint first, Grid pixels) {
    Surround around[4];
    if (SURVEYED > 1) {
        around = survey(pixels, ownPlace() * TOKEN);
    }
    // As a ROLLED loop, of a length that it cannot see, this makes Intel's compiler spill.
    for (int pixel = 0; pixel < TOKEN * TOKEN; pixel++) {
        ivec2 p = ownPlace() * TOKEN + ivec2(pixel & 1, pixel >> 1);
        applyPanel(slots, first + HEAD_MATRIX + pixel * PANEL, first + HEAD_BIAS + 8 * pixel, 12);
        if (SURVEYED == 1) {
            around = survey(pixels, p);
        }
        vec3 corrections[4];
        UNROLLED(o, 4) corrections[o] = vec3(sums[3 * o], sums[3 * o + 1], sums[3 * o + 2]);
        upscalePixel(p, takeFirst(around), corrections);
    }
}
