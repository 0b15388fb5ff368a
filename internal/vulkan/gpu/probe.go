package gpu

import (
	"context"
	"fmt"
	"time"

	"twofold/internal/network/backend"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// Probe is one dispatch of a bare shader, outside any plan.
type Probe struct {
	Shader           kernels.Shader
	Weights          []byte // at binding 1, unless empty
	ArenaBytes       int    // at binding 0, with undefined contents
	Push             [32]uint32
	GroupsX, GroupsY uint32
}

// Time runs a probe several times, back to back, and returns the device's time for each run.
func (b *Backend) Time(ctx context.Context, probe Probe, runs int) ([]time.Duration, error) {
	scope := b.device.NewScope()
	defer scope.Close()
	times := make([]time.Duration, runs)
	_, err := b.runProbe(ctx, scope, probe, times)
	return times, classify(err)
}

// CheckSums makes the variant's matrix primitives compute sums that are known, before any rounding can hide an error.
func (b *Backend) CheckSums(ctx context.Context) error {
	check := b.programs.variant.SumsCheck(b.programs.caps)
	scope := b.device.NewScope()
	defer scope.Close()
	probe := Probe{Shader: check.Shader, Weights: check.Weights, ArenaBytes: len(check.Want), GroupsX: 1, GroupsY: 1}
	arena, err := b.runProbe(ctx, scope, probe, make([]time.Duration, 1))
	if err != nil {
		return classify(err)
	}
	got, err := Read(ctx, b.device, arena, 0, arena.Size)
	if err != nil {
		return classify(err)
	}
	for i := range got {
		if word := i &^ 3; got[i] != check.Want[i] {
			return fmt.Errorf("%w: raw sum %d has the bytes %x, not %x", backend.ErrInexact, i/4, got[word:word+4], check.Want[word:word+4])
		}
	}
	return nil
}

// runProbe dispatches a probe once for each of times, and returns its arena.
func (b *Backend) runProbe(ctx context.Context, scope vk.Scope, probe Probe, times []time.Duration) (vk.Buffer, error) {
	pipelines, err := b.programs.compile(probe.Shader)
	if err != nil {
		return vk.Buffer{}, err
	}
	arena, bindings, err := b.bindProbe(ctx, scope, probe)
	if err != nil {
		return arena, err
	}
	commands, err := scope.Commands(vk.Compute, len(times)+1)
	if err != nil {
		return arena, err
	}
	if err := vk.Execute(ctx, commands, 0, func(r vk.Recorder) {
		r.Timestamp()
		for range times {
			dispatch{pipelines[0], bindings, probe.Push, probe.GroupsX, probe.GroupsY, nil}.record(r)
		}
	}); err != nil {
		return arena, err
	}
	return arena, commands.Intervals(times)
}

func (b *Backend) bindProbe(ctx context.Context, scope vk.Scope, probe Probe) (arena vk.Buffer, bindings vk.Bindings, err error) {
	if arena, err = scope.Buffer(probe.ArenaBytes, vk.DeviceMemory); err != nil {
		return arena, 0, err
	}
	blob := arena
	if len(probe.Weights) > 0 {
		if blob, err = Constant(ctx, b.device, scope, probe.Weights); err != nil {
			return arena, 0, err
		}
	}
	bindings, err = scope.Bindings(arena, blob)
	return arena, bindings, err
}
