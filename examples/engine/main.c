/* A small engine that draws a moving scene at half the size of its window, and upscales it with Twofold. Everything
 * that concerns Twofold is in this file. docs/engine.md says how to build it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <twofold_vk.h>

#include "scene.h"

static const char usage[] =
    "engine [--mode bilinear|single|temporal] [--temporal MODEL] [--size WxH] [--frames N] [--save NAME]\n"
    "Space switches the mode, P pauses and Escape quits. D shows the temporal model's debug view, and J and M give it\n"
    "the wrong sign of the jitter or of the motion. --frames quits after so many frames. --save writes the last one "
    "as\n"
    "NAME-small.ppm and NAME-large.ppm.";

typedef enum mode { BILINEAR, SINGLE, TEMPORAL, MODES } mode;

static const char *const mode_names[MODES] = {"bilinear", "single", "temporal"};

typedef struct engine {
	gpu gpu;
	scene scene;
	image output;
	VkExtent2D largest; /* that the scene is drawn at */
	VkExtent2D size;    /* that it was last drawn at */

	const char *temporal_model;
	twofold_vk_additions additions;
	twofold_vk_upscaler *upscalers[MODES];

	mode mode;
	mode last_mode; /* of the last frame */
	bool paused, debug, wrong_jitter, wrong_motion;
	float time;
	uint64_t frame_number;
} engine;

/* ---- Twofold ---- */

static void print_report(void *context, const char *message) {
	(void)context;
	fprintf(stderr, "Twofold: %s\n", message);
}

/* By now print_report has said why. */
static void require(twofold_vk_status status) {
	if (status != TWOFOLD_VK_OK) {
		exit(1);
	}
}

static void open_device_and_upscalers(engine *e) {
	gpu *g = &e->gpu;
	twofold_vk_info info = {
	    .size = sizeof info,
	    .report = print_report,
	    .get_instance_proc_addr = vkGetInstanceProcAddr,
	    .instance = g->instance,
	    .physical_device = g->physical_device,
	    .api_version = g->api_version,
	};
	e->additions.size = sizeof e->additions;
	require(twofold_vk_extend(&info, &g->device_create_info, &e->additions));
	open_device(g);

	info.device = g->device;
	info.device_create_info = &g->device_create_info;
	info.queue = g->queue;
	info.queue_family = g->queue_family;
	twofold_vk_options options = {
	    .size = sizeof options,
	    .max_width = e->largest.width,
	    .max_height = e->largest.height,
	    .input_format = SCENE_COLOUR_FORMAT,
	    .model = "fast",
	    .source = "render",
	};
	require(twofold_vk_create(&info, &options, &e->upscalers[SINGLE]));
	options.model = e->temporal_model;
	options.depth = TWOFOLD_VK_DEPTH_REVERSED;
	require(twofold_vk_create(&info, &options, &e->upscalers[TEMPORAL]));
}

static VkExtent2D twice(VkExtent2D size) { return (VkExtent2D){2 * size.width, 2 * size.height}; }

static void draw_frame(engine *e, float seconds_passed) {
	float jitter[2] = {0, 0};
	if (e->mode == TEMPORAL) {
		twofold_vk_jitter(e->frame_number, jitter);
	}
	scene_frame view = {
	    .width = (float)e->size.width,
	    .height = (float)e->size.height,
	    .jitter_x = jitter[0],
	    .jitter_y = jitter[1],
	    .time = e->time + seconds_passed,
	    .previous_time = e->time,
	};
	float jitter_sign = e->wrong_jitter ? -1 : 1;
	float motion_sign = e->wrong_motion ? -1 : 1;
	twofold_vk_frame frame = {
	    .size = sizeof frame,
	    .width = e->size.width,
	    .height = e->size.height,
	    .colour = {e->scene.colour.view, VK_IMAGE_LAYOUT_GENERAL},
	    .output = e->output.view,

	    .motion = {e->scene.motion.view, VK_IMAGE_LAYOUT_GENERAL},
	    .depth = {e->scene.depth.view, VK_IMAGE_LAYOUT_GENERAL},
	    .motion_scale = {motion_sign, motion_sign},
	    .jitter = {jitter_sign * jitter[0], jitter_sign * jitter[1]},
	    .reset = e->mode != e->last_mode, /* the history has missed the frames of the other modes */
	    .debug = e->debug,
	};

	begin_commands(&e->gpu);
	draw_scene(&e->gpu, &e->scene, &view);
	if (e->mode == BILINEAR) {
		stretch(&e->gpu, e->scene.colour.handle, e->size, e->output.handle, twice(e->size));
	} else {
		require(twofold_vk_record(e->upscalers[e->mode], e->gpu.commands, &frame));
	}
	run_commands(&e->gpu);
	e->time = view.time;
	e->last_mode = e->mode;
	e->frame_number++;
}

/* ---- The window ---- */

