// Merge and expand, for the strip of the lower level's tokens that starts at (x, y).

FUNCTION void merge(const struct stage *s, const struct linear_weights *w, uint8_t *arena, int x, int y) {
	strip in[4 * PAIRS], sums[CHANNELS];
	for (int i = 0; i < 4; i++) read_row(s->format, in + i * PAIRS, arena, s->in, 2 * x + i % 2, 2 * y + i / 2, 2);
	apply(sums, w->bias, dense(w->matrix, CHANNELS, 4 * CHANNELS), in);
	write_row(s->format, arena, s->out, x, y, 1, sums);
}

FUNCTION void expand(const struct stage *s, const struct linear_weights *w, uint8_t *arena, int x, int y) {
	strip in[PAIRS], skip[PAIRS], sums[CHANNELS];
	read_row(s->format, in, arena, s->in, x, y, 1);
	for (int i = 0; i < 4; i++) {
		int upper_x = 2 * x + i % 2, upper_y = 2 * y + i / 2;
		apply(sums, w->bias + i * CHANNELS, dense(w->matrix + i * CHANNELS * CHANNELS, CHANNELS, CHANNELS), in);
		read_row(s->format, skip, arena, s->skip, upper_x, upper_y, 2);
		for (int c = 0; c < CHANNELS; c++) {
			UNROLLED for (int g = 0; g < GROUP; g++) sums[c][g] += w->skip[c] * unpair(skip[c / 2][g], c);
		}
		write_row(s->format, arena, s->out, upper_x, upper_y, 2, sums);
	}
}
