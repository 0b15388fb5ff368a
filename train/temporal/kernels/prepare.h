// The first stage turns a renderer's frame into integers, and mirrors it.
#pragma once

#include "numbers.h"

constexpr int DEPTH_SHIFT = 11;
constexpr uint32_t INFINITE_BITS = 0x7F800000;

// depthOf uses a float's bits as its logarithm. Zero, and whatever is not finite, is as far away as can be.
DEVICE int depthOf(float distance) {
	uint32_t bits = bitCast<uint32_t>(distance) & 0x7FFFFFFF;
	bool known = bits >> 23 != 0 && bits < INFINITE_BITS;
	return (known ? bits : INFINITE_BITS) >> DEPTH_SHIFT;
}

// motionOf takes input pixels.
DEVICE int motionOf(float pixels) {
	float steps = pixels * (2 * PIXEL);
	return fabsf(steps) < WILD ? int(rintf(steps)) : WILD;
}

struct Prepare {
	const Setting *settings;
	const uint8_t *colour; // [frame, row, column, 3]
	const float *motion;   // [frame, row, column, 2]
	const float *depth;
	int16_t *samples;
	int32_t *surfaces;

	DEVICE void operator()(Place p) const {
		Setting s = settings[p.frame];
		int64_t i = p.index();
		int r = colour[3 * i] * 257 >> 1;
		int g = colour[3 * i + 1] * 257 >> 1;
		int b = colour[3 * i + 2] * 257 >> 1;
		auto out = inputSized(samples, COLOURS, p).mirrored(s);
		out(LUMA, p.x, p.y) = (r + 2 * g + b) >> 2;
		out(ORANGE, p.x, p.y) = (r - b) >> 1;
		out(GREEN, p.x, p.y) = (2 * g - r - b) >> 2;
		Surface surface = {depthOf(depth[i]), motionOf(motion[2 * i]), motionOf(motion[2 * i + 1])};
		setSurface(inputSized(surfaces, SURFACE_PLANES, p).mirrored(s), p, surface.mirrored(s));
	}
};
