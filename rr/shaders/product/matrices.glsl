// product.glsl on cooperative matrices of any shape, MATRIX_M x MATRIX_N x MATRIX_K, in subgroups of any size.
//
// Vulkan does not say which lane holds which element of a matrix, and nothing here depends on it: operands are loaded
// from shared memory, and sums go back through it to the threads that own their tokens.

#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require

#if INT8
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#define Element int8_t
#define Sum int
#elif FP8
#extension GL_EXT_float_e4m3 : require
#define Element floate4m3_t
#define Sum float
#else
#define Element float16_t
#define Sum float
#endif

#define Left coopmat<Element, gl_ScopeSubgroup, MATRIX_M, MATRIX_K, gl_MatrixUseA>
#define Right coopmat<Element, gl_ScopeSubgroup, MATRIX_K, MATRIX_N, gl_MatrixUseB>
#define Tile coopmat<Sum, gl_ScopeSubgroup, MATRIX_M, MATRIX_N, gl_MatrixUseAccumulator>
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMNS gl_CooperativeMatrixLayoutColumnMajor

// Places and strides count the elements of the array that a matrix is loaded from, called units here.
#if NARROW
const int QUAD_UNITS = 2;
#else
const int QUAD_UNITS = 1;
#endif
const int TILE_UNITS = MATRIX_K * ROW_QUADS * QUAD_UNITS / 32; // in one row of an operand tile

// The factor is on the left and the tokens are on the right, so a tile has a column for each token. On all known
// drivers its store to `fetched` then needs few addresses and meets no bank twice.
const int SLICES = LANES / MATRIX_N; // tiles along a subgroup's tokens: one or two

// A subgroup's sums are always four tiles, which go slice after slice and then down the rows. They are no array, since
// NVIDIA's compiler would keep that in memory.
Tile tile0;
Tile tile1;
Tile tile2;
Tile tile3;

const int FETCH_STRIDE = 5; // 16 sums, and a spare quad that keeps neighbouring threads on different banks
shared uvec4 fetched[64 * FETCH_STRIDE];

int firstTokenOf(int slice) {
    return int(gl_SubgroupID) * LANES + slice * MATRIX_N;
}

int firstRowOf(int tile) {
    return tile / SLICES * MATRIX_M;
}

// subgroupBarrier would also wait for buffers.
void waitForSubgroup() {
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}

void clearSums() {
#if INT8
    tile0 = Tile(SUM_START);
#else
    tile0 = Tile(0.0);
#endif
    tile1 = tile0;
    tile2 = tile0;
    tile3 = tile0;
}

Left loadLeft(int slot, int unit) {
    Left left;
    coopMatLoad(left, operands, quadAt(slot, 0) * QUAD_UNITS + unit, SLOT_STRIDE * QUAD_UNITS + ownZero(), BY_ROWS);
    return left;
}

Right loadRight(int slot, int unit) {
    Right right;
    coopMatLoad(right, operands, quadAt(slot, 0) * QUAD_UNITS + unit, SLOT_STRIDE * QUAD_UNITS + ownZero(), BY_COLUMNS);
    return right;
}

// The operands that are loaded.
Left someRows;
Right firstSlice;
Right secondSlice;

void multiplyTile(inout Tile tile, int i, Factor factor, int unit) {
    if (firstRowOf(i) >= factor.rows) {
        return;
    }
    if (i % SLICES == 0) {
        someRows = loadLeft(int(factor.first) + firstRowOf(i), unit);
        tile = coopMatMulAdd(someRows, firstSlice, tile);
    } else {
        tile = coopMatMulAdd(someRows, secondSlice, tile);
    }
}

void multiply(int slots, Factor factor) {
    productSteps++;
    waitForSubgroup();
    UNROLLED(k, factor.quads * QUAD_UNITS / TILE_UNITS) {
        int unit = factor.firstQuad * QUAD_UNITS + k * TILE_UNITS;
        firstSlice = loadRight(slots + firstTokenOf(0), unit);
        if (SLICES == 2) {
            secondSlice = loadRight(slots + firstTokenOf(1), unit);
        }
        multiplyTile(tile0, 0, factor, unit);
        multiplyTile(tile1, 1, factor, unit);
        multiplyTile(tile2, 2, factor, unit);
        multiplyTile(tile3, 3, factor, unit);
    }
    waitForSubgroup();
}

void storeTile(Tile tile, int i) {
    uint at = firstTokenOf(i % SLICES) * FETCH_STRIDE + firstRowOf(i) % 16 / 4;
    coopMatStore(tile, fetched, at, FETCH_STRIDE + ownZero(), BY_COLUMNS);
}

// Fetches the first or the last 16 rows, which are two tiles.
void fetchHalf(Tile first, Tile second, int side) {
    productSteps++;
    storeTile(first, 2 * side);
    storeTile(second, 2 * side + 1);
    waitForSubgroup();
    UNROLLED(quad, 4) {
        vec4 four = uintBitsToFloat(fetched[THREAD * FETCH_STRIDE + quad]);
#if FP8
        four = fma(four, vec4(1.0 / 8388608.0), vec4(1.5));
#endif
        UNROLLED(i, 4) sums[16 * side + 4 * quad + i] = four[i];
    }
    waitForSubgroup();
}

void fetchSums(int rows) {
    fetchHalf(tile0, tile1, 0);
    if (rows > 16) {
        fetchHalf(tile2, tile3, 1);
    }
}
