// The cooperative matrix types, TILE by TILE.

#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

#define Matrix(type, use) coopmat<type, gl_ScopeSubgroup, TILE, TILE, use>
#define Sums Matrix(float, gl_MatrixUseAccumulator)
#define HalfSums Matrix(float16_t, gl_MatrixUseAccumulator)
#define HalfA Matrix(float16_t, gl_MatrixUseA)
#define HalfB Matrix(float16_t, gl_MatrixUseB)
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMNS gl_CooperativeMatrixLayoutColumnMajor

const int HALF_ROW = TILE / 8;           // quads in a tile's row of half-precision values
const int HALF_TILE = TILE * HALF_ROW;   // quads in such a tile

// Loops over tiles unroll where the tiles are few enough for registers. A software device would take minutes to
// compile the small tiles unrolled.
#if TILE == 16
#define TILES EACH
#else
#define TILES ROLLED
#endif
