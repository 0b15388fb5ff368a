/* The features that kernels may need: which a device offers, which an engine has enabled, and how to enable more.
 *
 * Vulkan has up to two places for a feature's flag: the structure of its extension, and the structure of the version
 * that took the extension in, such as VkPhysicalDeviceVulkan12Features. A chain must not hold both.
 */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

typedef struct flag_place {
	VkStructureType structure; /* 0 if there is no such place */
	size_t offset;
} flag_place;

typedef struct feature {
	uint32_t bit;
	const char *name;
	const char *extension;
	uint32_t core_since; /* the version that needs no extension for it, or 0 */
	flag_place own;
	flag_place in_version;
} feature;

#define PLACE(type, structure, flag) {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, offsetof(structure, flag)}

#define IN_1_2(bit, flag, extension, type, structure)                                                                  \
	{bit, #flag, extension, VK_API_VERSION_1_2, PLACE(type, structure, flag),                                          \
	 PLACE(VULKAN_1_2_FEATURES, VkPhysicalDeviceVulkan12Features, flag)}

#define IN_1_3(bit, flag, extension, type, structure)                                                                  \
	{bit, #flag, extension, VK_API_VERSION_1_3, PLACE(type, structure, flag),                                          \
	 PLACE(VULKAN_1_3_FEATURES, VkPhysicalDeviceVulkan13Features, flag)}

