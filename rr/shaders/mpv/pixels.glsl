// What takes the place of ../common/pixels.glsl in an mpv user shader. The player's picture is RGBA in floats.
//
// The network sees the picture in 8 bits, so that 8-bit RGB gives the same bytes as everywhere else. What that leaves
// out is added to the result again: the finer steps of deep video, and colours beyond black and white.

ivec3 levelsOf(vec3 colour) {
    // From 2^23 on, a float holds only whole numbers, and counts them in its low bits.
    const float WHOLE = 8388608.0;
    return floatBitsToInt(clamp(colour, 0.0, 1.0) * 255.0 + WHOLE) - floatBitsToInt(WHOLE);
}

vec4 colourAt(ivec2 p) {
    return HOOKED_mul * texelFetch(HOOKED_raw, p, 0);
}

ivec3 loadPixel(Grid grid, int x, int y) {
    return levelsOf(colourAt(ivec2(x, y)).rgb);
}

// Stores two pixels side by side, from an even column on. They get the opacity of the pixel that they come from.
void storePixels(Grid grid, ivec2 p, ivec3 left, ivec3 right) {
    vec4 colour = colourAt(p >> 1);
    ivec3 seen = levelsOf(colour.rgb);
    imageStore(out_image, p, colour + vec4(left - seen, 0) * (1.0 / 255.0));
    imageStore(out_image, p + ivec2(1, 0), colour + vec4(right - seen, 0) * (1.0 / 255.0));
}
