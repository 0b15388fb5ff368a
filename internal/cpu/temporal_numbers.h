// The integers, layouts and filters of package reference/temporal, which says why they are as they are. A lane is an
// input pixel, and the lanes of a vector lie side by side in a row. Those beyond its end repeat its last pixel.

enum { WHITE = 32767, LEVEL = 128, PIXEL = 256, ONE = 4096, WILD = (1 << 21) - 1 };
enum { NO_HISTORY = 16384, LEAST_DOUBT = 512 };
enum { LUMA, ORANGE, GREEN, COLOURS, DOUBT = COLOURS, MEMORY, PLANES };

INLINE ints shrink(ints value, int bits) { return (value + (1 << (bits - 1))) >> bits; }
INLINE ints times(ints value, ints share) { return shrink(value * share, 12); }
INLINE ints held(ints value, int low, int high) { return min_ints(max_ints(value, all(low)), all(high)); }
INLINE ints absolute(ints value) { return max_ints(value, -value); }
INLINE ints choose(ints condition, ints yes, ints no) { return (condition & yes) | (~condition & no); }

INLINE ints held_colour(int plane, ints value) {
	return plane == LUMA ? held(value, 0, WHITE) : held(value, -(WHITE + 1) / 2, WHITE / 2);
}

// A grid of cells, each of some 16-bit values, in a resource. A position outside means the nearest edge.
struct cells {
	int16_t *values;
	int width, height, per_cell;
	int mirror_x, mirror_y;
};

INLINE ints along(ints i, int count, int mirrored) {
	if (mirrored) i = count - 1 - i;
	return held(i, 0, count - 1);
}

INLINE ints column_in(struct cells g, ints x) { return along(x, g.width, g.mirror_x) * g.per_cell; }
INLINE ints row_in(struct cells g, ints y) { return along(y, g.height, g.mirror_y) * (g.width * g.per_cell); }
INLINE ints cell_at(struct cells g, ints x, ints y) { return row_in(g, y) + column_in(g, x); }

// Returns the two values from an index on, as one word.
INLINE ints fetch_word(struct cells g, ints index) {
	ints result;
	UNROLLED
	for (int lane = 0; lane < LANES; lane++) {
		int32_t word;
		memcpy(&word, g.values + index[lane], sizeof word);
		result[lane] = word;
	}
	return result;
}

// Returns the value at an index. The lumas are never the end of a resource, so a whole word can be read there too.
INLINE ints fetch(struct cells g, ints index) { return unpair(fetch_word(g, index), 0); }

// Stores go from the last lane to the first, so that a pixel's own lane overwrites those that repeat it.
INLINE void put_word(struct cells g, ints index, ints word) {
	UNROLLED
	for (int lane = LANES - 1; lane >= 0; lane--) {
		int32_t one = word[lane];
		memcpy(g.values + index[lane], &one, sizeof one);
	}
}

struct surface {
	ints depth, x, y;
};

INLINE struct surface surface_at(struct cells g, ints x, ints y) {
	ints index = cell_at(g, x, y);
	ints first = fetch_word(g, index), second = fetch_word(g, index + 2);
	ints depth = (ints)((words)second >> 22 << 10 | (words)first >> 22);
	ints across = shift_left(first, 10) >> 10, down = shift_left(second, 10) >> 10;
	return (struct surface){depth, g.mirror_x ? -across : across, g.mirror_y ? -down : down};
}

INLINE void put_surface(struct cells g, ints x, ints y, struct surface s) {
	const int motion_bits = (1 << 22) - 1;
	ints index = cell_at(g, x, y);
	put_word(g, index, shift_left(s.depth, 22) | ((g.mirror_x ? -s.x : s.x) & motion_bits));
	put_word(g, index + 2, shift_left(s.depth >> 10, 22) | ((g.mirror_y ? -s.y : s.y) & motion_bits));
}

INLINE void sample_at(ints colour[COLOURS], struct cells g, ints x, ints y) {
	ints index = cell_at(g, x, y), first = fetch_word(g, index);
	colour[LUMA] = unpair(first, 0);
	colour[ORANGE] = unpair(first, 1);
	colour[GREEN] = fetch(g, index + 2);
}

struct history {
	struct cells chroma, state, lumas, followed;
};

// Fills in two planes that share their cells.
INLINE void pair_at(ints planes[2], struct cells g, ints x, ints y) {
	ints word = fetch_word(g, cell_at(g, x, y));
	planes[0] = unpair(word, 0);
	planes[1] = unpair(word, 1);
}

// Stores all planes of the 2x2 output pixels of input pixels.
INLINE void put_history(struct history h, ints x, ints y, ints values[4][PLANES]) {
	for (int number = 0; number < 4; number++) {
		const ints *v = values[number];
		ints index = cell_at(h.chroma, 2 * x + number % 2, 2 * y + number / 2);
		put_word(h.chroma, index, to_pairs(v[ORANGE], v[GREEN]));
		put_word(h.state, index, to_pairs(v[DOUBT], v[MEMORY]));
		UNROLLED
		for (int lane = LANES - 1; lane >= 0; lane--) {
			h.lumas.values[index[lane] >> 1] = (int16_t)v[LUMA][lane];
		}
	}
}

