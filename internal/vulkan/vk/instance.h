// The loader, the instance, and questions to physical devices.
#pragma once
#include "context.h"

typedef void *(*TfGetProc)(VkInstance, const char *);

#ifdef _WIN32
#include <windows.h>
static inline TfGetProc tf_open_loader(const char *name) {
	HMODULE library = LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
	return library ? (TfGetProc)(void *)GetProcAddress(library, "vkGetInstanceProcAddr") : NULL;
}
#else
#include <dlfcn.h>
static inline TfGetProc tf_open_loader(const char *name) {
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	return library ? (TfGetProc)dlsym(library, "vkGetInstanceProcAddr") : NULL;
}
#endif

extern void tfValidationMessage(uintptr_t receiver, char *message);

static inline VkBool32 tf_on_message(uint32_t severity, uint32_t types, const VkDebugUtilsMessengerCallbackDataEXT *data, void *receiver) {
	tfValidationMessage((uintptr_t)receiver, (char *)data->pMessage);
	return 0;
}

static inline VkDebugUtilsMessengerCreateInfoEXT tf_messenger_info(uintptr_t receiver) {
	return (VkDebugUtilsMessengerCreateInfoEXT){
		.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
		.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
		.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
		.pfnUserCallback = (void *)tf_on_message,
		.pUserData = (void *)receiver,
	};
}

static inline VkResult tf_instance_extensions(TfContext *c, TfGetProc get, uint32_t *count, VkExtensionProperties *out) {
	c->vkEnumerateInstanceExtensionProperties = get(NULL, "vkEnumerateInstanceExtensionProperties");
	return c->vkEnumerateInstanceExtensionProperties(NULL, count, out);
}

// tf_create_instance also fills the function table. Unless receiver is zero, it asks for the validation layer.
static inline VkResult tf_create_instance(TfContext *c, TfGetProc get, uint32_t version, uint32_t flags, const VkExtensionProperties *extensions, uint32_t count, uintptr_t receiver) {
	const char *names[TF_MAX_NAMES], *layer = "VK_LAYER_KHRONOS_validation";
	tf_names(names, extensions, count);
	VkBool32 on = 1;
	VkLayerSettingEXT settings[] = {
		{.pLayerName = layer, .pSettingName = "validate_sync", .type = VK_LAYER_SETTING_TYPE_BOOL32_EXT, .valueCount = 1, .pValues = &on},
		{.pLayerName = layer, .pSettingName = "syncval_shader_accesses_heuristic", .type = VK_LAYER_SETTING_TYPE_BOOL32_EXT, .valueCount = 1, .pValues = &on},
	};
	VkDebugUtilsMessengerCreateInfoEXT messenger = tf_messenger_info(receiver);
	VkLayerSettingsCreateInfoEXT validation = {.sType = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, .pNext = &messenger, .settingCount = 2, .pSettings = settings};
	VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "twofold", .apiVersion = version};
	VkInstanceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
		.pNext = receiver ? &validation : NULL,
		.flags = flags,
		.pApplicationInfo = &application,
		.enabledLayerCount = receiver != 0,
		.ppEnabledLayerNames = &layer,
		.enabledExtensionCount = count,
		.ppEnabledExtensionNames = names,
	};
	c->vkCreateInstance = get(NULL, "vkCreateInstance");
	VkResult created = c->vkCreateInstance(&info, NULL, &c->instance);
	if (created != VK_SUCCESS) return created;
#define FETCH(result, name, parameters) c->name = get(c->instance, #name);
	VK_FUNCTIONS(FETCH)
#undef FETCH
	return VK_SUCCESS;
}

static inline void tf_destroy_instance(TfContext *c) { c->vkDestroyInstance(c->instance, NULL); }

static inline VkResult tf_create_messenger(TfContext *c, uintptr_t receiver, uint64_t *out) {
	VkDebugUtilsMessengerCreateInfoEXT info = tf_messenger_info(receiver);
	return c->vkCreateDebugUtilsMessengerEXT(c->instance, &info, NULL, out);
}

static inline void tf_destroy_messenger(TfContext *c, uint64_t messenger) { c->vkDestroyDebugUtilsMessengerEXT(c->instance, messenger, NULL); }

static inline VkResult tf_physical_devices(TfContext *c, uint32_t *count, VkPhysicalDevice *out) {
	return c->vkEnumeratePhysicalDevices(c->instance, count, out);
}

static inline VkResult tf_extensions(TfContext *c, VkPhysicalDevice p, uint32_t *count, VkExtensionProperties *out) {
	return c->vkEnumerateDeviceExtensionProperties(p, NULL, count, out);
}

static inline VkResult tf_matrices(TfContext *c, VkPhysicalDevice p, uint32_t *count, VkCooperativeMatrixPropertiesKHR *out) {
	for (uint32_t i = 0; out && i < *count; i++) out[i].sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR;
	return c->vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(p, count, out);
}

static inline void tf_families(TfContext *c, VkPhysicalDevice p, uint32_t *count, VkQueueFamilyProperties *out) {
	c->vkGetPhysicalDeviceQueueFamilyProperties(p, count, out);
}

static inline void tf_memory(TfContext *c, VkPhysicalDevice p, VkPhysicalDeviceMemoryProperties *out) { c->vkGetPhysicalDeviceMemoryProperties(p, out); }

static inline void tf_core_properties(TfContext *c, VkPhysicalDevice p, VkPhysicalDeviceProperties *out) { c->vkGetPhysicalDeviceProperties(p, out); }

static inline void tf_core_features(TfContext *c, VkPhysicalDevice p, VkPhysicalDeviceFeatures *out) { c->vkGetPhysicalDeviceFeatures(p, out); }

// tf_properties fills one structure that extends VkPhysicalDeviceProperties2.
static inline void tf_properties(TfContext *c, VkPhysicalDevice p, void *out) {
	VkPhysicalDeviceProperties2 head = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = out};
	c->vkGetPhysicalDeviceProperties2(p, &head);
}

// tf_features fills one structure that extends VkPhysicalDeviceFeatures2.
static inline void tf_features(TfContext *c, VkPhysicalDevice p, void *out) {
	VkPhysicalDeviceFeatures2 head = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = out};
	c->vkGetPhysicalDeviceFeatures2(p, &head);
}
