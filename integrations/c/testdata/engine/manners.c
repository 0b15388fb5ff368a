/* Checks how the engine library treats an engine's device, its mistakes, and a Vulkan that fails:
 *
 *     manners CASE
 *
 * It prints nothing unless a check fails. With no argument, it lists its cases. Those that end in "units" need a device
 * with matrix units and dot products.
 */
#include "saboteur.h"

static host h;

static const twofold_vk_options usual = {.size = sizeof usual, .max_width = 9, .max_height = 7, .model = "tiny"};

#define CHECK_FAILS(call, status, words)                                                                               \
	h.reported[0] = '\0';                                                                                              \
	CHECK((call) == (status) && strstr(h.reported, words) != NULL)

static twofold_vk_status try_to_create(const twofold_vk_options *options) {
	twofold_vk_upscaler *upscaler = (twofold_vk_upscaler *)&h;
	twofold_vk_status status = twofold_vk_create(&h.info, options, &upscaler);
	CHECK((status == TWOFOLD_VK_OK) == (upscaler != NULL));
	twofold_vk_destroy(upscaler);
	return status;
}

static const char *chosen_kernel(const twofold_vk_options *options) {
	twofold_vk_upscaler *upscaler = create_upscaler(&h, options);
	const char *name = twofold_vk_kernel(upscaler);
	twofold_vk_destroy(upscaler);
	return name;
}

static void finish(void) {
	destroy_kept_shaders(h.info.device);
	close_host(&h);
}

static bool begins_with(const char *text, const char *beginning) { return strstr(text, beginning) == text; }

/* ---- Mistakes ---- */

static void bad_options(void) {
	const twofold_vk_status argument = TWOFOLD_VK_ERROR_ARGUMENT;
	open_instance(&h, VK_API_VERSION_1_1);
	open_device(&h);
	twofold_vk_options o;
	twofold_vk_upscaler *upscaler;
	CHECK(twofold_vk_create(NULL, &usual, &upscaler) == argument);
	CHECK_FAILS(twofold_vk_create(&h.info, &usual, NULL), argument, "NULL");
	CHECK_FAILS(try_to_create(NULL), argument, "NULL");

#define CHECK_OPTION(field, value, status, words)                                                                      \
	o = usual;                                                                                                         \
	o.field = value;                                                                                                   \
	CHECK_FAILS(try_to_create(&o), status, words)

	CHECK_OPTION(size, sizeof &o, argument, "sizeof");
	CHECK_OPTION(max_width, 0, argument, "max_width");
	CHECK_OPTION(max_height, UINT32_MAX, argument, "max_height");
	CHECK_OPTION(frames_in_flight, 1000, argument, "frames_in_flight");
	CHECK_OPTION(model, "sharpest", argument, "tiny");
	CHECK_OPTION(source, "film", argument, "render");
	CHECK_OPTION(kernel, "quick", argument, "quick");
	CHECK_OPTION(input_format, VK_FORMAT_R8_UNORM, argument, "input_format");
	CHECK_OPTION(input_format, VK_FORMAT_R16G16B16A16_SFLOAT, argument, "needs an encoding");
	CHECK_OPTION(output_format, VK_FORMAT_B8G8R8A8_SRGB, argument, "UNORM");
	CHECK_OPTION(output_format, VK_FORMAT_B10G11R11_UFLOAT_PACK32, argument, "output_format");
	CHECK_OPTION(encoding, TWOFOLD_VK_ENCODING_LINEAR, argument, "floats");
	CHECK_OPTION(depth, (twofold_vk_depth)3, argument, "twofold_vk_depth");
	CHECK_OPTION(encoding, (twofold_vk_encoding)3, argument, "twofold_vk_encoding");

	/* The physical device has these features, but the engine has not enabled them. */
	CHECK_OPTION(output_format, VK_FORMAT_B8G8R8A8_UNORM, TWOFOLD_VK_ERROR_UNSUPPORTED, "WriteWithoutFormat");
	CHECK_OPTION(kernel, "portable-f16", TWOFOLD_VK_ERROR_UNSUPPORTED, "shaderFloat16");
	CHECK_OPTION(kernel, "coopmat", TWOFOLD_VK_ERROR_UNSUPPORTED, "version");

	o = usual;
	o.max_width = o.max_height = 16384;
	CHECK_FAILS(try_to_create(&o), TWOFOLD_VK_ERROR_UNSUPPORTED, "larger buffer");
	o.model = "history";
	CHECK_FAILS(try_to_create(&o), argument, "4194304 pixels");

	const twofold_vk_info good = h.info;
#define CHECK_INFO(field, value, status, words)                                                                        \
	h.info.field = value;                                                                                              \
	CHECK_FAILS(try_to_create(&usual), status, words);                                                                 \
	h.info = good

	CHECK_INFO(api_version, 0, TWOFOLD_VK_ERROR_UNSUPPORTED, "api_version");
	CHECK_INFO(get_instance_proc_addr, NULL, argument, "get_instance_proc_addr");
	CHECK_INFO(device_create_info, NULL, argument, "device_create_info");
	CHECK_INFO(queue, NULL, argument, "queue");
	CHECK_INFO(queue_family, 99, argument, "99");
	finish();
}

