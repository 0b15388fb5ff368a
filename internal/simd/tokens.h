// Moves tokens between the arena, where a token's codes lie together, and vectors, where a lane is a token.

enum { QUADS = CHANNELS / 4 }; // 32-bit words of codes in a token

INLINE int mirror(int i, int n) {
	if (i < 0) i = -1 - i;
	if (i < n) return i;
	i %= 2 * n;
	return i < n ? i : 2 * n - 1 - i;
}

// Returns the token at a position, mirrored into the grid.
INLINE const uint8_t *token_at(const uint8_t *arena, struct grid g, int x, int y) {
	return arena + g.offset + (mirror(y, g.height) * g.width + mirror(x, g.width)) * CHANNELS;
}

// Decodes a vector of tokens into pairs of activations. Each vector goes stride pairs after the one before.
FUNCTION void read_tokens(pair *to, int stride, const uint8_t *const tokens[LANES]) {
	for (int q = 0; q < QUADS; q++) {
		ints codes = {0};
		UNROLLED for (int lane = 0; lane < LANES; lane++) codes[lane] = ((const pair *)tokens[lane])[q];
		store(to + 2 * q * stride, to_pairs(decode(codes), decode(codes >> 8)));
		store(to + (2 * q + 1) * stride, to_pairs(decode(codes >> 16), decode(codes >> 24)));
	}
}

// Decodes a strip of tokens that lie step apart along a row.
INLINE void read_row(strip *to, const uint8_t *arena, struct grid g, int x, int y, int step) {
	for (int first = 0; first < STRIP; first += LANES) {
		const uint8_t *tokens[LANES];
		for (int lane = 0; lane < LANES; lane++) tokens[lane] = token_at(arena, g, x + (first + lane) * step, y);
		read_tokens((pair *)to + first, STRIP, tokens);
	}
}

// Rounds a strip of sums and stores the tokens that lie in the grid. They are step apart, in rows of the given length.
INLINE void write_tokens(uint8_t *arena, struct grid g, int left, int top, int step, int length, const strip *sums) {
	pair codes[QUADS][STRIP] ALIGNED;
	for (int q = 0; q < QUADS; q++) {
		for (int v = 0; v < GROUP; v++) {
			ints quad = {0};
			UNROLLED for (int i = 0; i < 4; i++) quad |= shift_left(encode(sums[4 * q + i][v]), 8 * i);
			store(&codes[q][v * LANES], quad);
		}
	}
	for (int i = 0; i < STRIP; i++) {
		int x = left + i % length * step, y = top + i / length;
		if (x < 0 || y < 0 || x >= g.width || y >= g.height) continue;
		pair *token = (pair *)(arena + g.offset) + (y * g.width + x) * QUADS;
		UNROLLED for (int q = 0; q < QUADS; q++) token[q] = codes[q][i];
	}
}

FUNCTION void write_row(uint8_t *arena, struct grid g, int x, int y, int step, const strip *sums) {
	write_tokens(arena, g, x, y, step, STRIP, sums);
}
