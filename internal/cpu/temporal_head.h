// The head's matrix, temporal.Frame.Blend and Show, for the strip of input pixels that starts at (x, y). The debug view
// is left to Go.

enum { REJECT, FORGET, CORRECTION, NOTE, GAINS, PIXEL_SUMS = GAINS + 4 };
enum { MAX_GAIN = 3 * ONE, MAX_MEMORY = 4 * ONE, MEMORY_KEPT = ONE * 7 / 8, CORRECTION_SCALE = 2 };

INLINE ints all_but(ints sum) {
	ints part = held(sum, 0, ONE);
	return ONE - times(part, part);
}

// What the output pixels of some input pixels share.
struct blending {
	struct samples samples;
	ints expected[4][COLOURS];
	ints limit; // of a correction
};

INLINE void blend(ints next[PLANES], const struct blending *b, int number, const ints past[PLANES], const ints *sums) {
	ints keep = all_but(sums[REJECT]) & (past[DOUBT] != NO_HISTORY);
	ints rate = NO_HISTORY - times(times(NO_HISTORY - past[DOUBT], keep), all_but(sums[FORGET]));
	UNROLLED
	for (int c = 0; c < COLOURS; c++) {
		ints fresh = b->samples.interpolated[c][number], total = {0};
		UNROLLED
		for (int k = 0; k < 4; k++) {
			ints guess = fresh + times(b->expected[k][c] - fresh, keep);
			total += held(sums[GAINS + k], -MAX_GAIN, MAX_GAIN) * (b->samples.at[c][1 + k / 2][1 + k % 2] - guess);
		}
		ints update = shrink(total, 12);
		if (c == LUMA) update += min_ints(max_ints(CORRECTION_SCALE * sums[CORRECTION], -b->limit), b->limit);
		next[c] = held_colour(c, fresh + times(past[c] - fresh, keep) + times(update, (rate - LEAST_DOUBT) >> 2));
	}
	next[DOUBT] = max_ints(rate - shrink(rate * rate, 16), all(LEAST_DOUBT));
	ints memory = times(times(past[MEMORY], keep), all(MEMORY_KEPT)) + (sums[NOTE] >> 1);
	next[MEMORY] = held(memory, -MAX_MEMORY, MAX_MEMORY);
}

INLINE void show(struct cells output, ints x, ints y, const ints c[COLOURS]) {
	ints rgb[3] = {c[LUMA] + c[ORANGE] - c[GREEN], c[LUMA] + c[GREEN], c[LUMA] - c[ORANGE] - c[GREEN]};
	ints index = cell_at(output, x, y);
	int deep = output.per_cell == 4;
	UNROLLED
	for (int i = 0; i < 3; i++) {
		ints value = held(rgb[i], 0, WHITE), wide = value << 1 | value >> 14;
		rgb[i] = shrink(value * 255, 15);
		if (deep) rgb[i] = wide >> 8 | wide << 8; // big-endian
	}
	if (deep) {
		put_word(output, index, to_pairs(rgb[0], rgb[1]));
		put_word(output, index + 2, to_pairs(rgb[2], all(-1)));
	} else {
		put_word(output, index, to_pairs(rgb[0] | rgb[1] << 8, rgb[2] | 0xff00));
	}
}

FUNCTION void temporal_head(const struct stage *s, const struct linear_weights *w, uint8_t *arena, int x, int y) {
	strip in[PAIRS], sums[4 * PIXEL_SUMS];
	read_row(s->format, in, arena, s->in, x, y, 1);
	apply(sums, w->bias, dense(w->matrix, 4 * PIXEL_SUMS, CHANNELS), in);
	struct cells output = cells_in(arena, s->out, 0, 1, s->depth / 4, s->temporal.mirror);

	for (int g = 0; g < GROUP && x + g * LANES < s->in.width; g++) {
		struct frame f = frame_at(s, arena, x + g * LANES, y);
		struct blending b;
		read_samples(&b.samples, &f);
		for (int k = 0; k < 4; k++)
			sample_at(b.expected[k], f.expected, f.x + k % 2, f.y + k / 2);
		struct span lumas = span_of(b.samples.at[LUMA], 4);
		b.limit = lumas.high - lumas.low;
		ints next[4][PLANES];
		for (int number = 0; number < 4; number++) {
			ints column = 2 * f.x + number % 2, row = 2 * f.y + number / 2, past[PLANES], own[PIXEL_SUMS];
			past[LUMA] = fetch(f.past.lumas, cell_at(f.past.lumas, column, row));
			pair_at(past + ORANGE, f.past.chroma, column, row);
			pair_at(past + DOUBT, f.past.state, column, row);
			for (int i = 0; i < PIXEL_SUMS; i++) {
				own[i] = held(sums[number * PIXEL_SUMS + i][g] >> 3, -8 * ONE, 8 * ONE);
			}
			blend(next[number], &b, number, past, own);
			show(output, column, row, next[number]);
		}
		put_history(f.history, f.x, f.y, next);
		put_surface(f.history.followed, f.x, f.y, surface_at(f.past.followed, f.x, f.y));
	}
}