static void recording(void) {
	const twofold_vk_status argument = TWOFOLD_VK_ERROR_ARGUMENT;
	open_host(&h);
	h.info.get_instance_proc_addr = sabotaged_function;
	twofold_vk_options options = usual;
	options.model = "history";
	options.kernel = "portable-f32";
	twofold_vk_upscaler *upscaler = create_upscaler(&h, &options);
	picture input = open_picture(&h, VK_FORMAT_R8G8B8A8_UNORM, (VkExtent2D){9, 7}, VK_IMAGE_USAGE_SAMPLED_BIT);
	picture output = open_picture(&h, VK_FORMAT_R8G8B8A8_UNORM, (VkExtent2D){18, 14}, VK_IMAGE_USAGE_STORAGE_BIT);
	twofold_vk_frame good = frame_of(&input, &output), bad;
	good.motion = good.colour;
	good.depth = good.colour;

	uint32_t stages = twofold_vk_stage_count(upscaler);
	CHECK(strcmp(twofold_vk_stage_name(upscaler, 0), "read") == 0);
	CHECK(strstr(twofold_vk_stage_name(upscaler, stages - 2), "head") != NULL);
	CHECK(strcmp(twofold_vk_stage_name(upscaler, stages - 1), "write") == 0);
	CHECK(twofold_vk_stage_name(upscaler, stages) == NULL);
	good.first_timestamp = 3;
	VkQueryPoolCreateInfo queries = {
	    .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
	    .queryType = VK_QUERY_TYPE_TIMESTAMP,
	    .queryCount = good.first_timestamp + stages + 1,
	};
	VK(vkCreateQueryPool(h.info.device, &queries, NULL, &good.timestamps));

	saboteur = (sabotage){.calls = 0};
	begin_commands(&h);
	CHECK(twofold_vk_record(NULL, h.commands, &good) == argument);
	CHECK_FAILS(twofold_vk_record(upscaler, NULL, &good), argument, "command buffer");
	CHECK_FAILS(twofold_vk_record(upscaler, h.commands, NULL), argument, "NULL");

#define CHECK_FRAME(field, value, words)                                                                               \
	bad = good;                                                                                                        \
	bad.field = value;                                                                                                 \
	CHECK_FAILS(twofold_vk_record(upscaler, h.commands, &bad), argument, words)

	CHECK_FRAME(size, 0, "sizeof");
	CHECK_FRAME(width, 10, "10x7");
	CHECK_FRAME(height, 0, "9x0");
	CHECK_FRAME(colour.view, VK_NULL_HANDLE, "colour.view");
	CHECK_FRAME(output, VK_NULL_HANDLE, "output");
	CHECK_FRAME(exposure, -1, "exposure");
	CHECK_FRAME(exposure, strtof("nan", NULL), "exposure");
	CHECK_FRAME(motion.view, VK_NULL_HANDLE, "motion.view");
	CHECK_FRAME(depth.view, VK_NULL_HANDLE, "depth.view");
	CHECK_FRAME(jitter[0], 0.51f, "jitter");
	CHECK_FRAME(jitter[1], strtof("nan", NULL), "jitter");
	CHECK_FRAME(motion_scale[0], 2, "motion_scale");
	CHECK_FRAME(reserved, 1, "reserved");
	CHECK(saboteur.dispatches == 0);

	good.width = good.height = 0;
	CHECK(twofold_vk_record(upscaler, h.commands, &good) == TWOFOLD_VK_OK);
	CHECK(saboteur.dispatches == (int)stages);
	CHECK(saboteur.calls == 0); /* so it has not allocated, submitted or waited */
	run_commands(&h);

	uint64_t times[32];
	VK(vkGetQueryPoolResults(h.info.device, good.timestamps, good.first_timestamp, stages + 1, sizeof times, times,
	                         sizeof times[0], VK_QUERY_RESULT_64_BIT));
	for (uint32_t i = 0; i < stages; i++) {
		CHECK(times[i] < times[i + 1]);
	}
	vkDestroyQueryPool(h.info.device, good.timestamps, NULL);
	close_picture(&h, &input);
	close_picture(&h, &output);
	twofold_vk_destroy(upscaler);
	finish();
}

