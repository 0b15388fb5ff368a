package vk

// #include "swapchain.h"
import "C"

import (
	"errors"
	"unsafe"
)

var swapchains = extension{name: "VK_KHR_swapchain"}

// createSurface makes the window's surface, and finds the devices that can present to it.
func (in *instance) createSurface(create func(instance unsafe.Pointer) (uint64, Result)) error {
	err := in.call("vkCreateSurfaceKHR", func() C.VkResult {
		surface, result := create(unsafe.Pointer(in.api.instance))
		in.surface = C.uint64_t(surface)
		return C.VkResult(result)
	})
	if err != nil {
		return err
	}
	for _, p := range in.physicals {
		if !p.has(swapchains) {
			continue
		}
		var presents C.VkBool32
		err := in.call("vkGetPhysicalDeviceSurfaceSupportKHR", func() C.VkResult {
			return C.tf_presents(in.api, p.handle, C.uint32_t(p.computeFamily()), in.surface, &presents)
		})
		if err != nil {
			return err
		}
		p.Presents = presents != 0 && p.require(&p.enable, swapchains)
	}
	return nil
}

func (in *instance) destroySurface() {
	if in.surface != 0 {
		C.tf_destroy_surface(in.api, in.surface)
	}
}

// checkUsage takes the uses that a surface allows of its images. Vulkan promises only that they can be drawn to.
func checkUsage(supported uint32) error {
	if supported&C.VK_IMAGE_USAGE_TRANSFER_DST_BIT == 0 {
		return errors.New("the window's images cannot be copied to")
	}
	return nil
}

// chooseTransform says that we draw upright, wherever that may be said. To name the transform of a turned screen, such
// as a handheld's, would claim to have applied it.
func chooseTransform(supported, current uint32) uint32 {
	if supported&C.VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR != 0 {
		return C.VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
	}
	return current
}
