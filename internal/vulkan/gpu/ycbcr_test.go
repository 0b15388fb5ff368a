//go:build cgo

package gpu

import (
	"bytes"
	"image"
	"slices"
	"testing"

	"twofold/internal/network/model"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
)

// The input is noise in all bits, so most colours lie outside the RGB cube and deep samples pass their white level.
func TestYCbCrStagesMatchTheReference(t *testing.T) {
	b := open(t, load(t, Options{}))
	for _, f := range []frame.Format{
		{Layout: frame.YCbCr420, Depth: 8},
		{Layout: frame.YCbCr420, Depth: 10, Siting: frame.TopLeft, Matrix: frame.BT2020},
		{Layout: frame.YCbCr420, Depth: 8, Siting: frame.Center, Matrix: frame.BT601, FullRange: true},
		{Layout: frame.YCbCr422, Depth: 10, Matrix: frame.BT601},
		{Layout: frame.YCbCr422, Depth: 16, Siting: frame.Center, FullRange: true},
		{Layout: frame.YCbCr444, Depth: 8, Matrix: frame.BT2020},
	} {
		// The last two pass the edge of a workgroup of each shader.
		for _, size := range []image.Point{{1, 1}, {2, 3}, {7, 9}, {34, 4}, {131, 5}} {
			s := newSample(tiny, f, size, model.Compressed)
			var stages [][]byte
			s.Trace = func(_ int, out []byte) { stages = append(stages, slices.Clone(out)) }
			must(0, reference.Backend{}.Run(t.Context(), &s.Job))
			s.Dst = frame.New(f, s.Keep.Size())
			s.Trace = func(i int, out []byte) {
				if !bytes.Equal(out, stages[i]) {
					t.Errorf("%v in %+v: %s differs from the reference", size, f, s.Pass.Stages[i].Name)
				}
			}
			if err := s.check(t.Context(), b); err != nil {
				t.Error(err)
			}
		}
	}
}