/* ---- The engine's features ---- */

static void check_no_twins(void) {
	for (const VkBaseInStructure *a = h.create_info.pNext; a != NULL; a = a->pNext) {
		for (const VkBaseInStructure *b = a->pNext; b != NULL; b = b->pNext) {
			CHECK(a->sType != b->sType);
		}
	}
	const char *const *names = h.create_info.ppEnabledExtensionNames;
	for (uint32_t a = 0; a < h.create_info.enabledExtensionCount; a++) {
		for (uint32_t b = 0; b < a; b++) {
			CHECK(strcmp(names[a], names[b]) != 0);
		}
	}
}

/* The validation layers know which structures exclude each other, and which features each shader needs. */
static void check_extending_gives(const char *kernel) {
	for (int turn = 0; turn < 2; turn++) {
		CHECK(twofold_vk_extend(&h.info, &h.create_info, &h.additions) == TWOFOLD_VK_OK);
		check_no_twins();
	}
	open_device(&h);
	twofold_vk_options options = usual;
	options.output_format = VK_FORMAT_B8G8R8A8_UNORM;
	CHECK(begins_with(chosen_kernel(&options), kernel));
	CHECK(h.reported[0] == '\0');
	finish();
}

static void structures_of_versions_with_units(void) {
	open_instance(&h, VK_API_VERSION_1_3);
	VkPhysicalDeviceVulkan13Features v13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
	VkPhysicalDeviceVulkan12Features v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
	                                        .pNext = &v13};
	VkPhysicalDeviceFeatures2 core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &v12};
	v13.dynamicRendering = VK_TRUE;
	h.create_info.pNext = &core;
	check_extending_gives("coopmat");
	CHECK(v13.dynamicRendering && v13.maintenance4 && v12.shaderFloat16 && v12.vulkanMemoryModelDeviceScope);
	CHECK(core.features.shaderStorageImageWriteWithoutFormat && h.create_info.pEnabledFeatures == NULL);
	CHECK(!v12.timelineSemaphore);
}

static void structures_of_extensions_with_units(void) {
	static const VkPhysicalDeviceFeatures constant_features = {.samplerAnisotropy = VK_TRUE};
	static const char *const constant_names[] = {"VK_KHR_shader_float16_int8", "VK_KHR_push_descriptor"};
	open_instance(&h, VK_API_VERSION_1_1);
	VkPhysicalDeviceShaderFloat16Int8Features narrow = {
	    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
	};
	h.create_info.pNext = &narrow;
	h.create_info.pEnabledFeatures = &constant_features;
	h.create_info.enabledExtensionCount = COUNT(constant_names);
	h.create_info.ppEnabledExtensionNames = constant_names;
	check_extending_gives("portable-dot");
	CHECK(narrow.shaderFloat16 && h.create_info.pEnabledFeatures->samplerAnisotropy);
	CHECK(strcmp(h.create_info.ppEnabledExtensionNames[1], constant_names[1]) == 0);
}

static void only_what_is_enabled_with_units(void) {
	open_instance(&h, VK_API_VERSION_1_3);
	VkPhysicalDeviceVulkan13Features v13 = {
	    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
	    .shaderIntegerDotProduct = VK_TRUE,
	};
	h.create_info.pNext = &v13;
	open_device(&h);
	CHECK(strcmp(chosen_kernel(&usual), "portable-dot-f32") == 0);
	finish();
}

/* ---- A Vulkan that goes wrong ---- */

