// Resamples history for 2x2 output pixels, of which the first comes from a position that is seen in the mirror. Their
// window has one more row and column than the filter.
//
// Each row is a call of its own. NVIDIA's compiler would not unroll a loop over them, which triples the time.

// Returns a column and a row of the window as history stores them. Number MIDDLE is the one at the position.
ivec2 storedAt(ivec2 position, int number) {
    return clampOutput(HISTORY, across((position >> 8) + number - MIDDLE, 2 * sizeOf(HISTORY)));
}

// Returns a row's taps for the upper output pixels and for the lower ones.
ivec2 rowTaps(ivec2 taps[8], int row) {
    return ivec2(row < 8 ? taps[row & 7].y : 0, row > 0 ? taps[(row - 1) & 7].y : 0);
}

// The two planes that share a word.
struct PairWindow {
    int part;
    ivec2 position;
    ivec2 taps[8];
    ivec2 totals[4];
};

void addRow(inout PairWindow w, int row) {
    uint first = firstWord(HISTORY, w.part) + uint(storedAt(w.position, row).y * 2 * HISTORY.width);
    ivec2 left = ivec2(0);
    ivec2 right = ivec2(0);
    // What a short filter multiplies by 0 is never loaded.
    UNROLLED(i, 5) {
        int column = MIDDLE - 1 + i;
        ivec2 value = halvesOf(arenaWords[first + uint(storedAt(w.position, column).x)]);
        left += w.taps[column].x * value;
        right += w.taps[column - 1].x * value;
    }
    UNROLLED(lower, 2) {
        w.totals[2 * lower] += rowTaps(w.taps, row)[lower] * shrink(left, 12);
        w.totals[2 * lower + 1] += rowTaps(w.taps, row)[lower] * shrink(right, 12);
    }
}

// The filter has two or four taps.
ivec2[4] resampledPairs(int part, Filter f, ivec2 position) {
    const ivec2 NONE = ivec2(0);
    ivec2 taps[8] = tapsAt(f, position & (PIXEL - 1));
    PairWindow w = PairWindow(part, position, taps, ivec2[](NONE, NONE, NONE, NONE));
    addRow(w, MIDDLE);
    addRow(w, MIDDLE + 1);
    addRow(w, MIDDLE + 2);
    if (f.pairs == 2) {
        addRow(w, MIDDLE - 1);
        addRow(w, MIDDLE + 3);
    }
    UNROLLED(i, 4) w.totals[i] = shrink(w.totals[i], 12);
    return w.totals;
}

// Luma's nine columns lie in five words. Whatever depends on where they lie is put into the factors once, so that a row
// is only loads and products. Those are for the left output pixel and the right one, as history stores them.
//
//   columns    . 0 | 1 2 | 3 4 | 5 6 | 7 8      if the first is odd, or else
//              0 1 | 2 3 | 4 5 | 6 7 | 8 .
//
// The low half of a word is not taken out: its factor multiplies the whole word, and the factor of the high half makes
// up for that. Sums wrap around, so this is exact.
struct LumaWindow {
    ivec2 position;
    ivec2 taps[8];
    uint words[5];
    ivec2 ofWord[5];
    ivec2 ofHighHalf[5];
    ivec4 totals;
};

void placeColumns(inout LumaWindow w) {
    bool reversed = mirrored().x;
    int start = (w.position.x >> 8) - MIDDLE;
    int first = reversed ? 2 * HISTORY.width - 9 - start : start;
    int inOrder[10];
    inOrder[0] = 0;
    inOrder[9] = 0;
    UNROLLED(i, 8) inOrder[i + 1] = reversed ? w.taps[7 - i].x : w.taps[i].x;
    // Entry i + 1 is the left output pixel's tap for half i of the ten, and entry i the right one's.
    int shifted[11];
    shifted[0] = 0;
    shifted[10] = 0;
    UNROLLED(i, 9) shifted[i + 1] = (first & 1) == 1 ? inOrder[i] : inOrder[i + 1];

    UNROLLED(k, 5) {
        int word = (first >> 1) + k;
        ivec2 low = ivec2(shifted[2 * k + 1], shifted[2 * k]);
        ivec2 both = low + ivec2(shifted[2 * k + 2], shifted[2 * k + 1]);
        // Beyond an edge, both halves are the pixel at that edge.
        low = word < 0 ? both : word >= HISTORY.width ? ivec2(0) : low;
        w.words[k] = uint(clamp(word, 0, HISTORY.width - 1));
        w.ofWord[k] = low;
        w.ofHighHalf[k] = both - low * 0x10001;
    }
}

void addRow(inout LumaWindow w, int row) {
    uint first = firstWord(HISTORY, LUMAS) + uint(storedAt(w.position, row).y * HISTORY.width);
    ivec2 sums = ivec2(0);
    UNROLLED(k, 5) {
        int word = int(arenaWords[first + w.words[k]]);
        sums += w.ofWord[k] * word + w.ofHighHalf[k] * (word >> 16);
    }
    w.totals += rowTaps(w.taps, row).xxyy * shrink(sums, 12).xyxy;
}

ivec4 resampledLuma(ivec2 position) {
    LumaWindow w;
    w.position = position;
    w.taps = tapsAt(LUMA_FILTER, position & (PIXEL - 1));
    w.totals = ivec4(0);
    placeColumns(w);
    addRow(w, 0);
    addRow(w, 1);
    addRow(w, 2);
    addRow(w, 3);
    addRow(w, 4);
    addRow(w, 5);
    addRow(w, 6);
    addRow(w, 7);
    addRow(w, 8);
    return shrink(mirrored().x ? w.totals.yxwz : w.totals, 12);
}
