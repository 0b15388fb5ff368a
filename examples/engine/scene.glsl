// What the scene's two shaders share. scene.c mirrors the push constants.

layout(push_constant) uniform Frame {
    vec2 size;   // of the picture, in pixels
    vec2 jitter; // where each pixel is sampled, in pixels from its centre
    float time;  // in seconds
    float previousTime;
} frame;

const int GROUND = 0;
const int HOUSE = 1;
const int PLAIN = 2;
const int SKY = 3;
