#version 450
// The viewer's window, one invocation a pixel: two pictures either side of a split, then the overlay's panels.
// A window pixel is the mean of the picture under it, so 1:1 shows the picture's own bytes and a zoom shows sharp
// squares. Pictures are rows of RGBA8 with straight alpha; panels are premultiplied. Scene in
// internal/app/viewer/canvas fills the push constants.
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Window { uint window[]; };
layout(binding = 1) readonly buffer Left { uint left[]; };
layout(binding = 2) readonly buffer Right { uint right[]; };
layout(binding = 3) readonly buffer Panels { uint panels[]; };
layout(push_constant) uniform Push {
	ivec2 windowSize, pictureSize, origin;
	vec2 footprint;  // picture pixels a window pixel
	int split;
	int point;       // window pixels a point
	uint blueFirst;
	int panelCount;
	int panel[18];   // three words each: x and y, width and height, the first word in panels
};

const vec3 BACKGROUND = vec3(24, 26, 32) / 255;
const int MAX_TAPS = 6; // a side; a wider footprint is sampled at intervals

vec3 backdrop(ivec2 at) {
	ivec2 square = at / (8 * point);
	return vec3(((square.x ^ square.y) & 1) == 0 ? 0.6 : 0.4);
}

vec4 premultiplied(ivec2 at, int x, int y) {
	int index = y * pictureSize.x + x;
	vec4 c = unpackUnorm4x8(at.x < split ? left[index] : right[index]);
	return vec4(c.rgb * c.a, c.a);
}

vec4 mean(ivec2 at, vec2 from, vec2 to) {
	if (all(lessThanEqual(to, floor(from) + 1))) return premultiplied(at, int(from.x), int(from.y));
	int stride = int(ceil(max(footprint.x, footprint.y) / MAX_TAPS));
	vec4 sum = vec4(0);
	float area = 0;
	for (int y = int(from.y); y < to.y; y += stride) {
		for (int x = int(from.x); x < to.x; x += stride) {
			vec2 overlap = min(vec2(x, y) + stride, to) - max(vec2(x, y), from);
			sum += overlap.x * overlap.y * premultiplied(at, x, y);
			area += overlap.x * overlap.y;
		}
	}
	return sum / area;
}

vec3 picture(ivec2 at) {
	vec2 from = vec2(at - origin) * footprint, to = min(from + footprint, vec2(pictureSize));
	if (any(lessThan(at, origin)) || any(greaterThanEqual(from, to))) return BACKGROUND;
	vec4 c = mean(at, from, to);
	return c.a == 1 ? c.rgb : c.rgb + (1 - c.a) * backdrop(at);
}

ivec2 halves(int word) { return ivec2(bitfieldExtract(word, 0, 16), word >> 16); }

void main() {
	ivec2 at = ivec2(gl_GlobalInvocationID.xy);
	if (any(greaterThanEqual(at, windowSize))) return;
	vec3 colour = picture(at);
	// The line lies wholly on the other picture's side: white, with a dark edge that shows on white.
	int gap = split - at.x;
	if (gap > 0 && gap <= 2 * point) colour = gap <= point ? vec3(1) : colour * 0.4;
	for (int i = 0; i < panelCount; i++) {
		ivec2 inside = at - halves(panel[3 * i]), size = halves(panel[3 * i + 1]);
		if (all(lessThan(uvec2(inside), uvec2(size)))) {
			vec4 c = unpackUnorm4x8(panels[panel[3 * i + 2] + inside.y * size.x + inside.x]);
			colour = c.rgb + (1 - c.a) * colour;
		}
	}
	window[at.y * windowSize.x + at.x] = packUnorm4x8(vec4(blueFirst != 0 ? colour.bgr : colour, 1));
}
