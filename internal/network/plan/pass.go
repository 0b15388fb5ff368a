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
	// History is the one persistent resource, or nil unless the model is temporal.
	History *Resource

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
	var upscaled *Resource
	if m.Temporal {
		upscaled = p.addTemporalStages()
	} else {
		upscaled = p.addLayers(rgb)
	}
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
	layers := p.Model.Layers
	grid := Cover(rgb.Size, image.Pt(p.Model.Token, p.Model.Token))
	gathered := p.addLayer(&layers[0], grid, tokens(grid), rgb)
	last := p.addBody(gathered)
	return p.addLayer(&layers[len(layers)-1], grid, pixels(rgb.Format, rgb.Size.Mul(2)), last, rgb)
}

// addBody appends the layers between the gather and the head, and returns the last tokens.
func (p *Pass) addBody(current *Resource) *Resource {
	var entered []*Resource // the inputs of the merges that await their expansion
	for i := 1; i < len(p.Model.Layers)-1; i++ {
		switch layer := &p.Model.Layers[i]; layer.Kind {
		case model.Merge:
			entered = append(entered, current)
			lower := Cover(current.Size, image.Pt(2, 2))
			current = p.addLayer(layer, lower, tokens(lower), current)
		case model.Expand:
			skip := entered[len(entered)-1]
			entered = entered[:len(entered)-1]
			current = p.addLayer(layer, current.Size, tokens(skip.Size), current, skip)
		default:
			current = p.addLayer(layer, current.Size, tokens(current.Size), current)
		}
	}
	return current
}

func (p *Pass) addLayer(l *model.Layer, grid image.Point, out *Resource, in ...*Resource) *Resource {
	out.Name = l.Name
	s := Stage{Name: l.Name, Kind: KindOf(p.Model, l), Layer: l, Inputs: in, Output: out, Grid: grid}
	s.MACs = int64(l.MACs()) * int64(grid.X) * int64(grid.Y)
	p.Stages = append(p.Stages, s)
	return out
}
