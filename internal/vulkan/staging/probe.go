package staging

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"twofold/internal/network/backend"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/vk"
)

// RunProbe runs a probe several times, back to back, and returns the device's time for each run. If the probe knows its
// result and gets another, the error is a backend.ErrInexact.
func RunProbe(ctx context.Context, device *program.Device, probe kernels.Probe, runs int) ([]time.Duration, error) {
	times, err := runProbe(ctx, device, probe, runs)
	return times, Classify(err)
}

func runProbe(ctx context.Context, device *program.Device, probe kernels.Probe, runs int) ([]time.Duration, error) {
	scope := device.NewScope()
	defer scope.Close()
	arena, err := scope.Buffer(probe.ArenaBytes, vk.DeviceMemory)
	if err == nil && len(probe.Arena) > 0 {
		err = vk.Write(ctx, device.Device, arena, probe.Arena, vk.Span{Bytes: len(probe.Arena)})
	}
	if err != nil {
		return nil, err
	}
	weights, err := vk.Constant(ctx, device.Device, scope, probe.Weights)
	if err != nil {
		return nil, err
	}
	record, err := device.PrepareProbe(scope, probe, arena, weights)
	if err != nil {
		return nil, err
	}
	commands, err := scope.Commands(vk.Compute, runs+1)
	if err != nil {
		return nil, err
	}
	if err := vk.Execute(ctx, commands, 0, func(r vk.Recorder) { record(r, runs) }); err != nil {
		return nil, err
	}
	times := make([]time.Duration, runs)
	if err := commands.Intervals(times); err != nil || probe.Want == nil {
		return times, err
	}
	got, err := vk.Read(ctx, device.Device, arena, int(probe.Stage.Result.Offset), len(probe.Want))
	if err != nil {
		return nil, err
	}
	return times, compareFloats(probe.Shader.Module.Name, got, probe.Want)
}

func compareFloats(probe string, got, want []byte) error {
	for i := 0; i < len(want); i += 4 {
		gotValue := math.Float32frombits(binary.LittleEndian.Uint32(got[i:]))
		wantValue := math.Float32frombits(binary.LittleEndian.Uint32(want[i:]))
		if gotValue != wantValue {
			return fmt.Errorf("%w: result %d of %s is %v, not %v", backend.ErrInexact, i/4, probe, gotValue, wantValue)
		}
	}
	return nil
}

// CheckSums makes the variant's units compute sums that are known, before any rounding can hide an error.
func (b *Backend) CheckSums(ctx context.Context) error {
	p := b.program
	for _, probe := range p.Variant.Checks(p.Device.Adapter, p.Model.Format) {
		if _, err := RunProbe(ctx, p.Device, probe, 1); err != nil {
			return err
		}
	}
	return nil
}
