// What every stage of the network is given. kernels.Variant.Dispatch fills the push constants, and kernels.Variant.Weights
// lays out the weights.

#extension GL_EXT_control_flow_attributes : require

layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 0) buffer Doubles { uvec2 doubles[]; };
layout(binding = 0) buffer Quads { uvec4 quads[]; };
layout(binding = 1) readonly buffer Weights { uvec4 weights[]; };

layout(push_constant) uniform Stage {
    uint inOffset, skipOffset, outOffset; // in the arena, in bytes
    uint weights;                         // in the weights, in quads
    ivec2 inSize, skipSize, outSize;
    int shift;
    uint source;
} stage;

// An unrolled loop over 0 to n-1. Arrays that only such loops index stay in registers.
#define EACH(i, n) [[unroll]] for (int i = 0; i < (n); i++)
#define ROLLED(i, n) [[dont_unroll]] for (int i = 0; i < (n); i++)

// See frame.Mirror. Only the tiniest pictures reach the division.
int mirror(int i, int n) {
    i = max(i, -1 - i);
    [[dont_flatten]] if (i >= 2 * n) i %= 2 * n;
    return min(i, 2 * n - 1 - i);
}

ivec2 mirror(ivec2 p, ivec2 size) { return ivec2(mirror(p.x, size.x), mirror(p.y, size.y)); }

bool inside(ivec2 p, ivec2 size) { return all(lessThan(uvec2(p), uvec2(size))); }

// The first of the two quads of a token.
uint tokenAt(uint offset, ivec2 size, ivec2 p) { return offset / 16 + 2 * uint(p.y * size.x + p.x); }

vec4 floats(uint quad) { return uintBitsToFloat(weights[quad]); }
