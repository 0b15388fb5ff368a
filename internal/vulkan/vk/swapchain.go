package vk

// #include "swapchain.h"
import "C"

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"
	"unsafe"
)

// acquirePatience is short because a hidden window may never give an image back.
const acquirePatience = 250 * time.Millisecond

var swapchains = extension{name: "VK_KHR_swapchain"}

func (in *instance) attach(create func(instance unsafe.Pointer) (uint64, Result)) error {
	err := in.call("vkCreateSurfaceKHR", func() C.VkResult {
		surface, result := create(unsafe.Pointer(in.c.instance))
		in.surface = C.uint64_t(surface)
		return C.VkResult(result)
	})
	for _, p := range in.physicals {
		var presents C.VkBool32
		if err == nil && p.has(swapchains) {
			err = in.call("vkGetPhysicalDeviceSurfaceSupportKHR", func() C.VkResult {
				return C.tf_presents(in.c, p.handle, C.uint32_t(p.computeFamily()), in.surface, &presents)
			})
		}
		p.Presents = presents != 0 && p.require(&p.enable, swapchains)
	}
	return err
}

func (in *instance) detach() {
	if in.surface != 0 {
		C.tf_destroy_surface(in.c, in.surface)
	}
}

type swapchain struct {
	*device
	owner    *scope // of the handle, the commands and the semaphore
	handle   C.uint64_t
	commands *commands
	acquired Semaphore
	images   []C.uint64_t
	extent   C.VkExtent2D
}

func (d *device) NewSwapchain() Swapchain { return &swapchain{device: d, owner: &scope{device: d}} }

func (s *swapchain) Resize(want image.Point) (size image.Point, blueFirst bool, err error) {
	var limits C.VkSurfaceCapabilitiesKHR
	if err := s.call("vkGetPhysicalDeviceSurfaceCapabilitiesKHR",
		func() C.VkResult { return C.tf_surface_limits(s.c, s.physical.handle, s.in.surface, &limits) }); err != nil {
		return size, false, err
	}
	if limits.supportedUsageFlags&C.VK_IMAGE_USAGE_TRANSFER_DST_BIT == 0 {
		return size, false, errors.New("the window's images cannot be copied to")
	}
	s.extent = C.VkExtent2D{
		width:  min(max(C.uint32_t(want.X), limits.minImageExtent.width), limits.maxImageExtent.width),
		height: min(max(C.uint32_t(want.Y), limits.minImageExtent.height), limits.maxImageExtent.height),
	}
	if s.extent.width == 0 || s.extent.height == 0 {
		return size, false, nil
	}
	format, err := s.chooseFormat()
	if err != nil {
		return size, false, err
	}
	size = image.Pt(int(s.extent.width), int(s.extent.height))
	return size, format.format >= C.VK_FORMAT_B8G8R8A8_UNORM, s.create(&limits, format)
}

// chooseFormat takes any format of four bytes. A copy converts nothing, so UNORM and SRGB show the same.
func (s *swapchain) chooseFormat() (C.VkSurfaceFormatKHR, error) {
	formats, err := enumerate(s.in, "vkGetPhysicalDeviceSurfaceFormatsKHR", func(n *C.uint32_t, out *C.VkSurfaceFormatKHR) C.VkResult {
		return C.tf_surface_formats(s.c, s.physical.handle, s.in.surface, n, out)
	})
	if err != nil {
		return C.VkSurfaceFormatKHR{}, err
	}
	usable := []C.uint32_t{C.VK_FORMAT_B8G8R8A8_UNORM, C.VK_FORMAT_B8G8R8A8_SRGB, C.VK_FORMAT_R8G8B8A8_UNORM, C.VK_FORMAT_R8G8B8A8_SRGB}
	for _, f := range formats {
		if f.colorSpace == C.VK_COLOR_SPACE_SRGB_NONLINEAR_KHR && slices.Contains(usable, f.format) {
			return f, nil
		}
	}
	return C.VkSurfaceFormatKHR{}, errors.New("the window offers no 8-bit sRGB format")
}

func (s *swapchain) create(limits *C.VkSurfaceCapabilitiesKHR, format C.VkSurfaceFormatKHR) (err error) {
	defer s.owner.Close()
	s.owner = &scope{device: s.device}
	s.handle, err = s.owner.create("vkCreateSwapchainKHR", s.c.vkDestroySwapchainKHR, func(out *C.uint64_t) C.VkResult {
		return C.tf_create_swapchain(s.c, s.in.surface, limits, format, s.extent, s.handle, out)
	})
	if err != nil {
		return err
	}
	s.images, err = enumerate(s.in, "vkGetSwapchainImagesKHR",
		func(n *C.uint32_t, out *C.uint64_t) C.VkResult { return C.tf_swapchain_images(s.c, s.handle, n, out) })
	if err != nil {
		return err
	}
	if s.acquired, err = s.owner.Semaphore(); err != nil {
		return err
	}
	s.commands, err = s.owner.newCommands(Compute, 0)
	return err
}

// Present waits for the copy on the host. A semaphore in its place could not be destroyed without an unlimited wait.
func (s *swapchain) Present(ctx context.Context, pixels Buffer) error {
	var index C.uint32_t
	err := s.call("vkAcquireNextImageKHR", func() C.VkResult {
		return C.tf_acquire(s.c, s.handle, C.uint64_t(acquirePatience), C.uint64_t(s.acquired), &index)
	})
	if errors.Is(err, Timeout) {
		return ErrHidden
	} else if err != nil {
		return err
	}
	if err := Execute(ctx, s.commands, s.acquired, func(r Recorder) {
		r.Barrier()
		C.tf_copy_to_screen(s.c, s.commands.buffer, s.images[index], C.uint64_t(pixels.handle), s.extent)
	}); err != nil {
		return err
	}
	queue := s.commands.queue
	queue.Lock()
	defer queue.Unlock()
	return s.call("vkQueuePresentKHR", func() C.VkResult { return C.tf_present(s.c, queue.handle, s.handle, index) })
}

func (s *swapchain) Close() { s.owner.Close() }
