// Vectors, poses, and where a ray meets a shape.
#pragma once

#include "launch.h"

struct Vector {
	float x, y, z;
};

DEVICE Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
DEVICE Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
DEVICE Vector operator*(Vector a, Vector b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
DEVICE Vector operator/(Vector a, Vector b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
DEVICE Vector operator*(Vector a, float factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
DEVICE Vector uniform(float value) { return {value, value, value}; }
DEVICE float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
DEVICE Vector unit(Vector v) { return v * (1 / sqrtf(dot(v, v))); }
DEVICE Vector mix(Vector a, Vector b, float share) { return a + (b - a) * share; }

struct Ray {
	Vector from, direction;

	DEVICE Vector at(float distance) const { return from + direction * distance; }
};

// Pose is a thing's or the camera's own axes and origin, in the world.
struct alignas(16) Pose {
	Vector x, y, z, origin;

	DEVICE Vector turnIn(Vector v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
	DEVICE Vector turnOut(Vector v) const { return x * v.x + y * v.y + z * v.z; }
	DEVICE Vector in(Vector point) const { return turnIn(point - origin); }
	DEVICE Vector out(Vector point) const { return turnOut(point) + origin; }
	DEVICE Ray in(Ray ray) const { return {in(ray.from), turnIn(ray.direction)}; }
};

// Span is the part of a ray's line that lies inside a shape.
struct Span {
	float enter, leave;

	DEVICE bool ahead() const { return enter <= leave && leave > 0; }
};

// Both shapes are centred on the origin, and reach as far along each axis as size says.
DEVICE Span throughBox(Ray ray, Vector size) {
	Vector inverse = uniform(1) / ray.direction;
	Vector a = (size - ray.from) * inverse;
	Vector b = (size * -1 - ray.from) * inverse;
	float enter = fmaxf(fmaxf(fminf(a.x, b.x), fminf(a.y, b.y)), fminf(a.z, b.z));
	float leave = fminf(fminf(fmaxf(a.x, b.x), fmaxf(a.y, b.y)), fmaxf(a.z, b.z));
	return {enter, leave};
}

DEVICE Span throughEllipsoid(Ray ray, Vector size) {
	Ray scaled = {ray.from / size, ray.direction / size};
	float speed = dot(scaled.direction, scaled.direction);
	float middle = -dot(scaled.from, scaled.direction) / speed;
	Vector closest = scaled.at(middle);
	float room = 1 - dot(closest, closest);
	if (room < 0) {
		return {1, 0};
	}
	float half = sqrtf(room / speed);
	return {middle - half, middle + half};
}

// mainAxis returns the unit axis along which a vector is longest.
DEVICE Vector mainAxis(Vector v) {
	float x = fabsf(v.x), y = fabsf(v.y), z = fabsf(v.z);
	if (z >= x && z >= y) {
		return {0, 0, 1};
	}
	return x > y ? Vector{1, 0, 0} : Vector{0, 1, 0};
}

DEVICE uint32_t hash(uint32_t a, uint32_t b) {
	uint32_t h = a * 0x9E3779B1u + b;
	h = (h ^ h >> 16) * 0x85EBCA6Bu;
	h = (h ^ h >> 13) * 0xC2B2AE35u;
	return h ^ h >> 16;
}

// chance returns one of the four numbers from 0 to 1 that a hash holds.
DEVICE float chance(uint32_t hashed, int which) { return ((hashed >> 8 * which & 255) + 0.5f) / 256; }

DEVICE float fraction(float value) { return value - floorf(value); }
