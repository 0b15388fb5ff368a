package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"twofold/internal/cpu"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/staging"
	"twofold/internal/vulkan/vk"
)

// CPU is the index of the one device that is not a Vulkan device.
const CPU = -1

// Device is somewhere that the network can run.
type Device struct {
	Index    int // among the driver's adapters, or CPU
	Name     string
	Kind     string // discrete, integrated, virtual, software, other or cpu
	Driver   string
	Memory   int64
	Variants []Variant // those that it can run, the likeliest to be quick first
}

// ID returns what Options.Device takes to mean this device.
func (d Device) ID() string {
	if d.Index == CPU {
		return "cpu"
	}
	return fmt.Sprint(d.Index)
}

// Variant is one build of a kernel, on one device. Of kernels.Variant, one for the CPU has only the names.
type Variant struct {
	kernels.Variant

	// hardware tells devices and drivers apart in stored findings. It is empty for the reference.
	hardware string
	onVulkan bool
	// open makes a back end for a model. The losses are how often the device has been lost so far.
	open func(ctx context.Context, m *model.Model, losses int) (backend.Backend, error)
}

func (v Variant) needsCheck() bool { return v.hardware != "" }

func (v Variant) fusionFor(m *model.Model) plan.Fusion {
	if !v.onVulkan {
		return plan.Fusion{}
	}
	return v.For(m.Format).Fusion()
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
func survey(o Options) *machine {
	m := &machine{cpu: cpuDevice(), kernels: []string{"simd"}, close: func() {}}
	for _, v := range kernels.Variants() {
		m.kernels = append(m.kernels, v.Kernel, v.Name)
	}
	for _, v := range m.cpu.Variants {
		m.kernels = append(m.kernels, v.Kernel, v.Name)
	}
	namesCPUKernel := slices.ContainsFunc(m.cpu.Variants, func(v Variant) bool { return v.isCalled(o.Kernel) })
	if o.Device == "cpu" || isAuto(o.Device) && namesCPUKernel {
		return m
	}
	driver := o.Driver
	if driver == nil {
		driver, m.missing = program.Load(program.Options{})
		if m.missing != nil {
			return m
		}
		m.close = driver.Close
	}
	for index, adapter := range driver.Adapters() {
		m.gpus = append(m.gpus, vulkanDevice(driver, index, adapter))
	}
	return m
}

func vulkanDevice(driver *program.Driver, index int, adapter vk.Adapter) Device {
	d := Device{
		Index:  index,
		Name:   adapter.Name,
		Kind:   adapter.Kind.String(),
		Driver: adapter.Driver,
		Memory: adapter.Memory,
	}
	for _, v := range kernels.Variants() {
		if v.Runs(adapter) != nil {
			continue
		}
		d.Variants = append(d.Variants, Variant{
			Variant:  v,
			hardware: fmt.Sprintf("%x %s %s", adapter.UUID, adapter.Name, adapter.Driver),
			onVulkan: true,
			open: func(ctx context.Context, m *model.Model, losses int) (backend.Backend, error) {
				device, err := driver.Device(index)
				if err != nil {
					return nil, staging.Classify(err)
				}
				return staging.Open(ctx, device, v, m, losses)
			},
		})
	}
	return d
}

func cpuDevice() Device {
	name := fmt.Sprintf("CPU (%s, %d threads)", runtime.GOARCH, runtime.GOMAXPROCS(0))
	d := Device{Index: CPU, Name: name, Kind: "cpu"}
	for _, set := range cpu.Sets() {
		d.Variants = append(d.Variants, Variant{
			Variant:  kernels.Variant{Name: "simd-" + set, Kernel: "simd"},
			hardware: name,
			open: func(_ context.Context, m *model.Model, _ int) (backend.Backend, error) {
				return cpu.New(set, m)
			},
		})
	}
	d.Variants = append(d.Variants, Variant{
		Variant: kernels.Variant{Name: "reference", Kernel: "reference"},
		open:    func(context.Context, *model.Model, int) (backend.Backend, error) { return reference.Backend{}, nil },
	})
	return d
}

// Devices lists the Vulkan devices in the loader's order, and then the CPU. A machine without Vulkan is no error.
func Devices() ([]Device, error) {
	m := survey(Options{})
	defer m.close()
	if errors.Is(m.missing, vk.ErrNoLoader) || errors.Is(m.missing, vk.ErrNoDriver) {
		return []Device{m.cpu}, nil
	}
	return append(m.gpus, m.cpu), m.missing
}
