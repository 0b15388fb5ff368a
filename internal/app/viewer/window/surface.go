package window

// #include <stdint.h>
// // GLFW's own, declared here because its Go wrapper returns the handle's address as an integer.
// int32_t glfwCreateWindowSurface(void *instance, void *window, const void *allocator, uint64_t *surface);
import "C"

import (
	"unsafe"

	"twofold/internal/vulkan/vk"
)

func (w *window) createSurface(instance unsafe.Pointer) (uint64, vk.Result) {
	var surface C.uint64_t
	result := C.glfwCreateWindowSurface(instance, w.native.Handle(), nil, &surface)
	return uint64(surface), vk.Result(result)
}
