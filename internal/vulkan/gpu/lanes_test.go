//go:build cgo

package gpu

import (
	"errors"
	"image"
	"testing"

	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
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

// Validation would report a primer that shared the arena with the gather.
func TestOnlyALargeFrameGetsAPrimerAndItChangesNoByte(t *testing.T) {
	b := must(load(t, Options{}).Open(0, kernels.Emulated()))
	defer b.Close()
	b.programs.primerFrom = 10 * 10
	for _, c := range []struct {
		outline    string
		side, want int
	}{{"bb", 19, 1}, {"bb", 18, 0}, {"", 19, 0}} {
		s := newSample(model.Random(4, 2, c.outline), frame.RGBA16, image.Pt(c.side, c.side), model.Photo)
		primers := 0
		err := b.withSlot(t.Context(), func(slot *slot) error {
			for _, d := range must(slot.stage(t.Context(), &s.Job)).dispatches {
				if d.primer != nil {
					primers++
				}
			}
			return nil
		})
		if err = errors.Join(err, s.check(t.Context(), b)); err != nil || primers != c.want {
			t.Errorf("%+v: %d primers, and %v", c, primers, err)
		}
	}
}
