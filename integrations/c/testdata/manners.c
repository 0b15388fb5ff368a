/* Checks how libtwofold behaves in a program that misuses it, or does what Go's runtime does not expect:
 *
 *     manners CASE
 *
 * It prints nothing unless a check fails. With no argument, it lists its cases.
 */
#define _XOPEN_SOURCE 700
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <twofold.h>

#include "check.h"

#define CHECK_FAILS(call, status, words) CHECK((call) == (status) && strstr(twofold_error_message(), words) != NULL)

static const twofold_options quick = {.size = sizeof quick, .model = "fast", .device = "cpu"};

static twofold_upscaler *create(twofold_options options) {
	twofold_upscaler *upscaler;
	CHECK(twofold_create(&options, &upscaler) == TWOFOLD_OK);
	return upscaler;
}

static twofold_status try_to_create(twofold_options options) {
	twofold_upscaler *upscaler = (twofold_upscaler *)&options;
	twofold_status status = twofold_create(&options, &upscaler);
	CHECK(upscaler == NULL);
	return status;
}

static size_t bytes_of(const twofold_frame *frame) { return 4 * (size_t)frame->width * (size_t)frame->height; }

static twofold_frame blank(int side) {
	twofold_frame frame = {.size = sizeof frame, .format = TWOFOLD_FORMAT_BGRX, .width = side, .height = side};
	frame.planes[0] = calloc(1, bytes_of(&frame));
	CHECK(frame.planes[0] != NULL);
	return frame;
}

static twofold_frame noise(int side) {
	twofold_frame frame = blank(side);
	for (size_t i = 0; i < bytes_of(&frame); i++) {
		((unsigned char *)frame.planes[0])[i] = (unsigned char)(rand() >> 4);
	}
	return frame;
}

static void bad_options(void) {
	twofold_options o = quick;
	CHECK_FAILS(twofold_create(&o, NULL), TWOFOLD_ERROR_ARGUMENT, "NULL");
	o.size = sizeof &o;
	CHECK_FAILS(try_to_create(o), TWOFOLD_ERROR_ARGUMENT, "sizeof");

#define CHECK_OPTION(field, value, status, words)                                                                      \
	o = quick;                                                                                                         \
	o.field = value;                                                                                                   \
	CHECK_FAILS(try_to_create(o), status, words)

	CHECK_OPTION(source, "film", TWOFOLD_ERROR_ARGUMENT, "compressed");
	CHECK_OPTION(edge, "clamp", TWOFOLD_ERROR_ARGUMENT, "mirror");
	CHECK_OPTION(alpha, "premultiplied", TWOFOLD_ERROR_ARGUMENT, "separate");
	CHECK_OPTION(strength, &(int64_t){101}, TWOFOLD_ERROR_ARGUMENT, "101");
	CHECK_OPTION(kernel, "quick", TWOFOLD_ERROR_ARGUMENT, "quick");
	CHECK_OPTION(tile, -1, TWOFOLD_ERROR_ARGUMENT, "negative");
	CHECK_OPTION(device, "99", TWOFOLD_ERROR_UNAVAILABLE, "99");
	CHECK_OPTION(model, "nowhere", TWOFOLD_ERROR_MODEL, "nowhere");
	CHECK_OPTION(model_data, "", TWOFOLD_ERROR_MODEL, "model");
	o.model_data_size = SIZE_MAX;
	CHECK_FAILS(try_to_create(o), TWOFOLD_ERROR_MODEL, "model_data");

	static char long_name[5000];
	memset(long_name, 'x', sizeof long_name - 1);
	CHECK_OPTION(model, long_name, TWOFOLD_ERROR_MODEL, "too long");
}

