//go:build cgo

package cpu_test

import (
	"image"
	"testing"

	"twofold/internal/cpu"
	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

func TestTemporalStagesMatchTheReference(t *testing.T) {
	like := model.RandomTemporal(2, "v^")
	stress, err := selfcheck.StressModel(like)
	if err != nil {
		t.Fatal(err)
	}
	for _, set := range cpu.Sets() {
		for _, m := range []*model.Model{like, stress} {
			b, err := cpu.New(set, m)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(b.Close)
			for i, size := range []image.Point{{1, 2}, {67, 3}, {19, 11}, {16, 9}} {
				form := plan.Form{Format: []frame.Format{frame.RGBA8, frame.RGBA16}[i%2], Display: i == 3}
				src := selfcheck.StressFrame(form.Format, size)
				if err := selfcheck.Compare(t.Context(), b, m, form, src); err != nil {
					t.Errorf("%s at %v: %v", set, size, err)
				}
			}
		}
	}
}
