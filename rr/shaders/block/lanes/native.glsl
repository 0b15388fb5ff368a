// The products and the shuffle of tiles.glsl, on NVIDIA's matrix units.

#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_shuffle : require

#define TILES UNROLLED // loops over tiles, which have to stay in registers
#define Sums coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
#define ZERO Sums(0.0)
#define fromLane subgroupShuffle

// Returns sums + a * transpose(b).
Sums multiplyAdd(Half a, Half b, Sums sums) {
    coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> left;
    coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> right;
    UNROLLED(i, 8) {
        left[i] = a.pairs[i / 2][i % 2];
        right[i] = b.pairs[i / 2][i % 2];
    }
    return coopMatMulAdd(left, right, sums);
}

#if INT8
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require
#define Counts coopmat<int, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
#define START Counts(SUM_START)

// The same for all 32 channels of a slice of bytes.
Counts multiplyAdd(Bytes a, Bytes b, Counts counts) {
    coopmat<int8_t, gl_ScopeSubgroup, 16, 32, gl_MatrixUseA> left;
    coopmat<int8_t, gl_ScopeSubgroup, 32, 16, gl_MatrixUseB> right;
#if SWAP
    a = a.xzyw;
#endif
    UNROLLED(i, 16) {
        left[i] = unpack8(int(a[i / 4]))[i % 4];
        right[i] = unpack8(int(b[i / 4]))[i % 4];
    }
    return coopMatMulAdd(left, right, counts);
}
#else
#define Counts int[8]
#endif
