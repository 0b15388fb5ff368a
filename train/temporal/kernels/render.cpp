// A small ray tracer. For each frame of a clip it gives what a game would (one jittered sample a pixel, with depth and
// motion) and the truth: each output pixel's mean over its square, in linear light.
#include "materials.h"

constexpr int FRAMES = 64; // A clip is a loop of so many.
constexpr int THINGS = 32; // One for each bit of a mask.
constexpr int SKY = 0;     // The ground comes next. Neither casts a shadow.
constexpr uint32_t ALL = ~0u, CASTERS = ALL << 2;

// View matches train.temporal.views.Views, which explains the fields.
struct View {
	float focal, centreX, centreY, jitterX, jitterY;
	Vector sun, sunlight, ambient, flash;
	float flashPower, flashReach, softness, noise, mipBias, drift, changed;
};

struct Hit {
	int thing = SKY;
	float distance = INFINITY;
};

DEVICE int lowestBit(uint32_t mask) {
#ifdef __CUDACC__
	return __ffs(mask) - 1;
#else
	return __builtin_ctz(mask);
#endif
}

// Tracer traces the rays of one input pixel.
struct Tracer {
	const uint32_t *tiles;
	const Thing *things;
	const Pose *poses;
	View view;
	Pose camera;

	// Nearby rays can meet only a few things. These masks hold them, for the pixel and for shadows near a point.
	uint32_t visible = 0, casters = 0;
	Vector castersAt = {1e9f, 0, 0};

	DEVICE Ray rayAt(float x, float y) const {
		Vector direction = {(x - view.centreX) / view.focal, (y - view.centreY) / view.focal, 1};
		return {camera.origin, camera.turnOut(unit(direction))};
	}

	// near returns the things that a ray passes within a margin of, which widens with the distance.
	DEVICE uint32_t near(Ray ray, uint32_t among, float margin, float widening) const {
		uint32_t found = 0;
		for (; among; among &= among - 1) {
			int i = lowestBit(among);
			Ray local = poses[i].in(ray);
			Vector size = things[i].size;
			float farthest = sqrtf(dot(local.from, local.from)) + sqrtf(dot(size, size));
			found |= uint32_t(throughBox(local, size + uniform(margin + widening * farthest)).ahead()) << i;
		}
		return found;
	}

	// facing returns the axis of a thing along which its material is projected onto a point.
	DEVICE Vector facing(const Thing &thing, Vector local) const { return mainAxis(local / thing.size); }

	DEVICE Point onMaterial(const Thing &thing, Vector local) const {
		Vector axis = facing(thing, local);
		return {axis.x ? local.z : local.x, (axis.y ? local.z : local.y) + thing.scroll * view.drift};
	}

	// distanceTo returns where a ray meets a thing, or infinity. The sky is seen from inside.
	DEVICE float distanceTo(int i, Ray ray) const {
		const Thing &thing = things[i];
		Ray local = poses[i].in(ray);
		Span span = thing.round ? throughEllipsoid(local, thing.size) : throughBox(local, thing.size);
		float distance = i == SKY ? span.leave : span.enter;
		if (!span.ahead() || distance <= 0) {
			return INFINITY;
		}
		return thing.cutOut && !inPattern(thing, onMaterial(thing, local.at(distance))) ? INFINITY : distance;
	}

	DEVICE Hit firstSolid(Ray ray, uint32_t among) const {
		Hit hit;
		for (; among; among &= among - 1) {
			int i = lowestBit(among);
			float distance = things[i].opacity < 1 ? INFINITY : distanceTo(i, ray);
			if (distance < hit.distance) {
				hit = {i, distance};
			}
		}
		return hit;
	}

	DEVICE Vector normalAt(Hit hit, Ray ray) const {
		const Thing &thing = things[hit.thing];
		Vector local = poses[hit.thing].in(ray.at(hit.distance));
		Vector normal = thing.round ? unit(local / thing.size / thing.size) : facing(thing, local);
		normal = poses[hit.thing].turnOut(normal);
		return dot(normal, ray.direction) > 0 ? normal * -1 : normal;
	}

