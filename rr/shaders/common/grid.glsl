// Loops, and places in a grid.

// Loops over 0 to n-1. Arrays that only unrolled loops index stay in registers.
#define UNROLLED(i, n) [[unroll]] for (int i = 0; i < (n); i++)
#define ROLLED(i, n) [[dont_unroll]] for (int i = 0; i < (n); i++)

ivec2 sizeOf(Grid grid) {
    return ivec2(grid.width, grid.height);
}

bool inside(ivec2 p, Grid grid) {
    return all(lessThan(uvec2(p), uvec2(sizeOf(grid))));
}

// See frame.Mirror. Only the tiniest pictures reach the division.
int mirror(int i, int n) {
    i = max(i, -1 - i);
    [[dont_flatten]] if (i >= 2 * n) {
        i %= 2 * n;
    }
    return min(i, 2 * n - 1 - i);
}

ivec2 mirror(ivec2 p, Grid grid) {
    return ivec2(mirror(p.x, grid.width), mirror(p.y, grid.height));
}