#define IN_EXTENSION(bit, flag, extension, type, structure)                                                            \
	{bit, #flag, extension, 0, {type, offsetof(structure, flag)}, {0, 0}}

static const feature features[] = {
    IN_1_2(TFVK_FLOAT16, shaderFloat16, "VK_KHR_shader_float16_int8", SHADER_FLOAT16_INT8_FEATURES,
           VkPhysicalDeviceShaderFloat16Int8Features),
    IN_1_2(TFVK_INT8, shaderInt8, "VK_KHR_shader_float16_int8", SHADER_FLOAT16_INT8_FEATURES,
           VkPhysicalDeviceShaderFloat16Int8Features),
    IN_1_2(TFVK_MEMORY_MODEL, vulkanMemoryModel, "VK_KHR_vulkan_memory_model", VULKAN_MEMORY_MODEL_FEATURES,
           VkPhysicalDeviceVulkanMemoryModelFeatures),
    IN_1_2(TFVK_DEVICE_SCOPE, vulkanMemoryModelDeviceScope, "VK_KHR_vulkan_memory_model", VULKAN_MEMORY_MODEL_FEATURES,
           VkPhysicalDeviceVulkanMemoryModelFeatures),
    IN_1_2(TFVK_SUBGROUP_TYPES, shaderSubgroupExtendedTypes, "VK_KHR_shader_subgroup_extended_types",
           SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures),
    IN_1_3(TFVK_DOT_PRODUCTS, shaderIntegerDotProduct, "VK_KHR_shader_integer_dot_product",
           SHADER_INTEGER_DOT_PRODUCT_FEATURES, VkPhysicalDeviceShaderIntegerDotProductFeatures),
    IN_1_3(TFVK_SUBGROUP_SIZES, subgroupSizeControl, "VK_EXT_subgroup_size_control", SUBGROUP_SIZE_CONTROL_FEATURES,
           VkPhysicalDeviceSubgroupSizeControlFeatures),
    IN_1_3(TFVK_FULL_SUBGROUPS, computeFullSubgroups, "VK_EXT_subgroup_size_control", SUBGROUP_SIZE_CONTROL_FEATURES,
           VkPhysicalDeviceSubgroupSizeControlFeatures),
    IN_1_3(TFVK_MAINTENANCE4, maintenance4, "VK_KHR_maintenance4", MAINTENANCE_4_FEATURES,
           VkPhysicalDeviceMaintenance4Features),
    IN_EXTENSION(TFVK_MATRICES, cooperativeMatrix, "VK_KHR_cooperative_matrix", TFVK_TYPE_MATRIX_FEATURES,
                 tfvk_matrix_features),
    IN_EXTENSION(TFVK_FLOAT8, shaderFloat8, "VK_EXT_shader_float8", TFVK_TYPE_FLOAT8_FEATURES, tfvk_float8_features),
    IN_EXTENSION(TFVK_FLOAT8_MATRICES, shaderFloat8CooperativeMatrix, "VK_EXT_shader_float8", TFVK_TYPE_FLOAT8_FEATURES,
                 tfvk_float8_features),

    /* The roundings are properties, so their extension is all that there is to enable. */
    {TFVK_ROUNDINGS,
     "shaderRoundingModeRTEFloat16",
     "VK_KHR_shader_float_controls",
     VK_API_VERSION_1_2,
     {0, 0},
     {0, 0}},

    /* A feature of Vulkan 1.0 may also lie behind pEnabledFeatures, which find_flag knows. */
    {TFVK_UNFORMATTED_STORES,
     "shaderStorageImageWriteWithoutFormat",
     NULL,
     VK_API_VERSION_1_0,
     PLACE(FEATURES_2, VkPhysicalDeviceFeatures2, features.shaderStorageImageWriteWithoutFormat),
     {0, 0}},
};

/* Room for the structure of any of these features' extensions. */
typedef struct any_structure {
	VkBaseOutStructure head;
	VkBool32 flags[4];
} any_structure;

/* What a twofold_vk_additions holds. */
typedef struct additions {
	size_t size;
	const char *extensions[640];
	VkPhysicalDeviceFeatures core;
	any_structure structures[TFVK_COUNT(features)];
	uint32_t structure_count;
} additions;

typedef char additions_must_fit[sizeof(additions) <= sizeof(twofold_vk_additions) ? 1 : -1];

const char *tfvk_feature_name(uint32_t bits) {
	uint32_t i = 0;
	while (!(features[i].bit & bits)) {
		i++;
	}
	return features[i].name;
}

static bool is_core(const tfvk_adapter *adapter, const feature *f) {
	return f->core_since != 0 && adapter->version >= f->core_since;
}

static VkBool32 *flag_in(const void *structure, flag_place place) {
	return (VkBool32 *)((const char *)structure + place.offset);
}

static uint32_t roundings(const tfvk_adapter *adapter) {
	VkPhysicalDeviceFloatControlsProperties controls = {
	    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES,
	};
	tfvk_read_properties(adapter, &controls);
	bool independent = controls.roundingModeIndependence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
	return (controls.shaderRoundingModeRTEFloat16 ? TFVK_ROUND_EVEN_16 : 0u) |
	       (controls.shaderRoundingModeRTEFloat32 ? TFVK_ROUND_EVEN_32 : 0u) |
	       (independent ? TFVK_INDEPENDENT_ROUNDING : 0u);
}

/* ---- What the physical device offers ---- */

/* The device must have the feature's extension. */
static uint32_t offered_bits(const tfvk_adapter *adapter, const feature *f) {
	if (f->bit == TFVK_ROUNDINGS) {
		return roundings(adapter);
	}
	VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
	any_structure own = {.head.sType = f->own.structure};
	if (f->own.structure != all.sType) {
		all.pNext = &own;
	}
	adapter->vkGetPhysicalDeviceFeatures2(adapter->info.physical_device, &all);
	return *flag_in(all.pNext != NULL ? all.pNext : &all, f->own) ? f->bit : 0;
}

twofold_vk_status tfvk_offered_features(const tfvk_adapter *adapter, uint32_t *offered) {
	const char *function = "vkEnumerateDeviceExtensionProperties";
	VkPhysicalDevice device = adapter->info.physical_device;
	uint32_t count = 0;
	TFVK_TRY(tfvk_result(adapter, function, adapter->vkEnumerateDeviceExtensionProperties(device, NULL, &count, NULL)));
	VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
	if (extensions == NULL) {
		return tfvk_result(adapter, "calloc", VK_ERROR_OUT_OF_HOST_MEMORY);
	}
	VkResult result = adapter->vkEnumerateDeviceExtensionProperties(device, NULL, &count, extensions);

	*offered = 0;
	for (const feature *f = features; result >= 0 && f < features + TFVK_COUNT(features); f++) {
		bool has_extension = is_core(adapter, f);
		for (uint32_t i = 0; i < count && !has_extension; i++) {
			has_extension = strcmp(extensions[i].extensionName, f->extension) == 0;
		}
		if (has_extension) {
			*offered |= offered_bits(adapter, f);
		}
	}
	free(extensions);
	return tfvk_result(adapter, function, result);
}

/* ---- What a VkDeviceCreateInfo enables ---- */

static bool enables_extension(const tfvk_adapter *adapter, const VkDeviceCreateInfo *create_info, const feature *f) {
	bool found = is_core(adapter, f);
	for (uint32_t i = 0; i < create_info->enabledExtensionCount && !found; i++) {
		found = strcmp(create_info->ppEnabledExtensionNames[i], f->extension) == 0;
	}
	return found;
}

/* Returns NULL if no structure of the create_info has the feature's flag. */
static VkBool32 *find_flag(const VkDeviceCreateInfo *create_info, const feature *f) {
	for (const VkBaseInStructure *link = create_info->pNext; link != NULL; link = link->pNext) {
		if (link->sType == f->own.structure) {
			return flag_in(link, f->own);
		}
		if (link->sType == f->in_version.structure) {
			return flag_in(link, f->in_version);
		}
	}
	if (f->extension == NULL && create_info->pEnabledFeatures != NULL) {
		flag_place place = {.offset = f->own.offset - offsetof(VkPhysicalDeviceFeatures2, features)};
		return flag_in(create_info->pEnabledFeatures, place);
	}
	return NULL;
}

uint32_t tfvk_enabled_features(const tfvk_adapter *adapter, const VkDeviceCreateInfo *create_info) {
	uint32_t enabled = 0;
	for (const feature *f = features; f < features + TFVK_COUNT(features); f++) {
		if (!enables_extension(adapter, create_info, f)) {
			continue;
		}
		const VkBool32 *flag = find_flag(create_info, f);
		if (f->bit == TFVK_ROUNDINGS) {
			enabled |= roundings(adapter);
		} else if (flag != NULL && *flag) {
			enabled |= f->bit;
		}
	}
	return enabled;
}

/* ---- Enabling more ---- */

static void enable(const tfvk_adapter *adapter, const feature *f, VkDeviceCreateInfo *create_info, additions *added) {
	if (!enables_extension(adapter, create_info, f)) {
		added->extensions[create_info->enabledExtensionCount++] = f->extension;
	}
	if (f->bit == TFVK_ROUNDINGS) {
		return;
	}
	if (find_flag(create_info, f) == NULL && f->extension == NULL) {
		create_info->pEnabledFeatures = &added->core;
	} else if (find_flag(create_info, f) == NULL) {
		any_structure *structure = &added->structures[added->structure_count++];
		structure->head.sType = f->own.structure;
		structure->head.pNext = (VkBaseOutStructure *)create_info->pNext;
		create_info->pNext = structure;
	}
	VkBool32 *flag = find_flag(create_info, f);
	if (!*flag) {
		*flag = VK_TRUE;
	}
}

twofold_vk_status tfvk_enable_features(const tfvk_adapter *adapter, uint32_t wanted, VkDeviceCreateInfo *create_info,
                                       twofold_vk_additions *room) {
	additions *added = (additions *)room;
	if (create_info->ppEnabledExtensionNames == added->extensions) {
		return TWOFOLD_VK_OK; /* it has been extended already */
	}
	if (create_info->enabledExtensionCount > TFVK_COUNT(added->extensions) - TFVK_COUNT(features)) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT, "there is no room beside %u extensions",
		                 (unsigned)create_info->enabledExtensionCount);
	}
	memset(room->room, 0, sizeof room->room);

	/* What these two pointers lead to is often constant, so they get copies. */
	for (uint32_t i = 0; i < create_info->enabledExtensionCount; i++) {
		added->extensions[i] = create_info->ppEnabledExtensionNames[i];
	}
	create_info->ppEnabledExtensionNames = added->extensions;
	if (create_info->pEnabledFeatures != NULL) {
		added->core = *create_info->pEnabledFeatures;
		create_info->pEnabledFeatures = &added->core;
	}

	for (const feature *f = features; f < features + TFVK_COUNT(features); f++) {
		if (wanted & f->bit) {
			enable(adapter, f, create_info, added);
		}
	}
	return TWOFOLD_VK_OK;
}
