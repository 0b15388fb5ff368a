// The head blends the past and the samples into the new history, as the network's sums say. For each output pixel:
//
//	base    = mix(interpolated, past, keep)
//	update  = correction + the sum over 2x2 samples of gain * (sample - mix(interpolated, expected, keep))
//	rate    = 1 - (1 - doubt) * keep * hold
//	colour  = base + (rate - LEAST_DOUBT) * update
//	doubt   = rate - rate^2 / 4
//
// While keep and hold are 1 the rate falls as 4 / frames, which makes history nearly the mean of its samples, until
// it comes to rest. Where keep is 0 nothing of the past is left.
#pragma once

#include "filters.h"

// The sums of one output pixel. The gains are for the samples of this input pixel, the next, and the two below.
enum { REJECT, FORGET, CORRECTION, NOTE, GAINS, PIXEL_SUMS = GAINS + 4 };

constexpr int MAX_GAIN = 3 * ONE; // With this the products below fit 32 bits.
constexpr int MAX_MEMORY = 4 * ONE;
constexpr int MEMORY_KEPT = ONE * 7 / 8;
constexpr int CORRECTION_SCALE = 2; // A sum of 4 corrects by the whole range from black to white.

template <class T> struct alignas(16) Sums {
	T at[4][PIXEL_SUMS];
};

// Blend holds the steps from one output pixel's sums to its new history.
struct Blend {
	int sums[PIXEL_SUMS];
	int past[HISTORY_PLANES];
	int fresh[COLOURS];
	int surprises[COLOURS][4];
	int updates[COLOURS];
	int keep, hold, rate;
	int next[HISTORY_PLANES];
};

// allBut returns 1 - sum^2, with the sum held between 0 and 1. The square makes small losses precise.
DEVICE int allBut(int sum) {
	int part = clamp(sum, 0, ONE);
	return ONE - times(part, part);
}

DEVICE float allButSlope(int sum) { return sum > 0 && sum < ONE ? sum * (-2.0f / ONE) : 0; }

// A history that has come to rest would give no gradient at all. So a sum just below 0 keeps a little of a slope.
DEVICE float forgetSlope(int sum) {
	return sum < ONE ? fminf(allButSlope(sum), clamp(sum + ONE, 0, ONE) * (-0.1f / ONE)) : 0;
}

// HeadInputs is what the head reads, on the way forward and on the way back.
struct HeadInputs {
	const Setting *settings;
	const int16_t *samples;
	const int16_t *expected;
	const int16_t *past;
	const Sums<float> *sums;

	// A correction stays within the range of the samples, so that a flat colour stays exactly that.
	DEVICE int correctionLimit(Place p) const {
		return rangeOf<4>(inputSized(samples, COLOURS, p), LUMA, p.x - 1, p.y - 1).size();
	}

	DEVICE int expectedOf(Place p, int c, int sample) const {
		return inputSized(expected, COLOURS, p)(c, p.x + sample % 2, p.y + sample / 2);
	}

	DEVICE Blend blend(Place p, int pixel, const float *pixelSums, int limit) const {
		auto now = inputSized(samples, COLOURS, p);
		Blend b;
		UNROLL for (int i = 0; i < PIXEL_SUMS; i++) { b.sums[i] = int(floorf(clamp(pixelSums[i], -8.0f, 8.0f) * ONE)); }
		UNROLL for (int plane = 0; plane < HISTORY_PLANES; plane++) {
			b.past[plane] = outputSized(past, p)(plane, 2 * p.x + pixel % 2, 2 * p.y + pixel / 2);
		}
		b.keep = b.past[DOUBT] == NO_HISTORY ? 0 : allBut(b.sums[REJECT]);
		b.hold = allBut(b.sums[FORGET]);
		b.rate = NO_HISTORY - times(times(NO_HISTORY - b.past[DOUBT], b.keep), b.hold);
		UNROLL for (int c = 0; c < COLOURS; c++) {
			int fresh = b.fresh[c] = interpolated(now, c, p, settings[p.frame], pixel);
			int total = 0;
			UNROLL for (int k = 0; k < 4; k++) {
				int guess = fresh + times(expectedOf(p, c, k) - fresh, b.keep);
				b.surprises[c][k] = now(c, p.x + k % 2, p.y + k / 2) - guess;
				total += clamp(b.sums[GAINS + k], -MAX_GAIN, MAX_GAIN) * b.surprises[c][k];
			}
			int correction = c == LUMA ? clamp(CORRECTION_SCALE * b.sums[CORRECTION], -limit, limit) : 0;
			b.updates[c] = shrink(total, 12) + correction;
			int base = fresh + times(b.past[c] - fresh, b.keep);
			b.next[c] = clampColour(c, base + times(b.updates[c], (b.rate - LEAST_DOUBT) >> 2));
		}
		b.next[DOUBT] = most(b.rate - shrink(b.rate * b.rate, 16), LEAST_DOUBT);
		int memory = times(times(b.past[MEMORY], b.keep), MEMORY_KEPT) + (b.sums[NOTE] >> 1);
		b.next[MEMORY] = clamp(memory, -MAX_MEMORY, MAX_MEMORY);
		return b;
	}
};

struct Head {
	HeadInputs in;
	const int32_t *followed;
	int16_t *history;
	int32_t *lastFollowed;

