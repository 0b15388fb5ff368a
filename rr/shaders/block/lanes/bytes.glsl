// Products of tiles of bytes, which lie in scratch as 16 rows of 32. The sums are in the layout of tiles.glsl.

const int BYTE_TILE = 32; // quads

#if EMULATED
#define Counts int[8]
#define START int[8](SUM_START, SUM_START, SUM_START, SUM_START, SUM_START, SUM_START, SUM_START, SUM_START)
#define LeftBytes int
#define RightBytes int
#define loadLeft(at) (at)
#define loadRight(at) (at)

Counts multiplyBytes(int left, int right, Counts counts) {
    ROLLED(word, 8) UNROLLED(i, 8) {
        int row = ROW + i / 4 * 8;
        int column = 2 * PART + i % 2 + i / 2 % 2 * 8;
        ivec4 a = ivec4(scratch[left + 2 * row + word / 4][word % 4]) << ivec4(0, 8, 16, 24) >> 24;
        ivec4 b = ivec4(scratch[right + 2 * column + word / 4][word % 4]) << ivec4(0, 8, 16, 24) >> 24;
        counts[i] += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
    }
    return counts;
}
#else
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#define Counts coopmat<int, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
#define START Counts(SUM_START)
#define LeftBytes coopmat<int8_t, gl_ScopeSubgroup, 16, 32, gl_MatrixUseA>
#define RightBytes coopmat<int8_t, gl_ScopeSubgroup, 32, 16, gl_MatrixUseB>
#define multiplyBytes coopMatMulAdd

LeftBytes loadLeft(int at) {
    LeftBytes left;
    coopMatLoad(left, scratch, at, 2, gl_CooperativeMatrixLayoutRowMajor);
    return left;
}

RightBytes loadRight(int at) {
    RightBytes right;
    coopMatLoad(right, scratch, at, 2, gl_CooperativeMatrixLayoutColumnMajor);
    return right;
}
#endif

// Turns integer sums into values, given the finishes of their columns in the form of a bias.
Sums finishTile(Counts counts, Sums finishes) {
    Sums values;
    UNROLLED(i, 8) values[i] = finishSum(intBitsToFloat(counts[i]), finishes[i % 4]);
    return values;
}
