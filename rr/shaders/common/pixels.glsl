// Reading and writing RGBA pixels of DEPTH bits, as frame.RGBA8 or the big-endian frame.RGBA16.

ivec3 loadPixel(Grid grid, int x, int y) {
    uint index = y * grid.width + x;
    if (DEPTH == 8) {
        uint word = sourceWords[grid.offset / 4 + index];
        return ivec3(uvec3(word) >> uvec3(0, 8, 16) & 0xffu);
    }
    // Byte by byte: with swapBytes here, NVIDIA's driver 580 compiles a gather wrongly.
    uvec2 words = sourceDoubles[grid.offset / 8 + index];
    uvec3 samples = uvec3(words.x, words.x >> 16, words.y);
    return ivec3((samples & 0xffu) * 256u + (samples >> 8 & 0xffu));
}

uvec2 swapBytes(uvec2 words) {
    return (words & 0x00ff00ffu) << 8 | (words >> 8 & 0x00ff00ffu);
}

// Stores two opaque pixels side by side, from an even column on.
void storePixels(Grid grid, ivec2 p, ivec3 left, ivec3 right) {
    uint index = uint(p.y * grid.width + p.x) / 2;
    uvec2 red = uvec2(left.r, right.r);
    uvec2 green = uvec2(left.g, right.g);
    uvec2 blue = uvec2(left.b, right.b);
    if (DEPTH == 8) {
        targetDoubles[grid.offset / 8 + index] = red + green * 0x100u + blue * 0x10000u + 0xff000000u;
    } else {
        uvec2 redGreen = swapBytes(red | green << 16);
        uvec2 blueAlpha = swapBytes(blue | 0xffff0000u);
        targetQuads[grid.offset / 16 + index] = uvec4(redGreen.x, blueAlpha.x, redGreen.y, blueAlpha.y);
    }
}
