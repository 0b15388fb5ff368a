// Separable filters with integer taps that total ONE.
#pragma once

#include "numbers.h"

template <int N> struct Taps {
	int at[N];
};

// Bend says how a pair of taps departs from linear interpolation, in 256ths.
struct Bend {
	int even, odd;
};

// tapsAt returns the taps for the place t / PIXEL beyond the left of the two middle ones. The bends run from the middle
// pair outwards. With t from 0 to 1, a pair gains t (1 - t) (even -+ odd (2t - 1)).
template <int PAIRS> DEVICE Taps<2 * PAIRS> tapsAt(int t, const Bend (&bends)[PAIRS]) {
	Taps<2 * PAIRS> taps;
	int arch = t * (PIXEL - t);
	int slope = 2 * t - PIXEL;
	UNROLL for (int k = 0; k < PAIRS; k++) {
		taps.at[PAIRS - 1 - k] = shrink(arch * (bends[k].even * PIXEL - bends[k].odd * slope), 20);
		taps.at[PAIRS + k] = shrink(arch * (bends[k].even * PIXEL + bends[k].odd * slope), 20);
	}
	taps.at[PAIRS] += t * (ONE / PIXEL);
	// The left middle tap takes what the others leave.
	int total = 0;
	UNROLL for (int k = 0; k < 2 * PAIRS; k++) { total += taps.at[k]; }
	taps.at[PAIRS - 1] += ONE - total;
	return taps;
}

// History is resampled in every frame, so a loss of a few percent adds up to a blur. Luma's filter is a least-squares
// fit that stays within 1% up to 70% of the highest frequency.
DEVICE Taps<8> lumaTaps(int t) { return tapsAt<4>(t, {{121, 117}, {-166, -51}, {59, 10}, {-14, -2}}); }
DEVICE Taps<4> chromaTaps(int t) { return tapsAt<2>(t, {{88, 81}, {-88, -27}}); }
DEVICE Taps<2> linearTaps(int t) { return tapsAt<1>(t, {{0, 0}}); }
DEVICE Taps<4> catmullRomTaps(int t) { return tapsAt<2>(t, {{64, 192}, {-64, -64}}); }

// pointTaps estimate a point at an offset from the centre of the middle one of three output pixels. Their mean over all
// offsets is that pixel alone, so history settles on the mean of its samples, and not on something sharper.
DEVICE Taps<3> pointTaps(int offset) {
	int slope = 10 * offset;
	int curve = shrink(offset * offset - PIXEL * PIXEL / 12, 5);
	return {{curve - slope, ONE - 2 * curve, curve + slope}};
}

// filtered returns the square that starts at (left, top), filtered along its rows and then down.
template <int N>
DEVICE int filtered(Planes<const int16_t> planes, int plane, int left, int top, Taps<N> across, Taps<N> down) {
	int total = 0;
	UNROLL for (int y = 0; y < N; y++) {
		int row = 0;
		UNROLL for (int x = 0; x < N; x++) { row += across.at[x] * planes(plane, left + x, top + y); }
		total += down.at[y] * shrink(row, 12);
	}
	return shrink(total, 12);
}

// interpolated returns what this frame's 4x4 samples alone say of one of an input pixel's 2x2 output pixels.
DEVICE int interpolated(Planes<const int16_t> samples, int plane, Place p, const Setting &s, int pixel) {
	Taps<4> across = catmullRomTaps((pixel % 2 * PIXEL - s.offsetX) >> 1);
	Taps<4> down = catmullRomTaps((pixel / 2 * PIXEL - s.offsetY) >> 1);
	return clampColour(plane, filtered(samples, plane, p.x - 1, p.y - 1, across, down));
}

struct Range {
	int low, high;

	DEVICE int size() const { return high - low; }

	// beyond returns how far a value lies outside.
	DEVICE int beyond(int value) const { return most(0, most(low - value, value - high)); }
};

// rangeOf returns the range of the square that starts at (left, top).
template <int N> DEVICE Range rangeOf(Planes<const int16_t> planes, int plane, int left, int top) {
	Range range = {WHITE, -WHITE};
	UNROLL for (int i = 0; i < N * N; i++) {
		int value = planes(plane, left + i % N, top + i / N);
		range = {least(range.low, value), most(range.high, value)};
	}
	return range;
}
