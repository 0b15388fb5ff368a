// The 4x4 samples around an input pixel, from one before it. The compiler drops what a stage does not use.

struct Samples {
    ivec3 at[4][4];        // by row and column
    ivec3 interpolated[4]; // at each output pixel
    ivec3 low, high;       // of the 3x3 around the pixel
    int lumaSpan;          // of all
};

Samples survey(Grid prepared, ivec2 p) {
    Samples s;
    s.low = ivec3(WHITE);
    s.high = ivec3(-WHITE);
    int darkest = WHITE;
    int brightest = 0;
    UNROLLED(y, 4) UNROLLED(x, 4) {
        ivec3 colour = loadSample(prepared, SAMPLES, p + ivec2(x, y) - 1).xyz;
        s.at[y][x] = colour;
        darkest = min(darkest, colour.x);
        brightest = max(brightest, colour.x);
        if (x < 3 && y < 3) {
            s.low = min(s.low, colour);
            s.high = max(s.high, colour);
        }
    }
    s.lumaSpan = brightest - darkest;

    // For the first output pixel along each axis, and for the second.
    ivec2 taps[2][8] = {
        tapsAt(CATMULL_ROM, -sampleOffset() >> 1),
        tapsAt(CATMULL_ROM, (PIXEL - sampleOffset()) >> 1),
    };
    UNROLLED(column, 2) {
        ivec3 totals[2] = {ivec3(0), ivec3(0)};
        UNROLLED(y, 4) {
            ivec3 row = ivec3(0);
            UNROLLED(x, 4) row += taps[column][MIDDLE - 1 + x].x * s.at[y][x];
            UNROLLED(i, 2) totals[i] += taps[i][MIDDLE - 1 + y].y * shrink(row, 12);
        }
        UNROLLED(i, 2) s.interpolated[2 * i + column] = clampColour(shrink(totals[i], 12));
    }
    return s;
}
