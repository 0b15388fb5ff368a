// One window of a block. Everything between its input and its output stays in the nearest caches.

enum {
	PAIRS = CHANNELS / 2,
	HEAD_SIZE = CHANNELS / HEADS,
	BORDERED = WINDOW + 2,
	PATCH = (BORDERED * BORDERED + LANES - 1) / LANES * LANES, // tokens that a window reads, in whole vectors
};

// The input of the convolution: for each of its three columns of taps, the window's rows with one more above and below.
typedef pair neighbours[3][PAIRS][BORDERED * WINDOW];

// What attention needs of all tokens. Keys and values serve as matrices, so their pairs run along its sums.
struct window {
	strip residual[UNIT / STRIP][CHANNELS];
	strip queries[UNIT / STRIP][PAIRS];
	pair keys[PAIRS][UNIT];
	shorts values[CHANNELS][UNIT / LANES];
};

FUNCTION void read_neighbours(neighbours to, const uint8_t *arena, struct grid in, int left, int top) {
	const uint8_t *tokens[PATCH];
	for (int y = 0; y < BORDERED; y++) {
		for (int x = 0; x < BORDERED; x++) tokens[y * BORDERED + x] = token_at(arena, in, left - 1 + x, top - 1 + y);
	}
	for (int i = BORDERED * BORDERED; i < PATCH; i++) tokens[i] = tokens[0];
	pair patch[PAIRS][PATCH] ALIGNED;
	for (int i = 0; i < PATCH; i += LANES) read_tokens(&patch[0][i], PATCH, tokens + i);
	for (int dx = 0; dx < 3; dx++) {
		for (int c = 0; c < PAIRS; c++) {
			UNROLLED for (int y = 0; y < BORDERED; y++) {
				memcpy(&to[dx][c][y * WINDOW], &patch[c][y * BORDERED + dx], WINDOW * sizeof(pair));
			}
		}
	}
}

// r = x + act(conv3x3(x)), for the strip that starts at token first.
FUNCTION void convolve(strip *r, const struct block_weights *w, neighbours x, int first) {
	apply(r, w->conv_bias, dense(w->conv, CHANNELS, 9 * CHANNELS), (struct vectors){&x[0][0][first], BORDERED * WINDOW, 3});
	for (int c = 0; c < CHANNELS; c += 2) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			ints centre = load(&x[1][c / 2][WINDOW + first + g * LANES]);
			UNROLLED for (int i = c; i < c + 2; i++) r[i][g] = residual(unpair(centre, i - c), act(r[i][g]));
		}
	}
}

FUNCTION void norm(strip *to, const strip *r) {
	floats h[CHANNELS][GROUP], scale[GROUP] = {0};
	for (int c = 0; c < CHANNELS; c++) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			h[c][g] = f16(clamp(from_sum(r[c][g])));
			scale[g] += square(h[c][g]);
		}
	}
	UNROLLED for (int g = 0; g < GROUP; g++) scale[g] = norm_scale(scale[g]);
	for (int c = 0; c < PAIRS; c++) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			to[c][g] = to_pairs(q8(h[2 * c][g] * scale[g]), q8(h[2 * c + 1][g] * scale[g]));
		}
	}
}

// Makes the queries, keys and values of a strip.
FUNCTION void project(struct window *window, const struct block_weights *w, int first) {
	strip normed[PAIRS], sums[CHANNELS];
	norm(normed, window->residual[first / STRIP]);
	apply(sums, w->query_bias, dense(w->query, CHANNELS, CHANNELS), strips(normed));
	round_sums(window->queries[first / STRIP], STRIP, sums);
	apply(sums, w->key_bias, dense(w->key, CHANNELS, CHANNELS), strips(normed));
	round_sums(&window->keys[0][first], UNIT, sums);
	apply(sums, no_bias, dense(w->value, CHANNELS, CHANNELS), strips(normed));
	for (int c = 0; c < CHANNELS; c++) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			window->values[c][first / LANES + g] = __builtin_convertvector(q8_of_sum(sums[c][g]), shorts);
		}
	}
}

