// Matrix products over a strip of tokens, in small integers with 32-bit sums.

enum {
	OPERAND_BITS = 32 / PACK,
	TOKEN_WORDS = CHANNELS / PACK, // packed words that hold a token's activations
};

// Activations are signed and a softmax's shares are not, but a product of bytes takes only one kind as its x. The other
// kind is moved into that range by an offset, and a row's bias takes away the offset times the sum of its weights.
#if PACK == 2
typedef int16_t narrow;
enum { ACTIVATION_OFFSET = 0, SHARE_OFFSET = 0 };
#elif defined(UNSIGNED_OPERANDS)
typedef int8_t narrow;
enum { ACTIVATION_OFFSET = 128, SHARE_OFFSET = 0 };
#else
typedef int8_t narrow;
enum { ACTIVATION_OFFSET = 0, SHARE_OFFSET = -128 };
#endif

// Adds such an offset to packed operands. To a byte, adding 128 and taking it away both flip the top bit.
INLINE ints offset_by(ints operands, int offset) { return offset ? (ints)((words)operands ^ 0x80808080) : operands; }

// Packs the low bits of some values.
INLINE ints pack(const ints v[PACK]) {
#if PACK == 2
	return to_pairs(v[0], v[1]);
#else
	return to_pairs(to_bytes(v[0], v[1]), to_bytes(v[2], v[3]));
#endif
}

INLINE ints pack_activations(const ints v[PACK]) { return offset_by(pack(v), ACTIVATION_OFFSET); }

// Returns one channel of signed values from the words that hold it.
INLINE ints unpack(ints operands, int channel) {
	int above = PACK - 1 - channel % PACK;
	return shift_left(operands, above * OPERAND_BITS) >> (32 - OPERAND_BITS);
}

// A matrix of packed words. Its columns and both strides count words.
struct matrix {
	const packed *at;
	int rows, columns, row_stride, column_stride;
};

// Returns a matrix that lies row after row.
INLINE struct matrix dense(const void *weights, int rows, int inputs) {
	int columns = (inputs + PACK - 1) / PACK;
	return (struct matrix){weights, rows, columns, columns, 1};
}

// Adds ROWS rows of m * x to a tile of sums, which stays in registers for the whole length of the rows.
INLINE void add_rows(strip tile[ROWS], struct matrix m, int first_row, const strip *x) {
	const packed *w = m.at + first_row * m.row_stride;
	UNROLLED_TWICE
	for (int column = 0; column < m.columns; column++, w += m.column_stride) {
		operand in[GROUP];
		EACH_VECTOR (g) {
			in[g] = to_operand(x[column][g]);
		}
		UNROLLED
		for (int r = 0; r < ROWS; r++) {
			EACH_VECTOR (g) {
				tile[r][g] = add_products(tile[r][g], in[g], w + r * m.row_stride);
			}
		}
	}
}

// The terms that a product may have. They are constants wherever it is inlined, so one that is absent costs nothing.
enum { WITH_SUMS = 1, WITH_BIAS = 2, WITH_SHIFT = 4 };

// sums = sums + bias + (m * x << shift), where x has a strip of packed words for each column.
INLINE void product(strip *sums, int terms, const int32_t *bias, const int32_t *shift, struct matrix m,
                    const strip *x) {
	for (int first = 0; first < m.rows; first += ROWS) {
		strip tile[ROWS];
		UNROLLED
		for (int r = 0; r < ROWS; r++) {
			EACH_VECTOR (g) {
				// Without a shift, the products can be added straight to the other terms.
				tile[r][g] = all(0);
				if (terms == WITH_SUMS) tile[r][g] = sums[first + r][g];
				if (terms == WITH_BIAS) tile[r][g] = all(bias[first + r]);
			}
		}
		add_rows(tile, m, first, x);
		UNROLLED
		for (int r = 0; r < ROWS; r++) {
			EACH_VECTOR (g) {
				ints sum = tile[r][g];
				if (terms & WITH_SHIFT) {
					sum = (ints)((words)sum << (words)all(shift[first + r])) + bias[first + r];
					if (terms & WITH_SUMS) sum += sums[first + r][g];
				}
				sums[first + r][g] = sum;
			}
		}
	}
}

// sums = m * x
INLINE void multiply(strip *sums, struct matrix m, const strip *x) { product(sums, 0, NULL, NULL, m, x); }

// sums = bias + m * x
INLINE void apply(strip *sums, const int32_t *bias, struct matrix m, const strip *x) {
	product(sums, WITH_BIAS, bias, NULL, m, x);
}

// sums = the panel's bias + its weights * x
FUNCTION void apply_panel(strip *sums, const struct panel *p, const strip *x) {
	int terms = PACK == 2 ? WITH_BIAS : WITH_BIAS | WITH_SHIFT;
	product(sums, terms, p->rows.bias, p->rows.shift, dense(p->weights, CHANNELS, CHANNELS), x);
}

// sums += the panel's weights * x, for a matrix that has no bias in the model.
FUNCTION void add_panel(strip *sums, const struct panel *p, const strip *x) {
	int terms = PACK == 2 ? WITH_SUMS : WITH_SUMS | WITH_BIAS | WITH_SHIFT;
	product(sums, terms, p->rows.bias, p->rows.shift, dense(p->weights, CHANNELS, CHANNELS), x);
}
