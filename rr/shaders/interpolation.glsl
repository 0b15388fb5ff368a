// The pixel arithmetic of the head: a fixed interpolation plus the network's correction. A thread owns 2x2 input
// pixels, which share most of their neighbours.

const int TAPS[2][5] = {{-3, 29, 111, -9, 0}, {0, -9, 111, 29, -3}};

// The extreme of the first or the last five of six values; the four in the middle are worked out once for both.
#define AROUND(extreme, v, last) extreme(extreme(extreme(v[1], v[2]), extreme(v[3], v[4])), v[5 * (last)])

ivec3 correct(ivec3 interpolated, vec3 sums, ivec3 range) {
    ivec3 fraction = clamp(ivec3(sums * 32768.0) >> 3, -32768, 32768);
    ivec3 d = clamp(fraction * WHITE >> 3, -(range << 10), range << 10);
    ivec3 rgb = ivec3(d.x + d.y - d.z, d.x + d.z, d.x - d.y - d.z);
    return clamp((interpolated >> 2) + rgb + 2048 >> 12, 0, WHITE);
}

// What the fixed interpolation gives an input pixel, and how far the colours around it lie apart.
struct Base {
    ivec3 interpolated[4], range;
};

Base[4] interpolate(ivec2 first) {
    int columns[6], rows[6];
    EACH(i, 6) {
        columns[i] = first.x + i - 2;
        rows[i] = first.y + i - 2;
    }
    [[dont_flatten]] if (!inside(first - 2, stage.skipSize) || !inside(first + 3, stage.skipSize)) EACH(i, 6) {
        columns[i] = mirror(columns[i], stage.skipSize.x);
        rows[i] = mirror(rows[i], stage.skipSize.y);
    }
    Base bases[4];
    EACH(i, 4) EACH(o, 4) bases[i].interpolated[o] = ivec3(0);
    ivec3 low[2][6], high[2][6];
    EACH(y, 6) {
        ivec3 rgb[6], colours[6];
        EACH(x, 6) {
            rgb[x] = loadPixel(stage.skipOffset, rows[y] * stage.skipSize.x + columns[x]);
            colours[x] = opponent(rgb[x]);
        }
        EACH(right, 2) {
            low[right][y] = AROUND(min, colours, right);
            high[right][y] = AROUND(max, colours, right);
            ivec3 across[2] = {ivec3(0), ivec3(0)};
            EACH(x, 5) EACH(o, 2) across[o] += TAPS[o][x] * rgb[right + x];
            EACH(down, 2) if (y >= down && y < down + 5) {
                EACH(o, 4) bases[2 * down + right].interpolated[o] += TAPS[o / 2][y - down] * across[o % 2];
            }
        }
    }
    EACH(i, 4) bases[i].range = AROUND(max, high[i % 2], i / 2) - AROUND(min, low[i % 2], i / 2);
    return bases;
}

void upscalePixel(ivec2 p, Base base, vec4 sums[4]) {
    ivec3 rgb[4];
    EACH(o, 4) rgb[o] = correct(base.interpolated[o], sums[o].xyz, base.range);
    EACH(y, 2) storePixels(stage.outOffset, (2 * p.y + y) * stage.outSize.x + 2 * p.x, rgb[2 * y], rgb[2 * y + 1]);
}
