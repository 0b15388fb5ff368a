#version 450
// Adds step + extra to every word of a buffer, after a number of turns of a slow loop.
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint step = 0;
layout(push_constant) uniform Push { uint extra, turns; };
layout(binding = 0) buffer Words { uint words[]; };

void main() {
	uint word = words[gl_GlobalInvocationID.x];
	for (uint i = 0; i < turns; i++) word = word * word + i;
	words[gl_GlobalInvocationID.x] = word + step + extra;
}
