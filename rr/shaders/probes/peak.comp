#version 450
#extension GL_GOOGLE_include_directive : require

// Nothing but independent multiply-adds on the variant's units, to measure their peak. A workgroup does PEAK_ROUNDS
// products of its 64 tokens with a panel, all from registers.

const int SLOTS = 1;

#include "../common/stage.glsl"
#include "../product/product.glsl"

void main() {
    clearSums();
#if MATRICES
    int slots = int(panel(0, 32).first);
    someRows = loadLeft(slots, 0);
    firstSlice = loadRight(slots, 0);
    // Sums that differ keep the compiler from working out one and copying it.
    tile1 = Tile(Sum(1));
    tile2 = Tile(Sum(2));
    tile3 = Tile(Sum(3));
    ROLLED(turn, PEAK_ROUNDS / 8) UNROLLED(k, 8 * 32 / MATRIX_K) {
        tile0 = coopMatMulAdd(someRows, firstSlice, tile0);
        tile1 = coopMatMulAdd(someRows, firstSlice, tile1);
        tile2 = coopMatMulAdd(someRows, firstSlice, tile2);
        tile3 = coopMatMulAdd(someRows, firstSlice, tile3);
    }
#else
    uvec4 operand = weightQuad(THREAD);
    UNROLLED(row, 32) sums[row] = float(row);
    ROLLED(turn, PEAK_ROUNDS) UNROLLED(k, 4 * ROW_QUADS) UNROLLED(row, 32) {
        // Each product takes in its own sum, so that none can be moved out of the loop.
#if INT8
        sums[row] = addProducts(sums[row], floatBitsToUint(sums[row]), operand.x);
#else
        vec2 factors = unpackHalf2x16(operand.x);
        UNROLLED(i, 2) sums[row] = fma(sums[row], factors.x, factors.y);
#endif
    }
#endif
    // Every sum is read, or the compiler would drop the products that make the others.
#if MATRICES
    fetchSums(32);
#endif
    float total = 0.0;
    UNROLLED(row, 32) total += sums[row];
    if (total == 0.3) {
        targetWords[0] = 1;
    }
}
