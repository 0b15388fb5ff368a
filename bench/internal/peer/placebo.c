//go:build placebo

#include "placebo.h"

#include <stdio.h>
#include <string.h>

const char *peer_open(struct peer *p, const char *source, const char *device) {
    p->log = pl_log_create(PL_API_VER,
                           pl_log_params(.log_cb = pl_log_simple, .log_priv = stderr, .log_level = PL_LOG_ERR));
    const char *wanted = *device ? device : NULL;
    p->vulkan = pl_vulkan_create(p->log, pl_vulkan_params(.device_name = wanted, .allow_software = true));
    if (!p->vulkan)
        return "libplacebo could not open a Vulkan device";
    p->renderer = pl_renderer_create(p->log, p->vulkan->gpu);
    p->hook = pl_mpv_user_shader_parse(p->vulkan->gpu, source, strlen(source));
    return p->hook ? NULL : "libplacebo could not parse the shader";
}

static void count_pass(void *peer, const struct pl_render_info *info) {
    struct peer *p = peer;
    if (strstr(info->pass->shader->description, p->pass_name)) {
        p->passes++;
        p->nanoseconds += info->pass->last;
    }
}

const char *peer_render(struct peer *p) {
    struct pl_frame image = {
        .num_planes = 3,
        .repr = {.sys = p->ycbcr ? PL_COLOR_SYSTEM_BT_601 : PL_COLOR_SYSTEM_RGB, .levels = PL_COLOR_LEVELS_FULL,
                 .bits = {.sample_depth = 8, .color_depth = 8}},
        .color = pl_color_space_srgb,
    };
    for (int i = 0; i < 3; i++)
        image.planes[i] = (struct pl_plane){.texture = p->planes[i], .components = 1, .component_mapping = {i}};
    struct pl_frame target = {
        .num_planes = 1,
        .planes = {{.texture = p->output, .components = 4, .component_mapping = {0, 1, 2, 3}}},
        .repr = pl_color_repr_rgb,
        .color = pl_color_space_srgb,
    };
    // No dithering, debanding or linear light: nothing but the shader may change the picture.
    struct pl_render_params params = {
        .upscaler = &pl_filter_lanczos,
        .hooks = &p->hook,
        .num_hooks = 1,
        .disable_linear_scaling = true,
        .dynamic_constants = true,
        .info_callback = count_pass,
        .info_priv = p,
    };
    p->passes = 0;
    p->nanoseconds = 0;
    bool drawn = pl_render_image(p->renderer, &image, &target, &params);
    pl_gpu_finish(p->vulkan->gpu);
    // libplacebo carries on without a shader that fails or never fires; we would then be scoring Lanczos.
    if (!drawn || pl_renderer_get_errors(p->renderer).errors)
        return "libplacebo could not run the shader";
    return p->passes ? NULL : "none of the shader's passes ran";
}

static bool upload(pl_gpu gpu, pl_tex *plane, const float *values, int width, int height) {
    struct pl_tex_params shape = {
        .w = width,
        .h = height,
        .format = pl_find_named_fmt(gpu, "r32f"),
        .sampleable = true,
        .host_writable = true,
    };
    return pl_tex_recreate(gpu, plane, &shape) &&
           pl_tex_upload(gpu, pl_tex_transfer_params(.tex = *plane, .no_import = true, .ptr = (void *)values));
}

const char *peer_upscale(struct peer *p, const float *planes, int width, int height, bool ycbcr, void *rgba) {
    pl_gpu gpu = p->vulkan->gpu;
    p->ycbcr = ycbcr;
    for (int i = 0; i < 3; i++) {
        if (!upload(gpu, &p->planes[i], planes + (size_t)i * width * height, width, height))
            return "libplacebo could not upload the picture";
    }
    struct pl_tex_params output = {
        .w = 2 * width,
        .h = 2 * height,
        .format = pl_find_named_fmt(gpu, "rgba8"),
        .renderable = true,
        .storable = true,
        .host_readable = true,
    };
    if (!pl_tex_recreate(gpu, &p->output, &output))
        return "libplacebo could not allocate the output";
    const char *failure = peer_render(p);
    if (failure)
        return failure;
    if (!pl_tex_download(gpu, pl_tex_transfer_params(.tex = p->output, .no_import = true, .ptr = rgba)))
        return "libplacebo could not read the output";
    return NULL;
}

void peer_close(struct peer *p) {
    if (p->vulkan) {
        pl_mpv_user_shader_destroy(&p->hook);
        pl_renderer_destroy(&p->renderer);
        for (int i = 0; i < 3; i++)
            pl_tex_destroy(p->vulkan->gpu, &p->planes[i]);
        pl_tex_destroy(p->vulkan->gpu, &p->output);
        pl_vulkan_destroy(&p->vulkan);
    }
    pl_log_destroy(&p->log);
}
