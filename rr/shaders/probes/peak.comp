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
    Left left;
    coopMatLoad(left, weightUnits, 0, ROW_QUADS * QUAD_UNITS, BY_ROWS);
    Right right = loadRight(panel(0, 32), 0, 0);
    // Sums that differ keep the compiler from working out one and copying it.
    UNROLLED(slice, SLICES) UNROLLED(column, 32 / MATRIX_N) tiles[slice][column] = Tile(Sum(4 * slice + column));
    ROLLED(turn, PEAK_ROUNDS / 8) UNROLLED(k, 8 * 32 / MATRIX_K) {
        UNROLLED(slice, SLICES) UNROLLED(column, 32 / MATRIX_N) {
            tiles[slice][column] = coopMatMulAdd(left, right, tiles[slice][column]);
        }
    }
#else
    uvec4 operand = weightQuad(THREAD);
    UNROLLED(t, TOKENS) UNROLLED(row, 32) sums[t][row] = float(32 * t + row);
    ROLLED(turn, PEAK_ROUNDS) UNROLLED(k, 4 * ROW_QUADS) UNROLLED(t, TOKENS) UNROLLED(row, 32) {
        // Each product takes in its own sum, so that none can be moved out of the loop.
#if INT8
        sums[t][row] = addProducts(sums[t][row], floatBitsToUint(sums[t][row]), operand.x);
#else
        vec2 factors = unpackHalf2x16(operand.x);
        UNROLLED(i, 2) sums[t][row] = fma(sums[t][row], factors.x, factors.y);
#endif
    }
#endif
    // Every sum is read, or the compiler would drop the products that make the others.
    fetchSums(32);
    float total = 0.0;
    UNROLLED(t, TOKENS) UNROLLED(row, 32) total += sums[t][row];
    if (total == 0.3) {
        targetWords[0] = 1;
    }
}
