package vk

// #include "instance.h"
// #include "device.h"
import "C"

import (
	"slices"
	"sync"
	"unsafe"
)

// What the queues of a family can do.
const (
	computes = C.VK_QUEUE_COMPUTE_BIT
	draws    = C.VK_QUEUE_GRAPHICS_BIT
	copies   = C.VK_QUEUE_TRANSFER_BIT
	video    = C.VK_QUEUE_VIDEO_DECODE_BIT_KHR | C.VK_QUEUE_VIDEO_ENCODE_BIT_KHR | C.VK_QUEUE_OPTICAL_FLOW_BIT_NV
)

// family is a number of queues of one kind.
type family struct {
	flags     uint32
	queues    int
	clockBits int // 0 if it has no timestamps
}

type families []family

func (p *physical) readFamilies() {
	var count C.uint32_t
	C.tf_families(p.instance.api, p.handle, &count, nil)
	listed := make([]C.VkQueueFamilyProperties, count)
	C.tf_families(p.instance.api, p.handle, &count, unsafe.SliceData(listed))
	for _, f := range listed {
		p.families = append(p.families, family{
			flags:     uint32(f.queueFlags),
			queues:    int(f.queueCount),
			clockBits: int(f.timestampValidBits),
		})
	}
}

// forCompute returns the family that runs the shaders, or -1.
//
// For a window it should draw too, since that is the kind that presents. Otherwise it should only compute: there
// NVIDIA's driver gives shaders half as much shared memory again, and the desktop's drawing does not queue up behind
// them. But a clock counts for more, since it chooses the kernel and sizes the submissions.
func (all families) forCompute(window bool) int {
	drawing := func(f family) bool { return f.flags&draws != 0 }
	wishes := []func(family) bool{
		func(f family) bool { return window && drawing(f) },
		func(f family) bool { return f.clockBits > 0 && !drawing(f) },
		func(f family) bool { return f.clockBits > 0 },
		func(f family) bool { return !drawing(f) },
		drawing,
	}
	for _, wish := range wishes {
		if i := slices.IndexFunc(all, func(f family) bool { return f.flags&computes != 0 && wish(f) }); i >= 0 {
			return i
		}
	}
	return -1
}

// forCopies returns the family of the copy engines, or -1.
func (all families) forCopies() int {
	return slices.IndexFunc(all, func(f family) bool { return f.flags&(computes|draws|copies|video) == copies })
}

func (p *physical) computeFamily() int { return p.families.forCompute(p.instance.surface != 0) }

// queue is locked for a submission, since Vulkan lets only one thread use it at a time.
type queue struct {
	sync.Mutex
	handle C.VkQueue
	family C.uint32_t
}

// The places of a device's families in TfApi.
const (
	computeSlot = iota
	copySlot
)

// chooseFamilies returns how many queues to take: one of the compute family, and up to two of the copy family.
func (d *device) chooseFamilies() (counts [2]C.uint32_t) {
	take := func(slot, family, queues int) {
		d.api.families[slot] = C.uint32_t(family)
		d.api.familyCount++
		counts[slot] = C.uint32_t(min(queues, d.families[family].queues))
	}
	take(computeSlot, d.computeFamily(), 1)
	if family := d.families.forCopies(); family >= 0 {
		take(copySlot, family, 2)
	}
	return counts
}

// assignQueues never puts Upload behind Download on one copy queue, where it would wait for the frame before.
func (d *device) assignQueues(counts [2]C.uint32_t) {
	get := func(slot int, index C.uint32_t) *queue {
		if index >= counts[slot] {
			return d.queues[Compute]
		}
		family := d.api.families[slot]
		return &queue{handle: C.tf_queue(d.api, family, index), family: family}
	}
	d.queues[Compute] = get(computeSlot, 0)
	d.queues[Download] = get(copySlot, 0)
	d.queues[Upload] = get(copySlot, 1)
}