// One frame's resources, and the input pixels that a vector stands for.
struct frame {
	const struct temporal *setting;
	struct cells samples, surfaces, expected;
	struct history history, past;
	ints x, y;
};

// Returns a grid that starts so many bytes for each input pixel into a resource, with scale cells along a pixel.
INLINE struct cells cells_in(uint8_t *arena, struct grid g, int at, int scale, int per_cell, const int32_t *mirror) {
	int16_t *values = (int16_t *)(arena + g.offset + (size_t)at * g.width * g.height);
	return (struct cells){values, scale * g.width, scale * g.height, per_cell, mirror[0], mirror[1]};
}

INLINE struct history history_in(uint8_t *arena, struct grid g, const int32_t mirror[2]) {
	return (struct history){
	    cells_in(arena, g, 0, 2, 2, mirror),
	    cells_in(arena, g, 16, 2, 2, mirror),
	    cells_in(arena, g, 32, 2, 1, mirror),
	    cells_in(arena, g, 40, 1, 4, mirror),
	};
}

INLINE struct frame frame_at(const struct stage *s, uint8_t *arena, int x, int y) {
	const struct temporal *t = &s->temporal;
	const int32_t plain[2] = {0, 0};
	ints columns;
	for (int lane = 0; lane < LANES; lane++)
		columns[lane] = x + lane;
	return (struct frame){
	    .setting = t,
	    .samples = cells_in(arena, t->prepared, 0, 1, 4, plain),
	    .surfaces = cells_in(arena, t->prepared, 8, 1, 4, plain),
	    .expected = cells_in(arena, t->gathered, CHANNELS, 1, 4, plain),
	    .history = history_in(arena, t->history, t->mirror),
	    .past = history_in(arena, t->past, plain),
	    .x = min_ints(columns, all(t->prepared.width - 1)),
	    .y = all(y),
	};
}

enum { MAX_TAPS = 8 };

struct filter {
	int pairs;
	int even[MAX_TAPS / 2], odd[MAX_TAPS / 2];
};

static const struct filter luma_filter = {4, {121, -166, 59, -14}, {117, -51, 10, -2}};
static const struct filter chroma_filter = {2, {88, -88}, {81, -27}};
static const struct filter linear_filter = {1, {0}, {0}};
static const struct filter catmull_rom = {2, {64, -64}, {192, -64}};

INLINE void taps_at(ints taps[MAX_TAPS], struct filter f, ints t) {
	ints arch = t * (PIXEL - t), slope = 2 * t - PIXEL, left = all(ONE);
	for (int k = 0; k < f.pairs; k++) {
		taps[f.pairs - 1 - k] = shrink(arch * (f.even[k] * PIXEL - f.odd[k] * slope), 20);
		taps[f.pairs + k] = shrink(arch * (f.even[k] * PIXEL + f.odd[k] * slope), 20);
	}
	taps[f.pairs] += t * (ONE / PIXEL);
	for (int k = 0; k < 2 * f.pairs; k++)
		left -= taps[k];
	taps[f.pairs - 1] += left;
}

// Filters a square of values whose rows lie stride apart.
INLINE ints filtered(const ints *values, int stride, int side, const ints *across, const ints *down) {
	ints total = {0};
	for (int y = 0; y < side; y++) {
		ints row = {0};
		UNROLLED
		for (int x = 0; x < side; x++)
			row += across[x] * values[y * stride + x];
		total += down[y] * shrink(row, 12);
	}
	return shrink(total, 12);
}

struct span {
	ints low, high;
};

INLINE struct span span_of(ints values[4][4], int side) {
	struct span s = {values[0][0], values[0][0]};
	for (int i = 1; i < side * side; i++) {
		s.low = min_ints(s.low, values[i / side][i % side]);
		s.high = max_ints(s.high, values[i / side][i % side]);
	}
	return s;
}

// The 4x4 samples around an input pixel, from one before it, and what they alone say of its output pixels.
struct samples {
	ints at[COLOURS][4][4];
	ints interpolated[COLOURS][4];
};

FUNCTION void read_samples(struct samples *s, const struct frame *f) {
	for (int i = 0; i < 16; i++) {
		ints colour[COLOURS];
		sample_at(colour, f->samples, f->x + i % 4 - 1, f->y + i / 4 - 1);
		UNROLLED
		for (int c = 0; c < COLOURS; c++)
			s->at[c][i / 4][i % 4] = colour[c];
	}
	ints across[2][MAX_TAPS], down[2][MAX_TAPS];
	for (int i = 0; i < 2; i++) {
		taps_at(across[i], catmull_rom, all((i * PIXEL - f->setting->offset[0]) >> 1));
		taps_at(down[i], catmull_rom, all((i * PIXEL - f->setting->offset[1]) >> 1));
	}
	for (int c = 0; c < COLOURS; c++) {
		for (int number = 0; number < 4; number++) {
			ints value = filtered((const ints *)s->at[c], 4, 4, across[number % 2], down[number / 2]);
			s->interpolated[c][number] = held_colour(c, value);
		}
	}
}
