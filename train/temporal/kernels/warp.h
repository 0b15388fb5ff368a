// The warp moves history to where its surfaces are now. The result is called the past.
#pragma once

#include "filters.h"

constexpr int DEPTH_EDGE = 16; // About 0.3% of the distance.

// follow returns the surface whose motion an input pixel takes. Its output pixels lie between 2x2 samples. Of those it
// is the nearest that lies in front of the pixel's own, so that an outline moves with its object. A sample that is only
// nearer because the surface slopes does not count, since its slightly different motion would make history creep.
DEVICE Surface follow(Planes<const int32_t> surfaces, Place p) {
	Surface own = surfaceAt(surfaces, p.x, p.y);
	Surface chosen = own;
	UNROLL for (int i = 1; i < 4; i++) {
		int dx = i % 2, dy = i / 2;
		int depth = surfaces(DEPTH, p.x + dx, p.y + dy);
		int slope = most(0, surfaces(DEPTH, p.x - dx, p.y - dy) - own.depth);
		if (own.depth - depth > DEPTH_EDGE + 2 * slope && depth < chosen.depth) {
			chosen = surfaceAt(surfaces, p.x + dx, p.y + dy);
		}
	}
	return chosen;
}

DEVICE bool hasHistory(Place p, const Setting &s, Surface surface) {
	int x = surface.previousX(p), y = surface.previousY(p);
	bool inside = x >= 0 && x < p.width && y >= 0 && y < p.height;
	return inside && !s.reset && abs(surface.x) < WILD && abs(surface.y) < WILD;
}

// Window is where a filter of N taps reads history for the first of an input pixel's 2x2 output pixels.
template <int N> struct Window {
	int left, top;
	Taps<N> across, down;
};

template <int N> DEVICE Window<N> windowOf(Place p, Surface s, Taps<N> across, Taps<N> down) {
	return {2 * p.x + (s.x >> 8) - (N / 2 - 1), 2 * p.y + (s.y >> 8) - (N / 2 - 1), across, down};
}

// eachPlane calls visit(plane, window) for all planes of history.
template <class Visit> DEVICE void eachPlane(Place p, Surface s, Visit visit) {
	int tx = s.x & (PIXEL - 1), ty = s.y & (PIXEL - 1);
	visit(LUMA, windowOf(p, s, lumaTaps(tx), lumaTaps(ty)));
	visit(ORANGE, windowOf(p, s, chromaTaps(tx), chromaTaps(ty)));
	visit(GREEN, windowOf(p, s, chromaTaps(tx), chromaTaps(ty)));
	visit(DOUBT, windowOf(p, s, linearTaps(tx), linearTaps(ty)));
	visit(MEMORY, windowOf(p, s, linearTaps(tx), linearTaps(ty)));
}

struct Warp {
	const Setting *settings;
	const int16_t *samples;
	const int32_t *surfaces;
	const int16_t *history;
	int32_t *followed;
	int16_t *past;

	DEVICE void operator()(Place p) const {
		Setting s = settings[p.frame];
		Surface surface = follow(inputSized(surfaces, SURFACE_PLANES, p), p);
		int values[HISTORY_PLANES][4] = {};
		if (hasHistory(p, s, surface)) {
			auto from = outputSized(history, p).mirrored(s);
			eachPlane(p, surface, [&](int plane, auto w) {
				UNROLL for (int pixel = 0; pixel < 4; pixel++) {
					int value = filtered(from, plane, w.left + pixel % 2, w.top + pixel / 2, w.across, w.down);
					values[plane][pixel] = plane < COLOURS ? clampColour(plane, value) : value;
				}
			});
		} else {
			UNROLL for (int pixel = 0; pixel < 4; pixel++) {
				UNROLL for (int c = 0; c < COLOURS; c++) {
					values[c][pixel] = inputSized(samples, COLOURS, p)(c, p.x, p.y);
				}
				values[DOUBT][pixel] = NO_HISTORY;
			}
		}
		setSurface(inputSized(followed, SURFACE_PLANES, p), p, surface);
		UNROLL for (int i = 0; i < 4 * HISTORY_PLANES; i++) {
			outputSized(past, p)(i / 4, 2 * p.x + i % 2, 2 * p.y + i / 2 % 2) = values[i / 4][i % 4];
		}
	}
};

// spreadBack is the transpose of filtering 2x2 pixels with a window.
template <int N> DEVICE void spreadBack(Planes<float> to, int plane, Window<N> w, const float (&d)[4]) {
	auto tap = [](Taps<N> taps, int i) { return i >= 0 && i < N ? taps.at[i] * (1.0f / ONE) : 0.0f; };
	UNROLL for (int y = 0; y <= N; y++) {
		float left = tap(w.down, y) * d[0] + tap(w.down, y - 1) * d[2];
		float right = tap(w.down, y) * d[1] + tap(w.down, y - 1) * d[3];
		UNROLL for (int x = 0; x <= N; x++) {
			accumulate(to(plane, w.left + x, w.top + y), tap(w.across, x) * left + tap(w.across, x - 1) * right);
		}
	}
}

// WarpBackward adds to dHistory.
struct WarpBackward {
	const Setting *settings;
	const int32_t *followed;
	const float *dPast;
	float *dHistory;

	DEVICE void operator()(Place p) const {
		Setting s = settings[p.frame];
		Surface surface = surfaceAt(inputSized(followed, SURFACE_PLANES, p), p.x, p.y);
		if (!hasHistory(p, s, surface)) {
			return;
		}
		eachPlane(p, surface, [&](int plane, auto w) {
			float d[4];
			UNROLL for (int pixel = 0; pixel < 4; pixel++) {
				d[pixel] = outputSized(dPast, p)(plane, 2 * p.x + pixel % 2, 2 * p.y + pixel / 2);
			}
			spreadBack(outputSized(dHistory, p).mirrored(s), plane, w, d);
		});
	}
};
