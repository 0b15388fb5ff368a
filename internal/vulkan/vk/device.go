package vk

// #include "device.h"
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// How long one submission may take. A software device needs minutes for one large frame.
const (
	hardwarePatience = time.Minute
	softwarePatience = time.Hour
)

// lifetimes lets one device be created or destroyed at a time. Vulkan does not ask for it, but NVIDIA's driver crashes
// in vkCreateDevice when many threads call it at once.
var lifetimes sync.Mutex

type device struct {
	*physical
	c          *C.TfContext
	own        scope // the layouts and the cache
	queues     [queueCount]*queue
	statistics bool
	patience   time.Duration

	// hung is set when a wait has passed its limit. The device may still be using its objects then, and destroying
	// them could block for ever, so they are left to the end of the process.
	hung atomic.Bool
	lost atomic.Bool
}

type queue struct {
	sync.Mutex
	handle C.VkQueue
	family C.uint32_t
}

func (in *instance) Open(index int, options DeviceOptions) (Device, error) {
	context := *in.c
	d := &device{physical: in.physicals[index], c: &context, patience: hardwarePatience}
	d.own.device = d
	if d.Kind == Software {
		d.patience = softwarePatience
	}
	if err := d.create(options); err != nil {
		return nil, err
	}
	if err := d.createLayouts(options.Cache); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *device) create(options DeviceOptions) error {
	r := requests{features: slices.Clone(d.enable.features), extensions: slices.Clone(d.enable.extensions)}
	d.statistics = options.Statistics && d.requireStatistics(&r)
	core := d.enable.core
	extensions := extensionList(r.extensions...)
	counts := d.chooseFamilies()
	if err := d.in.call("vkCreateDevice", func() C.VkResult {
		lifetimes.Lock()
		defer lifetimes.Unlock()
		return C.tf_create_device(d.c, d.handle, &counts[0], &core,
			unsafe.SliceData(r.features), C.uint32_t(len(r.features)), unsafe.SliceData(extensions), C.uint32_t(len(extensions)))
	}); err != nil {
		return err
	}
	d.in.objects.Add(1)
	d.assignQueues(counts)
	return nil
}

// chooseFamilies returns how many queues to take: one of the compute family, and up to two of the copy family.
func (d *device) chooseFamilies() (counts [2]C.uint32_t) {
	for i, family := range []int{d.computeFamily(), d.copyFamily()} {
		if family >= 0 {
			d.c.families[i], counts[i] = C.uint32_t(family), min(d.families[family].queueCount, C.uint32_t(1+i))
			d.c.familyCount++
		}
	}
	return counts
}

// assignQueues never puts Upload behind Download on one copy queue, where it would wait for the frame before.
func (d *device) assignQueues(counts [2]C.uint32_t) {
	get := func(slot int, index C.uint32_t) *queue {
		if index >= counts[slot] {
			return d.queues[Compute]
		}
		family := d.c.families[slot]
		return &queue{handle: C.tf_queue(d.c, family, index), family: family}
	}
	d.queues[Compute] = get(0, 0)
	d.queues[Download], d.queues[Upload] = get(1, 0), get(1, 1)
}

func (d *device) createLayouts(cache []byte) error {
	setLayout, err := d.own.create("vkCreateDescriptorSetLayout", d.c.vkDestroyDescriptorSetLayout,
		func(out *C.uint64_t) C.VkResult { return C.tf_create_set_layout(d.c, out) })
	if err != nil {
		return err
	}
	d.c.setLayout = setLayout
	d.c.pipelineLayout, err = d.own.create("vkCreatePipelineLayout", d.c.vkDestroyPipelineLayout,
		func(out *C.uint64_t) C.VkResult { return C.tf_create_pipeline_layout(d.c, out) })
	if err != nil {
		return err
	}
	d.c.cache, err = d.own.create("vkCreatePipelineCache", d.c.vkDestroyPipelineCache, func(out *C.uint64_t) C.VkResult {
		return C.tf_create_cache(d.c, (*C.uint8_t)(unsafe.SliceData(cache)), C.size_t(len(cache)), out)
	})
	return err
}

// call is instance.call for the work of a device, whose loss it remembers. Drivers differ in what they still accept of
// a lost device, so nothing more is asked of it.
func (d *device) call(name string, do func() C.VkResult) error {
	if d.Lost() {
		return fmt.Errorf("%s: %w", name, DeviceLost)
	}
	err := d.in.call(name, do)
	if errors.Is(err, DeviceLost) {
		d.lost.Store(true)
	}
	return err
}

func (d *device) Lost() bool { return d.lost.Load() || d.hung.Load() }

func (d *device) NewScope() Scope { return &scope{device: d} }

func (d *device) Cache() ([]byte, error) {
	return enumerate(d.in, "vkGetPipelineCacheData",
		func(n *C.uint32_t, out *byte) C.VkResult { return C.tf_cache_data(d.c, n, (*C.uint8_t)(out)) })
}

func (d *device) Statistics(p Pipeline) ([]Statistic, error) {
	if !d.statistics {
		return nil, nil
	}
	raw, err := enumerate(d.in, "vkGetPipelineExecutableStatisticsKHR",
		func(n *C.uint32_t, out *C.VkPipelineExecutableStatisticKHR) C.VkResult {
			return C.tf_statistics(d.c, C.uint64_t(p), n, out)
		})
	figures := make([]Statistic, len(raw))
	for i := range raw {
		figures[i] = Statistic{C.GoString(&raw[i].name[0]), float64(C.tf_statistic_value(&raw[i]))}
	}
	return figures, err
}

func (d *device) Close() {
	d.own.Close()
	if !d.hung.Load() {
		lifetimes.Lock()
		defer lifetimes.Unlock()
		C.tf_destroy_device(d.c)
		d.in.objects.Add(-1)
	}
}
