//go:build cgo

package gpu

import (
	"image"
	"testing"

	"twofold/internal/frame"
	"twofold/internal/kernels"
	"twofold/internal/model"
)

// The replays reach the shaders for NVIDIA's lane layout only on NVIDIA's GPUs.
func TestEveryStageInTheLaneLayoutMatchesTheReference(t *testing.T) {
	b := must(load(t, Options{}).Open(0, kernels.Emulated()))
	defer b.Close()
	for _, s := range []*sample{
		newSample(model.Random(3, 1, "vb^"), frame.RGBA8, image.Pt(19, 11), model.Render),
		newSample(model.Random(4, 2, "bb"), frame.RGBA16, image.Pt(17, 9), model.Compressed),
		newSample(model.Random(4, 2, "bb"), frame.RGBA16, image.Pt(1, 2), model.Auto),
	} {
		if err := s.check(t.Context(), b); err != nil {
			t.Error(err)
		}
	}
}
