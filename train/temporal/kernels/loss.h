// The squared errors that train/temporal/loss.py weighs, in 8-bit levels.
#pragma once

#include "numbers.h"

// Error is in BT.601 luma and history's two colour differences.
struct Error {
	float luma, orange, green;
};

constexpr float TO_LEVELS = 255.0f / WHITE;
constexpr float ORANGE_IN_LUMA = 0.299f - 0.114f;
constexpr float GREEN_IN_LUMA = 0.587f - 0.299f - 0.114f;

// Compared is a batch of histories with their truths, which are [frame, row, column, 3].
struct Compared {
	const int16_t *history;
	const uint8_t *truth;

	DEVICE Error at(Place p, int pixel) const {
		int x = 2 * p.x + pixel % 2, y = 2 * p.y + pixel / 2;
		const uint8_t *rgb = truth + ((int64_t(p.frame) * 2 * p.height + y) * 2 * p.width + x) * 3;
		auto got = outputSized(history, p);
		float luma = got(LUMA, x, y) * TO_LEVELS - (rgb[0] + 2 * rgb[1] + rgb[2]) * 0.25f;
		float orange = got(ORANGE, x, y) * TO_LEVELS - (rgb[0] - rgb[2]) * 0.5f;
		float green = got(GREEN, x, y) * TO_LEVELS - (2 * rgb[1] - rgb[0] - rgb[2]) * 0.25f;
		return {luma + ORANGE_IN_LUMA * orange + GREEN_IN_LUMA * green, orange, green};
	}
};

enum { LUMA_SQUARES, CHROMA_SQUARES, FLICKER_SQUARES, SQUARES };

// Errors writes each input pixel's mean squares. Flicker is the change of the luma error since the frame before.
struct Errors {
	Compared now, before;
	float *squares;

	DEVICE void operator()(Place p) const {
		float totals[SQUARES] = {};
		UNROLL for (int pixel = 0; pixel < 4; pixel++) {
			Error e = now.at(p, pixel);
			float flicker = e.luma - before.at(p, pixel).luma;
			totals[LUMA_SQUARES] += e.luma * e.luma;
			totals[CHROMA_SQUARES] += e.orange * e.orange + e.green * e.green;
			totals[FLICKER_SQUARES] += flicker * flicker;
		}
		UNROLL for (int i = 0; i < SQUARES; i++) { inputSized(squares, SQUARES, p)(i, p.x, p.y) = totals[i] / 4; }
	}
};

// ErrorsBackward gives the gradient of half the weighted sum of all squares, by both histories.
struct ErrorsBackward {
	Compared now, before;
	const float *weights; // [frame, SQUARES]
	const float *lasting; // A pixel's error counts for this / doubt more frames.
	float *dNow;          // Added to.
	float *dBefore;       // Written, in all planes.

	DEVICE void operator()(Place p) const {
		const float *weight = weights + SQUARES * p.frame;
		UNROLL for (int pixel = 0; pixel < 4; pixel++) {
			int x = 2 * p.x + pixel % 2, y = 2 * p.y + pixel / 2;
			Error e = now.at(p, pixel);
			float dFlicker = weight[FLICKER_SQUARES] * (e.luma - before.at(p, pixel).luma) * TO_LEVELS;
			float frames = 1 + *lasting * NO_HISTORY / outputSized(now.history, p)(DOUBT, x, y);
			float dLuma = frames * weight[LUMA_SQUARES] * e.luma * TO_LEVELS + dFlicker;
			float chroma = frames * weight[CHROMA_SQUARES] * TO_LEVELS;
			auto to = outputSized(dNow, p);
			to(LUMA, x, y) += dLuma;
			to(ORANGE, x, y) += ORANGE_IN_LUMA * dLuma + chroma * e.orange;
			to(GREEN, x, y) += GREEN_IN_LUMA * dLuma + chroma * e.green;
			float inLuma[HISTORY_PLANES] = {1, ORANGE_IN_LUMA, GREEN_IN_LUMA};
			UNROLL for (int plane = 0; plane < HISTORY_PLANES; plane++) {
				outputSized(dBefore, p)(plane, x, y) = -dFlicker * inLuma[plane];
			}
		}
	}
};
