package engine

import (
	"fmt"
	"runtime"

	"twofold/internal/cpu"
	"twofold/internal/network/backend"
	"twofold/internal/network/reference"
	"twofold/internal/vulkan/kernels"
)

// CPU is the index of the one device that is not a Vulkan device.
const CPU = -1

// Device is somewhere that the network can run.
type Device struct {
	Index    int // among the driver's devices, or CPU
	Name     string
	Kind     string // discrete, integrated, virtual, software, other or cpu
	Driver   string
	Memory   int64
	Variants []Variant // those that it can run, best first
}

// ID returns what Options.Device takes to mean this device.
func (d Device) ID() string {
	if d.Index == CPU {
		return "cpu"
	}
	return fmt.Sprint(d.Index)
}

// Variant is one build of a kernel, on one device.
type Variant struct {
	Name   string
	Kernel string // several variants can share it
	OptIn  bool   // it is used only when it is named

	// hardware tells devices and drivers apart in stored verdicts. It is empty for the reference, which needs no check.
	hardware string
	open     func() (backend.Backend, error)
}

// machine is every device that was found.
type machine struct {
	gpus    []Device
	cpu     Device
	missing error    // why there are no gpus, if Vulkan did not load
	kernels []string // every name that Options.Kernel may hold, whether or not a device here runs it
	close   func()
}

// survey finds the devices. Vulkan takes time to load, and is left alone if the options rule it out.
func survey(o Options) machine {
	m := machine{cpu: cpuDevice(), kernels: []string{"simd"}, close: func() {}}
	for _, v := range kernels.Variants() {
		m.kernels = append(m.kernels, v.Kernel, v.Name)
	}
	for _, v := range m.cpu.Variants {
		m.kernels = append(m.kernels, v.Kernel, v.Name)
	}
	if o.Device != "cpu" && (!isAuto(o.Device) || isAuto(o.Kernel) || len(variantsFor(m.cpu, o.Kernel)) == 0) {
		m.addVulkan(o.Driver)
	}
	return m
}

func cpuDevice() Device {
	d := Device{Index: CPU, Name: fmt.Sprintf("CPU (%s, %d threads)", runtime.GOARCH, runtime.GOMAXPROCS(0)), Kind: "cpu"}
	for _, set := range cpu.Sets() {
		d.Variants = append(d.Variants, Variant{
			Name: "simd-" + set, Kernel: "simd", hardware: runtime.GOARCH,
			open: func() (backend.Backend, error) { return cpu.New(set) },
		})
	}
	d.Variants = append(d.Variants, Variant{
		Name: "reference", Kernel: "reference",
		open: func() (backend.Backend, error) { return reference.Backend{}, nil },
	})
	return d
}

// Devices lists the Vulkan devices in the loader's order, and then the CPU. A machine without Vulkan is no error.
func Devices() ([]Device, error) {
	m := survey(Options{})
	defer m.close()
	devices := append(m.gpus, m.cpu)
	if lacksVulkan(m.missing) {
		return devices, nil
	}
	return devices, m.missing
}
