// Separable filters. A tap is an ivec2: the weight along x, and that along y.

// Up to four bends, from the middle pair of taps outwards.
struct Filter {
    int pairs;
    ivec4 even;
    ivec4 odd;
};

const Filter LUMA_FILTER = Filter(4, ivec4(121, -166, 59, -14), ivec4(117, -51, 10, -2));
const Filter CHROMA_FILTER = Filter(2, ivec4(88, -88, 0, 0), ivec4(81, -27, 0, 0));
const Filter LINEAR = Filter(1, ivec4(0), ivec4(0));
const Filter CATMULL_ROM = Filter(2, ivec4(64, -64, 0, 0), ivec4(192, -64, 0, 0));

// Whatever the filter, its two middle taps are numbers 3 and 4. Those that it lacks are 0.
const int MIDDLE = 3;

ivec2[8] tapsAt(Filter f, ivec2 t) {
    ivec2 taps[8];
    ivec2 arch = t * (PIXEL - t);
    ivec2 slope = 2 * t - PIXEL;
    ivec2 left = ivec2(ONE);
    UNROLLED(k, 4) {
        taps[MIDDLE - k] = shrink(arch * (f.even[k] * PIXEL - f.odd[k] * slope), 20);
        taps[MIDDLE + 1 + k] = shrink(arch * (f.even[k] * PIXEL + f.odd[k] * slope), 20);
    }
    taps[MIDDLE + 1] += t * (ONE / PIXEL);
    UNROLLED(k, 8) left -= taps[k];
    taps[MIDDLE] += left;
    return taps;
}

ivec2[3] pointTaps(ivec2 offset) {
    ivec2 slope = 10 * offset;
    ivec2 curve = shrink(offset * offset - PIXEL * PIXEL / 12, 5);
    return ivec2[](curve - slope, ONE - 2 * curve, curve + slope);
}
