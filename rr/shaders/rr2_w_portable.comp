#version 450
#extension GL_GOOGLE_include_directive : require

// A block in plain float arithmetic, 64 threads to a window, for any subgroup size and within Vulkan's minimum of
// 16 KiB of shared memory. reference.block defines it; rr2_w.comp has the formula.
//
// In a product a thread owns 8 channels of 4 tokens, 16 apart, so each value that it loads serves 4 or 8 multiplies.
// In attention it owns one head of two queries, 32 apart.

#include "stage.glsl"
#include "exact.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const int HIDDEN = 64;

// The weights, in quads. A square is 32 inputs of 32 floats each.
const int SQUARE = 256, BIASED = SQUARE + 8;
const int CONV = 0, CONV_BIAS = CONV + 9 * SQUARE, KEY_VALUE_QUERY = CONV_BIAS + 8, OUT = KEY_VALUE_QUERY + 3 * BIASED;
const int POSITION = OUT + SQUARE, MLP = POSITION + 1024;

// Three windows of half-precision tokens. A token takes 4 quads; the fifth avoids bank conflicts.
const int TOKEN = 5, WINDOW = 64 * TOKEN;
const int TOKENS = 0, KEYS = WINDOW, VALUES = 2 * WINDOW, HALO = KEYS, HIDDEN_VALUES = KEYS;
shared uvec4 memory[3 * WINDOW];
shared float squares[64 * 4];

#define THREAD int(gl_LocalInvocationIndex)
#define FIRST (THREAD / 4) // token
#define PART (THREAD % 4)  // of the channels

struct Sums { vec4 v[4][2]; };

vec2 pairAt(Sums s, int t, int i) { return i % 2 == 0 ? s.v[t][i / 2].xy : s.v[t][i / 2].zw; }
int ownQuad(int t) { return (FIRST + 16 * t) * TOKEN + PART; }
ivec2 origin() { return ivec2(gl_WorkGroupID.xy) * 8 - stage.shift; }
vec4 unpack(uvec4 pairs, int side) { return vec4(unpackHalf2x16(pairs[2 * side]), unpackHalf2x16(pairs[2 * side + 1])); }

Sums loadBias(uint at) {
    Sums s;
    EACH(t, 4) EACH(i, 2) s.v[t][i] = floats(at + 2 * PART + i);
    return s;
}

// Adds a square of weights times the tokens at first, first + step and so on.
void multiply(inout Sums s, uint square, int first, int step) {
    ROLLED(quad, 4) {
        uvec4 pairs[4];
        EACH(t, 4) pairs[t] = memory[first + t * step + quad];
        EACH(k, 8) {
            uint at = square + (quad * 8 + k) * 8 + 2 * PART;
            vec4 low = floats(at), high = floats(at + 1);
            EACH(t, 4) {
                float a = unpackHalf2x16(pairs[t][k / 2])[k % 2];
                s.v[t][0] += a * low;
                s.v[t][1] += a * high;
            }
        }
    }
}

void multiplyWindow(inout Sums s, uint square, int window) { multiply(s, square, window + FIRST * TOKEN, 16 * TOKEN); }

uvec4 toActivations(Sums s, int t) {
    uvec4 pairs;
    EACH(i, 4) pairs[i] = bitsOf(q8(narrow(pairAt(s, t, i))));
    return pairs;
}

Sums convolve() {
    for (int i = THREAD; i < 200; i += 64) {
        ivec2 p = mirror(origin() - 1 + ivec2(i / 2 % 10, i / 20), stage.inSize);
        uvec4 codes = quads[tokenAt(stage.inOffset, stage.inSize, p) + i % 2];
        memory[HALO + i / 2 * TOKEN + i % 2 * 2] = decode(codes.xy);
        memory[HALO + i / 2 * TOKEN + i % 2 * 2 + 1] = decode(codes.zw);
    }
    barrier();
    int corner = HALO + (FIRST / 8 * 10 + FIRST % 8) * TOKEN;
    Sums s = loadBias(stage.weights + CONV_BIAS), r;
    ROLLED(tap, 9) multiply(s, stage.weights + CONV + tap * SQUARE, corner + (tap / 3 * 10 + tap % 3) * TOKEN, 20 * TOKEN);
    EACH(t, 4) {
        uvec4 x = memory[corner + (11 + 20 * t) * TOKEN + PART];
        vec2 sum[4];
        EACH(i, 4) sum[i] = vec2(residual(pairOf(x[i]), act(narrow(pairAt(s, t, i)))));
        EACH(i, 2) r.v[t][i] = vec4(sum[2 * i], sum[2 * i + 1]);
    }
    return r;
}

