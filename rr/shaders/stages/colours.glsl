// The colours that the gather and the head work in.

const int WHITE = (1 << DEPTH) - 1;

// Four times the luma, the orange-blue and the green-purple difference.
ivec3 opponent(ivec3 c) {
    return ivec3(c.r + 2 * c.g + c.b, 2 * (c.r - c.b), 2 * c.g - c.r - c.b);
}

// A pixel's opponent colours as the gather scales them. These are integers of at most 19 bits times a power of two, so
// their differences are exact.
vec3 widened(ivec3 rgb) {
    return vec3(opponent(rgb)) * (float(0xffff / WHITE) / 65536.0);
}

// What stands for a token's first pixel, from which the other features are differences.
vec3 ownFeature(vec3 own) {
    return (own - vec3(2, 0, 0)) * 0.25;
}
