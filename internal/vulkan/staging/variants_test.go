//go:build cgo

package staging

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"twofold/internal/dev/testenv"
	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/program"
)

// onLavapipe is what the lavapipe of scripts/setup.sh --all runs. The tests below would pass on fewer without a word.
var onLavapipe = []string{
	"coopmat-int8-narrow", "coopmat-f16",
	"portable-dot", "portable-dot-staged", "portable-dot-f32", "portable-f16", "portable-f32",
	"emulated-lanes-int8", "emulated-lanes", "emulated-fp8",
}

func TestTheSoftwareDeviceRunsTheExpectedVariants(t *testing.T) {
	testenv.Extra(t, "matrix and dot product kernels")
	d := load(t, nil)
	var names []string
	for _, v := range slices.Concat(kernels.Variants(), kernels.Emulations()) {
		if v.Runs(d.Adapters()[0]) == nil {
			names = append(names, v.Name)
		} else if _, err := Open(t.Context(), must(d.Device(0)), v, tiny, 0); err == nil {
			t.Errorf("%s opened on a device that cannot run it", v.Name)
		}
	}
	if !slices.Equal(names, onLavapipe) {
		t.Errorf("it runs %v, not %v", names, onLavapipe)
	}
}

var bothFormats = []exact.Format{exact.Format1, exact.Format2}

type variantTest func(*testing.T, *program.Driver, kernels.Variant, exact.Format)

// eachVariant runs a subtest for each variant of onLavapipe, and each of some formats that it runs itself.
func eachVariant(t *testing.T, formats []exact.Format, test variantTest) {
	t.Helper()
	for _, name := range onLavapipe {
		for _, format := range formats {
			v := kernels.Named(name)
			if v.For(format).Name != name {
				continue
			}
			t.Run(fmt.Sprint(name, "/", format.Version), func(t *testing.T) {
				if name != plainest.Name {
					testenv.Extra(t, "matrix and dot product kernels")
				}
				test(t, load(t, nil), v, format)
			})
		}
	}
}

func TestRawSumsAreExact(t *testing.T) {
	eachVariant(t, bothFormats, func(t *testing.T, d *program.Driver, v kernels.Variant, format exact.Format) {
		if err := open(t, d, v, model.RandomIn(format, 1, 1, "")).CheckSums(t.Context()); err != nil {
			t.Error(err)
		}
	})
}

// A software device takes seconds to compile each block, so every model here has one or two. Between them they have
// every stage alone and fused, both sizes of token, both depths, and windows that are shifted and that are not.
func TestEveryStageMatchesTheReferenceFusedOrNot(t *testing.T) {
	eachVariant(t, bothFormats, func(t *testing.T, d *program.Driver, v kernels.Variant, format exact.Format) {
		for _, c := range []struct {
			token   int
			outline string
			format  frame.Format
		}{
			{1, "v^b", frame.RGBA16},
			{2, "bb", frame.RGBA8},
		} {
			like := model.RandomIn(format, 2, c.token, c.outline)
			// Compare gives this hint, so every shader must find a second set of weights. A stress model has only one.
			like.Specialists[model.Render] = model.RandomIn(format, 3, c.token, c.outline)
			for _, m := range []*model.Model{like, must(selfcheck.StressModel(like))} {
				b := open(t, d, v, m)
				for _, size := range []image.Point{selfcheck.Size(m), {1, 2}, {8 * c.token, 5}} {
					for _, fusion := range []plan.Fusion{{}, v.Fusion()} {
						form := plan.Form{Format: c.format, Fusion: fusion}
						src := selfcheck.StressFrame(c.format, size)
						if err := selfcheck.Compare(t.Context(), b, m, form, src); err != nil {
							t.Fatalf("%q at %v with %+v: %v", c.outline, size, fusion, err)
						}
					}
				}
			}
		}
	})
}
