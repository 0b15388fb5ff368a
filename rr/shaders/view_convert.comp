#version 450
// Turns a rectangle of a frame in frame.Packed layout, usually in the arena, into a part of one of the viewer's RGBA8
// pictures. One invocation a pixel. 8-bit RGBA passes unchanged. Part in internal/app/viewer/canvas fills the push constants.
layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) readonly buffer Frame { uint words[]; };
layout(binding = 1) writeonly buffer Picture { uint picture[]; };
layout(push_constant) uniform Push {
	ivec2 from, size, to;
	int pictureWidth;
	uint kind;
	uvec2 strides;        // bytes a row: of the first plane, and of the chroma planes
	ivec2 chromaSize;
	vec2 chromaScale, chromaShift; // where a pixel lies among the chroma samples
	uvec3 planes;         // byte offsets
	uint opaque;          // all ones in the alpha byte, unless the frame has alpha of its own
	vec4 range;           // luma's scale and offset to 0..1, and chroma's to -0.5..0.5
	vec2 weights;         // of red and of blue in luma
};

const uint RGBA8 = 0, RGBA16 = 1, YCBCR8 = 2, YCBCR16 = 3;

float sampleAt(uint plane, uint stride, ivec2 at) {
	uint bytes = kind == YCBCR16 ? 2 : 1, address = plane + at.y * stride + at.x * bytes;
	return float(bitfieldExtract(words[address / 4], int(address % 4 * 8), int(8 * bytes)));
}

vec2 chroma(ivec2 at) {
	at = clamp(at, ivec2(0), chromaSize - 1);
	return vec2(sampleAt(planes.y, strides.y, at), sampleAt(planes.z, strides.y, at));
}

vec4 fromYCbCr(ivec2 at) {
	vec2 place = at * chromaScale + chromaShift, part = fract(place);
	ivec2 first = ivec2(floor(place));
	vec2 c = mix(mix(chroma(first), chroma(first + ivec2(1, 0)), part.x), mix(chroma(first + ivec2(0, 1)), chroma(first + 1), part.x), part.y);
	float y = sampleAt(planes.x, strides.x, at) * range.x + range.y;
	vec2 redBlue = y + 2 * (1 - weights) * (c.yx * range.z + range.w);
	return vec4(redBlue.x, (y - dot(weights, redBlue)) / (1 - weights.x - weights.y), redBlue.y, 1);
}

vec2 bigEndian(uint word) { return unpackUnorm2x16((word & 0x00ff00ffu) << 8 | (word >> 8) & 0x00ff00ffu); }

void main() {
	ivec2 offset = ivec2(gl_GlobalInvocationID.xy), at = from + offset;
	if (any(greaterThanEqual(offset, size))) return;
	uint row = (planes.x + at.y * strides.x) / 4, pixel;
	if (kind == RGBA8) pixel = words[row + at.x];
	else if (kind == RGBA16) pixel = packUnorm4x8(vec4(bigEndian(words[row + 2 * at.x]), bigEndian(words[row + 2 * at.x + 1])));
	else pixel = packUnorm4x8(fromYCbCr(at));
	picture[(to.y + offset.y) * pictureWidth + to.x + offset.x] = pixel | opaque;
}
