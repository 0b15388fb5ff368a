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
