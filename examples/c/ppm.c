/* Upscales a binary PPM picture of 8 bits with libtwofold.
 *
 *     cc ppm.c -o ppm $(pkg-config --cflags --libs twofold)
 *     ./ppm in.ppm out.ppm
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include <twofold.h>

static void fail(const char *subject, const char *cause) {
	fprintf(stderr, "%s: %s\n", subject, cause);
	exit(1);
}

static void print_notice(void *context, const char *message) {
	(void)context;
	fprintf(stderr, "%s\n", message);
}

static twofold_frame new_frame(int width, int height) {
	twofold_frame frame = {.size = sizeof frame, .format = TWOFOLD_FORMAT_RGB, .width = width, .height = height};
	frame.planes[0] = calloc((size_t)height, 3 * (size_t)width);
	if (frame.planes[0] == NULL) {
		fail("calloc", "out of memory");
	}
	return frame;
}

/* Reads one of the header's numbers, after any spaces and comments. It returns 0 if there is none. */
static int read_number(FILE *file) {
	int next = getc(file);
	for (int in_comment = 0; next != EOF && (in_comment || isspace(next) || next == '#'); next = getc(file)) {
		in_comment = next == '#' || (in_comment && next != '\n');
	}
	ungetc(next, file);
	int number = 0;
	return fscanf(file, "%6d", &number) == 1 && isspace(getc(file)) ? number : 0;
}

static twofold_frame read_ppm(const char *path) {
	FILE *file = fopen(path, "rb");
	if (file == NULL) {
		fail(path, "cannot be opened");
	}
	if (getc(file) != 'P' || getc(file) != '6') {
		fail(path, "is not a binary PPM");
	}
	int width = read_number(file);
	int height = read_number(file);
	if (width < 1 || height < 1 || read_number(file) != 255) {
		fail(path, "is not a PPM of 8 bits");
	}
	twofold_frame frame = new_frame(width, height);
	if (fread(frame.planes[0], 3 * (size_t)width, (size_t)height, file) != (size_t)height) {
		fail(path, "is cut off");
	}
	fclose(file);
	return frame;
}

static void write_ppm(const char *path, const twofold_frame *frame) {
	FILE *file = fopen(path, "wb");
	if (file == NULL) {
		fail(path, "cannot be created");
	}
	fprintf(file, "P6\n%d %d\n255\n", (int)frame->width, (int)frame->height);
	fwrite(frame->planes[0], 3 * (size_t)frame->width, (size_t)frame->height, file);
	if (ferror(file) || fclose(file) != 0) {
		fail(path, "cannot be written");
	}
}

int main(int argc, char **argv) {
	if (argc != 3) {
		fail("usage", "ppm IN.ppm OUT.ppm");
	}
	twofold_frame input = read_ppm(argv[1]);
	twofold_frame output = new_frame(2 * input.width, 2 * input.height);

	twofold_options options = {.size = sizeof options, .notify = print_notice};
	twofold_upscaler *upscaler;
	if (twofold_create(&options, &upscaler) != TWOFOLD_OK) {
		fail("twofold_create", twofold_error_message());
	}
	if (twofold_upscale(upscaler, &input, &output) != TWOFOLD_OK) {
		fail(argv[1], twofold_error_message());
	}
	twofold_destroy(upscaler);

	write_ppm(argv[2], &output);
	free(input.planes[0]);
	free(output.planes[0]);
	return 0;
}
