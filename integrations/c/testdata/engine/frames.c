/* Upscales frames from standard input to standard output, all in one command buffer:
 *
 *     frames MODEL KERNEL INPUT_FORMAT OUTPUT_FORMAT ENCODING DEPTH MAX_WIDTH MAX_HEIGHT
 *
 * Each frame is a `settings`, and then its colour, motion and depth. Every image has the largest size, of which a frame
 * may use only a part. With the kernel "bare", the device has Vulkan 1.1 and no feature at all.
 */
#include "host.h"

enum { MOST_FRAMES = 12, UNTOUCHED = 0x11 };
enum { COLOUR, MOTION, DEPTH, OUTPUT, IMAGES };

typedef struct settings {
	uint32_t width, height;
	float exposure, pre_exposure;
	float motion_scale[2];
	uint32_t number; /* for the jitter */
	uint32_t reset, debug;
} settings;

static host h;

static void read_images(picture images[IMAGES], const twofold_vk_options *options) {
	VkExtent2D size = {options->max_width, options->max_height};
	VkExtent2D twice = {2 * size.width, 2 * size.height};
	VkFormat depth = options->depth == TWOFOLD_VK_DEPTH_DISTANCE ? VK_FORMAT_R32_SFLOAT : VK_FORMAT_D32_SFLOAT;
	images[COLOUR] = open_picture(&h, options->input_format, size, VK_IMAGE_USAGE_SAMPLED_BIT);
	images[MOTION] = open_picture(&h, VK_FORMAT_R32G32_SFLOAT, size, VK_IMAGE_USAGE_SAMPLED_BIT);
	images[DEPTH] = open_picture(&h, depth, size, VK_IMAGE_USAGE_SAMPLED_BIT);
	images[OUTPUT] = open_picture(&h, options->output_format, twice, VK_IMAGE_USAGE_STORAGE_BIT);
	for (int i = 0; i < OUTPUT; i++) {
		CHECK(fread(images[i].pixels, bytes_of(&images[i]), 1, stdin) == 1);
	}
	memset(images[OUTPUT].pixels, UNTOUCHED, bytes_of(&images[OUTPUT]));
}

static void record(twofold_vk_upscaler *upscaler, const settings *given, const picture images[IMAGES]) {
	twofold_vk_frame frame = frame_of(&images[COLOUR], &images[OUTPUT]);
	frame.width = given->width;
	frame.height = given->height;
	frame.exposure = given->exposure;
	frame.pre_exposure = given->pre_exposure;
	frame.motion = (twofold_vk_input){images[MOTION].view, VK_IMAGE_LAYOUT_GENERAL};
	frame.depth = (twofold_vk_input){images[DEPTH].view, VK_IMAGE_LAYOUT_GENERAL};
	memcpy(frame.motion_scale, given->motion_scale, sizeof frame.motion_scale);
	twofold_vk_jitter(given->number, frame.jitter);
	frame.reset = given->reset;
	frame.debug = given->debug;
	for (int i = 0; i < IMAGES; i++) {
		upload(&h, &images[i]);
	}
	CHECK(twofold_vk_record(upscaler, h.commands, &frame) == TWOFOLD_VK_OK);
	download(&h, &images[OUTPUT]);
}

int main(int argc, char **argv) {
	CHECK(argc == 9);
	twofold_vk_options options = {
	    .size = sizeof options,
	    .model = argv[1],
	    .source = "render",
	    .kernel = argv[2],
	    .input_format = (VkFormat)atoi(argv[3]),
	    .output_format = (VkFormat)atoi(argv[4]),
	    .encoding = (twofold_vk_encoding)atoi(argv[5]),
	    .depth = (twofold_vk_depth)atoi(argv[6]),
	    .max_width = (uint32_t)atoi(argv[7]),
	    .max_height = (uint32_t)atoi(argv[8]),
	};
	if (strcmp(options.kernel, "bare") == 0) {
		options.kernel = NULL;
		open_instance(&h, VK_API_VERSION_1_1);
		open_device(&h);
	} else {
		open_host(&h);
	}

	settings given[MOST_FRAMES];
	picture images[MOST_FRAMES][IMAGES];
	uint32_t count = 0;
	while (count < MOST_FRAMES && fread(&given[count], sizeof given[0], 1, stdin) == 1) {
		read_images(images[count++], &options);
	}
	options.frames_in_flight = count;
	twofold_vk_upscaler *upscaler = create_upscaler(&h, &options);
	begin_commands(&h);
	for (uint32_t i = 0; i < count; i++) {
		record(upscaler, &given[i], images[i]);
	}
	run_commands(&h);

	for (uint32_t i = 0; i < count; i++) {
		CHECK(fwrite(images[i][OUTPUT].pixels, bytes_of(&images[i][OUTPUT]), 1, stdout) == 1);
		for (int j = 0; j < IMAGES; j++) {
			close_picture(&h, &images[i][j]);
		}
	}
	twofold_vk_destroy(upscaler);
	close_host(&h);
	return 0;
}
