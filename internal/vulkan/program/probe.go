package program

import (
	"image"

	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// RecordRuns records a probe so many times over, with a timestamp before the first run and after each.
type RecordRuns func(commands vk.Recorder, runs int)

// PrepareProbe compiles a probe, and binds it to buffers in a scope.
func (d *Device) PrepareProbe(scope vk.Scope, probe kernels.Probe, arena, weights vk.Buffer) (RecordRuns, error) {
	pipelines, err := d.compile(probe.Shader)
	if err != nil {
		return nil, err
	}
	// No probe reads the parameters.
	bindings, err := scope.Bindings(arena, weights, arena, arena)
	if err != nil {
		return nil, err
	}
	run := dispatch{probe.Dispatch, pipelines[0]}
	return func(commands vk.Recorder, runs int) {
		commands.Timestamp()
		for range runs {
			run.record(commands, bindings, image.Rectangle{Max: probe.Groups})
		}
	}, nil
}