static void bad_frames(void) {
	twofold_options options = quick;
	options.max_pixels = 16 * 16;
	twofold_upscaler *upscaler = create(options);
	twofold_frame input = noise(8), output = blank(16), bad;
	CHECK_FAILS(twofold_upscale(NULL, &input, &output), TWOFOLD_ERROR_ARGUMENT, "NULL");
	CHECK_FAILS(twofold_upscale(upscaler, NULL, &output), TWOFOLD_ERROR_ARGUMENT, "input");
	CHECK_FAILS(twofold_upscale(upscaler, &input, NULL), TWOFOLD_ERROR_ARGUMENT, "output");
	CHECK_FAILS(twofold_upscale(upscaler, &input, &input), TWOFOLD_ERROR_FRAME, "must be 16x16");

#define CHECK_INPUT(field, value, words)                                                                               \
	bad = input;                                                                                                       \
	bad.field = value;                                                                                                 \
	CHECK_FAILS(twofold_upscale(upscaler, &bad, &output), TWOFOLD_ERROR_FRAME, words)

	CHECK_INPUT(format, 0, "twofold_format");
	CHECK_INPUT(format, TWOFOLD_FORMAT_RGB, "must be 16x16 8-bit RGB");
	CHECK_INPUT(format, TWOFOLD_FORMAT_NV12, "plane 1");
	CHECK_INPUT(depth, 32, "depth");
	CHECK_INPUT(depth, -1, "depth");
	CHECK_INPUT(width, 0, "0x8");
	CHECK_INPUT(height, INT32_MAX, "side");
	CHECK_INPUT(planes[0], NULL, "NULL");
	CHECK_INPUT(strides[0], 8, "stride");
	CHECK_INPUT(strides[0], -31, "stride");
	CHECK_INPUT(strides[0], PTRDIFF_MAX, "stride");
	CHECK_INPUT(strides[0], PTRDIFF_MIN, "stride");
	CHECK_INPUT(reserved, 1, "reserved");

	twofold_frame larger = blank(32);
	CHECK_FAILS(twofold_upscale(upscaler, &output, &larger), TWOFOLD_ERROR_TOO_LARGE, "256");
	CHECK(twofold_upscale(upscaler, &input, &output) == TWOFOLD_OK);
	CHECK(strcmp(twofold_error_message(), "") == 0);

	input.format = TWOFOLD_FORMAT_YUV444;
	CHECK_INPUT(matrix, 9, "twofold_matrix");
	CHECK_INPUT(range, 2, "twofold_range");
	CHECK_INPUT(siting, 3, "twofold_siting");
}

/* A program that was built with the header of a later release. */
static void later_header(void) {
	struct {
		twofold_options known;
		int64_t unknown;
	} later = {quick, 0};
	later.known.size = sizeof later;
	twofold_upscaler *upscaler;
	CHECK(twofold_create(&later.known, &upscaler) == TWOFOLD_OK);
	later.unknown = 1;
	CHECK_FAILS(twofold_create(&later.known, &upscaler), TWOFOLD_ERROR_ARGUMENT, "does not have");
}

static void sequence(void) {
	twofold_options options = {.size = sizeof options, .model = "history.model", .device = "cpu"};
	twofold_upscaler *upscaler;
	CHECK_FAILS(try_to_create(options), TWOFOLD_ERROR_MODEL, "temporal");
	CHECK_FAILS(twofold_create_sequence(&quick, &upscaler), TWOFOLD_ERROR_MODEL, "temporal");
	CHECK(twofold_create_sequence(&options, &upscaler) == TWOFOLD_OK);

	static const float zeros[8 * 8 * 2];
	twofold_frame colour = noise(8), first = blank(16), later = blank(16);
	twofold_rendered good = {.size = sizeof good, .colour = &colour, .motion = zeros, .depth = zeros}, bad;
	CHECK(twofold_jitter(0, good.jitter) == TWOFOLD_OK && good.jitter[0] == 0 && good.jitter[1] == -1.0f / 6);
	CHECK(twofold_upscale_rendered(upscaler, &good, &first) == TWOFOLD_OK);
	CHECK(twofold_upscale_rendered(upscaler, &good, &later) == TWOFOLD_OK);
	CHECK(memcmp(first.planes[0], later.planes[0], bytes_of(&first)) != 0);
	good.reset = 1;
	CHECK(twofold_upscale_rendered(upscaler, &good, &later) == TWOFOLD_OK);
	CHECK(memcmp(first.planes[0], later.planes[0], bytes_of(&first)) == 0);

#define CHECK_RENDERED(field, value, status, words)                                                                    \
	bad = good;                                                                                                        \
	bad.field = value;                                                                                                 \
	CHECK_FAILS(twofold_upscale_rendered(upscaler, &bad, &later), status, words)

	CHECK_RENDERED(colour, NULL, TWOFOLD_ERROR_ARGUMENT, "colour");
	CHECK_RENDERED(motion, NULL, TWOFOLD_ERROR_ARGUMENT, "motion");
	CHECK_RENDERED(depth, NULL, TWOFOLD_ERROR_ARGUMENT, "depth");
	CHECK_RENDERED(jitter[1], 0.6f, TWOFOLD_ERROR_FRAME, "jitter");
	CHECK_FAILS(twofold_jitter(0, NULL), TWOFOLD_ERROR_ARGUMENT, "NULL");
	CHECK_FAILS(twofold_upscale(upscaler, &colour, &later), TWOFOLD_ERROR_ARGUMENT, "twofold_upscale_rendered");
	CHECK_FAILS(twofold_upscale_rendered(create(quick), &good, &later), TWOFOLD_ERROR_ARGUMENT, "create_sequence");
}

