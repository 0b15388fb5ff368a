/* What a temporal model adds to a frame: more images, the jitter, and a history that later frames depend on. */
#include <string.h>

#include "internal.h"

void twofold_vk_jitter(uint64_t frame, float jitter[2]) {
	uint64_t phase = frame % (tfvk_jitters.count / 2);
	memcpy(jitter, &tfvk_jitters.words[2 * phase], 2 * sizeof *jitter);
}

/* This is false of a NaN. */
static bool is_within(float value, float limit) { return value >= -limit && value <= limit; }

twofold_vk_status tfvk_read_temporal_frame(const tfvk_adapter *adapter, twofold_vk_frame *frame) {
	const twofold_vk_status refused = TWOFOLD_VK_ERROR_ARGUMENT;
	if (frame->motion_scale[0] == 0 && frame->motion_scale[1] == 0) {
		frame->motion_scale[0] = 1;
		frame->motion_scale[1] = 1;
	}
	if (frame->pre_exposure == 0) {
		frame->pre_exposure = 1;
	}

	if (frame->motion.view == VK_NULL_HANDLE || frame->depth.view == VK_NULL_HANDLE) {
		return tfvk_fail(adapter, refused, "a frame of a temporal model needs motion.view and depth.view");
	}
	for (int axis = 0; axis < 2; axis++) {
		if (!is_within(frame->jitter[axis], 0.5f)) {
			return tfvk_fail(adapter, refused, "a jitter of %g is not from -0.5 to 0.5", (double)frame->jitter[axis]);
		}
		if (!is_within(frame->motion_scale[axis], 1e30f) || frame->motion_scale[axis] == 0) {
			return tfvk_fail(adapter, refused, "both numbers of motion_scale must be finite, and not 0");
		}
	}
	return tfvk_check_exposure(adapter, "pre_exposure", frame->pre_exposure);
}

/* History holds light that has been exposed, so a new exposure would look like a change in the scene. The curve of
 * linear light is forgiving, and the output does not depend on the exposure. So the exposure is held, until the
 * engine's has drifted so far that a reset does less harm. */
void tfvk_follow(tfvk_history *history, twofold_vk_frame *frame) {
	const float most_drift = 4;
	float exposure = frame->exposure * frame->pre_exposure;
	bool has_drifted = exposure > history->exposure * most_drift || exposure < history->exposure / most_drift;
	bool is_resized = frame->width != history->size.width || frame->height != history->size.height;
	if (frame->reset || has_drifted || is_resized) {
		frame->reset = VK_TRUE;
		*history = (tfvk_history){{frame->width, frame->height}, exposure};
	}
	frame->exposure = history->exposure / frame->pre_exposure;
}

/* A temporal model reads no other word of the block. */
void tfvk_record_parameters(const tfvk_device *device, VkCommandBuffer commands, const tfvk_program *program,
                            const twofold_vk_frame *frame) {
	const tfvk_interface *places = &tfvk_shader_interface;
	uint32_t block[TFVK_MAX_PARAMETER_WORDS] = {0};
	memcpy(&block[places->jitter_x_word], &frame->jitter[0], sizeof(float));
	memcpy(&block[places->jitter_y_word], &frame->jitter[1], sizeof(float));
	block[places->reset_word] = frame->reset;
	block[places->debug_word] = frame->debug;
	tfvk_upload(device, commands, program->parameters.handle, 0, (tfvk_words){block, TFVK_COUNT(block)});
}
