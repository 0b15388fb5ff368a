package plan_test

import (
	"image"
	"math"
	"testing"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

func TestHistoryHasItsPlaceToItself(t *testing.T) {
	form := plan.Form{Format: frame.RGBA16, Display: true, Fusion: plan.Fusion{Gather: true, Expand: true, Head: true}}
	p := plan.NewPass(model.RandomTemporal(1, "bvb^b"), form, image.Pt(37, 21))
	for _, s := range p.Stages {
		if overlap(s.Output, p.History) {
			t.Errorf("stage %s overwrites it", s.Name)
		}
		if s.Before != nil && s.Before.Kind != model.Expand || s.After != nil {
			t.Errorf("stage %s has an end of the model fused into it", s.Name)
		}
	}
}

func TestTheLargestTemporalFrameIsOnePassThatOffsetsCanAddress(t *testing.T) {
	m := model.RandomTemporal(1, "bvbvbvbb^b^b^bb")
	size := image.Pt(plan.MaxTemporalSide, plan.MaxTemporalPixels/plan.MaxTemporalSide)
	p, err := plan.New(m, plan.Form{Format: frame.RGBA16, Display: true}, size, 64, 1<<20)
	if err != nil || len(p.Tiles) != 1 || p.Bytes > math.MaxInt32 {
		t.Errorf("%+v, %v", p, err)
	}
}
