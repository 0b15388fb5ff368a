// Moves tokens between the arena, where a token's codes lie together, and vectors, where a lane is a token.

enum {
	PAIRS = CHANNELS / 2,
	WORDS = CHANNELS / 4, // of codes in a token
};

INLINE int mirror(int i, int n) {
	if (i < 0) i = -1 - i;
	if (i < n) return i;
	i %= 2 * n;
	return i < n ? i : 2 * n - 1 - i;
}

INLINE void transpose(quad v[4]) {
	UNROLLED for (int round = 0; round < 2; round++) {
		quad a = v[0], b = v[1], c = v[2], d = v[3];
		v[0] = (quad){a[0], c[0], a[1], c[1]};
		v[1] = (quad){a[2], c[2], a[3], c[3]};
		v[2] = (quad){b[0], d[0], b[1], d[1]};
		v[3] = (quad){b[2], d[2], b[3], d[3]};
	}
}

// Decodes a strip of a grid's tokens, given by number, into pairs of activations. Each strip goes stride pairs after the
// one before.
FUNCTION void read_tokens(struct format f, pair *to, int stride, const uint8_t *arena, struct grid g, const int tokens[STRIP]) {
	const quad(*from)[WORDS / 4] = (const void *)(arena + g.offset);
	strip codes[WORDS];
	for (int first = 0; first < STRIP; first += 4) {
		UNROLLED for (int half = 0; half < WORDS / 4; half++) {
			quad v[4];
			UNROLLED for (int i = 0; i < 4; i++) v[i] = from[tokens[first + i]][half];
			transpose(v);
			UNROLLED for (int i = 0; i < 4; i++) ((quad *)codes[4 * half + i])[first / 4] = v[i];
		}
	}
	for (int q = 0; q < WORDS; q++) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			ints four = codes[q][g];
			store(to + 2 * q * stride + g * LANES, to_pairs(decode(f, four), decode(f, four >> 8)));
			store(to + (2 * q + 1) * stride + g * LANES, to_pairs(decode(f, four >> 16), decode(f, four >> 24)));
		}
	}
}

// Decodes a strip of tokens that lie step apart along a row, mirrored into the grid.
INLINE void read_row(struct format f, strip *to, const uint8_t *arena, struct grid g, int x, int y, int step) {
	int tokens[STRIP], row = mirror(y, g.height) * g.width;
	for (int i = 0; i < STRIP; i++) tokens[i] = row + mirror(x + i * step, g.width);
	read_tokens(f, (pair *)to, STRIP, arena, g, tokens);
}

// Rounds a strip of sums and stores the tokens that lie in the grid. They are step apart each way, in rows of the given
// length.
INLINE void write_tokens(struct format f, uint8_t *arena, struct grid g, int left, int top, int step, int length, const strip *sums) {
	quad(*to)[WORDS / 4] = (void *)(arena + g.offset);
	strip codes[WORDS];
	for (int q = 0; q < WORDS; q++) {
		for (int v = 0; v < GROUP; v++) {
			ints four = {0};
			UNROLLED for (int i = 0; i < 4; i++) four |= shift_left(encode(f, sums[4 * q + i][v]), 8 * i);
			codes[q][v] = four;
		}
	}
	for (int first = 0; first < STRIP; first += 4) {
		int y = top + first / length * step;
		if (y < 0 || y >= g.height) continue;
		UNROLLED for (int half = 0; half < WORDS / 4; half++) {
			quad v[4];
			UNROLLED for (int i = 0; i < 4; i++) v[i] = ((const quad *)codes[4 * half + i])[first / 4];
			transpose(v);
			UNROLLED for (int i = 0; i < 4; i++) {
				int x = left + (first % length + i) * step;
				if (x >= 0 && x < g.width) to[y * g.width + x][half] = v[i];
			}
		}
	}
}

FUNCTION void write_row(struct format f, uint8_t *arena, struct grid g, int x, int y, int step, const strip *sums) {
	write_tokens(f, arena, g, x, y, step, STRIP, sums);
}
