package speed

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"twofold/internal/cpu"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/staging"
	"twofold/rr"
)

// peak measures a device once for each kernel. For the CPU it is always that of f32 in the widest vectors.
func (t *Timer) peak(ctx context.Context, device rr.Device, kernel string) (peak Peak, err error) {
	key := [2]string{device.ID, kernel}
	if known, ok := t.peaks[key]; ok {
		return known, nil
	}
	if index, notNumber := strconv.Atoi(device.ID); notNumber == nil {
		peak, err = gpuPeak(ctx, index, kernel)
	} else {
		peak.MACs, err = cpu.Peak("")
	}
	if err != nil {
		return peak, fmt.Errorf("measuring the peak: %w", err)
	}
	t.peaks[key] = peak
	return peak, nil
}

func gpuPeak(ctx context.Context, index int, kernel string) (peak Peak, err error) {
	driver, err := program.Load(program.Options{})
	if err != nil {
		return peak, err
	}
	defer driver.Close()
	device, err := driver.Device(index)
	if err != nil {
		return peak, err
	}
	const mostGroups, mostMebibytes = 65535, 255
	multiplying := func(groups int) kernels.Probe { return kernels.Named(kernel).Peak(device.Adapter, groups) }
	if peak.MACs, err = rate(ctx, device, mostGroups, multiplying); err != nil {
		return peak, err
	}
	mebibytes := min(mostMebibytes, int(min(device.Adapter.MaxBuffer, device.Adapter.Memory/4)>>21))
	peak.Bytes, err = rate(ctx, device, mebibytes, kernels.Copy)
	return peak, err
}

// rate returns a probe's work in a second. The probe grows until it is long enough to fill the device and outrun its
// caches, or has reached the most that is allowed, and then the quickest of several runs counts.
func rate(ctx context.Context, device *program.Device, most int, probe func(size int) kernels.Probe) (float64, error) {
	const runs, longEnough = 5, 5 * time.Millisecond
	for size := min(4, most); ; size = min(8*size, most) {
		p := probe(size)
		times, err := staging.RunProbe(ctx, device, p, runs)
		if err != nil {
			return 0, err
		}
		if best := slices.Min(times); best >= longEnough || size == most {
			return float64(p.Work) / best.Seconds(), nil
		}
	}
}
