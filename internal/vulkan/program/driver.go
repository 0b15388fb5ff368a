// Package program turns a model's plans into Vulkan commands. It records them into its caller's command buffers, and
// leaves it to the caller to submit them and to wait.
//
//	device, _ := driver.Device(index)
//	program, _ := Compile(ctx, device, variant, model)
//	sequence, _ := program.NewSequence(pass)  // owns the arena
//	sequence.Record(commands, resources)      // never submits, never waits
package program

import (
	"fmt"
	"os"
	"sync"

	"twofold/internal/vulkan/vk"
)

// Options configures a Driver. The zero value is for production.
type Options struct {
	// Without Validate, the environment variable TWOFOLD_VALIDATE turns validation on and makes any message a panic,
	// which no fallback can hide.
	vk.Options
	// Statistics makes Device.Statistics work.
	Statistics bool
}

// Driver is the machine's Vulkan. It is safe for concurrent use.
type Driver struct {
	instance   vk.Instance
	statistics bool

	mu      sync.Mutex
	current map[int]*Device // by adapter
	opened  []*Device       // the lost ones too, on which callers may still have objects to free
}

// Load finds the machine's Vulkan devices. If there are none, the error is vk.ErrNoLoader or vk.ErrNoDriver.
func Load(options Options) (*Driver, error) {
	if options.Validate == nil && os.Getenv("TWOFOLD_VALIDATE") != "" {
		options.Validate = func(message string) { panic("Vulkan validation: " + message) }
	}
	instance, err := vk.Load(options.Options)
	if err != nil {
		return nil, err
	}
	return &Driver{instance: instance, statistics: options.Statistics, current: map[int]*Device{}}, nil
}

// Adapters lists the physical devices in the loader's order.
func (d *Driver) Adapters() []vk.Adapter { return d.instance.Adapters() }

// Device returns the logical device on Adapters()[index], which all callers share. Once that is lost, it opens another.
func (d *Driver) Device(index int) (*Device, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if device := d.current[index]; device != nil && !device.Lost() {
		return device, nil
	}
	adapter := d.Adapters()[index]
	cache := openCache(fmt.Sprintf("%x", adapter.CacheUUID))
	opened, err := d.instance.Open(index, vk.DeviceOptions{Statistics: d.statistics, Cache: cache.load()})
	if err != nil {
		return nil, err
	}
	device := &Device{
		Device:    opened,
		Adapter:   adapter,
		scope:     opened.NewScope(),
		cache:     cache,
		pipelines: map[string]*pipeline{},
	}
	d.current[index] = device
	d.opened = append(d.opened, device)
	return device, nil
}

// Objects counts the live Vulkan objects.
func (d *Driver) Objects() int { return d.instance.Objects() }

// Close closes the devices and unloads the driver. Whatever callers made on the devices must be closed.
func (d *Driver) Close() {
	for _, device := range d.opened {
		device.scope.Close()
		device.Close()
	}
	d.instance.Close()
}