static void show_mode(const engine *e) {
	const char *kernel = twofold_vk_kernel(e->upscalers[e->mode]);
	char title[160];
	snprintf(title, sizeof title, "Twofold example: %s (%s)%s%s. Keys: Space, P, D, J, M.", mode_names[e->mode],
	         kernel != NULL ? kernel : "no network", e->wrong_jitter ? ", wrong jitter" : "",
	         e->wrong_motion ? ", wrong motion" : "");
	glfwSetWindowTitle(e->gpu.window, title);
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
	(void)scancode, (void)modifiers;
	engine *e = glfwGetWindowUserPointer(window);
	if (action != GLFW_PRESS) {
		return;
	}
	switch (key) {
	case GLFW_KEY_SPACE:
		e->mode = (mode)((e->mode + 1) % MODES);
		break;
	case GLFW_KEY_P:
		e->paused = !e->paused;
		break;
	case GLFW_KEY_D:
		e->debug = !e->debug;
		break;
	case GLFW_KEY_J:
		e->wrong_jitter = !e->wrong_jitter;
		break;
	case GLFW_KEY_M:
		e->wrong_motion = !e->wrong_motion;
		break;
	case GLFW_KEY_ESCAPE:
		glfwSetWindowShouldClose(window, GLFW_TRUE);
		break;
	}
	show_mode(e);
}

static void on_window_error(int code, const char *message) {
	(void)code;
	fail("GLFW", message);
}

/* Returns half of a side, rounded up, from 1 to a limit. */
static uint32_t half(int side, uint32_t limit) {
	uint32_t halved = side > 0 ? ((uint32_t)side + 1) / 2 : 1;
	return halved < limit ? halved : limit;
}

static void open_engine(engine *e, int width, int height) {
	glfwSetErrorCallback(on_window_error);
	glfwInit();
	glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
	GLFWwindow *window = glfwCreateWindow(width, height, "Twofold example: starting", NULL, NULL);
	glfwSetWindowUserPointer(window, e);
	glfwSetKeyCallback(window, on_key);

	/* Everything is allocated once, for a window that fills the screen. */
	const GLFWvidmode *screen = glfwGetVideoMode(glfwGetPrimaryMonitor());
	e->largest.width = half(screen->width > width ? screen->width : width, UINT32_MAX);
	e->largest.height = half(screen->height > height ? screen->height : height, UINT32_MAX);
	open_instance(&e->gpu, window);
	open_device_and_upscalers(e);
	open_scene(&e->gpu, &e->scene, e->largest);
	VkImageUsageFlags copied = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
	e->output = create_image(&e->gpu, SCENE_COLOUR_FORMAT, twice(e->largest), VK_IMAGE_USAGE_STORAGE_BIT | copied);
	show_mode(e);
}

static void close_engine(engine *e) {
	for (int i = 0; i < MODES; i++) {
		twofold_vk_destroy(e->upscalers[i]);
	}
	destroy_image(&e->gpu, &e->output);
	close_scene(&e->gpu, &e->scene);
	close_gpu(&e->gpu);
	glfwTerminate();
}

/* With a number of frames, each is a 60th of a second, so that a run can be repeated. */
static void run(engine *e, long frames) {
	double last_clock = glfwGetTime();
	do {
		int width, height;
		glfwGetFramebufferSize(e->gpu.window, &width, &height);
		e->size = (VkExtent2D){half(width, e->largest.width), half(height, e->largest.height)};
		double now = glfwGetTime();
		float seconds_passed = frames > 0 ? 1.0f / 60 : (float)(now - last_clock);
		last_clock = now;

		draw_frame(e, e->paused ? 0 : seconds_passed);
		present(&e->gpu, &e->output, twice(e->size));
		glfwPollEvents();
	} while (e->frame_number != (uint64_t)frames && !glfwWindowShouldClose(e->gpu.window));
}

static void save(const engine *e, const char *name) {
	char path[4096];
	snprintf(path, sizeof path, "%s-small.ppm", name);
	save_image(&e->gpu, &e->scene.colour, e->size, path);
	snprintf(path, sizeof path, "%s-large.ppm", name);
	save_image(&e->gpu, &e->output, twice(e->size), path);
}

static mode mode_called(const char *name) {
	for (int i = 0; i < MODES; i++) {
		if (strcmp(name, mode_names[i]) == 0) {
			return (mode)i;
		}
	}
	fail("usage", usage);
	return BILINEAR;
}

int main(int argc, char **argv) {
	static engine e = {.mode = TEMPORAL, .temporal_model = "temporal"};
	int width = 1280, height = 720;
	long frames = 0;
	const char *save_as = NULL;
	for (int i = 1; i < argc; i += 2) {
		const char *flag = argv[i], *value = i + 1 < argc ? argv[i + 1] : "";
		bool understood = value[0] != '\0';
		if (strcmp(flag, "--mode") == 0) {
			e.mode = mode_called(value);
		} else if (strcmp(flag, "--temporal") == 0) {
			e.temporal_model = value;
		} else if (strcmp(flag, "--size") == 0) {
			understood = sscanf(value, "%5dx%5d", &width, &height) == 2;
		} else if (strcmp(flag, "--frames") == 0) {
			understood = sscanf(value, "%9ld", &frames) == 1 && frames > 0;
		} else if (strcmp(flag, "--save") == 0) {
			save_as = value;
		} else {
			understood = false;
		}
		if (!understood) {
			fail("usage", usage);
		}
	}

	open_engine(&e, width, height);
	run(&e, frames);
	if (save_as != NULL) {
		save(&e, save_as);
	}
	close_engine(&e);
	return 0;
}