	DEVICE void operator()(Place p) const {
		Setting s = in.settings[p.frame];
		Sums<float> sums = in.sums[p.index()];
		int limit = in.correctionLimit(p);
		Blend blends[4];
		UNROLL for (int pixel = 0; pixel < 4; pixel++) { blends[pixel] = in.blend(p, pixel, sums.at[pixel], limit); }
		auto to = outputSized(history, p).mirrored(s);
		UNROLL for (int i = 0; i < 4 * HISTORY_PLANES; i++) {
			to(i / 4, 2 * p.x + i % 2, 2 * p.y + i / 2 % 2) = blends[i % 4].next[i / 4];
		}
		Surface surface = surfaceAt(inputSized(followed, SURFACE_PLANES, p), p.x, p.y);
		setSurface(inputSized(lastFollowed, SURFACE_PLANES, p).mirrored(s), p, surface.mirrored(s));
	}
};

// HeadBackward writes dSums and dPast, and adds to dExpected. Gradients by integers are by one of their steps.
struct HeadBackward {
	HeadInputs in;
	const float *dHistory;
	Sums<Half> *dSums;
	float *dPast;
	float *dExpected;

	static constexpr float UNIT = 1.0f / ONE;
	static constexpr float MAX_SLOPE = 1000; // The blocks' gradients must stay within half precision.

	struct Slopes {
		float sums[PIXEL_SUMS];
		float past[HISTORY_PLANES];
	};

	DEVICE void operator()(Place p) const {
		Sums<float> sums = in.sums[p.index()];
		int limit = in.correctionLimit(p);
		Slopes slopes[4];
		float dGuesses[COLOURS][4] = {};
		UNROLL for (int pixel = 0; pixel < 4; pixel++) {
			slopes[pixel] = back(p, pixel, in.blend(p, pixel, sums.at[pixel], limit), limit, dGuesses);
		}
		Sums<Half> result;
		UNROLL for (int pixel = 0; pixel < 4; pixel++) {
			UNROLL for (int i = 0; i < PIXEL_SUMS; i++) {
				result.at[pixel][i] = Half(clamp(slopes[pixel].sums[i], -MAX_SLOPE, MAX_SLOPE));
			}
			UNROLL for (int plane = 0; plane < HISTORY_PLANES; plane++) {
				outputSized(dPast, p)(plane, 2 * p.x + pixel % 2, 2 * p.y + pixel / 2) = slopes[pixel].past[plane];
			}
		}
		dSums[p.index()] = result;
		UNROLL for (int i = 0; i < 4 * COLOURS; i++) {
			accumulate(inputSized(dExpected, COLOURS, p)(i / 4, p.x + i % 2, p.y + i / 2 % 2), dGuesses[i / 4][i % 4]);
		}
	}

	DEVICE Slopes back(Place p, int pixel, const Blend &b, int limit, float (&dGuesses)[COLOURS][4]) const {
		auto from = outputSized(dHistory, p).mirrored(in.settings[p.frame]);
		auto d = [&](int plane) { return from(plane, 2 * p.x + pixel % 2, 2 * p.y + pixel / 2); };
		float keep = b.keep * UNIT, hold = b.hold * UNIT, rate = b.rate * (1.0f / NO_HISTORY);
		float stride = (b.rate - LEAST_DOUBT) * (1.0f / NO_HISTORY);
		float dKeep = 0;
		float dRate = b.next[DOUBT] > LEAST_DOUBT ? d(DOUBT) * NO_HISTORY * (1 - rate / 2) : 0;
		Slopes out = {};
		UNROLL for (int c = 0; c < COLOURS; c++) {
			out.past[c] = d(c) * keep;
			dKeep += d(c) * (b.past[c] - b.fresh[c]);
			dRate += d(c) * b.updates[c];
			UNROLL for (int k = 0; k < 4; k++) {
				int gain = b.sums[GAINS + k];
				float dSurprise = d(c) * stride * clamp(gain, -MAX_GAIN, MAX_GAIN) * UNIT;
				out.sums[GAINS + k] += abs(gain) < MAX_GAIN ? d(c) * stride * b.surprises[c][k] : 0;
				dGuesses[c][k] -= dSurprise * keep;
				dKeep -= dSurprise * (in.expectedOf(p, c, k) - b.fresh[c]);
			}
		}
		if (abs(CORRECTION_SCALE * b.sums[CORRECTION]) < limit) {
			out.sums[CORRECTION] = d(LUMA) * stride * (CORRECTION_SCALE * ONE);
		}
		float dMemory = abs(b.next[MEMORY]) < MAX_MEMORY ? d(MEMORY) : 0;
		out.sums[NOTE] = dMemory * (ONE / 2);
		out.past[MEMORY] = dMemory * keep * (MEMORY_KEPT * UNIT);
		dKeep += dMemory * b.past[MEMORY] * (MEMORY_KEPT * UNIT);

		float trust = 1 - b.past[DOUBT] * (1.0f / NO_HISTORY);
		out.past[DOUBT] = dRate * keep * hold * (1.0f / NO_HISTORY);
		out.sums[FORGET] = -dRate * trust * keep * forgetSlope(b.sums[FORGET]);
		if (b.past[DOUBT] != NO_HISTORY) {
			out.sums[REJECT] = (dKeep - dRate * trust * hold) * allButSlope(b.sums[REJECT]);
		}
		return out;
	}
};
