// Package gpu is the Vulkan back end: it runs a plan's passes with one variant of the kernels on one device.
package gpu

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"twofold/internal/network/backend"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// The two ways in which a machine can lack Vulkan.
var (
	ErrNoLoader = vk.ErrNoLoader
	ErrNoDriver = vk.ErrNoDriver
)

// Kind is a class of device.
type Kind = vk.Kind

// The kinds of device.
const (
	Other      = vk.Other
	Integrated = vk.Integrated
	Discrete   = vk.Discrete
	Virtual    = vk.Virtual
	Software   = vk.Software
)

// Options configures a Driver. The zero value is for production.
type Options struct {
	// Extensions, Surface, Validate and Fail are those of vk.Options. Without Validate, the environment variable
	// TWOFOLD_VALIDATE turns validation on and makes any message a panic, which no fallback can hide.
	Extensions []string
	Surface    func(instance unsafe.Pointer) (uint64, vk.Result)
	Validate   func(message string)
	Fail       func(call string) vk.Result
	// Statistics makes Backend.Statistics work.
	Statistics bool
}

// Info describes a device.
type Info struct {
	Name   string
	Kind   Kind
	Driver string
	UUID   [16]byte
	Memory int64
	Caps   kernels.Caps

	MaxBuffer int64 // bytes
	Presents  bool  // it can show frames in the window of Options.Surface
}

// Driver is the machine's Vulkan. It is safe for concurrent use.
type Driver struct {
	instance   vk.Instance
	statistics bool
}

// Load finds the machine's Vulkan devices. If there are none, the error is ErrNoLoader or ErrNoDriver.
func Load(options Options) (*Driver, error) {
	if options.Validate == nil && os.Getenv("TWOFOLD_VALIDATE") != "" {
		options.Validate = func(message string) { panic("Vulkan validation: " + message) }
	}
	instance, err := vk.Load(vk.Options{Extensions: options.Extensions, Surface: options.Surface, Validate: options.Validate, Fail: options.Fail})
	if err != nil {
		return nil, err
	}
	return &Driver{instance, options.Statistics}, nil
}

// Devices lists the devices in the loader's order.
func (d *Driver) Devices() []Info {
	var devices []Info
	for _, a := range d.instance.Adapters() {
		devices = append(devices, Info{a.Name, a.Kind, a.Driver, a.UUID, a.Memory, capsOf(a), a.MaxBuffer, a.Presents})
	}
	return devices
}

// Objects counts the live Vulkan objects.
func (d *Driver) Objects() int { return d.instance.Objects() }

// Close unloads the driver. Its back ends must be closed.
func (d *Driver) Close() { d.instance.Close() }

// classify marks the failures that the engine can work around.
func classify(err error) error {
	switch {
	case errors.Is(err, vk.OutOfDeviceMemory), errors.Is(err, vk.OutOfHostMemory):
		return fmt.Errorf("%w (%w)", backend.ErrOutOfMemory, err)
	case errors.Is(err, vk.DeviceLost), errors.Is(err, vk.Timeout):
		return fmt.Errorf("%w (%w)", backend.ErrDeviceLost, err)
	}
	return err
}
