package resample

import (
	"encoding/binary"
	"image"
	"math"
	"slices"
	"testing"

	"twofold/internal/pixels/frame"
)

// firstChroma is where the first chroma sample of 4:2:0 lies, in pixels from the corner.
var firstChroma = map[frame.Siting][2]float64{frame.Left: {.5, 1}, frame.Center: {1, 1}, frame.TopLeft: {.5, .5}}

// visitSlope passes each sample that is far enough from the border, with the value that a slope has at its place.
func visitSlope(f frame.Frame, border int, visit func(sample []byte, slope float64)) {
	first := firstChroma[f.Format.Siting]
	for p := range 3 {
		r := f.Format.PlaneRect(p, f.Bounds()).Inset(border)
		for row := r.Min.Y; row < r.Max.Y; row++ {
			for column := r.Min.X; column < r.Max.X; column++ {
				x, y := float64(column)+.5, float64(row)+.5
				if p > 0 {
					x, y = float64(2*column)+first[0], float64(2*row)+first[1]
				}
				visit(f.Row(p, row)[2*column:], 30000*(x/float64(f.Size.X)+y/float64(f.Size.Y)))
			}
		}
	}
}

func TestPlanarSamplesStayInPlace(t *testing.T) {
	for siting := range firstChroma {
		for _, size := range []image.Point{{41, 27}, {85, 54}, {64, 54}, {85, 27}} {
			format := frame.Format{Layout: frame.YCbCr420, Depth: 16, Siting: siting}
			src, dst := frame.New(format, image.Pt(64, 48)), frame.New(format, size)
			visitSlope(src, 0, func(sample []byte, slope float64) {
				binary.LittleEndian.PutUint16(sample, uint16(slope))
			})
			NewPlanar(format, src.Size, dst.Size, false).Resize(dst, src)
			worst := 0.0
			visitSlope(dst, 6, func(sample []byte, slope float64) {
				worst = max(worst, math.Abs(float64(binary.LittleEndian.Uint16(sample))-slope))
			})
			if worst > 45 { // a wrong siting would be off by 58 or more
				t.Errorf("siting %d at %v: off by %.0f", siting, size, worst)
			}
		}
	}
}

func TestAStretchedEdgeStaysSharpAndHardlyRings(t *testing.T) {
	format := frame.Format{Layout: frame.YCbCr444, Depth: 8}
	src, dst := frame.New(format, image.Pt(24, 1)), frame.New(format, image.Pt(32, 2))
	copy(src.Row(0, 0), append(slices.Repeat([]byte{50}, 12), slices.Repeat([]byte{200}, 12)...))
	NewPlanar(format, src.Size, dst.Size, false).Resize(dst, src)
	row := dst.Row(0, 1)
	if row[0] != 50 || row[31] != 200 || slices.Min(row) < 45 || slices.Max(row) > 205 || row[16]-row[15] < 120 {
		t.Errorf("got %v", row)
	}
}

func BenchmarkStretchTo1080(b *testing.B) {
	format := frame.Format{Layout: frame.YCbCr420, Depth: 8}
	src, dst := frame.New(format, image.Pt(1440, 960)), frame.New(format, image.Pt(1920, 1080))
	planar := NewPlanar(format, src.Size, dst.Size, false)
	for b.Loop() {
		planar.Resize(dst, src)
	}
}
