// Matrix products over a strip of tokens, in 16-bit integers with 32-bit sums.

// A matrix of pairs. Both strides count pairs.
struct matrix {
	const pair *at;
	int rows, columns, row_stride, column_stride;
};

INLINE struct matrix dense(const void *weights, int rows, int inputs) {
	int columns = (inputs + 1) / 2;
	return (struct matrix){weights, rows, columns, columns, 1};
}

static const int32_t no_bias[UNIT];

// The body of apply and accumulate. A tile of sums stays in registers for the whole length of its rows.
INLINE void product(strip *sums, const int32_t *bias, struct matrix m, const strip *x, int add) {
	for (int row = 0; row < m.rows; row += ROWS) {
		ints tile[ROWS][GROUP];
		UNROLLED for (int r = 0; r < ROWS; r++) {
			UNROLLED for (int g = 0; g < GROUP; g++) tile[r][g] = add ? sums[row + r][g] : all(bias[row + r]);
		}
		const pair *w = m.at + row * m.row_stride;
		_Pragma("GCC unroll 2") for (int c = 0; c < m.columns; c++, w += m.column_stride) {
			operand in[GROUP];
			UNROLLED for (int g = 0; g < GROUP; g++) in[g] = to_operand(x[c][g]);
			UNROLLED for (int r = 0; r < ROWS; r++) {
				UNROLLED for (int g = 0; g < GROUP; g++) tile[r][g] = add_products(tile[r][g], in[g], w + r * m.row_stride);
			}
		}
		UNROLLED for (int r = 0; r < ROWS; r++) {
			UNROLLED for (int g = 0; g < GROUP; g++) sums[row + r][g] = tile[r][g];
		}
	}
}

// sums = bias + m * x, where x has a strip of pairs for each column.
INLINE void apply(strip *sums, const int32_t *bias, struct matrix m, const strip *x) { product(sums, bias, m, x, 0); }

// sums += m * x
INLINE void accumulate(strip *sums, struct matrix m, const strip *x) { product(sums, NULL, m, x, 1); }

INLINE void activate(floats to[CHANNELS][GROUP], const strip *sums) {
	for (int c = 0; c < CHANNELS; c++) {
		UNROLLED for (int g = 0; g < GROUP; g++) to[c][g] = act(sums[c][g]);
	}
}

// Rounds a token's sums to activations, in pairs. Each strip goes stride pairs after the one before.
INLINE void round_sums(struct format f, void *to, int stride, const strip *sums) {
	for (int c = 0; c < CHANNELS / 2; c++) {
		UNROLLED for (int g = 0; g < GROUP; g++) {
			store((pair *)to + c * stride + g * LANES, to_pairs(q8_of_sum(f, sums[2 * c][g]), q8_of_sum(f, sums[2 * c + 1][g])));
		}
	}
}

// Returns one channel of activations that lie in pairs.
INLINE ints unpair(ints pairs, int channel) { return (channel % 2 ? pairs : shift_left(pairs, 16)) >> 16; }
