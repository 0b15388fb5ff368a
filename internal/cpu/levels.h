// Merge and expand, for the strip of the lower level's tokens that starts at (x, y). Each has 2x2 tokens above it.

FUNCTION void merge(const struct stage *s, const struct linear_weights *w, uint8_t *arena, int x, int y) {
	strip in[4 * PAIRS];
	for (int above = 0; above < 4; above++) {
		read_row(s->format, in + above * PAIRS, arena, s->in, 2 * x + above % 2, 2 * y + above / 2, 2);
	}
	strip sums[CHANNELS];
	apply(sums, w->bias, dense(w->matrix, CHANNELS, 4 * CHANNELS), in);
	write_row(s->format, arena, s->out, x, y, 1, sums);
}

FUNCTION void expand(const struct stage *s, const struct linear_weights *w, uint8_t *arena, int x, int y) {
	strip in[PAIRS];
	read_row(s->format, in, arena, s->in, x, y, 1);
	for (int above = 0; above < 4; above++) {
		int upper_x = 2 * x + above % 2;
		int upper_y = 2 * y + above / 2;
		int first_row = above * CHANNELS;
		strip sums[CHANNELS];
		apply(sums, w->bias + first_row, dense(w->matrix + first_row * CHANNELS, CHANNELS, CHANNELS), in);

		strip skip[PAIRS];
		read_row(s->format, skip, arena, s->skip, upper_x, upper_y, 2);
		for (int c = 0; c < CHANNELS; c++) {
			EACH_VECTOR (g) {
				sums[c][g] += w->skip[c] * unpair(skip[c / 2][g], c);
			}
		}
		write_row(s->format, arena, s->out, upper_x, upper_y, 2, sums);
	}
}
