// What things are made of: mip-mapped pictures, and patterns that are painted on or cut out.
#pragma once

#include "geometry.h"

enum Pattern { PLAIN, BARS, MESH, CHECKS, LEAVES };

// Thing matches train.temporal.things.Things, which explains the fields.
struct Thing {
	Vector size;
	float round;
	Vector tint;
	float picture, pictureShare, texels;
	float pattern, pitch, duty, slant, cutOut;
	float scroll, gloss, mirror, glow, opacity, changes, tracked;
};

struct Point {
	float u, v;
};

constexpr int TILE = 256;
constexpr int MIP_LEVELS = 9;
constexpr int TILE_TEXELS = (4 * TILE * TILE - 1) / 3; // With all its levels, the largest first.

// texel repeats a picture by mirroring it.
DEVICE Vector texel(const uint32_t *level, int side, int x, int y) {
	x = (x & side ? ~x : x) & (side - 1);
	y = (y & side ? ~y : y) & (side - 1);
	uint32_t rgb = level[y * side + x];
	Vector root = Vector{float(rgb & 255), float(rgb >> 8 & 255), float(rgb >> 16 & 255)} * (1.0f / 255);
	return root * root;
}

DEVICE Vector bilinear(const uint32_t *tile, int level, Point at) {
	int side = TILE >> level;
	const uint32_t *texels = tile + 4 * (TILE * TILE - side * side) / 3;
	float u = at.u / (1 << level) - 0.5f, v = at.v / (1 << level) - 0.5f;
	int x = int(floorf(u)), y = int(floorf(v));
	Vector top = mix(texel(texels, side, x, y), texel(texels, side, x + 1, y), fraction(u));
	Vector bottom = mix(texel(texels, side, x, y + 1), texel(texels, side, x + 1, y + 1), fraction(u));
	return mix(top, bottom, fraction(v));
}

DEVICE Vector trilinear(const uint32_t *tile, float level, Point at) {
	level = clamp(level, 0.0f, MIP_LEVELS - 1.001f);
	Vector fine = bilinear(tile, int(level), at);
	return level == 0 ? fine : mix(fine, bilinear(tile, int(level) + 1, at), fraction(level));
}

// inLeaf puts one ellipse into each cell, anywhere that it fits. duty is its width over its length.
DEVICE bool inLeaf(Point at, float duty, uint32_t layer) {
	uint32_t cell = hash(hash(int(floorf(at.u)), int(floorf(at.v))), layer);
	float length = 0.15f + 0.35f * chance(cell, 0);
	float u = fraction(at.u) - length - (1 - 2 * length) * chance(cell, 1);
	float v = fraction(at.v) - length - (1 - 2 * length) * chance(cell, 2);
	Vector way = unit({chance(cell, 3) - 0.5f, 0.3f, 0});
	float along = u * way.x + v * way.y;
	float across = (v * way.x - u * way.y) / duty;
	return along * along + across * across < length * length;
}

DEVICE bool inPattern(const Thing &thing, Point at) {
	Point cell = {(at.u + thing.slant * at.v) / thing.pitch, (at.v - thing.slant * at.u) / thing.pitch};
	switch (int(thing.pattern)) {
	case BARS:
		return fraction(cell.u) < thing.duty;
	case MESH:
		return fraction(cell.u) < thing.duty || fraction(cell.v) < thing.duty;
	case CHECKS:
		return (fraction(cell.u / 2) < 0.5f) != (fraction(cell.v / 2) < 0.5f);
	case LEAVES:
		return inLeaf(cell, thing.duty, 0) || inLeaf({cell.u + 0.37f, cell.v + 0.59f}, thing.duty, 1);
	}
	return false;
}
