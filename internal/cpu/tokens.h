// Moves tokens between the arena, where a token's codes lie together, and vectors, where a lane is a token.

enum {
	CODE_WORDS = CHANNELS / 4,   // of four codes each, in a token
	CODE_QUADS = CODE_WORDS / 4, // in a token
};

// Returns the index that i stands for on an axis of n places, whose edges mirror.
INLINE int mirror(int i, int n) {
	if (i < 0) i = -1 - i;
	if (i < n) return i;
	i %= 2 * n;
	return i < n ? i : 2 * n - 1 - i;
}

// Transposes 4x4 words.
INLINE void transpose(quad v[4]) {
	UNROLLED
	for (int round = 0; round < 2; round++) {
		quad a = v[0], b = v[1], c = v[2], d = v[3];
		v[0] = (quad){a[0], c[0], a[1], c[1]};
		v[1] = (quad){a[2], c[2], a[3], c[3]};
		v[2] = (quad){b[0], d[0], b[1], d[1]};
		v[3] = (quad){b[2], d[2], b[3], d[3]};
	}
}

// Reads the codes of four of a grid's tokens, given by number. Each word of a token goes stride words after the one
// before, beside the same word of the other three.
INLINE void read_codes(packed *to, int stride, const uint8_t *arena, struct grid grid, const int tokens[4]) {
	const quad(*from)[CODE_QUADS] = (const void *)(arena + grid.offset);
	UNROLLED
	for (int half = 0; half < CODE_QUADS; half++) {
		quad v[4] = {from[tokens[0]][half], from[tokens[1]][half], from[tokens[2]][half], from[tokens[3]][half]};
		transpose(v);
		UNROLLED
		for (int i = 0; i < 4; i++) {
			*(quad *)(to + (4 * half + i) * stride) = v[i];
		}
	}
}

// Rounds a token's sums, and returns their codes.
FUNCTION void encode_strip(struct format f, strip codes[CODE_WORDS], const strip *sums) {
	for (int word = 0; word < CODE_WORDS; word++) {
		for (int g = 0; g < GROUP; g++) {
			ints four = all(0);
			UNROLLED
			for (int i = 0; i < 4; i++) {
				four |= shift_left(encode(f, sums[4 * word + i][g]), 8 * i);
			}
			codes[word][g] = four;
		}
	}
}

// Where the tokens of a strip lie in a grid: step apart each way, in rows of some length that start at (left, top).
struct places {
	int left, top, step, length;
};

// Rounds a strip of sums and stores the tokens that lie in the grid.
INLINE void write_tokens(struct format f, uint8_t *arena, struct grid grid, struct places at, const strip *sums) {
	quad(*to)[CODE_QUADS] = (void *)(arena + grid.offset);
	strip codes[CODE_WORDS];
	encode_strip(f, codes, sums);
	for (int first = 0; first < STRIP; first += 4) {
		int y = at.top + first / at.length * at.step;
		if (y < 0 || y >= grid.height) continue;
		UNROLLED
		for (int half = 0; half < CODE_QUADS; half++) {
			quad v[4];
			UNROLLED
			for (int i = 0; i < 4; i++) {
				v[i] = ((const quad *)codes[4 * half + i])[first / 4];
			}
			transpose(v);
			UNROLLED
			for (int i = 0; i < 4; i++) {
				int x = at.left + (first % at.length + i) * at.step;
				if (x >= 0 && x < grid.width) to[y * grid.width + x][half] = v[i];
			}
		}
	}
}
