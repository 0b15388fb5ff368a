// Gather and head, for the strip of tokens that starts at (x, y).

enum {
	MAX_TOKEN = 2,
	REACH = 2, // pixels around a token that the head reads; the gather reads one
	SIDE = MAX_TOKEN + 2 * REACH,
};

// The pixels around a strip of tokens. Columns are dealt out by their place in a token, so that a lane is a token.
struct area {
	int token;
	int32_t samples[SIDE][MAX_TOKEN][3][STRIP + 2 * REACH];
};

struct colour {
	ints c[3];
};

// Reads the pixels of a strip's tokens from a grid, with a border of at most REACH.
INLINE void read_area(struct area *a, const struct stage *s, const uint8_t *arena, struct grid g, int x, int y,
                      int border) {
	int token = s->token;
	int pixel_bytes = s->depth / 2;
	a->token = token;
	for (int row = REACH - border; row < REACH + token + border; row++) {
		const uint8_t *pixels = arena + g.offset + mirror(y * token + row - REACH, g.height) * g.width * pixel_bytes;
		for (int place = 0; place < token; place++) {
			for (int i = 0; i < STRIP + 2 * REACH / token; i++) {
				const uint8_t *p = pixels + mirror((x + i) * token + place - REACH, g.width) * pixel_bytes;
				UNROLLED
				for (int c = 0; c < 3; c++) {
					a->samples[row][place][c][i] = pixel_bytes == 4 ? p[c] : p[2 * c] << 8 | p[2 * c + 1];
				}
			}
		}
	}
}

// Returns the pixel (dx, dy) from the first pixel of each token in the strip's vector g.
INLINE struct colour pixel(const struct area *a, int g, int dx, int dy) {
	// A token is 1 or 2 pixels wide, so this is the remainder and the quotient, without a division.
	int place = (dx + REACH) & (a->token - 1);
	int tokens_along = (dx + REACH) >> (a->token - 1);
	struct colour p;
	UNROLLED
	for (int c = 0; c < 3; c++) {
		p.c[c] = load(&a->samples[dy + REACH][place][c][g * LANES + tokens_along]);
	}
	return p;
}

// Returns four times a pixel's brightness, and two differences of colour.
INLINE struct colour opponent(struct colour p) {
	ints r = p.c[0], g = p.c[1], b = p.c[2];
	return (struct colour){{r + 2 * g + b, 2 * (r - b), 2 * g - r - b}};
}

// Gives the features of the strip's vector g: each token's first pixel as it is, and the others as differences from it.
INLINE void find_features(ints *features, const struct stage *s, const struct area *area, int g) {
	float widen = s->depth == 8 ? 257 : 1; // to 16 bits
	struct colour first = opponent(pixel(area, g, 0, 0));
	for (int dy = -1; dy <= s->token; dy++) {
		for (int dx = -1; dx <= s->token; dx++) {
			struct colour p = opponent(pixel(area, g, dx, dy));
			UNROLLED
			for (int c = 0; c < 3; c++) {
				if (dx || dy) {
					*features++ = feature(to_floats(p.c[c] - first.c[c]) * widen, 0x1p16f);
				} else {
					float middle = c == 0 ? 0x1p17f : 0;
					*features++ = feature(to_floats(p.c[c]) * widen - middle, 0x1p18f);
				}
			}
		}
	}
}

FUNCTION void gather(const struct stage *s, const struct linear_weights *w, uint8_t *arena, int x, int y) {
	enum { MAX_FEATURES = 3 * (MAX_TOKEN + 2) * (MAX_TOKEN + 2) };
	struct area area;
	read_area(&area, s, arena, s->in, x, y, 1);
	int count = 3 * (s->token + 2) * (s->token + 2);
	strip in[MAX_FEATURES / 2];
	for (int g = 0; g < GROUP; g++) {
		ints features[MAX_FEATURES + 1];
		find_features(features, s, &area, g);
		features[count] = all(0); // fills the last pair of an odd count
		for (int i = 0; i < count; i += 2) {
			in[i / 2][g] = to_pairs(features[i], features[i + 1]);
		}
	}
	strip sums[CHANNELS];
	apply(sums, s->gather_bias, dense(w->matrix, CHANNELS, count), in);
	write_row(s->format, arena, s->out, x, y, 1, sums);
}

// Catmull-Rom, in 128ths, for the first or second output pixel of the middle one of five.
INLINE ints interpolate(const ints v[5], int second) {
	return second ? -9 * v[1] + 111 * v[2] + 29 * v[3] - 3 * v[4] : -3 * v[0] + 29 * v[1] + 111 * v[2] - 9 * v[3];
}

// What the head takes from the 5x5 pixels around an input pixel.
struct surround {
	struct colour base[4]; // the interpolation of each output pixel
	struct colour limit;   // of the correction: the range of those pixels
};

