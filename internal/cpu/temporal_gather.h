// temporal.Frame.Gather and the gather's matrix, for the strip of input pixels that starts at (x, y).

// Where each group of features starts.
enum {
	NEIGHBOURS = 0,
	OWN = 8,
	CHANGES = 15,
	PEAKS = 19,
	STEPS = 23,
	OUTSIDE = 26,
	DOUBTS = 30,
	MEMORIES = 34,
	SURPRISE = 38,
	MOVEMENT = 47,
	TEMPORAL_FEATURES = 56,
};

enum { COLOUR_SHIFT = 6, MEMORY_SHIFT = 5 };

INLINE ints logarithm(ints value, int unit) { return ((ints)to_floats(value) - (ints)all_floats(unit)) >> 18; }
INLINE ints magnitude(ints value, int knee) { return logarithm(absolute(value) + knee, knee); }
INLINE ints contrast(ints value) { return logarithm(absolute(value) + 2 * LEVEL, 16 * LEVEL); }
INLINE ints brightness(ints luma) { return 2 * logarithm(luma + 16 * LEVEL, 128 * LEVEL); }
INLINE ints beyond(struct span s, ints value) { return max_ints(all(0), max_ints(s.low - value, value - s.high)); }

INLINE ints to_e4m3(ints feature) {
	words bits = (words)to_floats(held(feature, -512, 512));
	return to_ints((floats)((bits + 0x80000) & 0xfff00000));
}

// What the features of some input pixels share.
struct gathering {
	struct samples samples;
	struct span spans[COLOURS]; // of the 3x3 samples
	ints past[COLOURS][4][4];   // from one before the first output pixel; only 3x3 of the colour differences
	ints own[COLOURS], guess[COLOURS];
};

INLINE void point_taps(ints taps[3], int offset) {
	ints curve = shrink(all(offset * offset - PIXEL * PIXEL / 12), 5);
	taps[0] = curve - 10 * offset;
	taps[1] = ONE - 2 * curve;
	taps[2] = curve + 10 * offset;
}

INLINE void start_gathering(struct gathering *g, const struct frame *f) {
	read_samples(&g->samples, f);
	for (int i = 0; i < 16; i++) {
		ints x = 2 * f->x + i % 4 - 1, y = 2 * f->y + i / 4 - 1, chroma[2];
		g->past[LUMA][i / 4][i % 4] = fetch(f->past.lumas, cell_at(f->past.lumas, x, y));
		if (i % 4 < 3 && i / 4 < 3) {
			pair_at(chroma, f->past.chroma, x, y);
			g->past[ORANGE][i / 4][i % 4] = chroma[0];
			g->past[GREEN][i / 4][i % 4] = chroma[1];
		}
	}
	ints across[3], down[3];
	point_taps(across, f->setting->offset[0]);
	point_taps(down, f->setting->offset[1]);
	for (int c = 0; c < COLOURS; c++) {
		g->spans[c] = span_of(g->samples.at[c], 3);
		g->own[c] = g->samples.at[c][1][1];
		g->guess[c] = held_colour(c, filtered((const ints *)g->past[c], 4, 3, across, down));
	}
}

INLINE void of_samples(ints *features, const struct gathering *g, const struct frame *f) {
	for (int i = 0; i < 8; i++) {
		int cell = i < 4 ? i : i + 1;
		features[NEIGHBOURS + i] = shrink(g->samples.at[LUMA][cell / 3][cell % 3] - g->own[LUMA], COLOUR_SHIFT);
	}
	const struct span *s = g->spans;
	features[OWN] = brightness(g->own[LUMA]);
	features[OWN + 1] = shrink(g->own[ORANGE], COLOUR_SHIFT + 1);
	features[OWN + 2] = shrink(g->own[GREEN], COLOUR_SHIFT + 1);
	features[OWN + 3] = contrast(s[LUMA].high - s[LUMA].low);
	features[OWN + 4] = contrast(s[ORANGE].high - s[ORANGE].low + s[GREEN].high - s[GREEN].low);
	features[OWN + 5] = all(f->setting->offset[0]);
	features[OWN + 6] = all(f->setting->offset[1]);
}

