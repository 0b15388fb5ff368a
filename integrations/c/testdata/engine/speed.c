/* Measures what the library adds to the network, from 1280x720 to 2560x1440:
 *
 *     speed graphics|compute MODEL [KERNEL]
 *
 * The first word chooses a queue that also draws, or one that only computes. Each figure is the median of 50 frames,
 * after others that let the GPU raise its clocks.
 */
#define _POSIX_C_SOURCE 199309L
#include <time.h>

#include "host.h"

enum { FRAMES = 50, MOST_STAGES = 64 };

static host h;

static double seconds_of(clockid_t clock) {
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int compare(const void *a, const void *b) {
	double difference = *(const double *)a - *(const double *)b;
	return (difference > 0) - (difference < 0);
}

static double median(double *values) {
	qsort(values, FRAMES, sizeof *values, compare);
	return values[FRAMES / 2];
}

typedef struct figures {
	double read[FRAMES], network[FRAMES], write[FRAMES]; /* milliseconds on the GPU */
	double recording[FRAMES];                            /* microseconds on the CPU, without timestamps */
} figures;

static void time_frames(twofold_vk_upscaler *upscaler, twofold_vk_frame frame, figures *f) {
	VkPhysicalDeviceProperties device;
	vkGetPhysicalDeviceProperties(h.info.physical_device, &device);
	double tick = 1e-6 * device.limits.timestampPeriod;
	uint32_t stages = twofold_vk_stage_count(upscaler);
	VkQueryPoolCreateInfo queries = {
	    .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
	    .queryType = VK_QUERY_TYPE_TIMESTAMP,
	    .queryCount = stages + 1,
	};
	twofold_vk_frame timed = frame;
	VK(vkCreateQueryPool(h.info.device, &queries, NULL, &timed.timestamps));

	/* Later frames take the places of earlier ones. */
	static double warming = 0.7;
	double warm_at = seconds_of(CLOCK_MONOTONIC) + warming;
	warming = 0.1;
	for (int turn = 0, left = FRAMES; left > 0; turn++) {
		left -= seconds_of(CLOCK_MONOTONIC) > warm_at;
		int i = turn % FRAMES;
		begin_commands(&h);
		double start = seconds_of(CLOCK_MONOTONIC);
		CHECK(twofold_vk_record(upscaler, h.commands, &frame) == TWOFOLD_VK_OK);
		f->recording[i] = 1e6 * (seconds_of(CLOCK_MONOTONIC) - start);
		CHECK(twofold_vk_record(upscaler, h.commands, &timed) == TWOFOLD_VK_OK);
		run_commands(&h);

		uint64_t times[MOST_STAGES];
		VK(vkGetQueryPoolResults(h.info.device, timed.timestamps, 0, stages + 1, sizeof times, times, sizeof times[0],
		                         VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
		f->read[i] = tick * (double)(times[1] - times[0]);
		f->network[i] = tick * (double)(times[stages - 1] - times[1]);
		f->write[i] = tick * (double)(times[stages] - times[stages - 1]);
	}
	vkDestroyQueryPool(h.info.device, timed.timestamps, NULL);
}

/* A GPU may compress a flat image, and be quicker than on a real one. As halves or floats, these bytes are below 1. */
static void upload_noise(const picture *p) {
	for (size_t i = 0; i < bytes_of(p); i++) {
		p->pixels[i] = (unsigned char)(rand() % 60);
	}
	upload(&h, p);
}

/* Returns the kernel that was used. */
static const char *measure(const char *name, twofold_vk_options options) {
	double start = seconds_of(CLOCK_MONOTONIC);
	twofold_vk_upscaler *upscaler = create_upscaler(&h, &options);
	double creating = seconds_of(CLOCK_MONOTONIC) - start;

	VkExtent2D size = {options.max_width, options.max_height};
	VkExtent2D twice = {2 * size.width, 2 * size.height};
	picture input = open_picture(&h, options.input_format, size, VK_IMAGE_USAGE_SAMPLED_BIT);
	picture output = open_picture(&h, options.input_format, twice, VK_IMAGE_USAGE_STORAGE_BIT);
	picture motion = open_picture(&h, VK_FORMAT_R16G16_UNORM, size, VK_IMAGE_USAGE_SAMPLED_BIT);
	picture depth = open_picture(&h, VK_FORMAT_R32_SFLOAT, size, VK_IMAGE_USAGE_SAMPLED_BIT);
	begin_commands(&h);
	upload_noise(&input);
	upload_noise(&motion);
	upload_noise(&depth);
	run_commands(&h);

	static figures f;
	twofold_vk_frame frame = frame_of(&input, &output);
	frame.motion = (twofold_vk_input){motion.view, VK_IMAGE_LAYOUT_GENERAL};
	frame.depth = (twofold_vk_input){depth.view, VK_IMAGE_LAYOUT_GENERAL};
	frame.motion_scale[0] = frame.motion_scale[1] = 1.3f;
	time_frames(upscaler, frame, &f);
	const char *kernel = twofold_vk_kernel(upscaler);
	printf("%-14s %-14s %-20s %8.2f %8.4f %8.4f %8.4f %10.1f\n", options.model, name, kernel, creating, median(f.read),
	       median(f.network), median(f.write), median(f.recording));
	close_picture(&h, &input);
	close_picture(&h, &motion);
	close_picture(&h, &depth);
	close_picture(&h, &output);
	twofold_vk_destroy(upscaler);
	return kernel;
}

static uint32_t family_that_only_computes(void) {
	VkQueueFamilyProperties families[16];
	uint32_t count = COUNT(families);
	vkGetPhysicalDeviceQueueFamilyProperties(h.info.physical_device, &count, families);
	uint32_t family = 0;
	while ((families[family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) != VK_QUEUE_COMPUTE_BIT) {
		CHECK(++family < count);
	}
	return family;
}

int main(int argc, char **argv) {
	CHECK(argc == 3 || argc == 4);
	open_instance(&h, VK_API_VERSION_1_3);
	if (strcmp(argv[1], "compute") == 0) {
		h.queue_create_info.queueFamilyIndex = family_that_only_computes();
	}
	CHECK(twofold_vk_extend(&h.info, &h.create_info, &h.additions) == TWOFOLD_VK_OK);
	open_device(&h);
	twofold_vk_options options = {
	    .size = sizeof options,
	    .max_width = 1280,
	    .max_height = 720,
	    .model = argv[2],
	    .kernel = argv[3],
	};
	printf("%-14s %-14s %-20s %8s %8s %8s %8s %10s\n", "model", "format", "kernel", "create s", "read ms", "net ms",
	       "write ms", "record us");
	options.input_format = VK_FORMAT_R8G8B8A8_UNORM;
	options.kernel = measure("RGBA8", options);
	options.input_format = VK_FORMAT_B8G8R8A8_UNORM;
	measure("BGRA8", options);
	options.input_format = VK_FORMAT_A2B10G10R10_UNORM_PACK32;
	measure("A2B10G10R10", options);
	options.input_format = VK_FORMAT_R16G16B16A16_SFLOAT;
	options.encoding = TWOFOLD_VK_ENCODING_LINEAR;
	measure("linear RGBA16F", options);
	fputs(h.reported, stderr);
	close_host(&h);
	return 0;
}