static void destroyed(void) {
	twofold_upscaler *upscaler = create(quick);
	twofold_frame input = noise(8), output = blank(16);
	CHECK(twofold_destroy(upscaler) == TWOFOLD_OK);
	twofold_upscaler *next = create(quick);
	CHECK_FAILS(twofold_upscale(upscaler, &input, &output), TWOFOLD_ERROR_DESTROYED, "closed");
	CHECK(twofold_destroy(upscaler) == TWOFOLD_OK);
	CHECK(twofold_destroy(NULL) == TWOFOLD_OK);
	CHECK(twofold_upscale(next, &input, &output) == TWOFOLD_OK);
}

static void forked(void) {
	twofold_upscaler *upscaler = create(quick);
	twofold_frame input = noise(8), output = blank(16);
	pid_t child = fork();
	if (child == 0) {
		CHECK_FAILS(twofold_upscale(upscaler, &input, &output), TWOFOLD_ERROR_FORKED, "fork");
		CHECK(try_to_create(quick) == TWOFOLD_ERROR_FORKED);
		CHECK(twofold_list_devices(NULL, NULL) == TWOFOLD_ERROR_FORKED);
		CHECK(twofold_current_device(upscaler, NULL, NULL) == TWOFOLD_ERROR_FORKED);
		CHECK(twofold_destroy(upscaler) == TWOFOLD_ERROR_FORKED);
		CHECK(strcmp(twofold_version(), "") == 0);
		exit(0);
	}
	int status;
	CHECK(waitpid(child, &status, 0) == child && status == 0);
	CHECK(twofold_upscale(upscaler, &input, &output) == TWOFOLD_OK);
}

typedef struct worker {
	pthread_t thread;
	twofold_upscaler *upscaler;
	twofold_frame input, expected;
} worker;

static void *work_until_destroyed(void *argument) {
	worker *w = argument;
	twofold_frame output = blank(w->expected.width);
	twofold_status status;
	while ((status = twofold_upscale(w->upscaler, &w->input, &output)) == TWOFOLD_OK) {
		CHECK(memcmp(output.planes[0], w->expected.planes[0], bytes_of(&output)) == 0);
	}
	CHECK_FAILS(status, TWOFOLD_ERROR_DESTROYED, "closed");
	return NULL;
}

static void pause_for(long milliseconds) {
	struct timespec left = {0, milliseconds * 1000000};
	while (nanosleep(&left, &left) != 0) {
	}
}

static void threads(void) {
	twofold_upscaler *upscaler = create(quick);
	worker workers[4];
	for (int i = 0; i < 4; i++) {
		worker *w = &workers[i];
		*w = (worker){.upscaler = upscaler, .input = noise(9 + i), .expected = blank(2 * (9 + i))};
		CHECK(twofold_upscale(upscaler, &w->input, &w->expected) == TWOFOLD_OK);
		CHECK(pthread_create(&w->thread, NULL, work_until_destroyed, w) == 0);
	}
	pause_for(200);
	CHECK(twofold_destroy(upscaler) == TWOFOLD_OK);
	for (int i = 0; i < 4; i++) {
		CHECK(pthread_join(workers[i].thread, NULL) == 0);
	}
	CHECK(strcmp(twofold_error_message(), "") == 0); /* the workers' errors are their own */
}

static volatile sig_atomic_t ticks, ticks_on_a_stack_of_go;
static uintptr_t main_stack;

static void count_tick(int number) {
	stack_t signal_stack;
	sigaltstack(NULL, &signal_stack);
	int on_main_stack = main_stack - (uintptr_t)&number < (1 << 20);
	ticks_on_a_stack_of_go += !on_main_stack && !(signal_stack.ss_flags & SS_ONSTACK);
	ticks++;
}

