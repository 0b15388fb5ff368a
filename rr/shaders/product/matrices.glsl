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
layout(binding = WEIGHTS_BINDING) restrict readonly buffer WeightDoubles { uvec2 weightUnits[]; };
const int QUAD_UNITS = 2;
#else
#define weightUnits weights
const int QUAD_UNITS = 1;
#endif
const int TILE_UNITS = MATRIX_K * ROW_QUADS * QUAD_UNITS / 32; // in one row of an operand tile

const int SLICES = LANES / MATRIX_M; // tiles along a subgroup's tokens
Tile tiles[SLICES][32 / MATRIX_N];

const int FETCH_ROWS = FETCH;
const int FETCH_STRIDE = FETCH_ROWS / 4 + 1; // a spare quad again keeps threads on different banks
shared uvec4 fetched[64 * FETCH_STRIDE];

int firstTokenOf(int slice) {
    return int(gl_SubgroupID) * LANES + slice * MATRIX_M;
}

int tilesFor(int rows) {
    return (rows + MATRIX_N - 1) / MATRIX_N;
}

void clearSums() {
    UNROLLED(slice, SLICES) UNROLLED(column, 32 / MATRIX_N) {
#if INT8
        tiles[slice][column] = Tile(SUM_START);
#else
        tiles[slice][column] = Tile(0.0);
#endif
    }
}

Right loadRight(Factor factor, int row, int unit) {
    Right right;
    if (factor.isWeights) {
        uint at = (factor.first + row * ROW_QUADS) * QUAD_UNITS + unit;
        coopMatLoad(right, weightUnits, at, ROW_QUADS * QUAD_UNITS, BY_COLUMNS);
    } else {
        uint at = quadAt(int(factor.first) + row, 0) * QUAD_UNITS + unit;
        coopMatLoad(right, operands, at, SLOT_STRIDE * QUAD_UNITS, BY_COLUMNS);
    }
    return right;
}

void multiply(int slots, Factor factor) {
    subgroupBarrier();
    UNROLLED(k, factor.quads * QUAD_UNITS / TILE_UNITS) {
        int unit = factor.firstQuad * QUAD_UNITS + k * TILE_UNITS;
        Left left[SLICES];
        UNROLLED(slice, SLICES) {
            uint at = quadAt(slots + firstTokenOf(slice), 0) * QUAD_UNITS + unit;
            coopMatLoad(left[slice], operands, at, SLOT_STRIDE * QUAD_UNITS, BY_ROWS);
        }
        UNROLLED(column, tilesFor(factor.rows)) {
            Right right = loadRight(factor, column * MATRIX_N, unit);
            UNROLLED(slice, SLICES) tiles[slice][column] = coopMatMulAdd(left[slice], right, tiles[slice][column]);
        }
    }
    subgroupBarrier();
}

void fetchSums(int rows) {
    UNROLLED(part, (rows + FETCH_ROWS - 1) / FETCH_ROWS) {
        int count = min(rows, FETCH_ROWS);
        UNROLLED(slice, SLICES) UNROLLED(column, tilesFor(count)) {
            uint at = firstTokenOf(slice) * FETCH_STRIDE + column * MATRIX_N / 4;
            coopMatStore(tiles[slice][part * FETCH_ROWS / MATRIX_N + column], fetched, at, FETCH_STRIDE, BY_ROWS);
        }
        subgroupBarrier();
        UNROLLED(quad, count / 4) {
            vec4 four = uintBitsToFloat(fetched[THREAD * FETCH_STRIDE + quad]);
#if FP8
            four = fma(four, vec4(1.0 / 8388608.0), vec4(1.5));
#endif
            UNROLLED(i, 4) sums[0][part * FETCH_ROWS + 4 * quad + i] = four[i];
        }
        subgroupBarrier();
    }
}
