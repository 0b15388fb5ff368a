// The block's second line: r = x + Out * attention(normed).

Half queries[SLICES];
Half keys[4];
Half values[4];

// Hands the wave's keys and values to the other wave, and takes its own in return.
void exchange(int head) {
    TILES(s, SLICES) {
        int at = (8 * head + WAVE * SLICES + s) * 32 + LANE;
        scratch[at] = quadOf(keys[s]);
        scratch[at + 4 * 32] = quadOf(values[s]);
    }
    barrier();
    TILES(s, 4) {
        int at = (8 * head + s) * 32 + LANE;
        keys[s] = halfOf(scratch[at]);
        values[s] = halfOf(scratch[at + 4 * 32]);
    }
}

// Values are computed transposed, as weights times tokens, which is how the product with the shares needs them.
void projectHead(int head) {
    Sums sums[SLICES];
    int tile = PROJECTIONS + head * DENSE_TILE;
    int bias = PROJECTION_BIAS + head * BIAS_TILE;
    project(sums, normed, tile, bias);
    TILES(s, SLICES) keys[s] = toActivations(sums[s]);

    TILES(s, SLICES) sums[s] = ZERO;
    TILES(k, 2) {
        Half w = leftOf(quadOf(loadTile(ownWeights(), VALUE + (2 * head + k) * WEIGHT_TILE)));
        TILES(s, SLICES) sums[s] = multiplyAdd(w, normed[s][k], sums[s]);
    }
    TILES(s, SLICES) values[s] = toActivations(sums[s]);

    project(sums, normed, tile + 2 * DENSE_TILE, bias + 2 * BIAS_TILE);
    TILES(s, SLICES) queries[s] = toActivations(sums[s]);
    exchange(head);
}

// A half's least step is 2^-24, so one product with a power of two rounds a term to a whole number of share steps. To
// keep that power within a half's range, the terms are 2^-8 of exact.Exp. These units keep subnormals.
const float TERM = 1.0 / 256.0;
const uint TERM_EXPONENTS = 0x20002000u; // 8 in the exponent of each half
const float LEAST_HALF = 1.0 / 16777216.0;

// Returns the sums of one slice's shares times the values, in steps of LEAST_HALF, and the sums z of its two rows. The
// position bias of two slices depends only on how far apart they are.
Sums weighValues(int head, int s, out vec2 z) {
    Half e[4];
    Sums total = ZERO;
    TILES(j, 4) {
        Sums scores = multiplyAdd(queries[s], keys[j], ZERO);
        Half bias = loadTile(ownWeights(), POSITION + (7 * head + 3 + WAVE * SLICES + s - j) * WEIGHT_TILE);
        UNROLLED(i, 4) e[j].pairs[i] = pairOf(bitsOf(exponential(narrowAt(scores, i), bias.pairs[i])) - TERM_EXPONENTS);
        total = addRowSums(e[j], total, 1.0 / TERM);
    }
    z = vec2(total[0], total[4]);
    float steps = SHARE_STEPS * (LEAST_HALF / TERM);
    Pair scale = Pair(ratioOfPowers(steps, powerBelow(z[0])), ratioOfPowers(steps, powerBelow(z[1])));
    Sums sums = ZERO;
    TILES(j, 4) {
        UNROLLED(i, 4) e[j].pairs[i] = mul(e[j].pairs[i], Pair(scale[i / 2]));
        sums = multiplyAdd(e[j], values[j], sums);
    }
    return sums;
}

void attend(int head, out Half means[SLICES]) {
    projectHead(head);
    Sums sums[SLICES];
    vec2 ownZ = vec2(1);
    TILES(s, SLICES) {
        vec2 z;
        sums[s] = weighValues(head, s, z);
        ownZ = PART == s ? z : ownZ;
    }
    ivec2 own = floatBitsToInt(vec2(meanFactor(ownZ[0]), meanFactor(ownZ[1])) * (1.0 / LEAST_HALF));
    ivec2 factors[2] = {fromEachSlice(own[0]), fromEachSlice(own[1])};
    TILES(s, SLICES) UNROLLED(lower, 2) {
        float factor = intBitsToFloat(factors[lower][s]);
        UNROLLED(i, 2) {
            int pair = 2 * lower + i;
            means[s].pairs[pair] = attended(vec2(sums[s][2 * pair], sums[s][2 * pair + 1]), factor);
        }
    }
}

void attention() {
    Half mixed[SLICES][2];
    Half means[SLICES];
    ROLLED(head, 2) {
        attend(head, means);
        TILES(s, SLICES) {
            mixed[s][0] = mixed[s][1]; // An index that is not constant would move them out of the registers.
            mixed[s][1] = means[s];
        }
    }
    TILES(o, 2) {
        TILES(s, SLICES) UNROLLED(i, 8) r[o][s][i] = float(x[s][o].pairs[i / 2][i % 2]);
        accumulate(r[o], mixed, OUT + o * DENSE_TILE);
        TILES(s, SLICES) UNROLLED(i, 4) x[s][o].pairs[i] = limit(narrowAt(r[o][s], i));
    }
}