// Returns which lanes have history.
INLINE ints of_past(ints *features, const struct gathering *g, const struct frame *f) {
	const ints(*old)[4] = g->past[LUMA];
	ints state[2];
	for (int number = 0; number < 4; number++) {
		int x = 1 + number % 2, y = 1 + number / 2;
		ints around = old[y][x - 1] + old[y][x + 1] + old[y - 1][x] + old[y + 1][x];
		pair_at(state, f->past.state, 2 * f->x + number % 2, 2 * f->y + number / 2);
		features[CHANGES + number] = shrink(old[y][x] - g->samples.interpolated[LUMA][number], COLOUR_SHIFT);
		features[PEAKS + number] = shrink(4 * old[y][x] - around, COLOUR_SHIFT + 1);
		if (number > 0) features[STEPS + number - 1] = shrink(old[y][x] - old[1][1], COLOUR_SHIFT);
		features[OUTSIDE + number] = magnitude(beyond(g->spans[LUMA], old[y][x]), 2 * LEVEL);
		features[DOUBTS + number] = 2 * logarithm(state[0], NO_HISTORY / 4);
		features[MEMORIES + number] = shrink(state[1], MEMORY_SHIFT);
	}
	return state[0] != NO_HISTORY;
}

INLINE void of_surprise(ints *features, struct gathering *g) {
	ints surprise[COLOURS];
	for (int c = 0; c < COLOURS; c++) {
		surprise[c] = g->own[c] - g->guess[c];
		features[SURPRISE + c] = shrink(surprise[c], COLOUR_SHIFT);
	}
	struct span old = span_of(g->past[LUMA], 4);
	ints chroma_outside = beyond(g->spans[ORANGE], g->guess[ORANGE]) + beyond(g->spans[GREEN], g->guess[GREEN]);
	features[SURPRISE + 3] = contrast(surprise[LUMA]);
	features[SURPRISE + 4] = contrast(absolute(surprise[ORANGE]) + absolute(surprise[GREEN]));
	features[SURPRISE + 5] = brightness(g->guess[LUMA]);
	features[SURPRISE + 6] = contrast(old.high - old.low);
	features[SURPRISE + 7] = magnitude(beyond(old, g->own[LUMA]), 2 * LEVEL);
	features[SURPRISE + 8] = magnitude(chroma_outside, 2 * LEVEL);
}

INLINE ints apart(struct surface a, struct surface b) { return absolute(a.x - b.x) + absolute(a.y - b.y); }
INLINE ints magnitude_up_to(int most, ints value, int knee) { return min_ints(magnitude(value, knee), all(most)); }

INLINE void of_movement(ints *features, const struct frame *f, ints known) {
	struct surface own = surface_at(f->surfaces, f->x, f->y);
	struct surface now = surface_at(f->past.followed, f->x, f->y);
	struct surface last = surface_at(f->history.followed, f->x + shrink(now.x, 9), f->y + shrink(now.y, 9));
	ints tx = now.x & (PIXEL - 1), ty = now.y & (PIXEL - 1);
	features[MOVEMENT] = ~known & 128;
	features[MOVEMENT + 1] = tx * (PIXEL - tx) >> 7;
	features[MOVEMENT + 2] = ty * (PIXEL - ty) >> 7;
	features[MOVEMENT + 3] = magnitude_up_to(192, absolute(now.x) + absolute(now.y), PIXEL / 32) >> 1;
	features[MOVEMENT + 4] = magnitude_up_to(192, apart(now, own), PIXEL / 8);
	features[MOVEMENT + 5] = magnitude_up_to(192, apart(now, last), PIXEL / 4);
	features[MOVEMENT + 6] = magnitude_up_to(128, own.depth - now.depth, 64) >> 1;
	features[MOVEMENT + 7] = magnitude_up_to(128, max_ints(all(0), now.depth - last.depth), 128);
	features[MOVEMENT + 8] = magnitude_up_to(128, max_ints(all(0), last.depth - now.depth), 128);
	for (int i = MOVEMENT + 1; i < TEMPORAL_FEATURES; i++)
		features[i] &= known;
}

FUNCTION void temporal_gather(const struct stage *s, const struct linear_weights *w, uint8_t *arena, int x, int y) {
	strip in[TEMPORAL_FEATURES / 2], sums[CHANNELS];
	for (int g = 0; g < GROUP; g++) {
		struct frame f = frame_at(s, arena, x + g * LANES, y);
		struct gathering gathering;
		ints features[TEMPORAL_FEATURES];
		start_gathering(&gathering, &f);
		of_samples(features, &gathering, &f);
		of_surprise(features, &gathering);
		of_movement(features, &f, of_past(features, &gathering, &f));
		for (int i = 0; i < TEMPORAL_FEATURES / 2; i++) {
			in[i][g] = to_pairs(to_e4m3(features[2 * i]), to_e4m3(features[2 * i + 1]));
		}
		ints index = cell_at(f.expected, f.x, f.y);
		put_word(f.expected, index, to_pairs(gathering.guess[LUMA], gathering.guess[ORANGE]));
		put_word(f.expected, index + 2, to_pairs(gathering.guess[GREEN], all(0)));
	}
	apply(sums, w->bias, dense(w->matrix, CHANNELS, TEMPORAL_FEATURES), in);
	write_row(s->format, arena, s->out, x, y, 1, sums);
}
