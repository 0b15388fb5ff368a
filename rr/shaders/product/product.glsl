// Products of a window's tokens with a matrix, on whatever units the variant has:
//
//   clearSums()       starts a product
//   multiply(...)     adds to it: 64 slots, one for each token, times the rows of a factor
//   fetchSums(rows)   ends it, and leaves each thread's own sums in `sums`
//
// direct.glsl, tiled.glsl, paired.glsl and matrices.glsl each supply these. All threads must call them together.
// Between two calls, a thread may overwrite its own slots.

#include "../common/token.glsl"
#include "operands.glsl"

// With INTEGERS these are in the form of integers.glsl.
float sums[32];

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
#elif TILED
#include "tiled.glsl"
#elif PAIRED
#include "paired.glsl"
#else
#include "direct.glsl"
#endif

#if STAGED
// NVIDIA checks the bounds of every load from a buffer, and loads a matrix from one a byte at a time. Shared memory has
// neither cost, so the threads copy weights there first. Panels take turns at two places, so each needs one barrier.
// Counting them, and not flipping a bit, keeps Intel's compiler from holding every address of both in registers.
int stagedPanels = 0;

Factor panel(uint first, int rows) {
    stagedPanels++;
    int slots = SLOTS + (stagedPanels & 1) * 32;
    UNROLLED(turn, PANEL / 64) {
        uint i = 64 * turn + THREAD;
        storeQuad(quadAt(slots + int(i % 32), int(i / 32)), weightQuad(first + i));
    }
    barrier();
    return Factor(false, slots, rows, 0, ROW_QUADS);
}
#elif !PAIRED
Factor panel(uint first, int rows) {
    return Factor(true, first, rows, 0, ROW_QUADS);
}
#endif

// Fetches the sums of a product with weights, and turns them into values. Each row's float lies in the weights from
// the quad `finishes` on; without INTEGERS it is simply the bias.
#if (STAGED || PAIRED) && INTEGERS
shared uvec4 stagedFinishes[8];
shared uvec4 stagedPowers[8];

void finishSums(uint finishes, int rows) {
    if (THREAD < 8) {
        uvec4 four = weightQuad(finishes + THREAD);
        stagedFinishes[THREAD] = four;
        stagedPowers[THREAD] = four & EXPONENT_BITS;
    }
    fetchSums(rows);
    barrier();
    UNROLLED(quad, rows / 4) {
        vec4 finish = uintBitsToFloat(stagedFinishes[quad]);
        vec4 power = uintBitsToFloat(stagedPowers[quad]);
        UNROLLED(i, 4) sums[4 * quad + i] = finishSum(sums[4 * quad + i], power[i], finish[i]);
    }
}
#else
void finishSums(uint finishes, int rows) {
    fetchSums(rows);
    UNROLLED(quad, rows / 4) {
        vec4 finish = weightFloats(finishes + quad);
        UNROLLED(i, 4) {
#if INTEGERS
            sums[4 * quad + i] = finishSum(sums[4 * quad + i], finish[i]);
#else
            sums[4 * quad + i] += finish[i];
#endif
        }
    }
}
#endif

// The whole product of the tokens in the slots from `slots` on with one panel.
void applyPanel(int slots, uint first, uint finishes, int rows) {
    clearSums();
    multiply(slots, panel(first, rows));
    finishSums(finishes, rows);
}
