/* The physical device, and the reporting of errors. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"

twofold_vk_status tfvk_fail(const tfvk_adapter *adapter, twofold_vk_status status, const char *format, ...) {
	if (adapter->info.report != NULL) {
		char message[512];
		va_list arguments;
		va_start(arguments, format);
		vsnprintf(message, sizeof message, format, arguments);
		va_end(arguments);
		adapter->info.report(adapter->info.report_context, message);
	}
	return status;
}

twofold_vk_status tfvk_result(const tfvk_adapter *adapter, const char *function, VkResult result) {
	switch (result) {
	case VK_SUCCESS:
	case VK_INCOMPLETE: /* a list has been cut to the room that it was given */
		return TWOFOLD_VK_OK;
	case VK_ERROR_OUT_OF_HOST_MEMORY:
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_OUT_OF_MEMORY, "%s: VK_ERROR_OUT_OF_HOST_MEMORY", function);
	case VK_ERROR_OUT_OF_DEVICE_MEMORY:
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_OUT_OF_MEMORY, "%s: VK_ERROR_OUT_OF_DEVICE_MEMORY", function);
	case VK_ERROR_DEVICE_LOST:
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_DEVICE_LOST, "%s: VK_ERROR_DEVICE_LOST", function);
	default:
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_VULKAN, "%s: VkResult %d", function, (int)result);
	}
}

/* A structure from a later release is accepted if it leaves the fields that this release lacks at zero. */
twofold_vk_status tfvk_read_structure(const tfvk_adapter *adapter, const char *name, void *ours, size_t our_size,
                                      const void *theirs) {
	enum { LARGEST_PLAUSIBLE = 4096 };
	if (theirs == NULL) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT, "the %s is NULL", name);
	}
	size_t their_size = *(const size_t *)theirs;
	if (their_size < our_size || their_size > LARGEST_PLAUSIBLE) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT, "the size field of the %s must be its sizeof", name);
	}
	for (size_t i = our_size; i < their_size; i++) {
		if (((const char *)theirs)[i] != 0) {
			return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT, "the %s sets a field of a later release", name);
		}
	}
	memcpy(ours, theirs, our_size);
	return TWOFOLD_VK_OK;
}

static twofold_vk_status load_functions(tfvk_adapter *adapter) {
#define LOAD(name)                                                                                                     \
	adapter->name = (PFN_##name)adapter->info.get_instance_proc_addr(adapter->info.instance, #name);                   \
	if (adapter->name == NULL) {                                                                                       \
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_UNSUPPORTED, "the instance has no %s", #name);                      \
	}
	TFVK_INSTANCE_FUNCTIONS(LOAD)
	return TWOFOLD_VK_OK;
}

void tfvk_read_properties(const tfvk_adapter *adapter, void *structure) {
	VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = structure};
	adapter->vkGetPhysicalDeviceProperties2(adapter->info.physical_device, &all);
}

twofold_vk_status tfvk_describe_adapter(tfvk_adapter *adapter, const twofold_vk_info *given) {
	memset(adapter, 0, sizeof *adapter);
	twofold_vk_info *info = &adapter->info;
	TFVK_TRY(tfvk_read_structure(adapter, "twofold_vk_info", info, sizeof *info, given));
	if (info->get_instance_proc_addr == NULL || info->instance == NULL || info->physical_device == NULL) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_ARGUMENT,
		                 "twofold_vk_info needs get_instance_proc_addr, instance and physical_device");
	}
	if (info->api_version < VK_API_VERSION_1_1) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_UNSUPPORTED, "api_version must be at least VK_API_VERSION_1_1");
	}
	TFVK_TRY(load_functions(adapter));

	VkPhysicalDeviceProperties2 core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
	adapter->vkGetPhysicalDeviceProperties2(info->physical_device, &core);
	adapter->properties = core.properties;
	adapter->version = info->api_version < core.properties.apiVersion ? info->api_version : core.properties.apiVersion;
	if (adapter->version < VK_API_VERSION_1_1) {
		return tfvk_fail(adapter, TWOFOLD_VK_ERROR_UNSUPPORTED, "%s lacks Vulkan 1.1", core.properties.deviceName);
	}

	VkPhysicalDeviceMaintenance3Properties limits = {
	    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
	};
	tfvk_read_properties(adapter, &limits);
	adapter->max_buffer_bytes = core.properties.limits.maxStorageBufferRange;
	if (limits.maxMemoryAllocationSize < adapter->max_buffer_bytes) {
		adapter->max_buffer_bytes = limits.maxMemoryAllocationSize;
	}
	return TWOFOLD_VK_OK;
}
