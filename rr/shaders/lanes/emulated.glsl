// The matrix product and the shuffle of tiles.glsl through shared memory, so that any device can test these shaders.

#define Sums float[8]
#define ZERO float[8](0, 0, 0, 0, 0, 0, 0, 0)
#define TILES ROLLED

shared uint operands[2][32][4];

Sums multiplyAdd(Half a, Half b, Sums sums) {
    barrier();
    EACH(i, 4) {
        operands[0][LANE][i] = bitsOf(a.p[i]);
        operands[1][LANE][i] = bitsOf(b.p[i]);
    }
    barrier();
    ROLLED(k, 8) EACH(i, 8) {
        vec2 left = unpackHalf2x16(operands[0][4 * ROW + k % 4][i / 4 * 2 + k / 4]);
        vec2 right = unpackHalf2x16(operands[1][4 * (2 * PART + i % 2) + k % 4][(i & 2) + k / 4]);
        sums[i] += left.x * right.x + left.y * right.y;
    }
    return sums;
}

int fromLane(int value, uint lane) {
    barrier();
    operands[0][LANE][0] = value;
    barrier();
    return int(operands[0][lane][0]);
}
