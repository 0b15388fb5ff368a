// A window's 3x3 convolution in bytes, as one product of 9 * CHANNELS columns. The terms of winograd.h would not fit
// bytes, and in 16 bits they cost more than this.

// The 4x4 tokens round each square. They are kept once for the squares' left column of tokens and once for the right
// one, three tokens wide, so that the nine taps of any strip lie one after another.
struct neighbours {
	strip at[2][4][3][TOKEN_WORDS];
};

// Copies the token (x, y) of the 4x4 round each square, from one word of a patch.
INLINE void spread(strip to, const packed patch[PATCH], int x, int y) {
	UNROLLED
	for (int row = 0; row < WINDOW / 2; row++) {
		((quad *)to)[row] = *(const quad *)&patch[in_patch(x, 2 * row + y)];
	}
}

FUNCTION void read_window(struct neighbours *to, const struct stage *s, const uint8_t *arena, int left, int top) {
	int tokens[PATCH];
	packed patch[TOKEN_WORDS][PATCH] ALIGNED;
	find_patch(tokens, s->in, left, top);
	// In format 2, a code is its activation.
	for (int i = 0; i < BORDERED * BORDERED; i += 4) {
		read_codes(&patch[0][i], PATCH, arena, s->in, tokens + i);
	}
	for (int word = 0; word < TOKEN_WORDS; word++) {
		for (int i = 0; i < BORDERED * BORDERED; i += LANES) {
			store(&patch[word][i], offset_by(load(&patch[word][i]), ACTIVATION_OFFSET));
		}
	}
	for (int word = 0; word < TOKEN_WORDS; word++) {
		UNROLLED
		for (int y = 0; y < 4; y++) {
			UNROLLED
			for (int x = 0; x < 3; x++) {
				spread(to->at[0][y][x][word], patch[word], x, y);
				spread(to->at[1][y][x][word], patch[word], x + 1, y);
			}
		}
	}
}

// Fills a window with its inputs, and with their convolution as its residual.
FUNCTION void convolve(struct window *window, const struct stage *s, const struct block_weights *w,
                       const uint8_t *arena, int left, int top) {
	struct neighbours neighbours ALIGNED;
	read_window(&neighbours, s, arena, left, top);
	const struct row_scales *rows = &w->convolution.rows;
	struct matrix weights = dense(w->convolution.weights, CHANNELS, TAPS * CHANNELS);
	for (int part = 0; part < STRIPS; part++) {
		const strip *taps = (const strip *)neighbours.at[part % 2] + part / 2 * 3 * TOKEN_WORDS;
		product(window->residual[part], WITH_BIAS | WITH_SHIFT, rows->bias, rows->shift, weights, taps);
		const strip *centre = taps + TAPS / 2 * TOKEN_WORDS;
		for (int word = 0; word < TOKEN_WORDS; word++) {
			EACH_VECTOR (g) {
				window->inputs[part][word][g] = offset_by(centre[word][g], -ACTIVATION_OFFSET);
			}
		}
	}
}
