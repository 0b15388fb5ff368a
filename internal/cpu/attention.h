// Attention within a window.

enum {
	HEAD_SIZE = CHANNELS / HEADS,
	HEAD_WORDS = HEAD_SIZE / PACK,
};

// Stores the low bits of a vector's lanes as operands that lie one after another.
INLINE void store_narrow(narrow *to, ints v) {
	typedef int16_t shorts __attribute__((vector_size(2 * LANES)));
	typedef narrow operands __attribute__((vector_size(LANES * sizeof(narrow))));
	// Asked for bytes in one step, gcc 12 moves them one by one.
	operands narrowed = __builtin_convertvector(__builtin_convertvector(v, shorts), operands);
	memcpy(to, &narrowed, sizeof narrowed);
}

// What attention needs of all tokens. Keys and values serve as matrices, so they are packed along its sums: keys by
// channel, and values by token. Their biases take away the offset of what they multiply.
struct attention {
	strip queries[STRIPS][TOKEN_WORDS];
	packed keys[TOKEN_WORDS][UNIT];
	narrow values[CHANNELS][UNIT];
	int32_t key_bias[HEADS][UNIT];
	int32_t value_bias[CHANNELS];
};

// Rounds the sums of PACK channels to activations, in the low bits.
INLINE void round_word(struct format f, ints activations[PACK], const strip *sums, int word, int g) {
	UNROLLED
	for (int i = 0; i < PACK; i++) {
		activations[i] = q8_of_sum(f, sums[PACK * word + i][g]);
	}
}

INLINE void keep_queries(struct format f, struct attention *a, int part, const strip *sums) {
	for (int word = 0; word < TOKEN_WORDS; word++) {
		EACH_VECTOR (g) {
			ints queries[PACK];
			round_word(f, queries, sums, word, g);
			a->queries[part][word][g] = pack_activations(queries);
		}
	}
}

INLINE void keep_keys(struct format f, struct attention *a, int part, const strip *sums) {
	for (int head = 0; head < HEADS; head++) {
		words totals[GROUP] = {0};
		for (int word = head * HEAD_WORDS; word < (head + 1) * HEAD_WORDS; word++) {
			EACH_VECTOR (g) {
				ints keys[PACK];
				round_word(f, keys, sums, word, g);
				store(&a->keys[word][part * STRIP + g * LANES], pack(keys));
				UNROLLED
				for (int i = 0; i < PACK; i++) {
					totals[g] += (words)keys[i];
				}
			}
		}
		if (!ACTIVATION_OFFSET) continue;
		EACH_VECTOR (g) {
			ints total = shift_left((ints)totals[g], 16) >> 16; // only the low bits count
			store(&a->key_bias[head][part * STRIP + g * LANES], -ACTIVATION_OFFSET * total);
		}
	}
}

INLINE void keep_values(struct format f, struct attention *a, int part, const strip *sums) {
	for (int c = 0; c < CHANNELS; c++) {
		EACH_VECTOR (g) {
			store_narrow(&a->values[c][part * STRIP + g * LANES], q8_of_sum(f, sums[c][g]));
		}
	}
}

// Makes the queries, keys and values of a strip.
FUNCTION void project(struct format f, struct attention *a, const struct block_weights *w, int part,
                      const strip *normed) {
	strip sums[CHANNELS];
	apply_panel(sums, &w->query, normed);
	keep_queries(f, a, part, sums);
	apply_panel(sums, &w->key, normed);
	keep_keys(f, a, part, sums);
	apply_panel(sums, &w->value, normed);
	keep_values(f, a, part, sums);
}

// Finishes what project made of all strips.
INLINE void sum_values(struct attention *a) {
	if (!SHARE_OFFSET) return;
	for (int c = 0; c < CHANNELS; c++) {
		int16_t total = 0;
		for (int token = 0; token < UNIT; token++) {
			total += a->values[c][token];
		}
		a->value_bias[c] = -SHARE_OFFSET * total;
	}
}

// Replaces a strip's scores, a row for each key, by packed shares, and returns the sums of the exponentials in z.
INLINE void softmax(struct format f, strip *scores, floats z[GROUP], const float position[UNIT][STRIP]) {
	EACH_VECTOR (g) {
		z[g] = all_floats(0);
	}
	for (int key = 0; key < UNIT; key++) {
		EACH_VECTOR (g) {
			floats e = exponential(f, scores[key][g], (floats)load(&position[key][g * LANES]));
			scores[key][g] = (ints)e;
			z[g] += e;
		}
	}
	floats scale[GROUP];
	EACH_VECTOR (g) {
		scale[g] = share_scale(f, z[g]);
	}
	for (int word = 0; word < UNIT / PACK; word++) {
		EACH_VECTOR (g) {
			ints shares[PACK];
			UNROLLED
			for (int i = 0; i < PACK; i++) {
				shares[i] = share((floats)scores[PACK * word + i][g], scale[g]);
			}
			scores[word][g] = offset_by(pack(shares), SHARE_OFFSET);
		}
	}
}

// Gives one head's attended values for a strip, packed.
FUNCTION void attend(struct format f, strip to[HEAD_WORDS], const struct attention *a, const struct block_weights *w,
                     int head, int part) {
	strip scores[UNIT];
	struct matrix keys = {a->keys[head * HEAD_WORDS], UNIT, HEAD_WORDS, .row_stride = 1, .column_stride = UNIT};
	const strip *queries = a->queries[part] + head * HEAD_WORDS;
	product(scores, ACTIVATION_OFFSET ? WITH_BIAS : 0, a->key_bias[head], NULL, keys, queries);

	floats z[GROUP];
	softmax(f, scores, z, w->position[head][part]);

	strip sums[HEAD_SIZE];
	struct matrix values = dense(a->values[head * HEAD_SIZE], HEAD_SIZE, UNIT);
	product(sums, SHARE_OFFSET ? WITH_BIAS : 0, a->value_bias + head * HEAD_SIZE, NULL, values, scores);

	floats factor[GROUP]; // from a sum's steps to the mean
	EACH_VECTOR (g) {
		factor[g] = rcp(z[g]) * power_below(z[g]) * (f.step / f.share_steps);
	}
	for (int word = 0; word < HEAD_WORDS; word++) {
		EACH_VECTOR (g) {
			ints means[PACK];
			UNROLLED
			for (int i = 0; i < PACK; i++) {
				means[i] = q8(f, to_floats(sums[PACK * word + i][g]) * factor[g], 1);
			}
			to[word][g] = pack_activations(means);
		}
	}
}
