package kernels

import (
	"twofold/internal/network/model"
	"twofold/internal/vulkan/vk"
)

// forFineOperands returns the variant that multiplies where bytes are too coarse. It has matrix units only if v itself
// relies on them for halves, since on some GPUs those are inexact.
func (v Variant) forFineOperands() Variant {
	switch {
	case v.Body == Lanes && !v.emulated, v.Body == Matrices && v.Operands == vk.Float16:
		return Named("coopmat-f16")
	case v.floatsOnly:
		return Named("portable-f32")
	default:
		return Named("portable-f16")
	}
}

// temporalLayer writes the gather or the head of a temporal model as panels. The gather has two, filled up with zeros.
func (b *blob) temporalLayer(l *model.Layer) {
	if l.Kind == model.Head {
		b.panels(&b.offsets.HeadMatrix, &b.offsets.HeadBias, channels, &l.Linear)
		return
	}
	wide := model.Matrix{Rows: channels, Cols: 2 * channels, Bias: l.Linear.Bias}
	wide.W = make([]float32, wide.Rows*wide.Cols)
	for row := range channels {
		copy(wide.Row(row), l.Linear.Row(row))
	}
	b.panels(&b.offsets.GatherMatrix, &b.offsets.GatherBias, channels, &wide)
}
