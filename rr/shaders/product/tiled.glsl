// product.glsl in floats, where a load or a widening costs as much as the products that it feeds. A thread multiplies
// four tokens by eight rows, which takes 12 quads where direct.glsl takes 33. The sums then go through shared memory to
// the threads that own their tokens, 16 rows at a time.

#include "dots.glsl"

vec4 tile[4][2]; // by token, and by the first or the last 16 rows, of which the thread has four

const int FETCH_STRIDE = 5; // a spare quad keeps neighbouring threads on different banks
shared vec4 fetched[64 * FETCH_STRIDE];

#define QUARTER (THREAD >> 4)

int tileToken(int i) {
    return (THREAD & 15) + 16 * i;
}

void clearSums() {
    UNROLLED(i, 4) UNROLLED(side, 2) tile[i][side] = vec4(emptySum());
}

void multiply(int slots, Factor factor) {
    barrier();
    ROLLED(turn, factor.quads) {
        int quad = factor.firstQuad + turn;
        uvec4 tokens[4];
        UNROLLED(i, 4) tokens[i] = loadQuad(quadAt(slots + tileToken(i), quad));
        UNROLLED(side, (factor.rows + 15) / 16) UNROLLED(row, 4) {
            uvec4 other = loadQuad(quadAt(int(factor.first) + 16 * side + 4 * QUARTER + row, quad));
            UNROLLED(i, 4) tile[i][side][row] = addProducts(tile[i][side][row], tokens[i], other);
        }
    }
    barrier();
}

void fetchHalf(int side) {
    UNROLLED(i, 4) fetched[tileToken(i) * FETCH_STRIDE + QUARTER] = tile[i][side];
    barrier();
    UNROLLED(quad, 4) {
        vec4 four = fetched[THREAD * FETCH_STRIDE + quad];
        UNROLLED(i, 4) sums[16 * side + 4 * quad + i] = four[i];
    }
}

void fetchSums(int rows) {
    fetchHalf(0);
    if (rows > 16) {
        barrier();
        fetchHalf(1);
    }
}
