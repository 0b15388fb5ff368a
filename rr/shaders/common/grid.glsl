// Loops, and places in a grid.

// Loops over 0 to n-1. Arrays that only unrolled loops index stay in registers. NVIDIA's compiler takes neither hint at
// its word. It unrolls no loop that holds a barrier or a shuffle. And it unrolls short loops until the code no longer
// fits its cache, so a rolled loop's length has a zero added that it cannot see.
#define UNROLLED(i, n) [[unroll]] for (int i = 0; i < (n); i++)
#define ROLLED(i, n) [[dont_unroll]] for (int i = 0; i < ((n) == 1 ? 1 : (n) + HIDDEN_ZERO); i++)
#define HIDDEN_ZERO int(gl_WorkGroupID.z)

ivec2 sizeOf(Grid grid) {
    return ivec2(grid.width, grid.height);
}

bool inside(ivec2 p, Grid grid) {
    return all(lessThan(uvec2(p), uvec2(sizeOf(grid))));
}

// See frame.Mirror. Only the tiniest pictures enter the loop, which is much less code than a division.
int mirror(int i, int n) {
    i = max(i, -1 - i);
    [[dont_unroll]] while (i >= 2 * n) {
        i -= 2 * n;
    }
    return min(i, 2 * n - 1 - i);
}

ivec2 mirror(ivec2 p, Grid grid) {
    return ivec2(mirror(p.x, grid.width), mirror(p.y, grid.height));
}
