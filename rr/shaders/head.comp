#version 450
#extension GL_GOOGLE_include_directive : require

// Tokens and input pixels to output pixels; reference.head defines it. Weights: for each pixel of a token, a bias and a
// chunk, whose outputs are the three corrections of each output pixel, padded to four.

#include "stage.glsl"
#include "exact.glsl"
#include "linear.glsl"
#include "pixels.glsl"
#include "interpolation.glsl"

void main() {
    if (TOKEN == 2) setOperand(loadToken(stage.inOffset, stage.inSize, position()));
    Base bases[4] = interpolate(2 * position());
    ROLLED(down, 2) EACH(right, 2) {
        ivec2 p = 2 * position() + ivec2(right, down);
        if (TOKEN == 1) setOperand(loadToken(stage.inOffset, stage.inSize, p));
        uint at = stage.weights + (TOKEN - 1) * (2 * down + right) * (4 + CHUNK);
        Outputs sums = loadOutputs(at);
        multiply(sums, at + 4);
        if (inside(p, stage.skipSize)) upscalePixel(p, bases[right], sums.v);
        bases[right] = bases[2 + right];
    }
}