static void wrong_results_with_units(void) {
	open_host(&h);
	h.info.get_instance_proc_addr = sabotaged_function;
	const char *first = chosen_kernel(&usual);
	for (unsigned check = 0; check < 2; check++) {
		h.reported[0] = '\0';
		saboteur.wrong_results = 1u << check;
		CHECK(strcmp(chosen_kernel(&usual), first) != 0);
		CHECK(strstr(h.reported, first) != NULL && (strstr(h.reported, "sums") != NULL) == (check == 0));
	}
	twofold_vk_options named = usual;
	named.kernel = first;
	saboteur.wrong_results = 1;
	CHECK_FAILS(try_to_create(&named), TWOFOLD_VK_ERROR_INEXACT, "self-check");
	finish();
}

static void the_clock_chooses_with_units(void) {
	open_host(&h);
	h.info.get_instance_proc_addr = sabotaged_function;
	twofold_vk_options options = usual;
	options.kernel = "portable";
	saboteur = (sabotage){.hardware = true, .quick_turn = 1};
	CHECK(strcmp(chosen_kernel(&options), "portable-dot") == 0);
	saboteur = (sabotage){.hardware = true, .quick_turn = 2};
	CHECK(strcmp(chosen_kernel(&options), "portable-dot-staged") == 0);
	finish();
}

/* Makes each call of an attempt fail in turn, and returns how many there are. */
static int fail_each_call(twofold_vk_status (*attempt)(void), bool hardware) {
	static const struct {
		VkResult result;
		twofold_vk_status status;
	} failures[] = {
	    {VK_ERROR_OUT_OF_DEVICE_MEMORY, TWOFOLD_VK_ERROR_OUT_OF_MEMORY},
	    {VK_ERROR_DEVICE_LOST, TWOFOLD_VK_ERROR_DEVICE_LOST},
	    {VK_ERROR_UNKNOWN, TWOFOLD_VK_ERROR_VULKAN},
	};
	h.info.get_instance_proc_addr = sabotaged_function;
	for (int call = 1;; call++) {
		uint32_t kind = (uint32_t)call % COUNT(failures);
		saboteur = (sabotage){.failing_call = call, .failure = failures[kind].result, .hardware = hardware};
		h.reported[0] = '\0';
		twofold_vk_status status = attempt();
		CHECK(saboteur.held == 0);
		if (saboteur.failed == NULL) {
			CHECK(status == TWOFOLD_VK_OK);
			return call - 1;
		}
		CHECK(strstr(h.reported, saboteur.failed) != NULL);
		twofold_vk_status wanted = failures[kind].status;
		if (strcmp(saboteur.failed, "calloc") == 0) {
			wanted = TWOFOLD_VK_ERROR_OUT_OF_MEMORY;
		}
		/* A failure with no known cause may be the kernel's, and then another is taken. */
		CHECK(status == wanted || (wanted == TWOFOLD_VK_ERROR_VULKAN && status == TWOFOLD_VK_OK));
	}
}

static twofold_vk_status attempt_to_extend(void) {
	VkDeviceCreateInfo before = h.create_info;
	twofold_vk_status status = twofold_vk_extend(&h.info, &h.create_info, &h.additions);
	CHECK(status == TWOFOLD_VK_OK || memcmp(&before, &h.create_info, sizeof before) == 0);
	return status;
}

static twofold_vk_status attempt_to_create(void) {
	twofold_vk_options options = usual;
	options.kernel = "portable";
	return try_to_create(&options);
}

/* The validation layers find any object that a failure leaves behind, or that is freed while it is in use. */
static void each_call_fails_with_units(void) {
	open_instance(&h, VK_API_VERSION_1_3);
	CHECK(fail_each_call(attempt_to_extend, false) >= 6);
	open_device(&h);
	CHECK(fail_each_call(attempt_to_create, true) >= 100);
	finish();
}

int main(int argc, char **argv) {
	static const test_case cases[] = {
	    CASE(bad_options),
	    CASE(recording),
	    CASE(structures_of_versions_with_units),
	    CASE(structures_of_extensions_with_units),
	    CASE(only_what_is_enabled_with_units),
	    CASE(wrong_results_with_units),
	    CASE(the_clock_chooses_with_units),
	    CASE(each_call_fails_with_units),
	};
	return run_case(cases, COUNT(cases), argv[argc > 0]);
}
