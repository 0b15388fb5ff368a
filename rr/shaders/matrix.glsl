// The matrix primitives of the one-wave block. Everything that differs between its variants is here:
//
//   TILE, LANES  the side of a matrix and the size of a subgroup
//   NV2          turn sums into operands with VK_NV_cooperative_matrix2, not through shared memory
//   FP8          native E4M3 operands

#include "coopmat.glsl"

const int PAIRS = TILE * TILE / LANES / 2;

// A lane's part of a tile of half-precision values, in the order of Sums.
struct Half { Pair p[PAIRS]; };

Half halfOf(HalfSums m) {
    Half h;
    EACH(i, PAIRS) h.p[i] = Pair(m[2 * i], m[2 * i + 1]);
    return h;
}

HalfSums matrixOf(Half h) {
    HalfSums m;
    EACH(i, 2 * PAIRS) m[i] = h.p[i / 2][i % 2];
    return m;
}

#if NV2
#extension GL_NV_cooperative_matrix2 : require
HalfA halfA(Half h) { return HalfA(matrixOf(h)); }

HalfB halfTransposedB(Half h) {
    HalfB b;
    coopMatTransposeNV(b, matrixOf(h));
    return b;
}
#else
shared uvec4 transit[HALF_TILE];

void toTransit(Half h) {
    barrier();
    coopMatStore(matrixOf(h), transit, 0, HALF_ROW, BY_ROWS);
    barrier();
}

HalfA halfA(Half h) {
    toTransit(h);
    HalfA a;
    coopMatLoad(a, transit, 0, HALF_ROW, BY_ROWS);
    return a;
}

HalfB halfTransposedB(Half h) {
    toTransit(h);
    HalfB b;
    coopMatLoad(b, transit, 0, HALF_ROW, BY_COLUMNS);
    return b;
}
#endif

Half loadHalf(uint at) {
    HalfSums m;
    coopMatLoad(m, weights, at, HALF_ROW, BY_ROWS);
    return halfOf(m);
}

Sums loadBias(uint at) {
    Sums s;
    coopMatLoad(s, weights, at, 0, BY_ROWS);
    return s;
}

#if FP8
#extension GL_EXT_float_e4m3 : require
#define A Matrix(floate4m3_t, gl_MatrixUseA)
#define B Matrix(floate4m3_t, gl_MatrixUseB)
// An operand is a quarter of an activation or half a weight, so sums come out scaled.
const float ACTIVATION = 0.25, WEIGHTED = 0.125;
const int WEIGHT_ROW = TILE / 16;
A activationA(HalfA a) { return A(a * float16_t(ACTIVATION)); }
B activationB(HalfB b) { return B(b * float16_t(ACTIVATION)); }
A shareA(HalfA a) { return A(a); }
vec2 scaled(vec2 sums, float scale) { return sums * scale; }
#else
#define A HalfA
#define B HalfB
const float ACTIVATION = 1.0, WEIGHTED = 1.0;
const int WEIGHT_ROW = HALF_ROW;
A activationA(HalfA a) { return a; }
B activationB(HalfB b) { return b; }
A shareA(HalfA a) { return a; }
vec2 scaled(vec2 sums, float scale) { return sums; }
#endif

const int WEIGHT_TILE = TILE * WEIGHT_ROW, BIAS_TILE = TILE / 4;

// A tile of a weight matrix, whose rows are outputs; and the same transposed.
A weightA(uint at) {
    A a;
    coopMatLoad(a, weights, at, WEIGHT_ROW, BY_ROWS);
    return a;
}

B weightB(uint at) {
    B b;
    coopMatLoad(b, weights, at, WEIGHT_ROW, BY_COLUMNS);
    return b;
}

// Pair i of sums whose operands were scaled by this much in all.
vec2 sumsAt(Sums s, int i, float scale) { return scaled(vec2(s[2 * i], s[2 * i + 1]), 1.0 / scale); }

// Starts a sum of weighted activations.
Sums widen(Half h) {
    Sums s;
    EACH(i, PAIRS) {
        vec2 wide = scaled(vec2(h.p[i]), WEIGHTED);
        s[2 * i] = wide.x;
        s[2 * i + 1] = wide.y;
    }
    return s;
}

// Adds each row's sum to every column of sums.
Sums addRowSums(HalfA a, Sums sums) { return coopMatMulAdd(a, HalfB(1.0), sums); }
