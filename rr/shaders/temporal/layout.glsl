// Where values lie in the resources; reference/temporal/layout.go has the diagram. A grid's size counts input pixels,
// and a position outside means the nearest edge.

layout(binding = ARENA_BINDING) readonly buffer ArenaWords { uint arenaWords[]; };

int areaOf(Grid grid) {
    return grid.width * grid.height;
}

ivec2 halvesOf(uint word) {
    return ivec2(bitfieldExtract(int(word), 0, 16), int(word) >> 16);
}

uint wordOf(ivec2 halves) {
    return bitfieldInsert(uint(halves.x), uint(halves.y), 16, 16);
}

// The grids of eight bytes to an input pixel, by how many such come before them in their resource.
const int SAMPLES = 0;  // prepared
const int SURFACES = 1; // prepared
const int EXPECTED = 4; // gathered
const int FOLLOWED = 5; // history and past

uint doubleAt(Grid grid, int part, ivec2 p) {
    p = clamp(p, ivec2(0), sizeOf(grid) - 1);
    return grid.offset / 8 + uint(part * areaOf(grid) + p.y * grid.width + p.x);
}

// Returns a sample's colour, and its verdict.
ivec4 loadSample(Grid grid, int part, ivec2 p) {
    uvec2 words = arenaDoubles[doubleAt(grid, part, p)];
    return ivec4(halvesOf(words.x), halvesOf(words.y));
}

void storeSample(Grid grid, int part, ivec2 p, ivec4 values) {
    arenaDoubles[doubleAt(grid, part, p)] = uvec2(wordOf(values.xy), wordOf(values.zw));
}

Surface loadSurface(Grid grid, int part, ivec2 p) {
    uvec2 words = arenaDoubles[doubleAt(grid, part, p)];
    return Surface(int((words.y >> 22) << 10 | words.x >> 22), bitfieldExtract(ivec2(words), 0, 22));
}

void storeSurface(Grid grid, int part, ivec2 p, Surface s) {
    arenaDoubles[doubleAt(grid, part, p)] = bitfieldInsert(uvec2(s.motion), uvec2(s.depth, s.depth >> 10), 22, 10);
}

// The grids of the output's size in history and the past, by the words to an input pixel that come before them.
const int CHROMAS = 0; // orange and green
const int STATES = 4;  // doubt and memory
const int LUMAS = 8;

uint firstWord(Grid grid, int part) {
    return grid.offset / 4 + uint(part * areaOf(grid));
}

ivec2 clampOutput(Grid grid, ivec2 p) {
    return clamp(p, ivec2(0), 2 * sizeOf(grid) - 1);
}

ivec2 loadPair(Grid grid, int part, ivec2 p) {
    p = clampOutput(grid, p);
    return halvesOf(arenaWords[firstWord(grid, part) + uint(p.y * 2 * grid.width + p.x)]);
}

int loadLuma(Grid grid, ivec2 p) {
    p = clampOutput(grid, p);
    uint word = arenaWords[firstWord(grid, LUMAS) + uint(p.y * grid.width + (p.x >> 1))];
    return int((p.x & 1) == 1 ? word >> 16 : word & 0xffffu);
}

// Returns the lumas of an input pixel's column, and one more on either side, in one row of the output.
ivec4 loadLumas(Grid grid, int column, int row) {
    uint first = firstWord(grid, LUMAS) + uint(clampOutput(grid, ivec2(0, row)).y * grid.width + column);
    ivec2 own = halvesOf(arenaWords[first]);
    // Other grids lie before the lumas and after them, so these words exist.
    int left = halvesOf(arenaWords[first - 1]).y;
    int right = halvesOf(arenaWords[first + 1]).x;
    return ivec4(column > 0 ? left : own.x, own, column < grid.width - 1 ? right : own.y);
}

// All five planes at one output pixel.
struct Kept {
    ivec3 colour;
    int doubt;
    int memory;
};

// Returns the two output pixels of an input pixel's column in one row of the output. Both must lie inside.
Kept[2] loadKept(Grid grid, int column, int row) {
    uint index = uint(row * grid.width + column);
    uvec2 chromas = arenaDoubles[firstWord(grid, CHROMAS) / 2 + index];
    uvec2 states = arenaDoubles[firstWord(grid, STATES) / 2 + index];
    ivec2 lumas = halvesOf(arenaWords[firstWord(grid, LUMAS) + index]);
    Kept both[2];
    UNROLLED(i, 2) {
        ivec2 state = halvesOf(states[i]);
        both[i] = Kept(ivec3(lumas[i], halvesOf(chromas[i])), state.x, state.y);
    }
    return both;
}

layout(binding = ARENA_BINDING) writeonly buffer ArenaResultWords { uint resultWords[]; };

// Stores the two output pixels of an input pixel's column in one row of the output.
void storeKept(Grid grid, int column, int row, Kept left, Kept right) {
    uint index = uint(row * grid.width + column);
    arenaDoubles[firstWord(grid, CHROMAS) / 2 + index] = uvec2(wordOf(left.colour.yz), wordOf(right.colour.yz));
    arenaDoubles[firstWord(grid, STATES) / 2 + index] =
        uvec2(wordOf(ivec2(left.doubt, left.memory)), wordOf(ivec2(right.doubt, right.memory)));
    resultWords[firstWord(grid, LUMAS) + index] = wordOf(ivec2(left.colour.x, right.colour.x));
}
