// The operands of a product, in shared memory. A slot holds 32 values: a token, 32 shares of a query, or 32 values of
// one channel. A panel of weights is 32 such rows, one for each output.
//
//   INT8   whole steps, as signed bytes
//   FP8    whole steps, as E4M3 codes
//   else   the values themselves, as halves in the order of a token's pairs
//
// The including shader says how many SLOTS it needs.

#define INTEGERS (INT8 || FP8)

#if INTEGERS
#include "../common/integers.glsl"
const int ROW_QUADS = 2;
#else
const int ROW_QUADS = 4;
#endif
const int PANEL = 32 * ROW_QUADS;

// With STAGED, panels of weights pass through two more sets of 32 slots.
#if STAGED
const int ALL_SLOTS = SLOTS + 64;
#else
const int ALL_SLOTS = SLOTS;
#endif

#if MATRICES
// Matrices need each row in one piece. After a row of halves, a spare quad keeps neighbouring threads on different
// banks. With bytes, the room for another workgroup is worth more.
const int SLOT_STRIDE = ROW_QUADS == 2 ? 2 : 5;
const int QUAD_STRIDE = 1;
const int OPERAND_QUADS = ALL_SLOTS * SLOT_STRIDE;
#else
// The first quads of all slots come first, then the second ones. That needs no padding.
const int SLOT_STRIDE = 1;
const int QUAD_STRIDE = ALL_SLOTS;
const int OPERAND_QUADS = ALL_SLOTS * ROW_QUADS;
#endif

int quadAt(int slot, int quad) {
    return slot * SLOT_STRIDE + quad * QUAD_STRIDE;
}

#if NARROW
// A matrix can start only at an element of its array, and these matrices are half a quad wide.
shared uvec2 operands[2 * OPERAND_QUADS];
uvec4 loadQuad(int at) { return uvec4(operands[2 * at], operands[2 * at + 1]); }
uint loadWord(int at, int word) { return operands[2 * at + word / 2][word % 2]; }
void storeQuad(int at, uvec4 quad) {
    operands[2 * at] = quad.xy;
    operands[2 * at + 1] = quad.zw;
}
#else
shared uvec4 operands[OPERAND_QUADS];
uvec4 loadQuad(int at) { return operands[at]; }
uint loadWord(int at, int word) { return operands[at][word]; }
void storeQuad(int at, uvec4 quad) { operands[at] = quad; }
#endif

#if FP8
// Returns the E4M3 codes of whole numbers, given in 256ths. Those have the same exponent bits as halves.
uint encodeSteps(Pair even, Pair odd) {
    return joinLowBytes(bitsOf(abs(even)) >> 7, bitsOf(abs(odd)) >> 7) | signsOf(even, odd);
}
#endif

// What a slot is given: activations, or the results of shareOperand.
const int ACTIVATIONS = 0;
const int SHARES = 1;

// A share in its steps. As a signed byte it has 128 taken away, and is the low byte of this.
Pair shareOperand(Pair e, Pair scale) {
#if INT8
    return scaleAndAdd(e, scale, 1024.0 + 128.0);
#else
    return share(e, scale);
#endif
}

// Returns a word of an operand, from the two pairs that bytes need or the one pair that halves need.
uint operandWord(Token token, int word, int kind) {
#if INTEGERS
    Pair even = token.pairs[2 * word];
    Pair odd = token.pairs[2 * word + 1];
#endif
#if INT8
    if (kind == SHARES) {
        return joinLowBytes(bitsOf(even), bitsOf(odd));
    }
    return encodeIntegers(even, odd);
#elif FP8
    Pair scale = Pair(kind == SHARES ? 1.0 / 256.0 : 32.0 / 256.0);
    return encodeSteps(even * scale, odd * scale);
#else
    return bitsOf(token.pairs[word]);
#endif
}

uvec4 operandQuad(Token token, int quad, int kind) {
    uvec4 words;
    UNROLLED(i, 4) words[i] = operandWord(token, 4 * quad + i, kind);
    return words;
}

void storeOperand(int slot, Token token, int kind) {
    UNROLLED(quad, ROW_QUADS) storeQuad(quadAt(slot, quad), operandQuad(token, quad, kind));
}

struct Operand {
    uvec4 quads[ROW_QUADS];
};

// Returns a token of the arena as an operand.
Operand loadOperand(Grid grid, ivec2 p) {
    Operand operand;
#if INT8
    UNROLLED(quad, 2) operand.quads[quad] = loadTokenQuad(grid, p, quad);
#else
    Token token = loadToken(grid, p);
    UNROLLED(quad, ROW_QUADS) operand.quads[quad] = operandQuad(token, quad, ACTIVATIONS);
#endif
    return operand;
}

void storeOperand(int slot, Operand operand) {
    UNROLLED(quad, ROW_QUADS) storeQuad(quadAt(slot, quad), operand.quads[quad]);
}
