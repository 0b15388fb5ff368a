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

INLINE void read_area(struct area *a, const struct stage *s, const uint8_t *arena, struct grid g, int x, int y, int border) {
	int token = a->token = s->token, bytes = s->depth / 2;
	for (int row = REACH - border; row < REACH + token + border; row++) {
		const uint8_t *pixels = arena + g.offset + mirror(y * token + row - REACH, g.height) * g.width * bytes;
		for (int place = 0; place < token; place++) {
			for (int i = 0; i < STRIP + 2 * REACH / token; i++) {
				const uint8_t *p = pixels + mirror((x + i) * token + place - REACH, g.width) * bytes;
				UNROLLED for (int c = 0; c < 3; c++) {
					a->samples[row][place][c][i] = bytes == 4 ? p[c] : p[2 * c] << 8 | p[2 * c + 1];
				}
			}
		}
	}
}

// Returns the pixel (dx, dy) from the first pixel of each token in the strip's vector g.
INLINE struct colour pixel(const struct area *a, int g, int dx, int dy) {
	int column = dx + REACH, shift = a->token - 1;
	struct colour p;
	UNROLLED for (int c = 0; c < 3; c++) p.c[c] = load(&a->samples[dy + REACH][column & shift][c][g * LANES + (column >> shift)]);
	return p;
}

INLINE struct colour opponent(struct colour p) {
	ints r = p.c[0], g = p.c[1], b = p.c[2];
	return (struct colour){{r + 2 * g + b, 2 * (r - b), 2 * g - r - b}};
}

FUNCTION void gather(const struct stage *s, const struct linear_weights *w, uint8_t *arena, int x, int y) {
	struct area area;
	read_area(&area, s, arena, s->in, x, y, 1);
	enum { MAX_FEATURES = 3 * (MAX_TOKEN + 2) * (MAX_TOKEN + 2) };
	int side = s->token + 2, count = 3 * side * side;
	float widen = s->depth == 8 ? 257 : 1;
	strip in[MAX_FEATURES / 2], sums[CHANNELS];
	for (int g = 0; g < GROUP; g++) {
		ints features[MAX_FEATURES + 1], *next = features;
		struct colour first = opponent(pixel(&area, g, 0, 0));
		for (int dy = -1; dy <= s->token; dy++) {
			for (int dx = -1; dx <= s->token; dx++) {
				struct colour p = opponent(pixel(&area, g, dx, dy));
				UNROLLED for (int c = 0; c < 3; c++) {
					*next++ = dx || dy ? feature(to_floats(p.c[c] - first.c[c]) * widen, 0x1p16f)
					                   : feature(to_floats(p.c[c]) * widen - (c ? 0 : 0x1p17f), 0x1p18f);
				}
			}
		}
		*next = all(0);
		for (int i = 0; i < count; i += 2) in[i / 2][g] = to_pairs(features[i], features[i + 1]);
	}
	apply(sums, s->gather_bias, dense(w->matrix, CHANNELS, count), in);
	write_row(s->format, arena, s->out, x, y, 1, sums);
}

// Catmull-Rom, in 128ths, for the first or second output pixel of the middle one of five.
INLINE ints interpolate(const ints v[5], int second) {
	return second ? -9 * v[1] + 111 * v[2] + 29 * v[3] - 3 * v[4] : -3 * v[0] + 29 * v[1] + 111 * v[2] - 9 * v[3];
}

// What the head takes from the 5x5 pixels around an input pixel.
struct surround {
	struct colour base[4]; // of each output pixel
	struct colour limit;   // of the correction
};

INLINE void survey(struct surround *to, const struct area *a, int g, int dx, int dy) {
	struct colour low = opponent(pixel(a, g, dx, dy)), high = low;
	ints across[3][2][5];
	for (int row = 0; row < 5; row++) {
		ints samples[3][5];
		UNROLLED for (int i = 0; i < 5; i++) {
			struct colour p = pixel(a, g, dx + i - REACH, dy + row - REACH), o = opponent(p);
			UNROLLED for (int c = 0; c < 3; c++) {
				samples[c][i] = p.c[c];
				low.c[c] = min_ints(low.c[c], o.c[c]);
				high.c[c] = max_ints(high.c[c], o.c[c]);
			}
		}
		UNROLLED for (int i = 0; i < 6; i++) across[i / 2][i % 2][row] = interpolate(samples[i / 2], i % 2);
	}
	UNROLLED for (int c = 0; c < 3; c++) {
		to->limit.c[c] = (high.c[c] - low.c[c]) << 10;
		UNROLLED for (int o = 0; o < 4; o++) to->base[o].c[c] = interpolate(across[c][o % 2], o / 2);
	}
}

INLINE ints within(ints x, ints low, ints high) { return min_ints(max_ints(x, low), high); }

// Adds the network's three sums for an output pixel to its interpolation.
INLINE struct colour correct(struct colour base, struct colour limit, const strip *sums, int g, int white) {
	ints d[3];
	UNROLLED for (int c = 0; c < 3; c++) {
		ints fraction = within(sums[c][g] >> 3, all(-32768), all(32768));
		d[c] = within(fraction * white >> 3, -limit.c[c], limit.c[c]);
	}
	struct colour out = {{d[0] + d[1] - d[2], d[0] + d[2], d[0] - d[1] - d[2]}};
	UNROLLED for (int c = 0; c < 3; c++) out.c[c] = within(((base.c[c] >> 2) + out.c[c] + 2048) >> 12, all(0), all(white));
	return out;
}

INLINE ints big_endian(ints sample) { return sample >> 8 | (sample & 0xff) << 8; }

// Stores a vector of opaque pixels that lie step apart along a row, as far as they are in the picture.
INLINE void write_pixels(uint8_t *arena, struct grid g, int depth, int x, int y, int step, struct colour p) {
	pair *row = (pair *)(arena + g.offset) + y * g.width * depth / 8;
	if (depth == 8) {
		ints rgba = to_pairs(p.c[0] | p.c[1] << 8, p.c[2] | 0xff00);
		for (int lane = 0; lane < LANES && x < g.width; lane++, x += step) row[x] = rgba[lane];
		return;
	}
	ints rg = to_pairs(big_endian(p.c[0]), big_endian(p.c[1])), ba = to_pairs(big_endian(p.c[2]), all(0xffff));
	for (int lane = 0; lane < LANES && x < g.width; lane++, x += step) {
		row[2 * x] = rg[lane];
		row[2 * x + 1] = ba[lane];
	}
}

FUNCTION void head(const struct stage *s, const struct linear_weights *w, uint8_t *arena, int x, int y) {
	struct area area;
	strip in[PAIRS], sums[16]; // 12 rows, and what rounds them up to ROWS
	read_area(&area, s, arena, s->skip, x, y, REACH);
	read_row(s->format, in, arena, s->in, x, y, 1);
	for (int i = 0; i < s->token * s->token; i++) {
		int dx = i % s->token, dy = i / s->token, top = 2 * (y * s->token + dy);
		if (top >= s->out.height) return;
		apply(sums, w->bias + 12 * i, dense(w->matrix + 12 * i * CHANNELS, 12, CHANNELS), in);
		for (int g = 0; g < GROUP; g++) {
			struct surround around;
			survey(&around, &area, g, dx, dy);
			int left = 2 * ((x + g * LANES) * s->token + dx);
			for (int o = 0; o < 4; o++) {
				struct colour p = correct(around.base[o], around.limit, sums + 3 * o, g, (1 << s->depth) - 1);
				write_pixels(arena, s->out, s->depth, left + o % 2, top + o / 2, 2 * s->token, p);
			}
		}
	}
}
