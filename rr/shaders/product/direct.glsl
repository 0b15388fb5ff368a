// product.glsl without matrix units, each thread on its own. All threads read the same weights at the same time. AMD's
// and Intel's GPUs serve that from their scalar units; NVIDIA's are quicker with STAGED.

#include "dots.glsl"

void clearSums() {
    UNROLLED(row, 32) sums[row] = emptySum();
}

uvec4 factorQuad(Factor factor, int row, int quad) {
    if (factor.isWeights) {
        return weightQuad(factor.first + 32 * quad + row);
    }
    return loadQuad(quadAt(int(factor.first) + row, quad));
}

void multiplyQuad(int slots, Factor factor, int quad) {
    uvec4 own = loadQuad(quadAt(slots + THREAD, quad));
    UNROLLED(row, factor.rows) sums[row] = addProducts(sums[row], own, factorQuad(factor, row, quad));
}

void multiply(int slots, Factor factor) {
#if INTEGERS && FLOAT16
    UNROLLED(i, factor.quads) multiplyQuad(slots, factor, factor.firstQuad + i);
#else
    // Unrolled, these would not fit NVIDIA's instruction cache.
    ROLLED(i, factor.quads) multiplyQuad(slots, factor, factor.firstQuad + i);
#endif
}

void fetchSums(int rows) {}
