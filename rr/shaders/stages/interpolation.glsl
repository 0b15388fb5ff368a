// The pixel arithmetic of the head, which reference.head defines: a fixed interpolation plus the network's correction.
// The including shader says how many pixels across and down are SURVEYED together: 1, or a token's, which share most of
// their neighbours but take twice the registers.

// Catmull-Rom in 128ths, for the first and the second output pixel of the middle one of five.
const int TAPS[2][5] = {{-3, 29, 111, -9, 0}, {0, -9, 111, 29, -3}};

// What an input pixel takes from the 5x5 around it.
struct Surround {
    ivec3 interpolated[4]; // RGB of each output pixel, with 14 fraction bits, and a half added for the rounding
    ivec3 range;           // of the opponent colours
};

// The extreme of the first or the last five of six values. The four in the middle are worked out once for both.
#define OF_FIVE(extreme, v, last) extreme(extreme(extreme(v[1], v[2]), extreme(v[3], v[4])), v[5 * (last)])

// Returns the surrounds of the pixels from `first` on, row by row in a square of two by two.
Surround[4] survey(Grid pixels, ivec2 first) {
    const int SIDE = SURVEYED + 4;
    ivec2 corner = first - 2;
    ivec2 places[6]; // the columns in x, and the rows in y
    UNROLLED(i, SIDE) places[i] = corner + i;
    [[dont_flatten]] if (!inside(corner, pixels) || !inside(corner + SIDE - 1, pixels)) {
        UNROLLED(i, SIDE) places[i] = mirror(places[i], pixels);
    }

    Surround around[4];
    UNROLLED(i, 4) UNROLLED(o, 4) around[i].interpolated[o] = ivec3(1 << 13);
    ivec3 low[2][6];
    ivec3 high[2][6];
    UNROLLED(y, SIDE) {
        ivec3 rgb[6];
        ivec3 colours[6];
        UNROLLED(x, SIDE) {
            rgb[x] = loadPixel(pixels, places[x].x, places[y].y);
            colours[x] = opponent(rgb[x]);
        }
        UNROLLED(right, SURVEYED) {
            low[right][y] = OF_FIVE(min, colours, right);
            high[right][y] = OF_FIVE(max, colours, right);
            ivec3 across[2] = {ivec3(0), ivec3(0)};
            UNROLLED(x, 5) UNROLLED(o, 2) across[o] += TAPS[o][x] * rgb[right + x];
            UNROLLED(down, SURVEYED) if (y >= down && y < down + 5) {
                UNROLLED(o, 4) around[2 * down + right].interpolated[o] += TAPS[o / 2][y - down] * across[o % 2];
            }
        }
    }
    UNROLLED(down, SURVEYED) UNROLLED(right, SURVEYED) {
        around[2 * down + right].range = OF_FIVE(max, high[right], down) - OF_FIVE(min, low[right], down);
    }
    return around;
}

// Returns the first surround and moves the others up. An index that is not constant would take them out of registers.
Surround takeFirst(inout Surround around[4]) {
    Surround first = around[0];
    around = Surround[](around[1], around[2], around[3], around[3]);
    return first;
}

// Returns sums times 2^12, rounded down. Adding 3072 rounds to that step and leaves the count in the low bits. A sum is
// a multiple of an eighth of the step, so taking 7/16 of one away first makes that rounding go down.
ivec3 fractionOf(vec3 sums) {
    precise vec3 counted = (sums - 7.0 / 65536.0) + 3072.0;
    return floatBitsToInt(counted) - floatBitsToInt(3072.0);
}

ivec3 correct(ivec3 interpolated, vec3 sums, ivec3 range) {
    ivec3 fraction = fractionOf(sums);
    if (DEPTH > 8) { // At 8 bits nothing overflows, and the limit below is always the closer one.
        fraction = clamp(fraction, -32768, 32768);
    }
    ivec3 d = clamp(fraction * WHITE >> 3, range * -1024, range * 1024);
    ivec3 change = ivec3(d.x + d.y - d.z, d.x + d.z, d.x - d.y - d.z);
    return clamp((interpolated >> 2) + change >> 12, 0, WHITE);
}

// Writes the four output pixels of the input pixel p.
void upscalePixel(ivec2 p, Surround around, vec3 sums[4]) {
    ivec3 rgb[4];
    UNROLLED(o, 4) rgb[o] = correct(around.interpolated[o], sums[o], around.range);
    if (inside(2 * p, stage.result)) {
        UNROLLED(y, 2) storePixels(stage.result, 2 * p + ivec2(0, y), rgb[2 * y], rgb[2 * y + 1]);
    }
}
