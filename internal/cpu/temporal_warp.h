// temporal.Frame.Warp, for the strip of input pixels that starts at (x, y).

enum { DEPTH_EDGE = 16 };

INLINE struct surface follow(const struct frame *f) {
	struct surface own = surface_at(f->surfaces, f->x, f->y), chosen = own;
	for (int i = 1; i < 4; i++) {
		struct surface other = surface_at(f->surfaces, f->x + i % 2, f->y + i / 2);
		ints slope = max_ints(all(0), surface_at(f->surfaces, f->x - i % 2, f->y - i / 2).depth - own.depth);
		ints in_front = (own.depth - other.depth > DEPTH_EDGE + 2 * slope) & (other.depth < chosen.depth);
		chosen.depth = choose(in_front, other.depth, chosen.depth);
		chosen.x = choose(in_front, other.x, chosen.x);
		chosen.y = choose(in_front, other.y, chosen.y);
	}
	return chosen;
}

INLINE ints has_history(const struct frame *f, struct surface s) {
	words x = (words)(f->x + shrink(s.x, 9)), y = (words)(f->y + shrink(s.y, 9));
	ints inside = (x < (uint32_t)f->samples.width) & (y < (uint32_t)f->samples.height);
	return inside & (absolute(s.x) < WILD) & (absolute(s.y) < WILD) & all(f->setting->reset ? 0 : -1);
}

// Fills in the planes, from first on, that a grid of history holds. The four output pixels share their taps and their
// window, and the two of a column share the sums along its rows.
INLINE void resample(ints values[4][PLANES], int first, struct cells g, struct filter filter, ints x, ints y) {
	int taps = 2 * filter.pairs;
	ints across[MAX_TAPS], down[MAX_TAPS], columns[MAX_TAPS + 1], rows[2][2][MAX_TAPS + 1];
	taps_at(across, filter, x & (PIXEL - 1));
	taps_at(down, filter, y & (PIXEL - 1));
	for (int i = 0; i <= taps; i++)
		columns[i] = column_in(g, (x >> 8) + i - (filter.pairs - 1));
	for (int j = 0; j <= taps; j++) {
		ints row = row_in(g, (y >> 8) + j - (filter.pairs - 1)), window[MAX_TAPS + 1];
		for (int i = 0; i <= taps; i++)
			window[i] = fetch_word(g, row + columns[i]);
		UNROLLED
		for (int which = 0; which < 2 * g.per_cell; which++) {
			int plane = which / 2, column = which % 2;
			ints sum = {0};
			UNROLLED
			for (int i = 0; i < taps; i++)
				sum += across[i] * unpair(window[i + column], plane);
			rows[plane][column][j] = shrink(sum, 12);
		}
	}
	for (int plane = 0; plane < g.per_cell; plane++) {
		for (int number = 0; number < 4; number++) {
			ints sum = {0};
			UNROLLED
			for (int j = 0; j < taps; j++)
				sum += down[j] * rows[plane][number % 2][j + number / 2];
			values[number][first + plane] = shrink(sum, 12);
		}
	}
}

// Where there is no history, it reads some all the same, and drops that.
FUNCTION void warp(const struct stage *s, uint8_t *arena, int x, int y) {
	for (int g = 0; g < GROUP && x + g * LANES < s->in.width; g++) {
		struct frame f = frame_at(s, arena, x + g * LANES, y);
		struct surface followed = follow(&f);
		ints from_x = 2 * PIXEL * f.x + followed.x, from_y = 2 * PIXEL * f.y + followed.y;
		ints values[4][PLANES], known = has_history(&f, followed), own[COLOURS];
		resample(values, LUMA, f.history.lumas, luma_filter, from_x, from_y);
		resample(values, ORANGE, f.history.chroma, chroma_filter, from_x, from_y);
		resample(values, DOUBT, f.history.state, linear_filter, from_x, from_y);
		sample_at(own, f.samples, f.x, f.y);
		for (int number = 0; number < 4; number++) {
			ints *v = values[number];
			UNROLLED
			for (int c = 0; c < COLOURS; c++)
				v[c] = choose(known, held_colour(c, v[c]), own[c]);
			v[DOUBT] = choose(known, v[DOUBT], all(NO_HISTORY));
			v[MEMORY] &= known;
		}
		put_history(f.past, f.x, f.y, values);
		put_surface(f.past.followed, f.x, f.y, followed);
	}
}