INLINE void survey(struct surround *to, const struct area *a, int g, int dx, int dy) {
	struct colour low = opponent(pixel(a, g, dx, dy));
	struct colour high = low;
	ints across[3][2][5]; // by channel, output column and input row
	for (int row = 0; row < 5; row++) {
		ints samples[3][5];
		UNROLLED
		for (int i = 0; i < 5; i++) {
			struct colour rgb = pixel(a, g, dx + i - REACH, dy + row - REACH);
			struct colour opposed = opponent(rgb);
			UNROLLED
			for (int c = 0; c < 3; c++) {
				samples[c][i] = rgb.c[c];
				low.c[c] = min_ints(low.c[c], opposed.c[c]);
				high.c[c] = max_ints(high.c[c], opposed.c[c]);
			}
		}
		UNROLLED
		for (int c = 0; c < 3; c++) {
			across[c][0][row] = interpolate(samples[c], 0);
			across[c][1][row] = interpolate(samples[c], 1);
		}
	}
	UNROLLED
	for (int c = 0; c < 3; c++) {
		to->limit.c[c] = (high.c[c] - low.c[c]) << 10;
		UNROLLED
		for (int output = 0; output < 4; output++) {
			to->base[output].c[c] = interpolate(across[c][output % 2], output / 2);
		}
	}
}

INLINE ints within(ints x, ints low, ints high) { return min_ints(max_ints(x, low), high); }

// Adds the network's three sums for an output pixel to its interpolation, in 4096ths of a level.
INLINE struct colour correct(struct colour base, struct colour limit, const strip *sums, int g, int white) {
	ints d[3];
	UNROLLED
	for (int c = 0; c < 3; c++) {
		ints fraction = within(sums[c][g] >> 3, all(-32768), all(32768));
		d[c] = within(fraction * white >> 3, -limit.c[c], limit.c[c]);
	}
	struct colour out = {{d[0] + d[1] - d[2], d[0] + d[2], d[0] - d[1] - d[2]}};
	UNROLLED
	for (int c = 0; c < 3; c++) {
		out.c[c] = within(((base.c[c] >> 2) + out.c[c] + 2048) >> 12, all(0), all(white));
	}
	return out;
}

INLINE ints big_endian(ints sample) { return sample >> 8 | (sample & 0xff) << 8; }

// Stores a vector of opaque pixels that lie step apart along a row, as far as they are in the picture.
INLINE void write_pixels(uint8_t *arena, struct grid g, int depth, int x, int y, int step, struct colour p) {
	packed *row = (packed *)(arena + g.offset) + y * g.width * depth / 8;
	if (depth == 8) {
		ints rgba = to_pairs(p.c[0] | p.c[1] << 8, p.c[2] | 0xff00);
		for (int lane = 0; lane < LANES && x < g.width; lane++, x += step) {
			row[x] = rgba[lane];
		}
		return;
	}
	ints red_green = to_pairs(big_endian(p.c[0]), big_endian(p.c[1]));
	ints blue_alpha = to_pairs(big_endian(p.c[2]), all(0xffff));
	for (int lane = 0; lane < LANES && x < g.width; lane++, x += step) {
		row[2 * x] = red_green[lane];
		row[2 * x + 1] = blue_alpha[lane];
	}
}

FUNCTION void head(const struct stage *s, const struct linear_weights *w, uint8_t *arena, int x, int y) {
	enum { PIXEL_ROWS = 4 * 3 }; // of the matrix, for the output pixels of one input pixel
	struct area area;
	read_area(&area, s, arena, s->skip, x, y, REACH);
	strip in[PAIRS];
	read_row(s->format, in, arena, s->in, x, y, 1);
	int white = (1 << s->depth) - 1;
	for (int i = 0; i < s->token * s->token; i++) {
		int dx = i % s->token;
		int dy = i / s->token;
		int top = 2 * (y * s->token + dy);
		if (top >= s->out.height) return;
		strip sums[(PIXEL_ROWS + ROWS - 1) / ROWS * ROWS];
		apply(sums, w->bias + i * PIXEL_ROWS, dense(w->matrix + i * PIXEL_ROWS * CHANNELS, PIXEL_ROWS, CHANNELS), in);
		for (int g = 0; g < GROUP; g++) {
			struct surround around;
			survey(&around, &area, g, dx, dy);
			int left = 2 * ((x + g * LANES) * s->token + dx);
			for (int output = 0; output < 4; output++) {
				struct colour p = correct(around.base[output], around.limit, sums + 3 * output, g, white);
				write_pixels(arena, s->out, s->depth, left + output % 2, top + output / 2, 2 * s->token, p);
			}
		}
	}
}
