//go:build cgo

package staging

import (
	"image"
	"testing"

	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/program"
)

func TestTemporalStagesMatchTheReference(t *testing.T) {
	temporalFormat := []exact.Format{exact.Format2}
	eachVariant(t, temporalFormat, func(t *testing.T, d *program.Driver, v kernels.Variant, _ exact.Format) {
		like := model.RandomTemporal(2, "")
		forms := []plan.Form{{Format: frame.RGBA8, Fusion: v.Fusion()}}
		if v.Name == plainest.Name {
			forms = append(forms, plan.Form{Format: frame.RGBA16, Display: true}, plan.Form{Format: frame.RGBA16})
		}
		for _, m := range []*model.Model{like, must(selfcheck.StressModel(like))} {
			b := open(t, d, v, m)
			for _, size := range []image.Point{selfcheck.Size(m), {1, 2}, {33, 5}} {
				for _, form := range forms {
					src := selfcheck.StressFrame(form.Format, size)
					if err := selfcheck.Compare(t.Context(), b, m, form, src); err != nil {
						t.Fatalf("at %v with %+v: %v", size, form, err)
					}
				}
			}
		}
	})
}
