#version 450
// The viewer's plain 2x enlargements, which it shows beside the network's. One invocation makes the four pixels of one
// input pixel. Both pictures are rows of RGBA8 with straight alpha. Bicubic is Keys's kernel with a = -0.5.
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) readonly buffer Input { uint small[]; };
layout(binding = 1) writeonly buffer Output { uint large[]; };
layout(push_constant) uniform Push {
	ivec2 size; // of the input
	uint bicubic;
};

// The weights of five neighbours for a sample a quarter pixel before their centre; reversed, a quarter after.
const float taps[5] = float[](-3.0 / 128, 29.0 / 128, 111.0 / 128, -9.0 / 128, 0.0);

vec4 premultiplied(ivec2 at) {
	at = clamp(at, ivec2(0), size - 1);
	vec4 c = unpackUnorm4x8(small[at.y * size.x + at.x]);
	return vec4(c.rgb * c.a, c.a);
}

void main() {
	ivec2 at = ivec2(gl_GlobalInvocationID.xy);
	if (any(greaterThanEqual(at, size))) return;
	vec4 sums[4] = vec4[](vec4(0), vec4(0), vec4(0), vec4(0));
	for (int y = 0; y < 5 && bicubic != 0; y++) {
		vec4 left = vec4(0), right = vec4(0);
		for (int x = 0; x < 5; x++) {
			vec4 c = premultiplied(at + ivec2(x, y) - 2);
			left += taps[x] * c;
			right += taps[4 - x] * c;
		}
		sums[0] += taps[y] * left;
		sums[1] += taps[y] * right;
		sums[2] += taps[4 - y] * left;
		sums[3] += taps[4 - y] * right;
	}
	for (int i = 0; i < 4; i++) {
		uint pixel = small[at.y * size.x + at.x];
		if (bicubic != 0) pixel = packUnorm4x8(vec4(sums[i].rgb / max(sums[i].a, 1.0 / 255), sums[i].a));
		large[(2 * at.y + i / 2) * 2 * size.x + 2 * at.x + i % 2] = pixel;
	}
}
