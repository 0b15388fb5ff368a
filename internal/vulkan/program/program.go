package program

import (
	"context"
	"fmt"
	"image"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// Program is a model that is ready to run with one variant on one device. It is safe for concurrent use.
type Program struct {
	Device  *Device
	Variant kernels.Variant // the one for the model's format
	Model   *model.Model

	scope   vk.Scope
	layout  *kernels.Weights
	weights vk.Buffer
}

// Compile lays the model's weights out and uploads them, which is the only time that this package submits or waits.
// A pipeline is compiled when a sequence first needs it.
func Compile(ctx context.Context, device *Device, variant kernels.Variant, m *model.Model) (*Program, error) {
	if err := variant.Runs(device.Adapter); err != nil {
		return nil, fmt.Errorf("%s: %w", device.Adapter.Name, err)
	}
	p := &Program{Device: device, Variant: variant.For(m.Format), Model: m, scope: device.NewScope()}
	p.layout = p.Variant.Weights(m)
	weights, err := vk.Constant(ctx, device.Device, p.scope, p.layout.Bytes)
	if err != nil {
		p.Close()
		return nil, err
	}
	p.weights = weights
	return p, nil
}

// Close frees the weights. The program's sequences must be closed.
func (p *Program) Close() { p.scope.Close() }

// dispatch is a stage with its pipeline.
type dispatch struct {
	kernels.Dispatch
	pipeline vk.Pipeline
}

func (p *Program) dispatchesOf(pass *plan.Pass) ([]dispatch, error) {
	dispatches := make([]dispatch, len(pass.Stages))
	shaders := make([]kernels.Shader, len(pass.Stages))
	for i := range pass.Stages {
		dispatches[i].Dispatch = p.layout.Dispatch(&pass.Stages[i], p.Device.Adapter)
		shaders[i] = dispatches[i].Shader
	}
	pipelines, err := p.Device.compile(shaders...)
	for i := range dispatches {
		dispatches[i].pipeline = pipelines[i]
	}
	return dispatches, err
}

// record is the one path by which a shader runs and is timed.
func (d *dispatch) record(commands vk.Recorder, bindings vk.Bindings, groups image.Rectangle) {
	push := d.Stage.Push(groups.Min)
	commands.Dispatch(d.pipeline, bindings, &push, groups.Size())
	commands.Barrier()
	commands.Timestamp()
}
