// A window's 3x3 convolution by Winograd's minimal filtering: 16 products for a square of 2x2 tokens, not 36. Along
// each axis, inputs d0..d3 and taps g0..g2 give the terms
//
//	m0 = (d0 - d2) * 2 g0            m1 = (d1 + d2) * (g0 + g1 + g2)
//	m3 = (d1 - d3) * 2 g2            m2 = (d2 - d1) * (g0 - g1 + g2)
//
// and m0 + m1 + m2 and m1 - m2 - m3 are twice the two results. In integers that is exact. After both axes the sums
// are four times the results, and conv_shift takes that away. A row whose terms would not fit 16 bits has steps four
// times as large instead, and no shift. The model's bound on sums keeps every partial sum within 2^30.
//
// A lane is one of the window's 4x4 squares. So strip s of a window holds the token (s % 2, s / 2) of every square.

enum {
	STRIPS = UNIT / STRIP, // in a window
	BORDERED = WINDOW + 2,
	PATCH = (BORDERED * BORDERED + STRIP - 1) / STRIP * STRIP, // tokens that a window reads, in whole strips
};

// A pair of channels of four squares that lie side by side.
typedef int16_t squares __attribute__((vector_size(16), aligned(4), may_alias));

struct convolution_input {
	strip terms[TERMS][PAIRS];
	strip centres[STRIPS][PAIRS];
};

// Decodes the window and its border, row by row. Each row has its even columns first.
INLINE void read_patch(struct format f, pair patch[PAIRS][PATCH], const uint8_t *arena, struct grid in, int left, int top) {
	int tokens[PATCH] = {0}, columns[BORDERED];
	for (int x = 0; x < BORDERED; x++) columns[x % 2 * BORDERED / 2 + x / 2] = mirror(left - 1 + x, in.width);
	for (int y = 0; y < BORDERED; y++) {
		int row = mirror(top - 1 + y, in.height) * in.width;
		UNROLLED for (int x = 0; x < BORDERED; x++) tokens[y * BORDERED + x] = row + columns[x];
	}
	for (int i = 0; i < PATCH; i += STRIP) read_tokens(f, &patch[0][i], PATCH, arena, in, tokens + i);
}

INLINE squares input_term(int term, squares d0, squares d1, squares d2, squares d3) {
	return term == 0 ? d0 - d2 : term == 1 ? d1 + d2 : term == 2 ? d2 - d1 : d1 - d3;
}

INLINE ints output(int second, ints m0, ints m1, ints m2, ints m3) { return second ? m1 - m2 - m3 : m0 + m1 + m2; }

FUNCTION void read_window(struct format f, struct convolution_input *to, const uint8_t *arena, struct grid in, int left, int top) {
	pair patch[PAIRS][PATCH] ALIGNED;
	read_patch(f, patch, arena, in, left, top);
	for (int c = 0; c < PAIRS; c++) {
		squares across[BORDERED][4];
		UNROLLED for (int y = 0; y < BORDERED; y++) {
			squares d[4];
			UNROLLED for (int x = 0; x < 4; x++) d[x] = *(squares *)&patch[c][y * BORDERED + x % 2 * BORDERED / 2 + x / 2];
			UNROLLED for (int j = 0; j < 4; j++) across[y][j] = input_term(j, d[0], d[1], d[2], d[3]);
			UNROLLED for (int x = 0; x < 2; x++) {
				if (y >= 1 && y <= WINDOW) ((squares *)to->centres[(y - 1) % 2 * 2 + x][c])[(y - 1) / 2] = d[1 + x];
			}
			if (y < 3 || y % 2 == 0) continue; // until a row of squares has all its four rows
			UNROLLED for (int t = 0; t < TERMS; t++) {
				((squares *)to->terms[t][c])[y / 2 - 1] =
					input_term(t / 4, across[y - 3][t % 4], across[y - 2][t % 4], across[y - 1][t % 4], across[y][t % 4]);
			}
		}
	}
}

// r = x + act(conv3x3(x))
FUNCTION void convolve(struct format f, strip r[STRIPS][CHANNELS], const struct block_weights *w, const struct convolution_input *x) {
	for (int first = 0; first < CHANNELS; first += ROWS) {
		strip m[TERMS][ROWS];
		for (int t = 0; t < TERMS; t++) {
			apply(m[t], no_bias, dense(w->conv[t] + first * CHANNELS, ROWS, CHANNELS), x->terms[t]);
		}
		for (int i = 0; i < ROWS; i++) {
			for (int g = 0; g < GROUP; g++) {
				ints down[2][4];
				UNROLLED for (int j = 0; j < 4; j++) {
					UNROLLED for (int y = 0; y < 2; y++) {
						down[y][j] = output(y, m[j][i][g], m[4 + j][i][g], m[8 + j][i][g], m[12 + j][i][g]);
					}
				}
				UNROLLED for (int s = 0; s < STRIPS; s++) {
					const ints *row = down[s / 2];
					r[s][first + i][g] = (output(s % 2, row[0], row[1], row[2], row[3]) >> w->conv_shift[first + i]) + w->conv_bias[first + i];
				}
			}
		}
	}
	for (int s = 0; s < STRIPS; s++) {
		floats a[CHANNELS][GROUP];
		activate(a, r[s]);
		for (int c = 0; c < CHANNELS; c += 2) {
			UNROLLED for (int g = 0; g < GROUP; g++) {
				ints centre = x->centres[s][c / 2][g];
				UNROLLED for (int i = 0; i < 2; i++) r[s][c + i][g] = residual(f, unpair(centre, i), a[c + i][g]);
			}
		}
	}
}
