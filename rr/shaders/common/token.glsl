// A token in one thread's registers. A workgroup has the 64 tokens of a window, a thread for each.

#include "exact.glsl"
#include "codes.glsl"

layout(local_size_x = 64) in;

#if MATRICES
#extension GL_KHR_shader_subgroup_basic : require

// Arc A has subgroups of eight, and no offsets in its loads from shared memory. Its compiler would keep each address of
// one product in a register for the next, and spill. So there, each step of a product adds a zero of its own to all
// that an address is made from.
int productSteps = 0;

int ownZero() {
    return LANES == 8 ? HIDDEN_ZERO * productSteps : 0;
}

// A subgroup multiplies the tokens of its own threads.
#define THREAD (int(gl_SubgroupID) * LANES + int(gl_SubgroupInvocationID) + ownZero())
#else
#define THREAD int(gl_LocalInvocationIndex)
#endif

// Pair i holds the channel channelOf(i) and the one two further on, as the words of the arena do; see codes.glsl.
struct Token {
    Pair pairs[16];
};

int channelOf(int pair) {
    return pair / 2 * 4 + pair % 2;
}

// The place in the grid of the thread's token.
ivec2 ownPlace() {
    return workgroup() * 8 - stage.shift + ivec2(THREAD & 7, THREAD >> 3);
}

Token decodeToken(uvec4 first, uvec4 second) {
    Token token;
    UNROLLED(i, 8) {
        token.pairs[i] = decode(first[i / 2], i % 2);
        token.pairs[8 + i] = decode(second[i / 2], i % 2);
    }
    return token;
}

Token loadToken(Grid grid, ivec2 p) {
    return decodeToken(loadTokenQuad(grid, p, 0), loadTokenQuad(grid, p, 1));
}

// Stores a token of activations in the stage's result, unless its place lies outside.
void storeToken(ivec2 p, Token token) {
    if (!inside(p, stage.result)) {
        return;
    }
    UNROLLED(side, 2) {
        uvec4 words;
        UNROLLED(i, 4) words[i] = encode(token.pairs[8 * side + 2 * i], token.pairs[8 * side + 2 * i + 1]);
        storeTokenQuad(stage.result, p, side, words);
    }
}

Pair narrowAt(float values[32], int pair) {
    return narrow(vec2(values[channelOf(pair)], values[channelOf(pair) + 2]));
}

Token toActivations(float values[32]) {
    Token token;
    UNROLLED(i, 16) token.pairs[i] = q8(narrowAt(values, i));
    return token;
}
