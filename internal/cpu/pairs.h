// Tokens as pairs of 16-bit activations, which hold either format.

enum { PAIRS = CHANNELS / 2 };

// Returns one channel of activations that lie in pairs.
INLINE ints unpair(ints pairs, int channel) { return unpack(pairs, channel); }

// Decodes a strip of a grid's tokens, given by number. Each pair of channels goes stride words after the one before.
FUNCTION void read_tokens(struct format f, packed *to, int stride, const uint8_t *arena, struct grid grid,
                          const int tokens[STRIP]) {
	strip codes[CODE_WORDS];
	for (int first = 0; first < STRIP; first += 4) {
		read_codes((packed *)codes + first, STRIP, arena, grid, tokens + first);
	}
	for (int word = 0; word < CODE_WORDS; word++) {
		EACH_VECTOR (g) {
			ints four = codes[word][g];
			packed *first_pair = to + 2 * word * stride + g * LANES;
			store(first_pair, to_pairs(decode(f, four), decode(f, four >> 8)));
			store(first_pair + stride, to_pairs(decode(f, four >> 16), decode(f, four >> 24)));
		}
	}
}

// Decodes a strip of tokens that lie step apart along a row, mirrored into the grid.
INLINE void read_row(struct format f, strip *to, const uint8_t *arena, struct grid grid, int x, int y, int step) {
	int row = mirror(y, grid.height) * grid.width;
	int tokens[STRIP];
	for (int i = 0; i < STRIP; i++) {
		tokens[i] = row + mirror(x + i * step, grid.width);
	}
	read_tokens(f, (packed *)to, STRIP, arena, grid, tokens);
}

// Rounds a strip of sums, and stores it as tokens that lie step apart along a row.
FUNCTION void write_row(struct format f, uint8_t *arena, struct grid grid, int x, int y, int step, const strip *sums) {
	write_tokens(f, arena, grid, (struct places){x, y, step, STRIP}, sums);
}
