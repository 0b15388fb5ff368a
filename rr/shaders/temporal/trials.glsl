// The debug view's choices of signs for jitter x and y and motion x and y, and their tints. A verdict is an index.

const int TRIALS = 7;
const int TILE_SIDE = 8; // A verdict is stored with the first input pixel of its tile.

const ivec4 TRIAL_SIGNS[TRIALS] = {
    ivec4(1, 1, 1, 1),
    ivec4(-1, 1, 1, 1), ivec4(1, -1, 1, 1), ivec4(-1, -1, 1, 1),
    ivec4(1, 1, -1, 1), ivec4(1, 1, 1, -1), ivec4(1, 1, -1, -1),
};

const ivec3 TRIAL_TINTS[TRIALS] = {
    ivec3(0, 0, 0),
    ivec3(160, 0, 0), ivec3(160, 160, 0), ivec3(160, 80, 0),
    ivec3(0, 0, 160), ivec3(0, 160, 160), ivec3(110, 0, 160),
};
