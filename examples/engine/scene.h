/* A moving 3D scene, drawn as a game would draw it for an upscaler: colour, motion vectors and depth. */
#ifndef SCENE_H
#define SCENE_H

#include "gpu.h"

#define SCENE_COLOUR_FORMAT VK_FORMAT_R8G8B8A8_UNORM

typedef struct scene {
	image colour;
	image motion; /* the previous position minus the present one, in pixels */
	image depth;  /* reversed: 1 at the near plane, and 0 at infinity */

	VkRenderPass pass;
	VkFramebuffer framebuffer;
	VkPipelineLayout layout;
	VkPipeline pipeline;
} scene;

/* This is scene.glsl's block of push constants. */
typedef struct scene_frame {
	float width, height;
	float jitter_x, jitter_y; /* where each pixel is sampled, in pixels from its centre */
	float time, previous_time;
} scene_frame;

void open_scene(const gpu *g, scene *s, VkExtent2D largest);
void close_scene(const gpu *g, const scene *s);

/* Records the drawing of a frame into the top left part of the images. */
void draw_scene(const gpu *g, const scene *s, const scene_frame *frame);

#endif
