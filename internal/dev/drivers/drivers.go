// Package drivers asks a Vulkan driver's compiler what it makes of our shaders. No shader is run, so under
// scripts/on-driver this works for GPUs that the machine lacks.
package drivers

import (
	"context"
	"fmt"
	"image"
	"slices"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/program"
)

// Build is one variant of the kernels, compiled for one device.
type Build struct {
	Device    string     `json:"device"`
	Driver    string     `json:"driver"`
	Kernel    string     `json:"kernel"`
	Pipelines []Pipeline `json:"pipelines"`
}

// Pipeline is one shader with its constants.
type Pipeline struct {
	Name string `json:"name"` // of the first stage that needs it
	Cost
	// Figures is all that the driver said, under its own names.
	Figures map[string]float64 `json:"figures,omitempty"`
}

// NamedModel is a model and what to call it.
type NamedModel struct {
	Name string
	*model.Model
}

// use is one form in which a model runs.
type use struct {
	name string
	form plan.Form
}

// usesOf returns the forms that between them need every shader of a model.
func usesOf(m *model.Model) []use {
	if m.Temporal {
		return []use{
			{"8 bits", plan.Form{Format: frame.RGBA8}},
			{"16 bits", plan.Form{Format: frame.RGBA16}},
		}
	}
	video := frame.Format{Layout: frame.YCbCr420, Depth: 8} // It passes through the network in 16 bits.
	return []use{
		{"pictures", plan.Form{Format: frame.RGBA8}},
		{"video", plan.Form{Format: video}},
		{"viewer", plan.Form{Format: video, Display: true}},
	}
}

// Compile makes every pipeline that some models need with one variant, on the adapter with an index.
func Compile(ctx context.Context, index int, variant kernels.Variant, models []NamedModel) (Build, error) {
	// A device describes all the pipelines that it has, so each build gets a new one.
	driver, err := program.Load(program.Options{Statistics: true})
	if err != nil {
		return Build{}, err
	}
	defer driver.Close()
	device, err := driver.Device(index)
	if err != nil {
		return Build{}, err
	}
	names := map[string]string{} // by the shader's key
	var keys []string
	for _, m := range models {
		stages, err := compileModel(ctx, device, variant, m)
		if err != nil {
			return Build{}, fmt.Errorf("%s with %s: %w", m.Name, variant.Name, err)
		}
		for _, s := range stages {
			if names[s.key] == "" {
				names[s.key] = s.name
				keys = append(keys, s.key)
			}
		}
	}

	statistics, err := device.Statistics()
	if err != nil {
		return Build{}, err
	}
	build := Build{Device: device.Adapter.Name, Driver: device.Adapter.Driver, Kernel: variant.Name}
	build.Pipelines = make([]Pipeline, len(keys))
	for _, s := range statistics {
		if len(s.Figures) == 0 {
			return Build{}, fmt.Errorf("the driver of %s says nothing about what it compiles", build.Device)
		}
		figures := map[string]float64{}
		for _, figure := range s.Figures {
			figures[figure.Name] = figure.Value
		}
		key := s.Shader.Key()
		build.Pipelines[slices.Index(keys, key)] = Pipeline{names[key], costOf(figures), figures}
	}
	return build, nil
}

// stage is a name for one use of the shader with some key.
type stage struct{ name, key string }

func compileModel(ctx context.Context, device *program.Device, variant kernels.Variant, m NamedModel) ([]stage, error) {
	p, err := program.Compile(ctx, device, variant, m.Model)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	layout := p.Variant.Weights(m.Model)
	var stages []stage
	for _, use := range usesOf(m.Model) {
		use.form.Fusion = p.Variant.Fusion()
		pass := plan.NewPass(m.Model, use.form, image.Pt(64, 64)) // no pipeline depends on the size
		sequence, err := p.NewSequence(pass)
		if err != nil {
			return nil, err
		}
		sequence.Close()
		for i := range pass.Stages {
			s := &pass.Stages[i]
			name := fmt.Sprintf("%s, %s: %s", m.Name, use.name, s.Name)
			stages = append(stages, stage{name, layout.Dispatch(s, device.Adapter).Shader.Key()})
		}
	}
	return stages, nil
}
