// Products of a window's tokens with a matrix, on whatever units the variant has:
//
//   clearSums()       starts a product
//   multiply(...)     adds to it: 64 slots, one for each token, times the rows of a factor
//   fetchSums(rows)   ends it, and leaves each thread's own sums in `sums`
//
// plain.glsl and matrices.glsl supply these. A thread may overwrite its own slots once it has fetched its sums.

#include "../common/token.glsl"
#include "operands.glsl"

// With INTEGERS these are in the form of integers.glsl.
float sums[TOKENS][32];

// The other side of a product: some rows of a panel of weights, or of slots, of which some quads count.
struct Factor {
    bool isWeights;
    uint first; // the panel's first quad, or the first slot
    int rows;
    int firstQuad;
    int quads;
};

#if MATRICES
#include "matrices.glsl"
#else
#include "plain.glsl"
#endif

Factor panel(uint first, int rows) {
    return Factor(true, first, rows, 0, ROW_QUADS);
}

// Fetches the sums of a product with weights, and turns them into values. Each row's float lies in the weights from
// the quad `finishes` on; without INTEGERS it is simply the bias.
void finishSums(uint finishes, int rows) {
    fetchSums(rows);
    UNROLLED(quad, rows / 4) {
        vec4 finish = weightFloats(finishes + quad);
        UNROLLED(t, TOKENS) UNROLLED(i, 4) {
#if INTEGERS
            sums[t][4 * quad + i] = finishSum(sums[t][4 * quad + i], finish[i]);
#else
            sums[t][4 * quad + i] += finish[i];
#endif
        }
    }
}

// The whole product of the tokens in the slots from `slots` on with one panel.
void applyPanel(int slots, uint first, uint finishes, int rows) {
    clearSums();
    multiply(slots, panel(first, rows));
    finishSums(finishes, rows);
}
