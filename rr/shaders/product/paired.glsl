// product.glsl on bytes with nothing but 32-bit integers, for a player that offers no extension. Bytes take half the
// shared memory of halves, so twice as many windows fit on the chip. One multiplication makes two products:
//
//   (a1 + a0 * 2^16) * (b0 + b1 * 2^16) = a1 * b0 + (a0 * b0 + a1 * b1) * 2^16     in 32 bits
//
// A factor is at most 128 and the other at most 120, so each term fits its 16 bits with its sign.

const uint RAISE = 0x00800080u;

// The first and the third byte of a word as such a number, and the second and the fourth. Each byte has 128 added.
uvec2 raisedPairs(uint word) {
    return (uvec2(word, word >> 8) ^ RAISE) & LOW_BYTES;
}

// A word of the thread's own operand, ready to be multiplied with results of raisedPairs.
struct OwnWord {
    uvec2 pairs;   // with their halves swapped, and not raised
    uvec2 addends; // These undo the other side's raise, and keep a negative low term from borrowing.
};

OwnWord ownWord(int slots, int word) {
    uint bytes = loadWord(quadAt(slots + THREAD, word >> 2), word & 3);
    uvec2 pairs = raisedPairs(bytes >> 16 | bytes << 16) - RAISE;
    return OwnWord(pairs, 0x8000u - pairs * RAISE);
}

float addProducts(float sum, OwnWord own, uvec2 other) {
    ivec2 twoEach = ivec2(own.pairs * other + own.addends) >> 16;
    return intBitsToFloat(floatBitsToInt(sum) + twoEach.x + twoEach.y);
}

// All threads use each weight, so a panel is taken apart once, on its way into shared memory. It lies by eight inputs
// and then by row. A second place would save a barrier, but room for one more window on the chip is worth more.
shared uvec4 pairedPanel[4 * 32];

Factor panel(uint first, int rows) {
    uvec4 bytes = weightQuad(first + uint(THREAD));
    barrier();
    int at = (THREAD >> 5) * 2 * 32 + (THREAD & 31);
    pairedPanel[at] = uvec4(raisedPairs(bytes.x), raisedPairs(bytes.y));
    pairedPanel[at + 32] = uvec4(raisedPairs(bytes.z), raisedPairs(bytes.w));
    barrier();
    return Factor(true, 0u, rows, 0, ROW_QUADS);
}

void clearSums() {
    UNROLLED(row, 32) sums[row] = intBitsToFloat(SUM_START);
}

void multiplyByPanel(int slots, Factor factor) {
    ROLLED(turn, 4) {
        OwnWord first = ownWord(slots, 2 * turn);
        OwnWord second = ownWord(slots, 2 * turn + 1);
        UNROLLED(row, factor.rows) {
            uvec4 weights = pairedPanel[32 * turn + row];
            sums[row] = addProducts(addProducts(sums[row], first, weights.xy), second, weights.zw);
        }
    }
}

void multiplyBySlots(int slots, Factor factor) {
    ROLLED(turn, 4 * factor.quads) {
        int word = 4 * factor.firstQuad + turn;
        OwnWord own = ownWord(slots, word);
        UNROLLED(row, factor.rows) {
            uint other = loadWord(quadAt(int(factor.first) + row, word >> 2), word & 3);
            sums[row] = addProducts(sums[row], own, raisedPairs(other));
        }
    }
}

void multiply(int slots, Factor factor) {
    if (factor.isWeights) {
        multiplyByPanel(slots, factor);
    } else {
        multiplyBySlots(slots, factor);
    }
}

void fetchSums(int rows) {}
