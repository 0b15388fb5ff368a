// How the tokens of a window lie in strips. A lane is one of the window's 4x4 squares of 2x2 tokens, and strip s holds
// the token (s % 2, s / 2) of every square:
//
//	strip   0 1 0 1 0 1 0 1       lane    0  0  1  1  2  2  3  3
//	        2 3 2 3 2 3 2 3               0  0  1  1  2  2  3  3
//	        0 1 0 1 0 1 0 1               4  4  5  5  6  6  7  7
//	        ...                           ...
//
// The convolution reads a patch: the window with a border of one token. Each of its rows has the even columns first, so
// that the same token of four squares side by side is one load.

enum {
	STRIPS = UNIT / STRIP, // in a window
	BORDERED = WINDOW + 2,
	PATCH = (BORDERED * BORDERED + STRIP - 1) / STRIP * STRIP, // tokens in a patch, in whole strips
};

// Returns where a patch has the token in its column x and row y.
INLINE int in_patch(int x, int y) { return y * BORDERED + x % 2 * BORDERED / 2 + x / 2; }

// Finds the numbers in a grid of the tokens of the patch round the window that starts at (left, top).
INLINE void find_patch(int tokens[PATCH], struct grid grid, int left, int top) {
	int columns[BORDERED];
	for (int x = 0; x < BORDERED; x++) {
		columns[in_patch(x, 0)] = mirror(left - 1 + x, grid.width);
	}
	memset(tokens, 0, PATCH * sizeof *tokens);
	for (int y = 0; y < BORDERED; y++) {
		int row = mirror(top - 1 + y, grid.height) * grid.width;
		UNROLLED
		for (int i = 0; i < BORDERED; i++) {
			tokens[y * BORDERED + i] = row + columns[i];
		}
	}
}

// What a block keeps of all the tokens of its window.
struct window {
	strip inputs[STRIPS][TOKEN_WORDS]; // packed, without an offset
	strip residual[STRIPS][CHANNELS];  // sums
};
