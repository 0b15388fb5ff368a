package resample

import (
	"encoding/binary"
	"image"
	"math"
	"testing"

	"twofold/internal/pixels/frame"
)

// Every plane is a slope over the picture, so each sample must have the value of its own place.
func TestPlanarSamplesStayInPlace(t *testing.T) {
	for siting, first := range map[frame.Siting][2]float64{frame.Left: {.5, 1}, frame.Center: {1, 1}, frame.TopLeft: {.5, .5}} {
		format := frame.Format{Layout: frame.YCbCr420, Depth: 16, Siting: siting}
		src, dst := frame.New(format, image.Pt(64, 48)), frame.New(format, image.Pt(41, 27))
		each := func(f frame.Frame, border int, visit func(sample []byte, slope float64)) {
			for p := range 3 {
				r := format.PlaneRect(p, f.Bounds()).Inset(border)
				for i := range r.Dx() * r.Dy() {
					column, row := r.Min.X+i%r.Dx(), r.Min.Y+i/r.Dx()
					x, y := float64(column)+.5, float64(row)+.5
					if p > 0 {
						x, y = float64(2*column)+first[0], float64(2*row)+first[1]
					}
					visit(f.Row(p, row)[2*column:], 30000*(x/float64(f.Size.X)+y/float64(f.Size.Y)))
				}
			}
		}
		each(src, 0, func(sample []byte, slope float64) { binary.LittleEndian.PutUint16(sample, uint16(slope)) })
		NewPlanar(format, src.Size, dst.Size, false).Reduce(dst, src)
		each(dst, 3, func(sample []byte, slope float64) {
			// A wrong siting would be off by 130 or more.
			if got := float64(binary.LittleEndian.Uint16(sample)); math.Abs(got-slope) > 50 {
				t.Fatalf("siting %d: %.0f, want %.0f", siting, got, slope)
			}
		})
	}
}
