// One mpv user shader on its own libplacebo device. Functions return NULL, or what went wrong.
#include <libplacebo/renderer.h>
#include <libplacebo/shaders/custom.h>
#include <libplacebo/vulkan.h>

struct peer {
    char *pass_name; // the description of the shader's own passes
    pl_log log;
    pl_vulkan vulkan;
    pl_renderer renderer;
    const struct pl_hook *hook;
    pl_tex planes[3], output;
    bool ycbcr;
    int passes;           // how many of the shader's own passes the last frame ran
    uint64_t nanoseconds; // their GPU time; libplacebo reports it one frame late
};

const char *peer_open(struct peer *p, const char *source, const char *device);
const char *peer_upscale(struct peer *p, const float *planes, int width, int height, bool ycbcr, void *rgba);
const char *peer_render(struct peer *p);
void peer_close(struct peer *p);
