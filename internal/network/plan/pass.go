// Package plan works out, as plain data, how a frame is run: a flat list of stages over named resources, where those
// lie in memory, and how a large frame is cut into tiles.
package plan

import (
	"image"

	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// Form is all that decides which stages a model's pass has. The size of the picture does not.
type Form struct {
	Format frame.Format // of the input
	// Display asks for the output, and for a preview of the input, as frame.RGBA8. Otherwise the output has the input's
	// format.
	Display bool
	Fusion  Fusion
}

// OutputFormat returns the format of the upscaled picture.
func (f Form) OutputFormat() frame.Format {
	if f.Display {
		return frame.RGBA8
	}
	return f.Format
}

// Pass is the whole network over one picture, whose edges mirror.
type Pass struct {
	Model  *model.Model
	Stages []Stage

	// The external resources. Preview is nil unless the form asks for it.
	Input, Output, Preview *Resource

	Arena int // bytes of the transient and persistent resources
	Bytes int // of all resources
}

// Externals lists the external resources.
func (p *Pass) Externals() []*Resource {
	if p.Preview == nil {
		return []*Resource{p.Input, p.Output}
	}
	return []*Resource{p.Input, p.Output, p.Preview}
}

// NewPass lays out the stages for a picture of the given size.
func NewPass(m *model.Model, form Form, size image.Point) *Pass {
	p := &Pass{Model: m, Input: pixels(form.Format, size)}
	p.Input.Name = "input"

	rgb := p.Input
	if form.Format.Layout != frame.RGBA {
		rgb = p.addPixelStage("unpack", Unpack, pixels(frame.RGBA16, size), p.Input)
		rgb.Bytes *= 2
	}
	if form.Display {
		p.Preview = p.addPixelStage("preview", Show, pixels(frame.RGBA8, size), rgb)
	}
	upscaled := p.addLayers(rgb)
	output := pixels(form.OutputFormat(), upscaled.Size)
	switch {
	case upscaled.Format == output.Format:
		p.Output = upscaled
	case form.Display:
		p.Output = p.addPixelStage("show", Show, output, upscaled)
	default:
		p.Output = p.addPixelStage("pack", Pack, output, upscaled, rgb)
	}

	for _, external := range p.Externals() {
		external.Lifetime = External
	}
	p.Stages = form.Fusion.apply(p.Stages)
	p.placeResources()
	return p
}

func (p *Pass) addPixelStage(name string, kind model.Kind, output *Resource, inputs ...*Resource) *Resource {
	output.Name = name
	p.Stages = append(p.Stages, Stage{Name: name, Kind: kind, Inputs: inputs, Output: output, Grid: output.Size})
	return output
}

// addLayers appends a stage for each layer of the model, and returns the upscaled pixels.
func (p *Pass) addLayers(rgb *Resource) *Resource {
	current := rgb
	var entered []*Resource // the inputs of the merges that await their expansion
	for i := range p.Model.Layers {
		layer := &p.Model.Layers[i]
		s := Stage{Name: layer.Name, Kind: layer.Kind, Layer: layer, Inputs: []*Resource{current}, Grid: current.Size}
		switch layer.Kind {
		case model.Gather:
			s.Grid = Cover(rgb.Size, image.Pt(p.Model.Token, p.Model.Token))
			s.Output = tokens(s.Grid)
		case model.Block:
			s.Output = tokens(s.Grid)
		case model.Merge:
			entered = append(entered, current)
			s.Grid = Cover(current.Size, image.Pt(2, 2))
			s.Output = tokens(s.Grid)
		case model.Expand:
			skip := entered[len(entered)-1]
			entered = entered[:len(entered)-1]
			s.Inputs = append(s.Inputs, skip)
			s.Output = tokens(skip.Size)
		case model.Head:
			s.Inputs = append(s.Inputs, rgb)
			s.Output = pixels(rgb.Format, rgb.Size.Mul(2))
		}
		s.MACs = int64(layer.MACs()) * int64(s.Grid.X) * int64(s.Grid.Y)
		s.Output.Name = layer.Name
		p.Stages = append(p.Stages, s)
		current = s.Output
	}
	return current
}
