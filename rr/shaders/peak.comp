#version 450
#extension GL_GOOGLE_include_directive : require

// Nothing but independent multiply-adds, to measure a device's peak: ROUNDS times CHAINS of them for each thread or,
// with TILE, that many matrix products for each subgroup.

#include "stage.glsl"
#include "exact.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const int ROUNDS = 1;
const int CHAINS = 8;

#if TILE
#include "coopmat.glsl"

void main() {
    HalfA a;
    HalfB b;
    coopMatLoad(a, weights, 0, HALF_ROW, BY_ROWS);
    coopMatLoad(b, weights, HALF_TILE, HALF_ROW, BY_COLUMNS);
    Sums sums[CHAINS];
    EACH(i, CHAINS) sums[i] = Sums(float(i));
    ROLLED(round, ROUNDS / 8) EACH(repeat, 8) EACH(i, CHAINS) sums[i] = coopMatMulAdd(a, b, sums[i]);
    EACH(i, CHAINS - 1) sums[i + 1] += sums[i];
    // Every element is read, or the compiler would drop the products that make the others.
    for (int i = 0; i < sums[0].length(); i++) if (sums[CHAINS - 1][i] == 0.3) words[0] = 1;
}
#else
void main() {
    vec4 v = floats(gl_LocalInvocationIndex);
    float sums[CHAINS];
    EACH(i, CHAINS) sums[i] = v.z + float(i);
    ROLLED(round, ROUNDS / 32) EACH(repeat, 32) EACH(i, CHAINS) sums[i] = sums[i] * v.x + v.y;
    EACH(i, CHAINS - 1) sums[i + 1] += sums[i];
    if (sums[CHAINS - 1] == 0.3) words[0] = 1; // keeps the work alive
}
#endif
