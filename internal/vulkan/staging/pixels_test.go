//go:build cgo

package staging

import (
	"image"
	"testing"

	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

// The input is noise in all bits, so most colours lie outside the RGB cube and deep samples pass their white level.
func TestPixelStagesMatchTheReference(t *testing.T) {
	b := open(t, load(t, nil), plainest, tiny)
	for _, f := range []frame.Format{
		frame.RGBA8,
		frame.RGBA16,
		{Layout: frame.YCbCr420, Depth: 8},
		{Layout: frame.YCbCr420, Depth: 10, Siting: frame.TopLeft, Matrix: frame.BT2020},
		{Layout: frame.YCbCr420, Depth: 8, Siting: frame.Center, Matrix: frame.BT601, FullRange: true},
		{Layout: frame.YCbCr422, Depth: 10, Matrix: frame.BT601},
		{Layout: frame.YCbCr422, Depth: 16, Siting: frame.Center, FullRange: true},
		{Layout: frame.YCbCr444, Depth: 8, Matrix: frame.BT2020},
	} {
		// The last two pass the edge of a workgroup of each shader.
		for _, size := range []image.Point{{1, 1}, {2, 3}, {7, 9}, {34, 4}, {131, 5}} {
			for _, display := range []bool{false, true} {
				form := plan.Form{Format: f, Display: display}
				if err := selfcheck.Compare(t.Context(), b, tiny, form, noise(f, size)); err != nil {
					t.Errorf("%v in %+v, with display %v: %v", size, f, display, err)
				}
			}
		}
	}
}
