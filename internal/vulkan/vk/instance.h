// The loader, the instance, and questions to physical devices.
#pragma once
#include "api.h"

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

static inline VkBool32 tf_on_message(uint32_t severity, uint32_t types,
                                     const VkDebugUtilsMessengerCallbackDataEXT *data, void *receiver) {
	tfValidationMessage((uintptr_t)receiver, (char *)data->pMessage);
	return 0;
}

static inline VkDebugUtilsMessengerCreateInfoEXT tf_messenger_info(uintptr_t receiver) {
	return (VkDebugUtilsMessengerCreateInfoEXT){
	    .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
	    .messageSeverity =
	        VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
	    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
	    .pfnUserCallback = (void *)tf_on_message,
	    .pUserData = (void *)receiver,
	};
}

static inline VkResult tf_instance_extensions(TfApi *api, TfGetProc getProc, uint32_t *count,
                                              VkExtensionProperties *out) {
	api->vkEnumerateInstanceExtensionProperties = getProc(NULL, "vkEnumerateInstanceExtensionProperties");
	return api->vkEnumerateInstanceExtensionProperties(NULL, count, out);
}

// tf_create_instance also fills the function table. Unless receiver is zero, it asks for the validation layer.
static inline VkResult tf_create_instance(TfApi *api, TfGetProc getProc, uint32_t version, uint32_t flags,
                                          const VkExtensionProperties *extensions, uint32_t count, uintptr_t receiver) {
	const char *names[TF_MAX_NAMES];
	tf_names(names, extensions, count);

	const char *layer = "VK_LAYER_KHRONOS_validation";
	uint32_t synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
	VkDebugUtilsMessengerCreateInfoEXT messenger = tf_messenger_info(receiver);
	VkValidationFeaturesEXT validation = {
	    .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
	    .pNext = &messenger,
	    .enabledValidationFeatureCount = 1,
	    .pEnabledValidationFeatures = &synchronisation,
	};

	VkApplicationInfo application = {
	    .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
	    .pApplicationName = "twofold",
	    .apiVersion = version,
	};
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
	api->vkCreateInstance = getProc(NULL, "vkCreateInstance");
	VkResult created = api->vkCreateInstance(&info, NULL, &api->instance);
	if (created != VK_SUCCESS) return created;
#define FETCH(result, name, parameters) api->name = getProc(api->instance, #name);
	VK_FUNCTIONS(FETCH)
#undef FETCH
	return VK_SUCCESS;
}

static inline void tf_destroy_instance(TfApi *api) {
	api->vkDestroyInstance(api->instance, NULL);
}

static inline VkResult tf_create_messenger(TfApi *api, uintptr_t receiver, uint64_t *out) {
	VkDebugUtilsMessengerCreateInfoEXT info = tf_messenger_info(receiver);
	return api->vkCreateDebugUtilsMessengerEXT(api->instance, &info, NULL, out);
}

static inline void tf_destroy_messenger(TfApi *api, uint64_t messenger) {
	api->vkDestroyDebugUtilsMessengerEXT(api->instance, messenger, NULL);
}

static inline VkResult tf_physical_devices(TfApi *api, uint32_t *count, VkPhysicalDevice *out) {
	return api->vkEnumeratePhysicalDevices(api->instance, count, out);
}

static inline VkResult tf_extensions(TfApi *api, VkPhysicalDevice physical, uint32_t *count,
                                     VkExtensionProperties *out) {
	return api->vkEnumerateDeviceExtensionProperties(physical, NULL, count, out);
}

static inline VkResult tf_matrices(TfApi *api, VkPhysicalDevice physical, uint32_t *count,
                                   VkCooperativeMatrixPropertiesKHR *out) {
	for (uint32_t i = 0; out && i < *count; i++) {
		out[i].sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR;
	}
	return api->vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(physical, count, out);
}

static inline void tf_families(TfApi *api, VkPhysicalDevice physical, uint32_t *count, VkQueueFamilyProperties *out) {
	api->vkGetPhysicalDeviceQueueFamilyProperties(physical, count, out);
}

static inline void tf_memory(TfApi *api, VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *out) {
	api->vkGetPhysicalDeviceMemoryProperties(physical, out);
}

static inline void tf_core_properties(TfApi *api, VkPhysicalDevice physical, VkPhysicalDeviceProperties *out) {
	api->vkGetPhysicalDeviceProperties(physical, out);
}

static inline void tf_core_features(TfApi *api, VkPhysicalDevice physical, VkPhysicalDeviceFeatures *out) {
	api->vkGetPhysicalDeviceFeatures(physical, out);
}

// tf_properties fills one structure that extends VkPhysicalDeviceProperties2.
static inline void tf_properties(TfApi *api, VkPhysicalDevice physical, void *out) {
	VkPhysicalDeviceProperties2 head = {
	    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
	    .pNext = out,
	};
	api->vkGetPhysicalDeviceProperties2(physical, &head);
}

// tf_features fills one structure that extends VkPhysicalDeviceFeatures2.
static inline void tf_features(TfApi *api, VkPhysicalDevice physical, void *out) {
	VkPhysicalDeviceFeatures2 head = {
	    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
	    .pNext = out,
	};
	api->vkGetPhysicalDeviceFeatures2(physical, &head);
}
