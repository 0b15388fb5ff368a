// One window of a block. Everything between its input and its output stays in the nearest caches.

enum { HEAD_SIZE = CHANNELS / HEADS };

// What attention needs of all tokens. Keys and values serve as matrices, so their pairs run along its sums.
struct window {
	strip residual[STRIPS][CHANNELS];
	strip queries[STRIPS][PAIRS];
	pair keys[PAIRS][UNIT];
	shorts values[CHANNELS][UNIT / LANES];
};

// No result can exceed sqrt(CHANNELS) / 2, so none is clamped.
FUNCTION void norm(struct format f, strip *to, const strip *r) {
	floats h[CHANNELS][GROUP], scale[GROUP] = {0};
	for (int c = 0; c < CHANNELS; c++) {
		UNROLLED for (int g = 0; g < GROUP; g++) h[c][g] = f16(clamp(f, to_floats(r[c][g]), SUM_ONE));
	}
	for (int c = 0; c < CHANNELS; c++) {
		UNROLLED for (int g = 0; g < GROUP; g++) scale[g] += square(h[c][g]);
	}
	UNROLLED for (int g = 0; g < GROUP; g++) scale[g] = norm_scale(scale[g]);
	for (int c = 0; c < PAIRS; c++) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			floats even = f16(h[2 * c][g] * scale[g]), odd = f16(h[2 * c + 1][g] * scale[g]);
			to[c][g] = to_pairs(fp8_steps(f, even, SUM_ONE), fp8_steps(f, odd, SUM_ONE));
		}
	}
}

// Makes the queries, keys and values of a strip.
FUNCTION void project(struct format f, struct window *window, const struct block_weights *w, int part) {
	strip normed[PAIRS], sums[CHANNELS];
	norm(f, normed, window->residual[part]);
	apply(sums, w->query_bias, dense(w->query, CHANNELS, CHANNELS), normed);
	round_sums(f, window->queries[part], STRIP, sums);
	apply(sums, w->key_bias, dense(w->key, CHANNELS, CHANNELS), normed);
	round_sums(f, &window->keys[0][part * STRIP], UNIT, sums);
	apply(sums, no_bias, dense(w->value, CHANNELS, CHANNELS), normed);
	for (int c = 0; c < CHANNELS; c++) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			window->values[c][part * GROUP + g] = __builtin_convertvector(q8_of_sum(f, sums[c][g]), shorts);
		}
	}
}

// Replaces a strip's scores, a row for each key, by pairs of shares, and returns the sums of the exponentials in z.
INLINE void softmax(struct format f, strip *scores, floats z[GROUP], const struct block_weights *w, int head, int part) {
	UNROLLED for (int g = 0; g < GROUP; g++) z[g] = all_floats(0);
	for (int key = 0; key < UNIT; key++) {
		const float *bias = w->position[head][part][key];
		UNROLLED for (int g = 0; g < GROUP; g++) {
			floats e = exponential(f, scores[key][g], (floats)load(bias + g * LANES));
			scores[key][g] = (ints)e;
			z[g] += e;
		}
	}
	floats scale[GROUP];
	UNROLLED for (int g = 0; g < GROUP; g++) scale[g] = share_scale(f, z[g]);
	for (int key = 0; key < UNIT; key += 2) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			scores[key / 2][g] = to_pairs(share((floats)scores[key][g], scale[g]), share((floats)scores[key + 1][g], scale[g]));
		}
	}
}

// Gives one head's pairs of attended values for a strip.
FUNCTION void attend(struct format f, strip *to, const struct window *window, const struct block_weights *w, int head, int part) {
	int pairs = head * HEAD_SIZE / 2;
	strip scores[UNIT], sums[HEAD_SIZE];
	floats z[GROUP], factor[GROUP];
	struct matrix keys = {window->keys[pairs], UNIT, HEAD_SIZE / 2, 1, UNIT};
	apply(scores, no_bias, keys, window->queries[part] + pairs);
	softmax(f, scores, z, w, head, part);
	apply(sums, no_bias, dense(window->values[head * HEAD_SIZE], HEAD_SIZE, UNIT), scores);
	UNROLLED for (int g = 0; g < GROUP; g++) factor[g] = rcp(z[g]) * power_below(z[g]) * (f.step / f.share_steps);
	for (int c = 0; c < HEAD_SIZE; c += 2) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			to[c / 2][g] = to_pairs(q8(f, to_floats(sums[c][g]) * factor[g], 1), q8(f, to_floats(sums[c + 1][g]) * factor[g], 1));
		}
	}
}

// r += Down * act(Up * norm(r)), CHANNELS hidden values at a time.
FUNCTION void mlp(struct format f, strip *r, const struct block_weights *w, int width) {
	strip normed[PAIRS], sums[CHANNELS], hidden[PAIRS];
	norm(f, normed, r);
	for (int first = 0; first < width; first += CHANNELS) {
		apply(sums, w->up_bias + first, dense(w->up + first * CHANNELS, CHANNELS, CHANNELS), normed);
		floats a[CHANNELS][GROUP];
		activate(a, sums);
		for (int c = 0; c < PAIRS; c++) {
			UNROLLED for (int g = 0; g < GROUP; g++) {
				hidden[c][g] = to_pairs(q8_of_act(f, a[2 * c][g]), q8_of_act(f, a[2 * c + 1][g]));
			}
		}
		accumulate(r, (struct matrix){(const pair *)(w->down + first), CHANNELS, PAIRS, width / 2, 1}, hidden);
	}
}

FUNCTION void block(const struct stage *s, const struct block_weights *w, uint8_t *arena, int x, int y) {
	struct format f = s->format;
	int left = x * WINDOW - s->shift, top = y * WINDOW - s->shift;
	struct convolution_input in ALIGNED;
	struct window window ALIGNED;
	read_window(f, &in, arena, s->in, left, top);
	convolve(f, window.residual, w, &in);
	for (int part = 0; part < STRIPS; part++) project(f, &window, w, part);
	for (int part = 0; part < STRIPS; part++) {
		strip *r = window.residual[part], attended[PAIRS];
		for (int head = 0; head < HEADS; head++) attend(f, attended + head * HEAD_SIZE / 2, &window, w, head, part);
		accumulate(r, dense(w->out, CHANNELS, CHANNELS), attended);
		mlp(f, r, w, s->hidden);
		write_tokens(f, arena, s->out, left + part % 2, top + part / 2, 2, WINDOW / 2, r);
	}
}