	// albedo takes the width of an input pixel on the surface, which chooses the mip level.
	DEVICE Vector albedo(Hit hit, Ray ray, float footprint) const {
		const Thing &thing = things[hit.thing];
		Point at = onMaterial(thing, poses[hit.thing].in(ray.at(hit.distance)));
		bool changed = thing.changes && view.changed;
		Vector colour = changed ? Vector{thing.tint.z, thing.tint.x, thing.tint.y} : thing.tint;
		if (thing.pictureShare > 0) {
			const uint32_t *tile = tiles + int64_t(thing.picture) * TILE_TEXELS;
			// Another part of the picture, turned, stands in for a new one.
			Point place = changed ? Point{at.v * thing.texels + 100, at.u * thing.texels + 170}
			                      : Point{at.u * thing.texels + 128, at.v * thing.texels + 128};
			float level = log2f(footprint * thing.texels) + view.mipBias;
			colour = mix(colour, trilinear(tile, level, place), thing.pictureShare);
		}
		bool painted = !thing.cutOut && inPattern(thing, at);
		return painted ? mix(colour, uniform(colour.y > 0.25f ? 0.02f : 0.8f), 0.3f + 0.7f * thing.tint.x) : colour;
	}

	DEVICE bool inShadow(Vector point, float pixel, uint32_t seed) {
		Vector moved = point - castersAt;
		if (dot(moved, moved) > 4 * pixel * pixel) {
			castersAt = point;
			casters = near({point, view.sun}, CASTERS, 3 * pixel, view.softness);
		}
		Vector aside = Vector{chance(seed, 0), chance(seed, 1), chance(seed, 2)} - uniform(0.5f);
		return firstSolid({point, view.sun + aside * view.softness}, casters).distance < INFINITY;
	}

	// shade returns the light that leaves a hit. travelled is how far the ray had come before its start.
	DEVICE Vector shade(Hit hit, Ray ray, Vector normal, float travelled, uint32_t seed) {
		const Thing &thing = things[hit.thing];
		float pixel = (travelled + hit.distance) / view.focal;
		// Anisotropic filtering hides most of a slope.
		Vector colour = albedo(hit, ray, pixel / sqrtf(sqrtf(0.01f - dot(normal, ray.direction))));
		if (thing.glow > 0) {
			return colour * thing.glow;
		}
		Vector point = ray.at(hit.distance) + normal * (0.05f * pixel);
		float sun = fmaxf(dot(normal, view.sun), 0);
		if (sun > 0 && travelled == 0 && inShadow(point, pixel, seed)) {
			sun = 0;
		}
		Vector toFlash = (view.flash - point) * (1 / view.flashReach);
		Vector light = view.ambient * (0.75f + 0.25f * normal.y) + view.sunlight * sun;
		light = light + uniform(view.flashPower / (1 + dot(toFlash, toFlash)));
		float highlight = expf(60 * (dot(normal, unit(view.sun - ray.direction)) - 1));
		Vector result = colour * light + view.sunlight * (thing.gloss * sun * highlight);
		return result * (1 + view.noise * (2 * chance(seed, 3) - 1));
	}

	// radiance adds reflections, and the particles in front. Neither has depth or motion.
	DEVICE Vector radiance(Ray ray, Hit hit, uint32_t seed) {
		Vector normal = normalAt(hit, ray);
		Vector result = shade(hit, ray, normal, 0, seed);
		if (things[hit.thing].mirror > 0) {
			Vector start = ray.at(hit.distance) + normal * (0.05f * hit.distance / view.focal);
			Ray bounced = {start, ray.direction - normal * (2 * dot(normal, ray.direction))};
			Hit seen = firstSolid(bounced, ALL);
			if (seen.distance < INFINITY) {
				Vector reflection = shade(seen, bounced, normalAt(seen, bounced), hit.distance, seed);
				result = mix(result, reflection, things[hit.thing].mirror);
			}
		}
		for (uint32_t among = visible; among; among &= among - 1) {
			int i = lowestBit(among);
			const Thing &thing = things[i];
			Hit particle = {i, thing.opacity < 1 ? distanceTo(i, ray) : INFINITY};
			if (particle.distance < hit.distance) {
				// Smoke thins towards its outline.
				float depth = thing.round ? dot(normalAt(particle, ray), ray.direction) : 1;
				Vector colour = albedo(particle, ray, particle.distance / view.focal) * thing.glow;
				result = mix(result, colour, thing.opacity * depth * depth);
			}
		}
		return result;
	}
};

