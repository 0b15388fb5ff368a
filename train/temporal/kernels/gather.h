// The gather's features: what the network is told about an input pixel. Each is an integer number of 128ths.
#pragma once

#include "filters.h"

// Where each group of features starts.
enum {
	NEIGHBOURS = 0,              // 8: the luma of the samples around, minus this one's.
	OWN = NEIGHBOURS + 8,        // 3: the logarithm of this sample's luma, and its colour differences.
	RANGES = OWN + 3,            // 2: the range of the 3x3 samples, in luma and in chroma.
	OFFSET = RANGES + 2,         // 2: the sample's place in its output pixel.
	CHANGE = OFFSET + 2,         // 4: the past minus the interpolated samples, at each output pixel.
	PEAK = CHANGE + 4,           // 4: how far the past stands above its four neighbours.
	STEP = PEAK + 4,             // 3: the past at the other output pixels, minus that at the first.
	OUTSIDE = STEP + 3,          // 4: how far the past lies outside the 3x3 samples' range.
	DOUBTS = OUTSIDE + 4,        // 4
	MEMORIES = DOUBTS + 4,       // 4
	SURPRISE = MEMORIES + 4,     // 3: the sample minus what the past expected of it.
	SIZES = SURPRISE + 3,        // 6: see addSizes.
	MOVEMENT = SIZES + 6,        // 9: see addMovement.
	FEATURES = MOVEMENT + 9,
	PADDED_FEATURES = 64,
};
static_assert(FEATURES == 56, "train.shape has this number too");

constexpr int COLOUR_SHIFT = 6; // White becomes 4, the largest feature.
constexpr int MEMORY_SHIFT = 5;
constexpr int MAX_FEATURE = 512;

struct alignas(16) Features {
	Half at[PADDED_FEATURES];
};

// logarithm returns 32 log2(value / unit), in straight pieces: the difference of two floats' bits.
DEVICE int logarithm(int value, int unit) { return (bitCast<int>(float(value)) - bitCast<int>(float(unit))) >> 18; }

// magnitude is 0 at 0, and logarithmic above the knee.
DEVICE int magnitude(int value, int knee) { return logarithm(abs(value) + knee, knee); }

// contrast is the magnitude of a difference of colours. It is 0 at a usual one, since features are finest near 0.
DEVICE int contrast(int value) { return logarithm(abs(value) + 2 * LEVEL, 16 * LEVEL); }

DEVICE int brightness(int luma) { return 2 * logarithm(luma + 16 * LEVEL, 128 * LEVEL); }

// rounded keeps four significant bits, with halves away from zero, which makes a feature an E4M3 number.
DEVICE float rounded(int feature) {
	uint32_t bits = bitCast<uint32_t>(float(clamp(feature, -MAX_FEATURE, MAX_FEATURE)));
	return bitCast<float>((bits + 0x80000) & 0xFFF00000) * (1.0f / 128);
}

struct Gather {
	const Setting *settings;
	const int16_t *samples;
	const int32_t *surfaces;
	const int32_t *followed;
	const int32_t *lastFollowed;
	const int16_t *past;
	int16_t *expected;
	Features *features;

	DEVICE void operator()(Place p) const {
		Setting s = settings[p.frame];
		auto now = inputSized(samples, COLOURS, p);
		int own[COLOURS], guess[COLOURS];
		Range ranges[COLOURS];
		UNROLL for (int c = 0; c < COLOURS; c++) {
			own[c] = now(c, p.x, p.y);
			ranges[c] = rangeOf<3>(now, c, p.x - 1, p.y - 1);
			Taps<3> across = pointTaps(s.offsetX), down = pointTaps(s.offsetY);
			guess[c] = clampColour(c, filtered(outputSized(past, p), c, 2 * p.x - 1, 2 * p.y - 1, across, down));
		}
		int f[PADDED_FEATURES] = {};
		addSamples(f, p, s, own, ranges);
		addPast(f, p, s, ranges[LUMA]);
		addSizes(f + SIZES, p, own, guess, ranges);
		addMovement(f + MOVEMENT, p, s);
		UNROLL for (int c = 0; c < COLOURS; c++) {
			f[SURPRISE + c] = shrink(own[c] - guess[c], COLOUR_SHIFT);
			inputSized(expected, COLOURS, p)(c, p.x, p.y) = guess[c];
		}
		Features result;
		UNROLL for (int i = 0; i < PADDED_FEATURES; i++) { result.at[i] = Half(rounded(f[i])); }
		features[p.index()] = result;
	}

