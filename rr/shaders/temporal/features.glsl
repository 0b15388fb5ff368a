// The temporal gather's features for one input pixel, as whole numbers of 128ths.

// Where each group starts.
const int NEIGHBOURS = 0;
const int OWN = 8;
const int CHANGES = 15;
const int PEAKS = 19;
const int STEPS = 23;
const int OUTSIDE = 26;
const int DOUBTS = 30;
const int MEMORIES = 34;
const int SURPRISE = 38;
const int MOVEMENT = 47;
const int FEATURES = 56;

const int COLOUR_SHIFT = 6;
const int MEMORY_SHIFT = 5;

int features[64];

int logarithm(int value, int unit) {
    return (floatBitsToInt(float(value)) - floatBitsToInt(float(unit))) >> 18;
}

int magnitude(int value, int knee) {
    return logarithm(abs(value) + knee, knee);
}

int contrast(int value) {
    return logarithm(abs(value) + 2 * LEVEL, 16 * LEVEL);
}

int brightness(int luma) {
    return 2 * logarithm(luma + 16 * LEVEL, 128 * LEVEL);
}

int beyond(int value, int low, int high) {
    return max(0, max(low - value, value - high));
}

void addSamples(Samples s) {
    ivec3 own = s.at[1][1];
    UNROLLED(i, 8) {
        int cell = i < 4 ? i : i + 1;
        features[NEIGHBOURS + i] = shrink(s.at[cell / 3][cell % 3].x - own.x, COLOUR_SHIFT);
    }
    ivec3 span = s.high - s.low;
    features[OWN] = brightness(own.x);
    features[OWN + 1] = shrink(own.y, COLOUR_SHIFT + 1);
    features[OWN + 2] = shrink(own.z, COLOUR_SHIFT + 1);
    features[OWN + 3] = contrast(span.x);
    features[OWN + 4] = contrast(span.y + span.z);
    features[OWN + 5] = sampleOffset().x;
    features[OWN + 6] = sampleOffset().y;
}

// The lumas are those of the past, from one before the first output pixel.
void addPast(Samples s, ivec2 p, ivec4 lumas[4]) {
    UNROLLED(i, 4) {
        int x = 1 + i % 2;
        int y = 1 + i / 2;
        int around = lumas[y][x - 1] + lumas[y][x + 1] + lumas[y - 1][x] + lumas[y + 1][x];
        ivec2 state = loadPair(PAST, STATES, 2 * p + corner(i));
        features[CHANGES + i] = shrink(lumas[y][x] - s.interpolated[i].x, COLOUR_SHIFT);
        features[PEAKS + i] = shrink(4 * lumas[y][x] - around, COLOUR_SHIFT + 1);
        if (i > 0) {
            features[STEPS + i - 1] = shrink(lumas[y][x] - lumas[1][1], COLOUR_SHIFT);
        }
        features[OUTSIDE + i] = magnitude(beyond(lumas[y][x], s.low.x, s.high.x), 2 * LEVEL);
        features[DOUBTS + i] = 2 * logarithm(state.x, NO_HISTORY / 4);
        features[MEMORIES + i] = shrink(state.y, MEMORY_SHIFT);
    }
}

ivec3 expectedAt(ivec2 p, ivec4 lumas[4]) {
    ivec2 taps[3] = pointTaps(sampleOffset());
    ivec3 total = ivec3(0);
    UNROLLED(y, 3) {
        ivec3 row = ivec3(0);
        UNROLLED(x, 3) row += taps[x].x * ivec3(lumas[y][x], loadPair(PAST, CHROMAS, 2 * p + ivec2(x, y) - 1));
        total += taps[y].y * shrink(row, 12);
    }
    return clampColour(shrink(total, 12));
}

void addSurprise(Samples s, ivec3 guess, ivec4 lumas[4]) {
    int darkest = WHITE;
    int brightest = 0;
    UNROLLED(y, 4) UNROLLED(x, 4) {
        darkest = min(darkest, lumas[y][x]);
        brightest = max(brightest, lumas[y][x]);
    }
    ivec3 surprise = s.at[1][1] - guess;
    int chromaOutside = beyond(guess.y, s.low.y, s.high.y) + beyond(guess.z, s.low.z, s.high.z);
    UNROLLED(c, 3) features[SURPRISE + c] = shrink(surprise[c], COLOUR_SHIFT);
    features[SURPRISE + 3] = contrast(surprise.x);
    features[SURPRISE + 4] = contrast(abs(surprise.y) + abs(surprise.z));
    features[SURPRISE + 5] = brightness(guess.x);
    features[SURPRISE + 6] = contrast(brightest - darkest);
    features[SURPRISE + 7] = magnitude(beyond(s.at[1][1].x, darkest, brightest), 2 * LEVEL);
    features[SURPRISE + 8] = magnitude(chromaOutside, 2 * LEVEL);
}

int lengthOf(ivec2 motion) {
    return abs(motion.x) + abs(motion.y);
}

void addMovement(ivec2 p) {
    if (loadPair(PAST, STATES, 2 * p).x == NO_HISTORY) {
        features[MOVEMENT] = 128;
        return;
    }
    Surface own = loadSurface(PREPARED, SURFACES, p);
    Surface now = loadSurface(PAST, FOLLOWED, p);
    Surface last = across(loadSurface(HISTORY, FOLLOWED, across(previous(now, p), sizeOf(HISTORY))));
    ivec2 t = now.motion & (PIXEL - 1);
    features[MOVEMENT + 1] = t.x * (PIXEL - t.x) >> 7;
    features[MOVEMENT + 2] = t.y * (PIXEL - t.y) >> 7;
    features[MOVEMENT + 3] = min(magnitude(lengthOf(now.motion), PIXEL / 32), 192) >> 1;
    features[MOVEMENT + 4] = min(magnitude(lengthOf(now.motion - own.motion), PIXEL / 8), 192);
    features[MOVEMENT + 5] = min(magnitude(lengthOf(now.motion - last.motion), PIXEL / 4), 192);
    features[MOVEMENT + 6] = min(magnitude(own.depth - now.depth, 64), 128) >> 1;
    features[MOVEMENT + 7] = min(magnitude(max(0, now.depth - last.depth), 128), 128);
    features[MOVEMENT + 8] = min(magnitude(max(0, last.depth - now.depth), 128), 128);
}

// Fills `features`, and returns what the past expects of the sample.
ivec3 gather(ivec2 p) {
    UNROLLED(i, 64) features[i] = 0;
    Samples s = survey(PREPARED, p);
    ivec4 lumas[4];
    UNROLLED(y, 4) lumas[y] = loadLumas(PAST, p.x, 2 * p.y + y - 1);
    ivec3 guess = expectedAt(p, lumas);
    addSamples(s);
    addPast(s, p, lumas);
    addSurprise(s, guess, lumas);
    addMovement(p);
    return guess;
}

// No feature passes 2048, so a half holds it, and rounding to four significant bits works on the halves' bits.
Pair toE4M3(int first, int second) {
    Pair whole = clamp(narrow(vec2(first, second)), Pair(-512), Pair(512));
    return pairOf((bitsOf(whole) + 0x00400040u) & 0xff80ff80u) * Pair(1.0 / 128.0);
}
