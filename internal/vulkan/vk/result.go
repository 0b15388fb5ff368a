package vk

import "fmt"

// Result is a VkResult. A failed call returns an error that names the call and wraps its Result.
type Result int32

// The results that callers tell apart.
const (
	Success              Result = 0
	Timeout              Result = 2
	OutOfHostMemory      Result = -1
	OutOfDeviceMemory    Result = -2
	InitializationFailed Result = -3
	DeviceLost           Result = -4
	IncompatibleDriver   Result = -9
	OutOfDate            Result = -1000001004
)

var resultNames = map[Result]string{
	Success:              "VK_SUCCESS",
	1:                    "VK_NOT_READY",
	Timeout:              "VK_TIMEOUT",
	5:                    "VK_INCOMPLETE",
	OutOfHostMemory:      "VK_ERROR_OUT_OF_HOST_MEMORY",
	OutOfDeviceMemory:    "VK_ERROR_OUT_OF_DEVICE_MEMORY",
	InitializationFailed: "VK_ERROR_INITIALIZATION_FAILED",
	DeviceLost:           "VK_ERROR_DEVICE_LOST",
	-5:                   "VK_ERROR_MEMORY_MAP_FAILED",
	-6:                   "VK_ERROR_LAYER_NOT_PRESENT",
	-7:                   "VK_ERROR_EXTENSION_NOT_PRESENT",
	-8:                   "VK_ERROR_FEATURE_NOT_PRESENT",
	IncompatibleDriver:   "VK_ERROR_INCOMPATIBLE_DRIVER",
	-10:                  "VK_ERROR_TOO_MANY_OBJECTS",
	-12:                  "VK_ERROR_FRAGMENTED_POOL",
	-13:                  "VK_ERROR_UNKNOWN",
	-1000000000:          "VK_ERROR_SURFACE_LOST_KHR",
	-1000000001:          "VK_ERROR_NATIVE_WINDOW_IN_USE_KHR",
	OutOfDate:            "VK_ERROR_OUT_OF_DATE_KHR",
	-1000069000:          "VK_ERROR_OUT_OF_POOL_MEMORY",
}

func (r Result) Error() string {
	if name, ok := resultNames[r]; ok {
		return name
	}
	return fmt.Sprintf("VkResult %d", int32(r))
}
