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
shared uvec4 staged[CHUNK]; // matrices load much faster from here than from a buffer

void setOperand(Operand x) {
    EACH(i, 4) operands[gl_LocalInvocationIndex * ROW + i] = x.pairs[i];
}

void multiply(inout Outputs sums, uint chunk) {
    staged[gl_LocalInvocationIndex] = weights[chunk + gl_LocalInvocationIndex];
    barrier();
    TILES(o, 16 / TILE) {
        HalfB w[32 / TILE];
        TILES(k, 32 / TILE) coopMatLoad(w[k], staged, (o * 32 / TILE + k) * HALF_TILE, HALF_ROW, BY_COLUMNS);
        TILES(slice, LANES / TILE) {
            uint first = (gl_SubgroupID * LANES + slice * TILE) * ROW;
            Sums product = Sums(0.0);
            TILES(k, 32 / TILE) {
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
    Operand x = operand;
    ROLLED(quad, 4) {
        EACH(k, 8) {
            float a = unpackHalf2x16(x.pairs[0][k / 2])[k % 2];
            EACH(i, 4) sums.v[i] += a * floats(chunk + 4 * (8 * quad + k) + i);
        }
        EACH(i, 3) x.pairs[i] = x.pairs[i + 1]; // An index that is not constant would move x out of the registers.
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