	DEVICE void addSamples(int *f, Place p, const Setting &s, const int *own, const Range *ranges) const {
		UNROLL for (int i = 0; i < 8; i++) {
			int cell = i < 4 ? i : i + 1;
			int luma = inputSized(samples, COLOURS, p)(LUMA, p.x + cell % 3 - 1, p.y + cell / 3 - 1);
			f[NEIGHBOURS + i] = shrink(luma - own[LUMA], COLOUR_SHIFT);
		}
		f[OWN] = brightness(own[LUMA]);
		f[OWN + 1] = shrink(own[ORANGE], COLOUR_SHIFT + 1);
		f[OWN + 2] = shrink(own[GREEN], COLOUR_SHIFT + 1);
		f[RANGES] = contrast(ranges[LUMA].size());
		f[RANGES + 1] = contrast(ranges[ORANGE].size() + ranges[GREEN].size());
		f[OFFSET] = s.offsetX;
		f[OFFSET + 1] = s.offsetY;
	}

	DEVICE void addPast(int *f, Place p, const Setting &s, Range lumas) const {
		auto old = outputSized(past, p);
		UNROLL for (int pixel = 0; pixel < 4; pixel++) {
			int x = 2 * p.x + pixel % 2, y = 2 * p.y + pixel / 2;
			int luma = old(LUMA, x, y);
			int fresh = interpolated(inputSized(samples, COLOURS, p), LUMA, p, s, pixel);
			int around = old(LUMA, x - 1, y) + old(LUMA, x + 1, y) + old(LUMA, x, y - 1) + old(LUMA, x, y + 1);
			f[CHANGE + pixel] = shrink(luma - fresh, COLOUR_SHIFT);
			f[PEAK + pixel] = shrink(4 * luma - around, COLOUR_SHIFT + 1);
			if (pixel > 0) {
				f[STEP + pixel - 1] = shrink(luma - old(LUMA, 2 * p.x, 2 * p.y), COLOUR_SHIFT);
			}
			f[OUTSIDE + pixel] = magnitude(lumas.beyond(luma), 2 * LEVEL);
			f[DOUBTS + pixel] = 2 * logarithm(old(DOUBT, x, y), NO_HISTORY / 4);
			f[MEMORIES + pixel] = shrink(old(MEMORY, x, y), MEMORY_SHIFT);
		}
	}

	// addSizes gives what is needed to tell a change in the scene from detail that the samples hit only now and then.
	DEVICE void addSizes(int *f, Place p, const int *own, const int *guess, const Range *ranges) const {
		Range old = rangeOf<4>(outputSized(past, p), LUMA, 2 * p.x - 1, 2 * p.y - 1);
		f[0] = contrast(own[LUMA] - guess[LUMA]);
		f[1] = contrast(abs(own[ORANGE] - guess[ORANGE]) + abs(own[GREEN] - guess[GREEN]));
		f[2] = brightness(guess[LUMA]);
		f[3] = contrast(old.size());
		f[4] = magnitude(old.beyond(own[LUMA]), 2 * LEVEL);
		f[5] = magnitude(ranges[ORANGE].beyond(guess[ORANGE]) + ranges[GREEN].beyond(guess[GREEN]), 2 * LEVEL);
	}

