#version 450
#extension GL_GOOGLE_include_directive : require

// ../head.comp for tiles.glsl. A wave owns 8x4 squares of 2x2 input pixels. The product gives each of a token's four lanes
// one output pixel, and shared memory brings them to the lane that owns the square. Weights: the biases, then the matrix.

#include "tiles.glsl"
#include "../pixels.glsl"
#include "../interpolation.glsl"

const int MATRIX = TOKEN * TOKEN * BIAS_TILE;
shared vec4 corrections[32 * 5]; // The fifth avoids bank conflicts.

void main() {
    ivec2 origin = ivec2(gl_WorkGroupID.xy) * ivec2(8, 4), first = 2 * (origin + ivec2(LANE % 8, LANE / 8));
    Half x[2][2];
    if (TOKEN == 2) TILES(s, 2) x[s] = loadSlice(stage.inOffset, stage.inSize, origin + ivec2(ROW, 2 * s), origin + ivec2(ROW, 2 * s + 1));
    Base bases[4] = interpolate(first);
    TILES(i, 4) {
        ivec2 pixel = ivec2(i % 2, i / 2);
        int tile = (TOKEN - 1) * i;
        barrier();
        TILES(s, 2) {
            ivec2 upper = 2 * (origin + ivec2(ROW, 2 * s)) + pixel;
            if (TOKEN == 1) x[s] = loadSlice(stage.inOffset, stage.inSize, upper, upper + ivec2(0, 2));
            Sums sums = loadBias(tile * BIAS_TILE);
            TILES(k, 2) sums = multiplyAdd(x[s][k], loadTile(MATRIX + (2 * tile + k) * WEIGHT_TILE), sums);
            EACH(lower, 2) {
                corrections[(16 * s + 8 * lower + ROW) * 5 + PART] = vec4(sums[4 * lower], sums[4 * lower + 1], sums[4 * lower + 2], 0);
            }
        }
        barrier();
        vec4 own[4];
        EACH(o, 4) own[o] = corrections[LANE * 5 + o];
        if (inside(first + pixel, stage.skipSize)) upscalePixel(first + pixel, bases[i], own);
    }
}
