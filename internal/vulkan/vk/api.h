// What every C helper of the binding takes first: the function table and the handles that never change.
#pragma once
#include "constants.h"
#include "vulkan.h"
#include "functions.h"

#define TF_STORAGE_BINDINGS 4 // the one uniform buffer follows them
#define TF_PUSH_BYTES 128
#define TF_MAX_NAMES 32 // of extensions, or of feature structures

typedef struct {
#define FIELD(result, name, parameters) result(*name) parameters;
	VK_FUNCTIONS(FIELD)
#undef FIELD
	VkInstance instance;

	// The rest is set only in a logical device's copy.
	VkDevice device;
	VkDescriptorSetLayout setLayout;
	VkPipelineLayout pipelineLayout;
	VkPipelineCache cache;
	uint32_t families[2]; // the queue family that computes, and then the one that copies, if there is one
	uint32_t familyCount;
} TfApi;

// tf_names lists the names of up to TF_MAX_NAMES extensions.
static inline void tf_names(const char **names, const VkExtensionProperties *extensions, uint32_t count) {
	for (uint32_t i = 0; i < count; i++) {
		names[i] = extensions[i].extensionName;
	}
}
