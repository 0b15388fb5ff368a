// What every stage is given: its buffers, and through interface.glsl its constants and parameters. In an mpv user
// shader, ../mpv/stage.glsl takes the place of this file.

#extension GL_EXT_control_flow_attributes : require

#include "interface.glsl"

// Tokens always lie in the arena. Pixels are read from the source and written to the target, each of which is the
// caller's buffer or the arena again. A double is two words, and a quad is four.
layout(binding = ARENA_BINDING) buffer ArenaDoubles { uvec2 arenaDoubles[]; };
layout(binding = ARENA_BINDING) buffer ArenaQuads { uvec4 arenaQuads[]; };
layout(binding = WEIGHTS_BINDING) restrict readonly buffer Weights { uvec4 weights[]; };
layout(binding = SOURCE_BINDING) readonly buffer SourceWords { uint sourceWords[]; };
layout(binding = SOURCE_BINDING) readonly buffer SourceDoubles { uvec2 sourceDoubles[]; };
layout(binding = TARGET_BINDING) writeonly buffer TargetWords { uint targetWords[]; };
layout(binding = TARGET_BINDING) writeonly buffer TargetDoubles { uvec2 targetDoubles[]; };
layout(binding = TARGET_BINDING) writeonly buffer TargetQuads { uvec4 targetQuads[]; };

#include "grid.glsl"

// A stage that would take too long for one submission is dispatched a piece at a time.
ivec2 workgroup() {
    return ivec2(gl_WorkGroupID.xy) + ivec2(stage.firstGroupX, stage.firstGroupY);
}

// The first of the two quads of a token in the arena.
uint tokenAt(Grid grid, ivec2 p) {
    return grid.offset / 16 + 2 * uint(p.y * grid.width + p.x);
}

uvec4 loadTokenQuad(Grid grid, ivec2 p, int quad) {
    return arenaQuads[tokenAt(grid, p) + quad];
}

void storeTokenQuad(Grid grid, ivec2 p, int quad, uvec4 words) {
    arenaQuads[tokenAt(grid, p) + quad] = words;
}

// The first quads of the stage's layer, and of those fused into it, in the set of weights that this frame's hint takes.
uint weightSetStart() { return parameters.weightSet * stage.weightSetQuads; }
uint ownWeights() { return weightSetStart() + stage.weights; }
uint weightsBefore() { return weightSetStart() + stage.weightsBefore; }
uint weightsAfter() { return weightSetStart() + stage.weightsAfter; }

uvec4 weightQuad(uint at) {
    return weights[at];
}

vec4 weightFloats(uint at) {
    return uintBitsToFloat(weightQuad(at));
}
