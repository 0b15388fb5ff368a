// A window's 3x3 convolution by Winograd's minimal filtering: 16 products for a square of 2x2 tokens, not 36. Along
// each axis, inputs d0..d3 and taps g0..g2 give the terms
//
//	m0 = (d0 - d2) * 2 g0            m1 = (d1 + d2) * (g0 + g1 + g2)
//	m3 = (d1 - d3) * 2 g2            m2 = (d2 - d1) * (g0 - g1 + g2)
//
// and m0 + m1 + m2 and m1 - m2 - m3 are twice the two results. In integers that is exact. After both axes the sums
// are four times the results, and a row's shift takes that away. A row whose terms would not fit 16 bits has steps four
// times as large instead, and no shift. The model's bound on sums keeps every partial sum within 2^30.

// A pair of channels of four squares that lie side by side.
typedef int16_t squares __attribute__((vector_size(16), aligned(4), may_alias));

INLINE squares input_term(int term, squares d0, squares d1, squares d2, squares d3) {
	switch (term) {
	case 0: return d0 - d2;
	case 1: return d1 + d2;
	case 2: return d2 - d1;
	default: return d1 - d3;
	}
}

// Returns twice the first or the second result along an axis.
INLINE ints result(int second, ints m0, ints m1, ints m2, ints m3) { return second ? m1 - m2 - m3 : m0 + m1 + m2; }

// Turns one pair of channels of a patch into the inputs of the terms, and copies the window's own tokens.
INLINE void transform(strip terms[TERMS][PAIRS], struct window *window, const packed patch[PATCH], int pair) {
	squares across[BORDERED][4];
	UNROLLED
	for (int y = 0; y < BORDERED; y++) {
		squares d[4];
		UNROLLED
		for (int x = 0; x < 4; x++) {
			d[x] = *(const squares *)&patch[in_patch(x, y)];
		}
		UNROLLED
		for (int term = 0; term < 4; term++) {
			across[y][term] = input_term(term, d[0], d[1], d[2], d[3]);
		}
		int own_row = y - 1;
		if (own_row >= 0 && own_row < WINDOW) {
			((squares *)window->inputs[own_row % 2 * 2][pair])[own_row / 2] = d[1];
			((squares *)window->inputs[own_row % 2 * 2 + 1][pair])[own_row / 2] = d[2];
		}
		if (y < 3 || y % 2 == 0) continue; // until a row of squares has all its four rows
		UNROLLED
		for (int term = 0; term < TERMS; term++) {
			int x = term % 4;
			squares both = input_term(term / 4, across[y - 3][x], across[y - 2][x], across[y - 1][x], across[y][x]);
			((squares *)terms[term][pair])[y / 2 - 1] = both;
		}
	}
}

FUNCTION void read_window(strip terms[TERMS][PAIRS], struct window *window, const struct stage *s, const uint8_t *arena,
                          int left, int top) {
	int tokens[PATCH];
	packed patch[PAIRS][PATCH] ALIGNED;
	find_patch(tokens, s->in, left, top);
	for (int i = 0; i < PATCH; i += STRIP) {
		read_tokens(s->format, &patch[0][i], PATCH, arena, s->in, tokens + i);
	}
	for (int pair = 0; pair < PAIRS; pair++) {
		transform(terms, window, patch[pair], pair);
	}
}

// Adds up the terms m of one row in a tile, which is a channel of the result, for the four tokens of each square.
INLINE void combine(struct window *window, const struct row_scales *rows, int channel, strip m[TERMS][ROWS], int row) {
	for (int g = 0; g < GROUP; g++) {
		ints down[2][4];
		UNROLLED
		for (int x = 0; x < 4; x++) {
			down[0][x] = result(0, m[x][row][g], m[4 + x][row][g], m[8 + x][row][g], m[12 + x][row][g]);
			down[1][x] = result(1, m[x][row][g], m[4 + x][row][g], m[8 + x][row][g], m[12 + x][row][g]);
		}
		UNROLLED
		for (int part = 0; part < STRIPS; part++) {
			const ints *across = down[part / 2];
			ints sum = result(part % 2, across[0], across[1], across[2], across[3]);
			window->residual[part][channel][g] = (sum >> rows->shift[channel]) + rows->bias[channel];
		}
	}
}

// Fills a window with its inputs, and with their convolution as its residual.
FUNCTION void convolve(struct window *window, const struct stage *s, const struct block_weights *w,
                       const uint8_t *arena, int left, int top) {
	strip terms[TERMS][PAIRS] ALIGNED;
	read_window(terms, window, s, arena, left, top);
	for (int first = 0; first < CHANNELS; first += ROWS) {
		strip m[TERMS][ROWS];
		for (int term = 0; term < TERMS; term++) {
			multiply(m[term], dense(w->winograd.terms[term] + first * CHANNELS, ROWS, CHANNELS), terms[term]);
		}
		for (int row = 0; row < ROWS; row++) {
			combine(window, &w->winograd.rows, first + row, m, row);
		}
	}
}
