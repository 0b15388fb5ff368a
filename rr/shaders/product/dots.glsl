// Sums of products without matrix units: on four-way dot products of bytes, or else in floats.

#if INT8
#extension GL_EXT_spirv_intrinsics : require
// OpSDot. The form that also adds, OpSDotAccSat, saturates, and is several times slower on NVIDIA.
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6019, 6018], id = 4450)
int dotBytes(uint a, uint b, spirv_literal int format);

float addProducts(float sum, uint a, uint b) {
    return intBitsToFloat(floatBitsToInt(sum) + dotBytes(a, b, 0));
}
#elif FP8
// This lets tests run the FP8 operands on a device that has no such units.
vec4 stepsOf(uint codes) {
    return vec4(decodeE4M3(codes), decodeE4M3(codes >> 8)) * 0.25;
}

float addProducts(float sum, uint a, uint b) {
    precise float total = sum + dot(stepsOf(a), stepsOf(b)) * (1.0 / 8388608.0);
    return total;
}
#else
float addProducts(float sum, uint a, uint b) {
    vec2 left = unpackHalf2x16(a);
    vec2 right = unpackHalf2x16(b);
    return fma(left.y, right.y, fma(left.x, right.x, sum));
}
#endif

// This is no loop, since lavapipe ends a shader's loops after 65535 turns in all, and kernels.rollLoops lets it unroll
// none.
float addProducts(float sum, uvec4 a, uvec4 b) {
    sum = addProducts(sum, a.x, b.x);
    sum = addProducts(sum, a.y, b.y);
    sum = addProducts(sum, a.z, b.z);
    return addProducts(sum, a.w, b.w);
}

float emptySum() {
#if INTEGERS
    return intBitsToFloat(SUM_START);
#else
    return 0.0;
#endif
}
