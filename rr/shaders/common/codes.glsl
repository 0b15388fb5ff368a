// Between pairs of activations and the bytes that hold them in the arena.
//
// A word of four bytes gives two pairs, so that no byte has to cross into the other half of a register:
//
//   word        | byte 3 | byte 2 | byte 1 | byte 0 |
//   even pair   |      byte 2     |      byte 0     |
//   odd pair    |      byte 3     |      byte 1     |
//
// Where that order matters, the weights are permuted to match (kernels.paired).

// An instruction has room for one constant. A mask that is none lies in a register, and saves a second instruction.
#define LOW_BYTES (0x00ff00ffu + HIDDEN_ZERO)

uint joinLowBytes(uint even, uint odd) {
    return (even & LOW_BYTES) | (odd << 8 & ~LOW_BYTES);
}

// Format 2 stores signed steps of 2^-5. From 32 to 64 that is the step of a half, so its low byte is the integer.
uint encodeIntegers(Pair even, Pair odd) {
    precise Pair evenRaised = even + Pair(48); // exact, so floats need no rounding
    precise Pair oddRaised = odd + Pair(48);
    return joinLowBytes(bitsOf(evenRaised), bitsOf(oddRaised));
}

Pair decodeIntegers(uint word) {
    // 0x5000 is 32. Flipping a byte's sign bit adds 128 steps, which are 4.
    precise Pair values = pairOf((word & LOW_BYTES) ^ 0x50805080u) - Pair(36);
    return values;
}

// Format 1 stores the E4M3 code of a quarter of the value. Its seven low bits become those of a half:
//
//   code   s e e e e f f f
//   half   s e e e e e f f f 0 0 0 0 0 0 0     with 10 added to the exponent
//
// That is right from 1/16 on. The subnormal codes below come out half way between their value and 1/16.
Pair decodeE4M3(uint word) {
    Pair normal = pairOf((word & 0x007f007fu) * 128u + 0x28002800u);
    Pair magnitude = min(normal, scaleAndAdd(normal, Pair(2), -0.0625));
    return pairOf(bitsOf(magnitude) | (word << 8 & 0x80008000u));
}

uint asIfNormal(Pair x) {
    return bitsOf(max(abs(x), scaleAndAdd(abs(x), Pair(0.5), 0.03125)));
}

uint signsOf(Pair even, Pair odd) {
    return (bitsOf(even) >> 8 & 0x00800080u) | (bitsOf(odd) & 0x80008000u);
}

uint encodeE4M3(Pair even, Pair odd) {
    uint magnitudes = (asIfNormal(even) >> 7) + (asIfNormal(odd) << 1) - 0x50505050u;
    return magnitudes | signsOf(even, odd);
}

// Returns the even pair of a word, or with odd = 1 the odd one.
Pair decode(uint word, int odd) {
    word >>= 8 * odd;
    return FORMAT == 1 ? decodeE4M3(word) : decodeIntegers(word);
}

uint encode(Pair even, Pair odd) {
    return FORMAT == 1 ? encodeE4M3(even, odd) : encodeIntegers(even, odd);
}
