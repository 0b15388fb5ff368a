// The product of the stages that are one matrix: gather, merge, expand and head. A thread owns a token. It sets an
// operand of 32 values, then multiplies it by chunks of the matrix, each of 16 outputs; all threads do so together.
// With TILE defined the matrix units do the work.

layout(local_size_x = 32, local_size_y = 2) in;

struct Operand { uvec4 pairs[4]; };
struct Outputs { vec4 v[4]; };

#if TILE
#include "coopmat.glsl"

const int CHUNK = 64; // quads of weights
const int ROW = 5;    // quads between tokens; the fifth avoids bank conflicts
shared uvec4 operands[64 * ROW];
shared uvec4 products[64 * ROW];

void setOperand(Operand x) {
    EACH(i, 4) operands[gl_LocalInvocationIndex * ROW + i] = x.pairs[i];
}

void multiply(inout Outputs sums, uint chunk) {
    barrier();
    EACH(o, 16 / TILE) {
        HalfB w[32 / TILE];
        EACH(k, 32 / TILE) coopMatLoad(w[k], weights, chunk + (o * 32 / TILE + k) * HALF_TILE, HALF_ROW, BY_COLUMNS);
        EACH(slice, LANES / TILE) {
            uint first = (gl_SubgroupID * LANES + slice * TILE) * ROW;
            Sums product = Sums(0.0);
            EACH(k, 32 / TILE) {
                HalfA a;
                coopMatLoad(a, operands, first + k * HALF_ROW, ROW, BY_ROWS);
                product = coopMatMulAdd(a, w[k], product);
            }
            coopMatStore(product, products, first + o * TILE / 4, ROW, BY_ROWS);
        }
    }
    barrier();
    EACH(i, 4) sums.v[i] += uintBitsToFloat(products[gl_LocalInvocationIndex * ROW + i]);
}
#else
const int CHUNK = 128;
Operand operand;

void setOperand(Operand x) { operand = x; }

void multiply(inout Outputs sums, uint chunk) {
    EACH(k, 32) {
        float a = unpackHalf2x16(operand.pairs[k / 8][k / 2 % 4])[k % 2];
        EACH(i, 4) sums.v[i] += a * floats(chunk + 4 * k + i);
    }
}
#endif

ivec2 position() { return ivec2(gl_GlobalInvocationID.xy); }

Operand loadToken(uint offset, ivec2 size, ivec2 p) {
    uint at = tokenAt(offset, size, min(p, size - 1));
    uvec4 low = quads[at], high = quads[at + 1];
    return Operand(uvec4[](decode(low.xy), decode(low.zw), decode(high.xy), decode(high.zw)));
}

Outputs loadOutputs(uint at) {
    Outputs o;
    EACH(i, 4) o.v[i] = floats(at + i);
    return o;
}

// Rounds the sums and stores them as the first or second half of the output token at p.
void storeHalf(ivec2 p, int side, Outputs sums) {
    uvec4 codes;
    EACH(i, 4) codes[i] = encodeWord(bitsOf(q8(narrow(sums.v[i].xy))), bitsOf(q8(narrow(sums.v[i].zw))));
    if (inside(p, stage.outSize)) quads[tokenAt(stage.outOffset, stage.outSize, p) + side] = codes;
}
