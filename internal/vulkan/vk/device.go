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
	api        *C.TfApi
	own        scope // the layouts and the cache
	queues     [queueCount]*queue
	statistics bool
	patience   time.Duration

	// hung is set when a wait has passed its limit. The device may still be using its objects then, and destroying
	// them could block for ever, so they are left to the end of the process.
	hung atomic.Bool
	lost atomic.Bool
}

func (in *instance) Open(index int, options DeviceOptions) (Device, error) {
	api := *in.api
	d := &device{physical: in.physicals[index], api: &api, patience: hardwarePatience}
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
	err := d.instance.call("vkCreateDevice", func() C.VkResult {
		lifetimes.Lock()
		defer lifetimes.Unlock()
		return C.tf_create_device(d.api, d.handle, &counts[0], &core,
			unsafe.SliceData(r.features), C.uint32_t(len(r.features)),
			unsafe.SliceData(extensions), C.uint32_t(len(extensions)))
	})
	if err != nil {
		return err
	}
	d.instance.objects.Add(1)
	d.assignQueues(counts)
	return nil
}

func (d *device) createLayouts(cache []byte) error {
	setLayout, err := d.own.create("vkCreateDescriptorSetLayout", d.api.vkDestroyDescriptorSetLayout,
		func(out *C.uint64_t) C.VkResult { return C.tf_create_set_layout(d.api, out) })
	if err != nil {
		return err
	}
	d.api.setLayout = setLayout
	d.api.pipelineLayout, err = d.own.create("vkCreatePipelineLayout", d.api.vkDestroyPipelineLayout,
		func(out *C.uint64_t) C.VkResult { return C.tf_create_pipeline_layout(d.api, out) })
	if err != nil {
		return err
	}
	d.api.cache, err = d.own.create("vkCreatePipelineCache", d.api.vkDestroyPipelineCache,
		func(out *C.uint64_t) C.VkResult {
			return C.tf_create_cache(d.api, (*C.uint8_t)(unsafe.SliceData(cache)), C.size_t(len(cache)), out)
		})
	return err
}

// call is instance.call for the work of a device, whose loss it remembers. Drivers differ in what they still accept of
// a lost device, so nothing more is asked of it.
func (d *device) call(name string, do func() C.VkResult) error {
	if d.Lost() {
		return fmt.Errorf("%s: %w", name, DeviceLost)
	}
	err := d.instance.call(name, do)
	if errors.Is(err, DeviceLost) {
		d.lost.Store(true)
	}
	return err
}

func (d *device) Lost() bool { return d.lost.Load() || d.hung.Load() }

func (d *device) NewScope() Scope { return &scope{device: d} }

func (d *device) Cache() ([]byte, error) {
	return enumerate(d.instance, "vkGetPipelineCacheData",
		func(n *C.uint32_t, out *byte) C.VkResult { return C.tf_cache_data(d.api, n, (*C.uint8_t)(out)) })
}

func (d *device) Statistics(p Pipeline) ([]Statistic, error) {
	if !d.statistics {
		return nil, nil
	}
	raw, err := enumerate(d.instance, "vkGetPipelineExecutableStatisticsKHR",
		func(n *C.uint32_t, out *C.VkPipelineExecutableStatisticKHR) C.VkResult {
			return C.tf_statistics(d.api, C.uint64_t(p), n, out)
		})
	figures := make([]Statistic, len(raw))
	for i := range raw {
		figures[i] = Statistic{C.GoString(&raw[i].name[0]), float64(C.tf_statistic_value(&raw[i]))}
	}
	return figures, err
}

func (d *device) Close() {
	d.own.Close()
	if d.hung.Load() {
		d.instance.hasHungDevice.Store(true)
		return
	}
	lifetimes.Lock()
	defer lifetimes.Unlock()
	C.tf_destroy_device(d.api)
	d.instance.objects.Add(-1)
}
