package plan

import (
	"image"

	"twofold/internal/network/model"
)

// The kinds of stage that only a temporal model has. Package reference/temporal defines them and their resources.
const (
	// Prepare turns the input into integers. Its inputs are the pass's input and history.
	Prepare model.Kind = "prepare"
	// Warp moves history to where its surfaces are now. Its inputs are the result of Prepare, and history.
	Warp model.Kind = "warp"
	// TemporalGather runs the first layer. Its inputs are the results of Prepare and Warp, and history.
	TemporalGather model.Kind = "temporal gather"
	// TemporalHead runs the last layer, and keeps the new history. Its inputs are the last tokens, and the results of
	// Prepare, Warp and TemporalGather.
	TemporalHead model.Kind = "temporal head"
)

// KindOf returns the kind of the stage that runs a layer of a model on its own.
func KindOf(m *model.Model, l *model.Layer) model.Kind {
	switch {
	case m.Temporal && l.Kind == model.Gather:
		return TemporalGather
	case m.Temporal && l.Kind == model.Head:
		return TemporalHead
	default:
		return l.Kind
	}
}

// The bytes that a temporal model's resources have for each input pixel.
const (
	// MotionBytes and DepthBytes are float32s. In the input, all of the first follow the pixels, and then the second.
	MotionBytes = 8
	DepthBytes  = 4

	preparedBytes = 16
	historyBytes  = 48 // and the result of Warp
	expectedBytes = 8  // after the gather's tokens
)

// The limits on a temporal model's input, which is never cut into tiles. They keep every offset within 31 bits.
const (
	MaxTemporalPixels = 1 << 22
	MaxTemporalSide   = maxTile
)

// addTemporalStages appends the stages of a temporal model, and returns the upscaled pixels.
func (p *Pass) addTemporalStages() *Resource {
	size := p.Input.Size
	count := size.X * size.Y
	p.Input.Bytes += count * (MotionBytes + DepthBytes)
	p.History = records(size, historyBytes)
	p.History.Name = "history"
	p.History.Lifetime = Persistent

	prepared := p.addPixelStage("prepare", Prepare, records(size, preparedBytes), p.Input, p.History)
	past := p.addPixelStage("warp", Warp, records(size, historyBytes), prepared, p.History)
	layers := p.Model.Layers
	gathered := p.addLayer(&layers[0], size, tokens(size), prepared, past, p.History)
	gathered.Bytes += count * expectedBytes
	last := p.addBody(gathered)
	upscaled := pixels(p.Input.Format, size.Mul(2))
	p.addLayer(&layers[len(layers)-1], size, upscaled, last, prepared, past, gathered)
	p.Stages[len(p.Stages)-1].Kept = p.History
	return upscaled
}

func records(size image.Point, bytes int) *Resource {
	return &Resource{Size: size, Bytes: size.X * size.Y * bytes}
}
