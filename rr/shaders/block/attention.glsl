// The second line of block.glsl: r = x + Out * attention(norm(x)), with the norm in the slots from NORMED on.

// Makes the values, the keys and last the queries, which take the place of what all three are made from.
void project() {
    ROLLED(i, 3) {
        applyPanel(NORMED, ownWeights() + PROJECTIONS + i * PANEL, ownWeights() + PROJECTION_BIAS + 8 * i, 32);
        storeOperand(SCRATCH - 64 * i + THREAD, toActivations(sums), ACTIVATIONS);
    }
}

#if INT8
// What each slot of values lacks in a sum because shares have 128 taken away, less half of the sum's start.
shared vec4 shareOffsets[16];
#endif

// Where a slot holds a channel. Bytes keep their order, and halves are in that of a token's pairs.
int positionOf(int channel) {
    return ROW_QUADS == 2 ? channel : (channel & ~3) | (channel & 1) << 1 | (channel & 2) >> 1;
}

// Turns the values round, since the product with the shares sums over tokens. Slot i of VALUES gets channel i % 32 of
// the first or the last 32 tokens.
void transposeValues() {
    const int PER_WORD = 8 / ROW_QUADS;
    const int BITS = 32 / PER_WORD;
    int slot = THREAD;
    int position = positionOf(slot & 31);
    int word = position / PER_WORD;
    int total = 0;
    UNROLLED(quad, ROW_QUADS) {
        uvec4 words = uvec4(0);
        UNROLLED(i, 4 * PER_WORD) {
            int token = (slot & 32) + positionOf(4 * PER_WORD * quad + i);
            int bits = int(loadWord(quadAt(SCRATCH + token, word / 4), word % 4));
            int value = bitfieldExtract(bits, position % PER_WORD * BITS, BITS);
            words[i / PER_WORD] = bitfieldInsert(words[i / PER_WORD], uint(value), i % PER_WORD * BITS, BITS);
            total += value;
        }
        storeQuad(quadAt(VALUES + slot, quad), words);
    }
#if INT8
    shareOffsets[slot / 4][slot % 4] = float(total) * (128.0 / 8388608.0) - 0.75;
#endif
}

const int HEAD_QUADS = ROW_QUADS / 2;

// Units that take 32 values at a time multiply both heads at once.
#if MATRICES
const bool BOTH_HEADS = MATRIX_K > 16;
#else
const bool BOTH_HEADS = false;
#endif

// Copies the queries to SCRATCH, with zeros for the other head.
void isolateHead(int head) {
    UNROLLED(quad, ROW_QUADS) {
        uvec4 query = loadQuad(quadAt(NORMED + THREAD, quad));
        storeQuad(quadAt(SCRATCH + THREAD, quad), quad / HEAD_QUADS == head ? query : uvec4(0));
    }
}

// Leaves in sums the scores of one head, for 32 keys from firstKey on.
void score(int head, int firstKey) {
    clearSums();
    if (BOTH_HEADS) {
        multiply(SCRATCH, Factor(false, KEYS + firstKey, 32, 0, ROW_QUADS));
    } else {
        multiply(NORMED, Factor(false, KEYS + firstKey, 32, head * HEAD_QUADS, HEAD_QUADS));
    }
    fetchSums(32);
#if INTEGERS
    // A step of a score is 2^-10.
    UNROLLED(i, 32) sums[i] = finishSum(sums[i], -1.5 * 8192.0);
#endif
}

// Returns the softmax terms of the scores in sums, and adds them to z. The position bias lies by head, half of the
// keys, quad and query.
Token weigh(int head, int side, inout float z) {
    Token e;
    vec2 total = vec2(0);
    UNROLLED(quad, 4) {
        uvec4 bias = weightQuad(ownWeights() + POSITION + ((2 * head + side) * 4 + quad) * 64 + THREAD);
        UNROLLED(i, 4) {
            e.pairs[4 * quad + i] = exponential(narrowAt(sums, 4 * quad + i), pairOf(bias[i]));
            total += vec2(e.pairs[4 * quad + i]);
        }
    }
    z += total.x + total.y;
    return e;
}

// Turns the sums of a head's shares times its values into what meanFactor expects.
void finishMeans(int head) {
    fetchSums(16);
#if INTEGERS
    UNROLLED(quad, 4) {
#if INT8
        vec4 offsets = shareOffsets[4 * head + quad] + shareOffsets[8 + 4 * head + quad];
#else
        vec4 offsets = vec4(-1.5);
#endif
        UNROLLED(i, 4) {
            precise float steps = sums[4 * quad + i] + offsets[i];
            sums[4 * quad + i] = steps;
        }
    }
#endif
}

// The variants that Intel's GPUs prefer spend a few instructions to fit into 128 registers.
#define FOR_FEW_REGISTERS (MATRICES || INT8 && !STAGED)

// Returns the bits of a pair that has a long wait. Intel's compiler gives each half a register of its own, and undoes
// any packing that it can see through.
uint park(Pair pair) {
#if FOR_FEW_REGISTERS
    return bitsOf(pair) ^ HIDDEN_ZERO;
#else
    return bitsOf(pair);
#endif
}

// The terms of the softmax for the first and the last 32 keys. They move up as in a queue, since an index that is not
// constant would take them out of the registers.
uint terms[2][16];
float z; // their sum

void weighSide(int head, int side) {
    score(head, 32 * side);
    terms[0] = terms[1];
    Token e = weigh(head, side, z);
    UNROLLED(i, 16) terms[1][i] = park(e.pairs[i]);
}

void addValues(int head, int side) {
    Pair scale = Pair(shareScale(z));
    Token shares;
    UNROLLED(i, 16) shares.pairs[i] = shareOperand(pairOf(terms[0][i]), scale);
    terms[0] = terms[1];
    storeOperand(SCRATCH + THREAD, shares, SHARES);
    multiply(SCRATCH, Factor(false, VALUES + 32 * side + 16 * head, 16, 0, ROW_QUADS));
}

// Replaces one head of the queries by its output.
void attend(int head) {
    if (BOTH_HEADS) {
        isolateHead(head);
    }
    z = 0.0;
#if FOR_FEW_REGISTERS
    weighSide(head, 0);
    weighSide(head, 1);
    clearSums();
    addValues(head, 0);
    addValues(head, 1);
#else
    ROLLED(side, 2) weighSide(head, side);
    clearSums();
    ROLLED(side, 2) addValues(head, side);
#endif
    finishMeans(head);

    // With bytes, a sum counts 2^-23 for a step of a value, which is 2^-5.
    float factor = meanFactor(z) * (ROW_QUADS == 2 ? 262144.0 : 1.0);
    Token means;
    UNROLLED(i, 8) means.pairs[i] = attended(vec2(sums[channelOf(i)], sums[channelOf(i) + 2]), factor);
    UNROLLED(quad, ROW_QUADS / 2) {
        int at = quadAt(NORMED + THREAD, head * ROW_QUADS / 2 + quad);
        storeQuad(at, operandQuad(means, quad, ACTIVATIONS));
    }
}

void attention() {
    uint parked[16];
    UNROLLED(i, 16) parked[i] = park(x.pairs[i]);
    project();
    barrier();
    transposeValues();
    barrier();
    ROLLED(head, 2) attend(head);

    applyPanel(NORMED, ownWeights() + OUT, ownWeights() + OUT_BIAS, 32);
    UNROLLED(i, 16) {
        UNROLLED(j, 2) r[channelOf(i) + 2 * j] = float(pairOf(parked[i])[j]) + sums[channelOf(i) + 2 * j];
        x.pairs[i] = limit(narrowAt(r, i));
    }
}