	// addMovement compares the followed surface with the pixel's own, and with the one that was there a frame ago.
	DEVICE void addMovement(int *f, Place p, const Setting &s) const {
		if (outputSized(past, p)(DOUBT, 2 * p.x, 2 * p.y) == NO_HISTORY) {
			f[0] = 128;
			return;
		}
		Surface own = surfaceAt(inputSized(surfaces, SURFACE_PLANES, p), p.x, p.y);
		Surface now = surfaceAt(inputSized(followed, SURFACE_PLANES, p), p.x, p.y);
		auto lastPlanes = inputSized(lastFollowed, SURFACE_PLANES, p).mirrored(s);
		Surface last = surfaceAt(lastPlanes, now.previousX(p), now.previousY(p)).mirrored(s);
		// The warp blurs most halfway between pixels.
		int tx = now.x & (PIXEL - 1), ty = now.y & (PIXEL - 1);
		f[1] = tx * (PIXEL - tx) >> 7;
		f[2] = ty * (PIXEL - ty) >> 7;
		// Motion and depth have no upper limit, so these stop at what training has seen.
		f[3] = least(magnitude(abs(now.x) + abs(now.y), PIXEL / 32), 192) >> 1;
		f[4] = least(magnitude(abs(now.x - own.x) + abs(now.y - own.y), PIXEL / 8), 192);
		f[5] = least(magnitude(abs(now.x - last.x) + abs(now.y - last.y), PIXEL / 4), 192);
		f[6] = least(magnitude(own.depth - now.depth, 64), 128) >> 1;
		f[7] = least(magnitude(most(0, now.depth - last.depth), 128), 128);
		f[8] = least(magnitude(most(0, last.depth - now.depth), 128), 128);
	}
};

// GatherBackward adds to dPast. The ranges and magnitudes pass nothing back: near zero their slopes are mostly noise.
struct GatherBackward {
	const Setting *settings;
	const int16_t *past;
	const Features *dFeatures;
	const float *dExpected;
	float *dPast;

	DEVICE void operator()(Place p) const {
		Setting s = settings[p.frame];
		Features stored = dFeatures[p.index()];
		auto d = [&](int feature, int shift) { return float(stored.at[feature]) * (1.0f / (128 << shift)); };
		auto to = outputSized(dPast, p);
		float luma[4][4] = {}; // From one before the first output pixel.
		UNROLL for (int pixel = 0; pixel < 4; pixel++) {
			int column = 1 + pixel % 2, row = 1 + pixel / 2;
			float peak = d(PEAK + pixel, COLOUR_SHIFT + 1);
			float step = pixel > 0 ? d(STEP + pixel - 1, COLOUR_SHIFT) : 0;
			luma[row][column] += d(CHANGE + pixel, COLOUR_SHIFT) + 4 * peak + step;
			luma[1][1] -= step;
			luma[row][column - 1] -= peak;
			luma[row][column + 1] -= peak;
			luma[row - 1][column] -= peak;
			luma[row + 1][column] -= peak;
			int x = 2 * p.x + pixel % 2, y = 2 * p.y + pixel / 2;
			float logSlope = 64 / (0.693147f * outputSized(past, p)(DOUBT, x, y));
			accumulate(to(DOUBT, x, y), d(DOUBTS + pixel, 0) * logSlope);
			accumulate(to(MEMORY, x, y), d(MEMORIES + pixel, MEMORY_SHIFT));
		}
		Taps<3> across = pointTaps(s.offsetX), down = pointTaps(s.offsetY);
		UNROLL for (int c = 0; c < COLOURS; c++) {
			float dGuess = inputSized(dExpected, COLOURS, p)(c, p.x, p.y) - d(SURPRISE + c, COLOUR_SHIFT);
			UNROLL for (int i = 0; i < 9; i++) {
				float term = dGuess * (across.at[i % 3] * down.at[i / 3]) * (1.0f / ONE / ONE);
				if (c == LUMA) {
					luma[i / 3][i % 3] += term;
				} else {
					accumulate(to(c, 2 * p.x - 1 + i % 3, 2 * p.y - 1 + i / 3), term);
				}
			}
		}
		UNROLL for (int i = 0; i < 16; i++) {
			accumulate(to(LUMA, 2 * p.x - 1 + i % 4, 2 * p.y - 1 + i / 4), luma[i / 4][i % 4]);
		}
	}
};
