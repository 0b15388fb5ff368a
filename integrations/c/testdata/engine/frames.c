/* Upscales frames from standard input to standard output, all in one command buffer:
 *
 *     frames MODEL KERNEL INPUT_FORMAT OUTPUT_FORMAT ENCODING EXPOSURE WIDTH HEIGHT [WIDTH HEIGHT]...
 *
 * The first size is the largest, and that of every image. Each further frame uses only a part of its images.
 * With the kernel "bare", the device has Vulkan 1.1 and no feature at all.
 */
#include "host.h"

enum { MOST_FRAMES = 8, UNTOUCHED = 0x11 };

int main(int argc, char **argv) {
	enum { FIRST_SIZE = 7 };
	int count = (argc - FIRST_SIZE) / 2;
	CHECK(count >= 1 && count <= MOST_FRAMES);
	VkExtent2D sizes[MOST_FRAMES];
	for (int i = 0; i < count; i++) {
		sizes[i].width = (uint32_t)atoi(argv[FIRST_SIZE + 2 * i]);
		sizes[i].height = (uint32_t)atoi(argv[FIRST_SIZE + 2 * i + 1]);
	}
	twofold_vk_options options = {
	    .size = sizeof options,
	    .max_width = sizes[0].width,
	    .max_height = sizes[0].height,
	    .model = argv[1],
	    .source = "render",
	    .kernel = argv[2],
	    .input_format = (VkFormat)atoi(argv[3]),
	    .output_format = (VkFormat)atoi(argv[4]),
	    .encoding = (twofold_vk_encoding)atoi(argv[5]),
	    .frames_in_flight = (uint32_t)count,
	};
	static host h;
	if (strcmp(options.kernel, "bare") == 0) {
		options.kernel = NULL;
		open_instance(&h, VK_API_VERSION_1_1);
		open_device(&h);
	} else {
		open_host(&h);
	}
	twofold_vk_upscaler *upscaler = create_upscaler(&h, &options);

	picture inputs[MOST_FRAMES], outputs[MOST_FRAMES];
	for (int i = 0; i < count; i++) {
		VkExtent2D twice = {2 * sizes[0].width, 2 * sizes[0].height};
		inputs[i] = open_picture(&h, options.input_format, sizes[0], VK_IMAGE_USAGE_SAMPLED_BIT);
		outputs[i] = open_picture(&h, options.output_format, twice, VK_IMAGE_USAGE_STORAGE_BIT);
		CHECK(fread(inputs[i].pixels, bytes_of(&inputs[i]), 1, stdin) == 1);
		memset(outputs[i].pixels, UNTOUCHED, bytes_of(&outputs[i]));
	}
	begin_commands(&h);
	for (int i = 0; i < count; i++) {
		twofold_vk_frame frame = frame_of(&inputs[i], &outputs[i]);
		frame.width = sizes[i].width;
		frame.height = sizes[i].height;
		frame.exposure = (float)atof(argv[6]);
		upload(&h, &inputs[i]);
		upload(&h, &outputs[i]);
		CHECK(twofold_vk_record(upscaler, h.commands, &frame) == TWOFOLD_VK_OK);
		download(&h, &outputs[i]);
	}
	run_commands(&h);

	for (int i = 0; i < count; i++) {
		CHECK(fwrite(outputs[i].pixels, bytes_of(&outputs[i]), 1, stdout) == 1);
		close_picture(&h, &inputs[i]);
		close_picture(&h, &outputs[i]);
	}
	twofold_vk_destroy(upscaler);
	close_host(&h);
	return 0;
}
