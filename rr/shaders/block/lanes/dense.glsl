// Products of the wave's tokens with 32 inputs of a matrix, 16 outputs at a time: in bytes with INT8 above 1, and else
// in halves.

#if INT8 > 1
#define Operand Bytes
const int DENSE_TILE = WEIGHT_TILE; // quads of 16 outputs

Operand operandOf(Half tiles[2]) {
    return encodeSlice(tiles);
}

// sums = bias + x * weights
void project(out Sums sums[SLICES], Operand x[SLICES], uint tile, uint bias) {
    Bytes w = weightQuad(tile + LANE);
    Sums finishes = loadBias(bias);
    TILES(s, SLICES) sums[s] = finishTile(multiplyAdd(x[s], w, START), finishes);
}

// sums += x * weights. The matrix has no bias, but its finishes hold its steps.
void accumulate(inout Sums sums[SLICES], Operand x[SLICES], uint tile, uint bias) {
    Sums more[SLICES];
    project(more, x, tile, bias);
    TILES(s, SLICES) UNROLLED(i, 8) sums[s][i] += more[s][i];
}
#else
struct Operand {
    Half tiles[2];
};
const int DENSE_TILE = 2 * WEIGHT_TILE;

Operand operandOf(Half tiles[2]) {
    return Operand(tiles);
}

void accumulate(inout Sums sums[SLICES], Operand x[SLICES], uint tile, uint bias) {
    TILES(k, 2) {
        Half w = loadTile(tile + k * WEIGHT_TILE);
        TILES(s, SLICES) sums[s] = multiplyAdd(x[s].tiles[k], w, sums[s]);
    }
}

void project(out Sums sums[SLICES], Operand x[SLICES], uint tile, uint bias) {
    Sums start = loadBias(bias);
    TILES(s, SLICES) sums[s] = start;
    accumulate(sums, x, tile, bias);
}
#endif
