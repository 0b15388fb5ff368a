package vk

// #include "swapchain.h"
import "C"

import (
	"context"
	"errors"
	"image"
	"time"
)

// acquirePatience is short because a hidden window may never give an image back.
const acquirePatience = 250 * time.Millisecond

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
	err = s.call("vkGetPhysicalDeviceSurfaceCapabilitiesKHR",
		func() C.VkResult { return C.tf_surface_limits(s.api, s.physical.handle, s.instance.surface, &limits) })
	if err != nil {
		return size, false, err
	}
	if err := checkUsage(uint32(limits.supportedUsageFlags)); err != nil {
		return size, false, err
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
	return size, startsWithBlue[format.format], s.create(&limits, format)
}

// startsWithBlue has every format that we can show. A copy converts nothing, so UNORM and SRGB look the same.
var startsWithBlue = map[C.uint32_t]bool{
	C.VK_FORMAT_B8G8R8A8_UNORM: true,
	C.VK_FORMAT_B8G8R8A8_SRGB:  true,
	C.VK_FORMAT_R8G8B8A8_UNORM: false,
	C.VK_FORMAT_R8G8B8A8_SRGB:  false,
}

func (s *swapchain) chooseFormat() (C.VkSurfaceFormatKHR, error) {
	formats, err := enumerate(s.instance, "vkGetPhysicalDeviceSurfaceFormatsKHR",
		func(n *C.uint32_t, out *C.VkSurfaceFormatKHR) C.VkResult {
			return C.tf_surface_formats(s.api, s.physical.handle, s.instance.surface, n, out)
		})
	if err != nil {
		return C.VkSurfaceFormatKHR{}, err
	}
	for _, f := range formats {
		_, usable := startsWithBlue[f.format]
		if usable && f.colorSpace == C.VK_COLOR_SPACE_SRGB_NONLINEAR_KHR {
			return f, nil
		}
	}
	return C.VkSurfaceFormatKHR{}, errors.New("the window offers no 8-bit sRGB format")
}

func (s *swapchain) create(limits *C.VkSurfaceCapabilitiesKHR, format C.VkSurfaceFormatKHR) (err error) {
	// The new swapchain is made from the old one, which must live until then.
	old := s.owner
	defer old.Close()
	s.owner = &scope{device: s.device}
	transform := chooseTransform(uint32(limits.supportedTransforms), uint32(limits.currentTransform))
	s.handle, err = s.owner.create("vkCreateSwapchainKHR", s.api.vkDestroySwapchainKHR,
		func(out *C.uint64_t) C.VkResult {
			return C.tf_create_swapchain(s.api, s.instance.surface, limits, format, s.extent,
				C.uint32_t(transform), s.handle, out)
		})
	if err != nil {
		return err
	}
	s.images, err = enumerate(s.instance, "vkGetSwapchainImagesKHR",
		func(n *C.uint32_t, out *C.uint64_t) C.VkResult { return C.tf_swapchain_images(s.api, s.handle, n, out) })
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
		return C.tf_acquire(s.api, s.handle, C.uint64_t(acquirePatience), C.uint64_t(s.acquired), &index)
	})
	if errors.Is(err, Timeout) {
		return ErrHidden
	} else if err != nil {
		return err
	}
	err = Execute(ctx, s.commands, s.acquired, func(r Recorder) {
		r.Barrier()
		C.tf_copy_to_screen(s.api, s.commands.buffer, s.images[index], C.uint64_t(pixels.handle), s.extent)
	})
	if err != nil {
		return err
	}
	queue := s.commands.queue
	queue.Lock()
	defer queue.Unlock()
	return s.call("vkQueuePresentKHR", func() C.VkResult { return C.tf_present(s.api, queue.handle, s.handle, index) })
}

func (s *swapchain) Close() { s.owner.Close() }