// Leaves norm(r) in TOKENS.
void normalise(Sums r) {
    Pair h[4][4];
    EACH(t, 4) {
        vec2 sum = vec2(0);
        EACH(i, 4) {
            h[t][i] = limit(narrow(pairAt(r, t, i)));
            sum += vec2(square(h[t][i]));
        }
        squares[THREAD + 64 * t] = sum.x + sum.y;
    }
    barrier();
    EACH(t, 4) {
        float sum = 0.0;
        EACH(i, 4) sum += squares[4 * FIRST + 64 * t + i];
        Pair scale = Pair(normScale(sum));
        uvec4 pairs;
        EACH(i, 4) pairs[i] = bitsOf(toFP8(mul(h[t][i], scale)));
        memory[TOKENS + ownQuad(t)] = pairs;
    }
    barrier();
}

// Leaves the keys and values in their windows, and the queries in TOKENS.
void project() {
    ROLLED(i, 3) {
        uint at = stage.weights + KEY_VALUE_QUERY + i * BIASED;
        Sums s = loadBias(at + SQUARE);
        multiplyWindow(s, at, TOKENS);
        barrier();
        EACH(t, 4) memory[(i + 1) % 3 * WINDOW + ownQuad(t)] = toActivations(s, t);
    }
    barrier();
}

#define HEAD (THREAD / 32)

vec4[4] loadHead(int token) {
    vec4 v[4];
    EACH(i, 4) v[i] = unpack(memory[token + 2 * HEAD + i / 2], i % 2);
    return v;
}

// The softmax terms of one key for both queries, given the keys' biases.
Pair weigh(vec4 queries[2][4], int key, uint bias) {
    vec4 k[4] = loadHead(KEYS + key * TOKEN);
    vec2 scores = vec2(0);
    EACH(q, 2) EACH(i, 4) EACH(c, 4) scores[q] += queries[q][i][c] * k[i][c];
    return exponential(narrow(scores), pairOf(bias));
}

uvec4 positionBias(int fourKeys) { return weights[stage.weights + POSITION + fourKeys * 64 + THREAD]; }

// Replaces the queries by the heads' outputs. Scores are computed twice, since 128 of them would crowd the registers.
void attend() {
    int own = TOKENS + THREAD % 32 * TOKEN;
    vec4 queries[2][4], sums[2][4];
    EACH(q, 2) queries[q] = loadHead(own + 32 * q * TOKEN);
    EACH(q, 2) EACH(i, 4) sums[q][i] = vec4(0);
    vec2 z = vec2(0);
    ROLLED(j, 16) {
        uvec4 bias = positionBias(j);
        EACH(n, 4) z += vec2(weigh(queries, 4 * j + n, bias[n]));
    }
    Pair magic = Pair(shareMagic(z.x), shareMagic(z.y));
    ROLLED(j, 16) {
        uvec4 bias = positionBias(j);
        EACH(n, 4) {
            vec2 shares = vec2(share(weigh(queries, 4 * j + n, bias[n]), magic));
            vec4 v[4] = loadHead(VALUES + (4 * j + n) * TOKEN);
            EACH(q, 2) EACH(i, 4) sums[q][i] += shares[q] * v[i];
        }
    }
    EACH(q, 2) EACH(quad, 2) {
        vec2 reciprocal = vec2(rcp(z[q]));
        uvec4 pairs;
        EACH(i, 2) {
            pairs[2 * i] = bitsOf(attended(sums[q][2 * quad + i].xy, reciprocal));
            pairs[2 * i + 1] = bitsOf(attended(sums[q][2 * quad + i].zw, reciprocal));
        }
        memory[own + 32 * q * TOKEN + 2 * HEAD + quad] = pairs;
    }
    barrier();
}

void mlp(inout Sums r) {
    ROLLED(part, HIDDEN / 32) {
        uint at = stage.weights + MLP + part * (BIASED + SQUARE);
        Sums s = loadBias(at + SQUARE);
        multiplyWindow(s, at, TOKENS);
        barrier();
        EACH(t, 4) {
            uvec4 pairs;
            EACH(i, 4) pairs[i] = bitsOf(actQ8(narrow(pairAt(s, t, i))));
            memory[HIDDEN_VALUES + ownQuad(t)] = pairs;
        }
        barrier();
        multiplyWindow(r, at + BIASED, HIDDEN_VALUES);
    }
}

void main() {
    Sums r = convolve();
    normalise(r);
    project();
    attend();
    multiplyWindow(r, stage.weights + OUT, TOKENS);
    normalise(r);
    mlp(r);
    EACH(t, 4) {
        ivec2 p = origin() + ivec2(FIRST % 8, FIRST / 8 + 2 * t);
        uvec2 codes = encode(toActivations(r, t));
        if (inside(p, stage.outSize)) doubles[2 * tokenAt(stage.outOffset, stage.outSize, p) + PART] = codes;
    }
}
