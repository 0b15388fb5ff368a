// One window of a block. Everything between its input and its output stays in the nearest caches.

INLINE void activate(floats to[CHANNELS][GROUP], const strip *sums) {
	for (int c = 0; c < CHANNELS; c++) {
		EACH_VECTOR (g) {
			to[c][g] = act(sums[c][g]);
		}
	}
}

// r = x + act(r)
FUNCTION void add_input(struct format f, strip r[CHANNELS], const strip x[TOKEN_WORDS]) {
	floats activated[CHANNELS][GROUP];
	activate(activated, r);
	for (int word = 0; word < TOKEN_WORDS; word++) {
		EACH_VECTOR (g) {
			UNROLLED
			for (int i = 0; i < PACK; i++) {
				int c = PACK * word + i;
				r[c][g] = residual(f, unpack(x[word][g], i), activated[c][g]);
			}
		}
	}
}

// Gives a strip's normed activations, packed. No result can exceed sqrt(CHANNELS) / 2, so none is clamped.
FUNCTION void norm(struct format f, strip to[TOKEN_WORDS], const strip r[CHANNELS]) {
	floats h[CHANNELS][GROUP];
	for (int c = 0; c < CHANNELS; c++) {
		EACH_VECTOR (g) {
			h[c][g] = f16(clamp(f, to_floats(r[c][g]), SUM_ONE));
		}
	}
	floats scale[GROUP] = {0};
	for (int c = 0; c < CHANNELS; c++) {
		EACH_VECTOR (g) {
			scale[g] += square(h[c][g]);
		}
	}
	EACH_VECTOR (g) {
		scale[g] = norm_scale(scale[g]);
	}
	for (int word = 0; word < TOKEN_WORDS; word++) {
		EACH_VECTOR (g) {
			ints normed[PACK];
			UNROLLED
			for (int i = 0; i < PACK; i++) {
				normed[i] = fp8_steps(f, f16(h[PACK * word + i][g] * scale[g]), SUM_ONE);
			}
			to[word][g] = pack_activations(normed);
		}
	}
}

// r += Down * act(Up * norm(r)), CHANNELS hidden values at a time.
FUNCTION void mlp(struct format f, strip r[CHANNELS], const struct block_weights *w, int width) {
	strip normed[TOKEN_WORDS];
	norm(f, normed, r);
	for (int panel = 0; panel < width / CHANNELS; panel++) {
		strip sums[CHANNELS];
		apply_panel(sums, &w->up[panel], normed);
		floats activated[CHANNELS][GROUP];
		activate(activated, sums);
		strip hidden[TOKEN_WORDS];
		for (int word = 0; word < TOKEN_WORDS; word++) {
			EACH_VECTOR (g) {
				ints rounded[PACK];
				UNROLLED
				for (int i = 0; i < PACK; i++) {
					rounded[i] = q8_of_act(f, activated[PACK * word + i][g]);
				}
				hidden[word][g] = pack_activations(rounded);
			}
		}
		add_panel(r, &w->down[panel], hidden);
	}
}

// Runs the window in column x and row y.
FUNCTION void block(const struct stage *s, const void *weights, uint8_t *arena, int x, int y) {
	const struct block_weights *w = weights;
	struct format f = s->format;
	int left = x * WINDOW - s->shift;
	int top = y * WINDOW - s->shift;

	struct window window ALIGNED;
	convolve(&window, s, w, arena, left, top);

	struct attention attention ALIGNED;
	for (int part = 0; part < STRIPS; part++) {
		add_input(f, window.residual[part], window.inputs[part]);
		strip normed[TOKEN_WORDS];
		norm(f, normed, window.residual[part]);
		project(f, &attention, w, part, normed);
	}
	sum_values(&attention);

	for (int part = 0; part < STRIPS; part++) {
		strip *r = window.residual[part];
		strip attended[TOKEN_WORDS];
		for (int head = 0; head < HEADS; head++) {
			attend(f, attended + head * HEAD_WORDS, &attention, w, head, part);
		}
		add_panel(r, &w->out, attended);
		mlp(f, r, w, s->hidden);
		struct places squares = {left + part % 2, top + part / 2, .step = 2, .length = WINDOW / 2};
		write_tokens(f, arena, s->out, squares, r);
	}
}