// Replaces a strip's scores, a row for each key, by pairs of shares, and returns the sums of the exponentials in z.
INLINE void softmax(strip *scores, floats z[GROUP], const struct block_weights *w, int head, int first) {
	UNROLLED for (int g = 0; g < GROUP; g++) z[g] = all_floats(0);
	for (unsigned key = 0; key < UNIT; key++) {
		const float *bias = (const float *)w->position[head][key % WINDOW] + (WINDOW - 1 - key / WINDOW) * WINDOW + first;
		UNROLLED for (int g = 0; g < GROUP; g++) {
			floats e = exponential(scores[key][g], (floats)load(bias + g * LANES));
			scores[key][g] = (ints)e;
			z[g] += e;
		}
	}
	floats scale[GROUP];
	UNROLLED for (int g = 0; g < GROUP; g++) scale[g] = share_scale(z[g]);
	for (int key = 0; key < UNIT; key += 2) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			scores[key / 2][g] = to_pairs(share((floats)scores[key][g], scale[g]), share((floats)scores[key + 1][g], scale[g]));
		}
	}
}

// Gives one head's pairs of attended values for a strip.
FUNCTION void attend(strip *to, const struct window *window, const struct block_weights *w, int head, int first) {
	int part = head * HEAD_SIZE / 2;
	strip scores[UNIT], sums[HEAD_SIZE];
	floats z[GROUP], factor[GROUP];
	struct matrix keys = {window->keys[part], UNIT, HEAD_SIZE / 2, 1, UNIT};
	apply(scores, no_bias, keys, strips(window->queries[first / STRIP] + part));
	softmax(scores, z, w, head, first);
	apply(sums, no_bias, dense(window->values[head * HEAD_SIZE], HEAD_SIZE, UNIT), strips(scores));
	UNROLLED for (int g = 0; g < GROUP; g++) factor[g] = rcp(z[g]) * power_below(z[g]) * 0x1p-20f;
	for (int c = 0; c < HEAD_SIZE; c += 2) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			to[c / 2][g] = to_pairs(q8(to_floats(sums[c][g]) * factor[g]), q8(to_floats(sums[c + 1][g]) * factor[g]));
		}
	}
}

// r += Down * act(Up * norm(r)), CHANNELS hidden values at a time.
FUNCTION void mlp(strip *r, const struct block_weights *w, int width) {
	strip normed[PAIRS], sums[CHANNELS], hidden[PAIRS];
	norm(normed, r);
	for (int first = 0; first < width; first += CHANNELS) {
		apply(sums, w->up_bias + first, dense(w->up + first * CHANNELS, CHANNELS, CHANNELS), strips(normed));
		for (int c = 0; c < PAIRS; c++) {
			UNROLLED for (int g = 0; g < GROUP; g++) {
				hidden[c][g] = to_pairs(q8(act(sums[2 * c][g])), q8(act(sums[2 * c + 1][g])));
			}
		}
		accumulate(r, (struct matrix){(const pair *)(w->down + first), CHANNELS, PAIRS, width / 2, 1}, strips(hidden));
	}
}

FUNCTION void block(const struct stage *s, const struct block_weights *w, uint8_t *arena, int x, int y) {
	int left = x * WINDOW - s->shift, top = y * WINDOW - s->shift;
	neighbours in ALIGNED;
	struct window window ALIGNED;
	read_neighbours(in, arena, s->in, left, top);
	for (int first = 0; first < UNIT; first += STRIP) convolve(window.residual[first / STRIP], w, in, first);
	for (int first = 0; first < UNIT; first += STRIP) project(&window, w, first);
	for (int first = 0; first < UNIT; first += STRIP) {
		strip *r = window.residual[first / STRIP], attended[PAIRS];
		for (int head = 0; head < HEADS; head++) attend(attended + head * HEAD_SIZE / 2, &window, w, head, first);
		accumulate(r, dense(w->out, CHANNELS, CHANNELS), strips(attended));
		mlp(r, w, s->hidden);
		write_tokens(arena, s->out, left, top + first / WINDOW, 1, WINDOW, r);
	}
}