DEVICE void storeSRGB(uint8_t *to, Vector linear) {
	float values[3] = {linear.x, linear.y, linear.z};
	UNROLL for (int c = 0; c < 3; c++) {
		float value = clamp(values[c], 0.0f, 1.0f);
		value = value < 0.0031308f ? 12.92f * value : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
		to[c] = uint8_t(255 * value + 0.5f);
	}
}

// Render's frames run through the clips one after the other.
struct Render {
	const uint32_t *tiles;
	const Thing *things; // [clip, THINGS]
	const Pose *poses;   // [frame, THINGS]
	const Pose *cameras;
	const View *views;
	const int *truthSamples;
	uint8_t *colour;
	Half *motion;
	Half *depth;
	uint8_t *truth;

	DEVICE void operator()(Place p) const {
		int clip = p.frame / FRAMES;
		Tracer tracer = {tiles, things + clip * THINGS, poses + p.frame * THINGS, views[p.frame], cameras[p.frame]};
		tracer.visible = tracer.near(tracer.rayAt(p.x + 0.5f, p.y + 0.5f), ALL, 0, 0.8f / tracer.view.focal);
		uint32_t place = hash(hash(p.x, p.y), clip);

		float x = p.x + 0.5f + tracer.view.jitterX, y = p.y + 0.5f + tracer.view.jitterY;
		Ray ray = tracer.rayAt(x, y);
		Hit hit = tracer.firstSolid(ray, tracer.visible);
		storeSRGB(colour + 3 * p.index(), tracer.radiance(ray, hit, hash(place, ~p.frame)));
		storeGeometry(p, tracer, x, y, hit);

		for (int pixel = 0; pixel < 4; pixel++) {
			int column = 2 * p.x + pixel % 2, row = 2 * p.y + pixel / 2;
			int64_t index = (int64_t(p.frame) * 2 * p.height + row) * 2 * p.width + column;
			storeSRGB(truth + 3 * index, meanOver(tracer, column, row, hash(place, pixel)));
		}
	}

	// meanOver samples an output pixel on a golden lattice. Each pixel shifts it its own way, so that the error has no
	// pattern to learn, and alike in all frames, so that a still truth does not flicker.
	DEVICE Vector meanOver(Tracer &tracer, int column, int row, uint32_t seed) const {
		int count = *truthSamples;
		Vector total = {};
		for (int i = 0; i < count; i++) {
			float x = column + (i + chance(seed, 0)) / count;
			float y = row + fraction(i * 0.618034f + chance(seed, 1));
			Ray ray = tracer.rayAt(x / 2, y / 2);
			total = total + tracer.radiance(ray, tracer.firstSolid(ray, tracer.visible), hash(seed, i));
		}
		return total * (1.0f / count);
	}

	DEVICE void storeGeometry(Place p, const Tracer &tracer, float x, float y, Hit hit) const {
		int before = p.frame % FRAMES ? p.frame - 1 : p.frame + FRAMES - 1;
		Vector point = tracer.rayAt(x, y).at(hit.distance);
		depth[p.index()] = Half(tracer.camera.in(point).z);
		if (tracer.things[hit.thing].tracked) {
			point = poses[before * THINGS + hit.thing].out(tracer.poses[hit.thing].in(point));
		}
		Vector seen = cameras[before].in(point);
		const View &view = tracer.view;
		motion[2 * p.index()] = Half(view.centreX + view.focal * seen.x / seen.z - x);
		motion[2 * p.index() + 1] = Half(view.centreY + view.focal * seen.y / seen.z - y);
	}
};

EXPORT(Render)
