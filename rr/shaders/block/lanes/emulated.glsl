// The products and the shuffle of tiles.glsl through shared memory, so that any device can test these shaders.

#define TILES ROLLED // A software device would take minutes to compile them unrolled.
#define Sums float[8]
#define ZERO float[8](0, 0, 0, 0, 0, 0, 0, 0)

shared uvec4 lefts[WAVES][32];
shared uvec4 rights[WAVES][32];

void publish(uvec4 left, uvec4 right) {
    barrier();
    lefts[WAVE][LANE] = left;
    rights[WAVE][LANE] = right;
    barrier();
}

// Returns the words of both operands that meet in step k, from 0 to 7, of the lane's sum i.
uvec2 wordsFor(int i, int k) {
    int part = k % 4;
    int word = k / 4;
    uint left = lefts[WAVE][4 * ROW + part][i / 4 * 2 + word];
    uint right = rights[WAVE][4 * (2 * PART + i % 2) + part][(i & 2) + word];
    return uvec2(left, right);
}

Sums multiplyAdd(Half a, Half b, Sums sums) {
    uvec4 left;
    uvec4 right;
    UNROLLED(i, 4) {
        left[i] = bitsOf(a.pairs[i]);
        right[i] = bitsOf(b.pairs[i]);
    }
    publish(left, right);
    ROLLED(k, 8) UNROLLED(i, 8) {
        uvec2 words = wordsFor(i, k);
        sums[i] += dot(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
    }
    return sums;
}

int fromLane(int value, int lane) {
    publish(uvec4(value), uvec4(0));
    return int(lefts[WAVE][lane].x);
}
