#version 450
#extension GL_GOOGLE_include_directive : require

// Tokens and input pixels to output pixels; reference.head defines it. Weights: for each pixel of a token, a bias and a
// chunk, whose outputs are the three corrections of each output pixel, padded to four.

#include "stage.glsl"
#include "exact.glsl"
#include "linear.glsl"
#include "pixels.glsl"

const int TAPS[2][5] = {{-3, 29, 111, -9, 0}, {0, -9, 111, 29, -3}};

ivec3 correct(ivec3 interpolated, vec3 sums, ivec3 range) {
    ivec3 fraction = clamp(ivec3(sums * 32768.0) >> 3, -32768, 32768);
    ivec3 d = clamp(fraction * WHITE >> 3, -(range << 10), range << 10);
    ivec3 rgb = ivec3(d.x + d.y - d.z, d.x + d.z, d.x - d.y - d.z);
    return clamp((interpolated >> 2) + rgb + 2048 >> 12, 0, WHITE);
}

void upscalePixel(ivec2 p, Outputs sums) {
    int columns[5], rows[5];
    EACH(i, 5) {
        columns[i] = p.x + i - 2;
        rows[i] = p.y + i - 2;
    }
    [[dont_flatten]] if (!inside(p - 2, stage.skipSize) || !inside(p + 2, stage.skipSize)) EACH(i, 5) {
        columns[i] = mirror(columns[i], stage.skipSize.x);
        rows[i] = mirror(rows[i], stage.skipSize.y);
    }
    ivec3 low = ivec3(1 << 20), high = -low, interpolated[4];
    EACH(o, 4) interpolated[o] = ivec3(0);
    EACH(y, 5) {
        ivec3 across[2] = {ivec3(0), ivec3(0)};
        EACH(x, 5) {
            ivec3 rgb = loadPixel(stage.skipOffset, rows[y] * stage.skipSize.x + columns[x]);
            low = min(low, opponent(rgb));
            high = max(high, opponent(rgb));
            EACH(o, 2) across[o] += TAPS[o][x] * rgb;
        }
        EACH(o, 4) interpolated[o] += TAPS[o / 2][y] * across[o % 2];
    }
    EACH(o, 4) interpolated[o] = correct(interpolated[o], sums.v[o].xyz, high - low);
    EACH(y, 2) {
        storePixels(stage.outOffset, (2 * p.y + y) * stage.outSize.x + 2 * p.x, interpolated[2 * y], interpolated[2 * y + 1]);
    }
}

void main() {
    setOperand(loadToken(stage.inOffset, stage.inSize, position()));
    ROLLED(i, TOKEN * TOKEN) {
        uint at = stage.weights + i * (4 + CHUNK);
        Outputs sums = loadOutputs(at);
        multiply(sums, at + 4);
        ivec2 p = position() * TOKEN + ivec2(i % TOKEN, i / TOKEN);
        if (inside(p, stage.skipSize)) upscalePixel(p, sums);
    }
}
