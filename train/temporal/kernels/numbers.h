// The integers that the temporal stages work on, and the arrays that hold them. docs/temporal-arithmetic.md explains
// both. An array is [frame, plane, row, column].
#pragma once

#include "launch.h"

constexpr int WHITE = 32767;       // Luma runs from 0 to this, and each colour difference half as far to either side.
constexpr int LEVEL = 128;         // About one 8-bit level.
constexpr int PIXEL = 256;         // One output pixel, in positions and motion.
constexpr int ONE = 4096;          // 1, in taps, shares and memory.
constexpr int NO_HISTORY = 16384;  // A doubt of 1. Stored doubts are at most three quarters of it.
constexpr int LEAST_DOUBT = 512;   // At this doubt history is at rest.
constexpr int WILD = (1 << 21) - 1; // Motion this long, or not a number, leads to no history.

enum { LUMA, ORANGE, GREEN, COLOURS, DOUBT = COLOURS, MEMORY, HISTORY_PLANES };
enum { DEPTH, MOTION_X, MOTION_Y, SURFACE_PLANES };

// Setting is what one frame's stages share. A frame is mirrored so that each sample lies in the first of its pixel's
// 2x2 output pixels. The offset is from that output pixel's centre, and within half of it.
struct Setting {
	int mirrorX, mirrorY;
	int offsetX, offsetY;
	int reset;
};

// Planes is one frame of an array. A position outside it reads the nearest edge.
template <class T> struct Planes {
	T *values;
	int width, height;
	bool mirrorX = false, mirrorY = false;

	DEVICE T &operator()(int plane, int x, int y) const {
		x = clamp(mirrorX ? width - 1 - x : x, 0, width - 1);
		y = clamp(mirrorY ? height - 1 - y : y, 0, height - 1);
		return values[(plane * height + y) * width + x];
	}

	// mirrored views an array that is kept from frame to frame as this frame's stages see it.
	DEVICE Planes mirrored(const Setting &s) const { return {values, width, height, s.mirrorX != 0, s.mirrorY != 0}; }
};

template <class T> DEVICE Planes<T> inputSized(T *array, int planes, Place p) {
	return {array + int64_t(p.frame) * planes * p.width * p.height, p.width, p.height};
}

template <class T> DEVICE Planes<T> outputSized(T *array, Place p) {
	return {array + int64_t(p.frame) * HISTORY_PLANES * 4 * p.width * p.height, 2 * p.width, 2 * p.height};
}

// shrink divides by 2^bits, and rounds halves up.
DEVICE int shrink(int value, int bits) { return (value + (1 << (bits - 1))) >> bits; }

// times multiplies by a share.
DEVICE int times(int value, int share) { return shrink(value * share, 12); }

DEVICE int clampColour(int plane, int value) {
	return plane == LUMA ? clamp(value, 0, WHITE) : clamp(value, -(WHITE + 1) / 2, WHITE / 2);
}

// Surface is what a pixel shows: a logarithm of its distance, with 4096 to an octave, and its motion.
struct Surface {
	int depth, x, y;

	DEVICE Surface mirrored(const Setting &s) const { return {depth, s.mirrorX ? -x : x, s.mirrorY ? -y : y}; }

	// previousX and previousY return the input pixel at which the surface was in the last frame.
	DEVICE int previousX(Place p) const { return p.x + shrink(x, 9); }
	DEVICE int previousY(Place p) const { return p.y + shrink(y, 9); }
};

DEVICE Surface surfaceAt(Planes<const int32_t> planes, int x, int y) {
	return {planes(DEPTH, x, y), planes(MOTION_X, x, y), planes(MOTION_Y, x, y)};
}

DEVICE void setSurface(Planes<int32_t> planes, Place p, Surface s) {
	planes(DEPTH, p.x, p.y) = s.depth;
	planes(MOTION_X, p.x, p.y) = s.x;
	planes(MOTION_Y, p.x, p.y) = s.y;
}
