// The head as the end of a block. The product gives each of a token's four lanes one output pixel, and scratch brings
// all four to the lane that does the token's pixels.

const int SURVEYED = TOKEN;

#include "../../stages/interpolation.glsl"

void runHead(Half tokens[SLICES][2]) {
    const int STRIDE = 5; // quads of scratch for a token; the fifth keeps lanes on different banks
    Grid pixels = stage.inputs[BEFORE == EXPAND ? 2 : 1];
    int own = WAVE * 32 * STRIDE;
    ivec2 token = windowOrigin() + ivec2(LANE % 8, placeOf(LANE / 16, LANE / 8 % 2).y);
    Surround around[4] = survey(pixels, token * TOKEN);
    ROLLED(i, TOKEN * TOKEN) {
        barrier();
        TILES(s, SLICES) {
            Sums sums = loadBias(weightsAfter(), HEAD_BIAS + i * BIAS_TILE);
            TILES(k, 2) {
                Half w = loadTile(weightsAfter(), HEAD_MATRIX + (2 * i + k) * WEIGHT_TILE);
                sums = multiplyAdd(tokens[s][k], w, sums);
            }
            UNROLLED(lower, 2) {
                vec4 correction = vec4(sums[4 * lower], sums[4 * lower + 1], sums[4 * lower + 2], 0);
                scratch[own + (16 * s + 8 * lower + ROW) * STRIDE + PART] = floatBitsToUint(correction);
            }
        }
        barrier();
        vec3 corrections[4];
        UNROLLED(o, 4) corrections[o] = uintBitsToFloat(scratch[own + LANE * STRIDE + o].xyz);
        upscalePixel(token * TOKEN + ivec2(i % 2, i / 2), takeFirst(around), corrections);
    }
}
