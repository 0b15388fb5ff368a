#version 450
#extension GL_GOOGLE_include_directive : require

// The whole scene is boxes, and each instance is one. Where it is, and where the camera is, are functions of the time,
// so a vertex's place in the previous frame is the same function at the previous time.

#include "scene.glsl"

layout(location = 0) out vec4 now;    // in clip space, without the jitter
layout(location = 1) out vec4 before; // the same in the previous frame
layout(location = 2) out vec3 inBox;  // in metres from the box's centre
layout(location = 3) flat out vec3 normal;
layout(location = 4) flat out vec3 paint;
layout(location = 5) flat out int material;

struct Box {
    vec3 centre;
    vec3 reach; // half its size
    mat3 turn;
    vec3 paint;
    int material;
};

mat3 aroundY(float angle) {
    return mat3(cos(angle), 0, -sin(angle), 0, 1, 0, sin(angle), 0, cos(angle));
}

mat3 aroundZ(float angle) {
    return mat3(cos(angle), sin(angle), 0, -sin(angle), cos(angle), 0, 0, 0, 1);
}

vec3 hue(int number) {
    return vec3(0.55, 0.48, 0.42) + 0.2 * cos(2.4 * float(number) + vec3(0, 2, 4));
}

// scene.c draws the sum of these, and three more boxes.
const int HOUSES = 14;
const int BLADES = 12;
const int CARTS = 5;
const int POSTS = 96;
const int WIRES = 48;

Box boxAt(int i, float time) {
    const float CIRCLE = 6.2831853;
    const vec3 HUB = vec3(0, 4.2, 0.3);
    if (i < HOUSES) {
        mat3 turn = aroundY(CIRCLE * i / HOUSES);
        float height = 2.5 + float(i * 7 % 5);
        return Box(turn * vec3(0, height, 19), vec3(3, height, 2), turn, hue(i), HOUSE);
    }
    i -= HOUSES;
    if (i < BLADES) {
        mat3 turn = aroundZ(CIRCLE * i / BLADES + 0.8 * time);
        return Box(HUB + turn * vec3(1.3, 0, 0), vec3(1.2, 0.06, 0.02), turn, vec3(0.9), PLAIN);
    }
    i -= BLADES;
    if (i < CARTS) {
        mat3 turn = aroundY(CIRCLE * i / CARTS - 0.5 * time);
        return Box(turn * vec3(0, 0.45, 3.5), vec3(0.8, 0.35, 0.4), turn, hue(i + 20), PLAIN);
    }
    i -= CARTS;
    if (i < POSTS) {
        mat3 turn = aroundY(CIRCLE * i / POSTS);
        return Box(turn * vec3(0, 0.6, 6), vec3(0.015, 0.6, 0.015), turn, vec3(0.05), PLAIN);
    }
    i -= POSTS;
    if (i < WIRES) { // three rings of 16, far thinner than a pixel
        mat3 turn = aroundY(CIRCLE * i / 16);
        return Box(turn * vec3(0, 0.4 + 0.35 * (i / 16), 5.92), vec3(1.18, 0.005, 0.005), turn, vec3(0.05), PLAIN);
    }
    switch (i - WIRES) {
    case 0:
        return Box(vec3(0, 2.1, 0), vec3(0.12, 2.2, 0.12), mat3(1), vec3(0.4, 0.2, 0.1), PLAIN);
    case 1:
        return Box(vec3(0, -1, 0), vec3(40, 1, 40), mat3(1), vec3(0.45, 0.42, 0.36), GROUND);
    default:
        return Box(vec3(0), vec3(300), mat3(1), vec3(0.35, 0.55, 0.95), SKY);
    }
}

// The camera circles the middle. Its depth is reversed: 1 at the near plane, and 0 at infinity.
vec4 project(vec3 world, float time) {
    const float NEAR = 0.1;
    const float FOCAL_LENGTH = 2.0;
    vec3 eye = aroundY(0.5 + 0.15 * time) * vec3(0, 2.6, 11);
    vec3 forward = normalize(vec3(0, 2, 0) - eye);
    vec3 right = normalize(cross(forward, vec3(0, 1, 0)));
    vec3 down = cross(forward, right);
    vec3 seen = (world - eye) * mat3(right, down, forward);
    return vec4(FOCAL_LENGTH * seen.xy * vec2(frame.size.y / frame.size.x, 1), NEAR, seen.z);
}

vec4 clipPlace(vec3 corner, float time) {
    Box box = boxAt(gl_InstanceIndex, time);
    return project(box.centre + box.turn * (corner * box.reach), time);
}

void main() {
    // A box has six faces of two triangles.
    const vec2 CORNERS[6] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    int face = gl_VertexIndex / 6;
    vec3 outwards = vec3(0);
    outwards[face % 3] = face < 3 ? 1 : -1;
    vec3 corner = outwards;
    corner[(face + 1) % 3] = CORNERS[gl_VertexIndex % 6].x;
    corner[(face + 2) % 3] = CORNERS[gl_VertexIndex % 6].y;

    Box box = boxAt(gl_InstanceIndex, frame.time);
    inBox = corner * box.reach;
    normal = box.turn * outwards;
    paint = box.paint;
    material = box.material;
    now = clipPlace(corner, frame.time);
    before = clipPlace(corner, frame.previousTime);

    // For each pixel to sample at its centre plus the jitter, the picture moves the other way.
    gl_Position = now;
    gl_Position.xy -= 2.0 * frame.jitter / frame.size * now.w;
}