static void signal_handler(void) {
	twofold_options options = quick;
	options.kernel = "reference"; /* which is written in Go */
	twofold_upscaler *upscaler = create(options);
	twofold_frame input = noise(8), output = blank(16);

	main_stack = (uintptr_t)&options + 4096;
	struct sigaction action = {.sa_handler = count_tick};
	CHECK(sigaction(SIGALRM, &action, NULL) == 0);
	struct itimerval often = {{0, 200}, {0, 200}};
	CHECK(setitimer(ITIMER_REAL, &often, NULL) == 0);
	while (ticks < 1000) {
		CHECK(twofold_upscale(upscaler, &input, &output) == TWOFOLD_OK);
	}
	CHECK(ticks_on_a_stack_of_go == 0);
}

static void signal_wait(void) {
	sigset_t awaited, before;
	sigemptyset(&awaited);
	sigaddset(&awaited, SIGTERM);
	CHECK(pthread_sigmask(SIG_BLOCK, &awaited, &before) == 0);
	CHECK(!sigismember(&before, SIGTERM)); /* loading the library has left this thread's mask as it was */
	create(quick);
	CHECK(kill(getpid(), SIGTERM) == 0);
	pause_for(50);
	int number;
	CHECK(sigwait(&awaited, &number) == 0 && number == SIGTERM);
}

static void no_memory(void) {
	twofold_upscaler *upscaler = create(quick);
	twofold_frame input = blank(8000), output = blank(16000), small_input = noise(8), small_output = blank(16);
	unsigned long pages;
	FILE *usage = fopen("/proc/self/statm", "r");
	CHECK(usage != NULL && fscanf(usage, "%lu", &pages) == 1);
	rlim_t limit = pages * (rlim_t)sysconf(_SC_PAGESIZE) + bytes_of(&output);
	CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0);
	CHECK_FAILS(twofold_upscale(upscaler, &input, &output), TWOFOLD_ERROR_OUT_OF_MEMORY, "host");
	input.format = output.format = TWOFOLD_FORMAT_RGBA;
	CHECK_FAILS(twofold_upscale(upscaler, &input, &output), TWOFOLD_ERROR_OUT_OF_MEMORY, "host");
	CHECK(twofold_upscale(upscaler, &small_input, &small_output) == TWOFOLD_OK);
}

static void keep_message(void *context, const char *message) { snprintf(context, 200, "%s", message); }

static void keep_device(void *context, const twofold_device *device) {
	snprintf(context, 200, "%s %s [%s]", device->id, device->kind, device->kernel);
}

static void no_gpu(void) {
	CHECK(setenv("VK_DRIVER_FILES", "/nonexistent", 1) == 0);
	char text[200] = "";
	twofold_options options = {.size = sizeof options, .notify = keep_message, .notify_context = text};
	twofold_upscaler *upscaler = create(options);
	CHECK(strstr(text, "CPU") != NULL);
	CHECK(twofold_list_devices(keep_device, text) == TWOFOLD_OK);
	CHECK(strcmp(text, "cpu cpu []") == 0);
	CHECK(twofold_current_device(upscaler, keep_device, text) == TWOFOLD_OK);
	CHECK(strncmp(text, "cpu cpu [simd", 13) == 0);
	CHECK_FAILS(twofold_list_devices(NULL, NULL), TWOFOLD_ERROR_ARGUMENT, "callback");
	CHECK_FAILS(twofold_current_device(upscaler, NULL, NULL), TWOFOLD_ERROR_ARGUMENT, "callback");
	CHECK(twofold_create(NULL, &upscaler) == TWOFOLD_OK);
}

static void version(void) { CHECK(strcmp(twofold_version(), "1.2.3") == 0); }

int main(int argc, char **argv) {
	static const test_case cases[] = {
	    CASE(bad_options),
	    CASE(bad_frames),
	    CASE(later_header),
	    CASE(sequence),
	    CASE(destroyed),
	    CASE(forked),
	    CASE(threads),
	    CASE(signal_handler),
	    CASE(signal_wait),
	    CASE(no_memory),
	    CASE(no_gpu),
	    CASE(version),
	};
	return run_case(cases, sizeof cases / sizeof cases[0], argv[argc > 0]);
}
