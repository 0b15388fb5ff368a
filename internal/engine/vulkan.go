package engine

import (
	"errors"
	"fmt"

	"twofold/internal/network/backend"
	"twofold/internal/vulkan/gpu"
	"twofold/internal/vulkan/kernels"
)

// addVulkan lists the devices of a driver or, if that is nil, of one that it loads and the machine then owns.
func (m *machine) addVulkan(driver *gpu.Driver) {
	if driver == nil {
		if driver, m.missing = gpu.Load(gpu.Options{}); m.missing != nil {
			return
		}
		m.close = driver.Close
	}
	for i, info := range driver.Devices() {
		d := Device{Index: i, Name: info.Name, Kind: info.Kind.String(), Driver: info.Driver, Memory: info.Memory}
		for _, v := range kernels.Variants() {
			if v.Runs(info.Caps) == nil {
				d.Variants = append(d.Variants, Variant{
					Name: v.Name, Kernel: v.Kernel, OptIn: v.Kernel == "fp8",
					hardware: fmt.Sprintf("%x %s %s", info.UUID, info.Name, info.Driver),
					open:     func() (backend.Backend, error) { return driver.Open(i, v) },
				})
			}
		}
		m.gpus = append(m.gpus, d)
	}
}

func lacksVulkan(err error) bool {
	return errors.Is(err, gpu.ErrNoLoader) || errors.Is(err, gpu.ErrNoDriver)
}
