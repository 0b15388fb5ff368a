// What the stages that read and write the engine's images share. ../src/images.c mirrors these declarations.
//
// A sample of an image becomes a level of the network, which is an integer of DEPTH bits, and back. Every step is in
// integers, or is one multiplication or addition of floats, so that all devices agree.

// An invocation does a column of ROWS pixels, which takes fewer workgroups than one pixel each.
layout(local_size_x = 32, local_size_y = 4) in;
const int ROWS = 4;

const int INTEGERS = 0;
const int SRGB = 1;
const int DISPLAY_FLOATS = 2;
const int LINEAR_FLOATS = 3;

layout(constant_id = 0) const uint DEPTH = 8;
layout(constant_id = 1) const uint CODING = INTEGERS;
layout(constant_id = 2) const uint WHITE = 255; // the image's largest integer

layout(binding = 0) buffer ArenaWords { uint arenaWords[]; };
layout(binding = 0) buffer ArenaDoubles { uvec2 arenaDoubles[]; };

layout(push_constant) uniform Frame {
    ivec2 size; // of the input
    // Where the network's pixels lie in the arena, in bytes.
    uint inputOffset;
    uint outputOffset;
    float exposure;
    float inverseExposure; // from the host, since a shader's division is not exact
    vec2 motionScale;
} frame;

ivec2 pixelOf(int row) {
    return ivec2(gl_GlobalInvocationID.x, gl_GlobalInvocationID.y * ROWS + row);
}

// The network's pixels, from the lowest address on:
//
//     8 bits    R G B A
//     16 bits   R(high) R(low) G(high) G(low) B(high) B(low) A A

uvec2 swapBytes(uvec2 words) {
    return (words & 0x00ff00ffu) << 8 | (words >> 8 & 0x00ff00ffu);
}

uvec3 loadLevels(uint offset, int index) {
    if (DEPTH == 8) {
        return uvec3(arenaWords[offset / 4 + index]) >> uvec3(0, 8, 16) & 0xffu;
    }
    uvec2 words = arenaDoubles[offset / 8 + index];
    uvec3 swapped = uvec3(words.x, words.x >> 16, words.y);
    return (swapped & 0xffu) * 256u + (swapped >> 8 & 0xffu);
}

void storeLevels(uint offset, int index, uvec3 rgb) {
    if (DEPTH == 8) {
        arenaWords[offset / 4 + index] = rgb.r | rgb.g << 8 | rgb.b << 16;
    } else {
        arenaDoubles[offset / 8 + index] = swapBytes(uvec2(rgb.r | rgb.g << 16, rgb.b));
    }
}

// Linear light is given to the network on a curve that is straight near black and logarithmic above. The bits of a
// float are such a curve already, one that is exact to take and to undo. The network does best with about the contrast
// that a display has, so the first five octaves get four times as many levels as the twelve of the highlights.
//
//     rise = bits(light + TOE) - bits(TOE)
//
//     light   0   1/8    1       3.875   16384
//     level   0   8192   25600   40960   65535
//                                BEND
//
// The usual c / (1 + max c) has no limit, but it is no sharper, and near its end a level stands for a huge step.
const float TOE = 1.0 / 8.0;
const uint LEVEL_OF_ONE = 25600;
const uint BEND = 40960;
const uint RISE_BELOW = 1024; // for each level; a float's bits rise by 2^23 in an octave
const uint RISE_ABOVE = 4096;
