// What every C helper of the binding takes first: the function table and the handles that never change.
#pragma once
#include "vulkan.h"
#include "functions.h"

#define TF_STORAGE_BINDINGS 4 // the one uniform buffer follows them
#define TF_PUSH_BYTES 128
#define TF_MAX_NAMES 32

typedef struct {
#define FIELD(result, name, parameters) result(*name) parameters;
	VK_FUNCTIONS(FIELD)
#undef FIELD
	VkInstance instance;
	VkDevice device;
	VkDescriptorSetLayout setLayout;
	VkPipelineLayout pipelineLayout;
	VkPipelineCache cache;
	uint32_t families[2], familyCount;
} TfContext;

// tf_names lists the names of up to TF_MAX_NAMES extensions.
static inline void tf_names(const char **names, const VkExtensionProperties *extensions, uint32_t count) {
	for (uint32_t i = 0; i < count; i++) names[i] = extensions[i].extensionName;
}
