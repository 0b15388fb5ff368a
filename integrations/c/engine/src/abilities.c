/* Which kernels a device can run, and with which matrix products. A shader is given only to a device that has all that
 * it needs, since some drivers hang on what they do not list. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

static void read_subgroups(const tfvk_adapter *adapter, tfvk_abilities *abilities) {
	VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
	    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES,
	};
	tfvk_read_properties(adapter, &sizes);
	abilities->chooses_lanes = (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
	/* NVK lets no shader require a size, but it has only one. */
	if (abilities->chooses_lanes || sizes.minSubgroupSize == sizes.maxSubgroupSize) {
		abilities->min_lanes = sizes.minSubgroupSize;
		abilities->max_lanes = sizes.maxSubgroupSize;
	}
}

static tfvk_element operands_of(const tfvk_matrix_properties *product) {
	bool uniform = product->AType == product->BType && product->CType == product->ResultType;
	if (!uniform || product->scope != TFVK_SCOPE_SUBGROUP || product->saturatingAccumulation) {
		return TFVK_NO_ELEMENT;
	}
	if (product->AType == TFVK_COMPONENT_FLOAT16 && product->CType == TFVK_COMPONENT_FLOAT32) {
		return TFVK_HALVES;
	}
	if (product->AType == TFVK_COMPONENT_E4M3 && product->CType == TFVK_COMPONENT_FLOAT32) {
		return TFVK_E4M3;
	}
	if (product->AType == TFVK_COMPONENT_SINT8 && product->CType == TFVK_COMPONENT_SINT32) {
		return TFVK_BYTES;
	}
	return TFVK_NO_ELEMENT;
}

static twofold_vk_status read_shapes(const tfvk_adapter *adapter, tfvk_abilities *abilities) {
	const char *function = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
	const twofold_vk_info *info = &adapter->info;
	tfvk_list_matrices list = (tfvk_list_matrices)info->get_instance_proc_addr(info->instance, function);
	if (list == NULL) {
		return TWOFOLD_VK_OK;
	}
	uint32_t count = 0;
	TFVK_TRY(tfvk_result(adapter, function, list(info->physical_device, &count, NULL)));
	tfvk_matrix_properties *products = calloc(count + 1, sizeof *products);
	if (products == NULL) {
		return tfvk_result(adapter, "calloc", VK_ERROR_OUT_OF_HOST_MEMORY);
	}
	for (uint32_t i = 0; i < count; i++) {
		products[i].sType = TFVK_TYPE_MATRIX_PROPERTIES;
	}
	VkResult result = list(info->physical_device, &count, products);
	for (uint32_t i = 0; result >= 0 && i < count && abilities->shape_count < TFVK_MAX_SHAPES; i++) {
		tfvk_shape shape = {products[i].MSize, products[i].NSize, products[i].KSize, operands_of(&products[i])};
		if (shape.operands != TFVK_NO_ELEMENT) {
			abilities->shapes[abilities->shape_count++] = shape;
		}
	}
	free(products);
	return tfvk_result(adapter, function, result);
}

twofold_vk_status tfvk_read_abilities(const tfvk_adapter *adapter, uint32_t features, tfvk_abilities *abilities) {
	*abilities = (tfvk_abilities){
	    .features = features,
	    .version = adapter->version,
	    .vendor = adapter->properties.vendorID,
	    .shared_bytes = adapter->properties.limits.maxComputeSharedMemorySize,
	    .software = adapter->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
	};
	if (features & TFVK_SUBGROUP_SIZES) {
		read_subgroups(adapter, abilities);
	}
	return features & TFVK_MATRICES ? read_shapes(adapter, abilities) : TWOFOLD_VK_OK;
}

static bool same_shape(const tfvk_shape *a, const tfvk_shape *b) {
	return a->m == b->m && a->n == b->n && a->k == b->k && a->operands == b->operands;
}

static bool has_shape(const tfvk_abilities *abilities, const tfvk_shape *shape) {
	bool found = false;
	for (uint32_t i = 0; i < abilities->shape_count; i++) {
		found = found || same_shape(&abilities->shapes[i], shape);
	}
	return found;
}

/* Returns the size of subgroup with which a kernel can use one of the device's products, or 0 if it cannot. */
static uint32_t lanes_for(const tfvk_kernel *kernel, const tfvk_abilities *abilities, const tfvk_shape *shape) {
	for (const tfvk_usable_shape *usable = kernel->shapes; usable < kernel->shapes + kernel->shape_count; usable++) {
		bool has_companion = usable->companion.m == 0 || has_shape(abilities, &usable->companion);
		if (same_shape(&usable->shape, shape) && has_companion) {
			uint32_t lanes = usable->wanted_lanes;
			lanes = lanes < abilities->min_lanes ? abilities->min_lanes : lanes;
			lanes = lanes > abilities->max_lanes ? abilities->max_lanes : lanes;
			return lanes & usable->usable_lanes;
		}
	}
	return 0;
}

static uint32_t volume(const tfvk_shape *shape) { return shape->m * shape->n * shape->k; }

/* How a kernel uses a device's matrix units. */
typedef struct units {
	tfvk_shape shape;
	uint32_t lanes;
} units;

/* Returns the largest product that a kernel can use, or zeros. */
static units units_of(const tfvk_kernel *kernel, const tfvk_abilities *abilities) {
	units best = {.lanes = 0};
	for (uint32_t i = 0; kernel->shapes != NULL && i < abilities->shape_count; i++) {
		const tfvk_shape *shape = &abilities->shapes[i];
		uint32_t lanes = lanes_for(kernel, abilities, shape);
		if (lanes != 0 && volume(shape) > volume(&best.shape)) {
			best = (units){*shape, lanes};
		}
	}
	return best;
}

const char *tfvk_lack(const tfvk_kernel *kernel, const tfvk_abilities *abilities) {
	if (abilities->version < kernel->version) {
		return "a later version of Vulkan";
	}
	if (kernel->vendor != 0 && kernel->vendor != abilities->vendor) {
		return "another maker's GPU";
	}
	if (abilities->shared_bytes < kernel->shared_bytes) {
		return "more shared memory";
	}
	if (kernel->needs & ~abilities->features) {
		return tfvk_feature_name(kernel->needs & ~abilities->features);
	}
	if (kernel->shapes != NULL && units_of(kernel, abilities).lanes == 0) {
		return "matrices of a shape that it can use";
	}
	return NULL;
}

void tfvk_specialise(const tfvk_shader *shader, const tfvk_abilities *abilities,
                     uint32_t constants[TFVK_MAX_CONSTANTS]) {
	const tfvk_interface *ids = &tfvk_shader_interface;
	units used = units_of(&tfvk_kernels[shader->kernel], abilities);
	memcpy(constants, shader->constants.words, shader->constants.count * sizeof *constants);
	constants[ids->matrix_m_id] *= used.shape.m;
	constants[ids->matrix_n_id] *= used.shape.n;
	constants[ids->matrix_k_id] *= used.shape.k;
	constants[ids->lanes_id] *= used.lanes;
}
