package reference_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"twofold/internal/network/backend"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
)

var (
	formats = []frame.Format{frame.RGBA8, frame.RGBA16}
	sizes   = []image.Point{{1, 1}, {1, 2}, {2, 1}, {3, 3}, {7, 9}, {17, 4}}
)

// draw returns an opaque picture of the colours that paint gives, cut to the format's depth.
func draw(format frame.Format, size image.Point, paint func(x, y int) [3]int) frame.Frame {
	var pix []byte
	for i := range size.X * size.Y {
		c := paint(i%size.X, i/size.X)
		for _, v := range []int{c[0], c[1], c[2], 0xffff} {
			if format.Depth == 16 {
				pix = append(pix, byte(v>>8))
			}
			pix = append(pix, byte(v))
		}
	}
	return frame.Packed(format, size, pix)
}

func newJob(m *model.Model, src frame.Frame) *backend.Job {
	dst := frame.New(src.Format, src.Size.Mul(2))
	return &backend.Job{
		Pass: plan.NewPass(m, plan.Form{Format: src.Format}, src.Size),
		Src:  src,
		Dst:  dst,
		Keep: dst.Bounds(),
	}
}

func upscale(t *testing.T, m *model.Model, source model.Source, src frame.Frame) []byte {
	t.Helper()
	job := newJob(m, src)
	job.Parameters.Source = source
	if err := (reference.Backend{}).Run(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	return job.Dst.Planes[0].Pix
}

func noise(seed uint64) func(x, y int) [3]int {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(int, int) [3]int { return [3]int{random.Int(), random.Int(), random.Int()} }
}

func wantFlat(t *testing.T, m *model.Model, format frame.Format, size image.Point, colour [3]int) {
	t.Helper()
	flat := func(int, int) [3]int { return colour }
	got := upscale(t, m, model.Source(colour[0]%model.Sources), draw(format, size, flat))
	if !bytes.Equal(got, draw(format, size.Mul(2), flat).Planes[0].Pix) {
		t.Fatalf("%v at %d bits, %v pixels, token %d: got % x", colour, format.Depth, size, m.Token, got)
	}
}

func TestFlatColoursStayThemselvesUpToTheEdge(t *testing.T) {
	for token := 1; token <= 2; token++ {
		deep, shallow := model.Random(1, token, "vb^"), model.Random(2, token, "")
		for _, format := range formats {
			for i, size := range sizes {
				wantFlat(t, deep, format, size, noise(uint64(i))(0, 0))
			}
			for corner := range 8 {
				colour := [3]int{corner & 1 * 0xffff, corner >> 1 & 1 * 0xffff, corner >> 2 * 0xffff}
				wantFlat(t, shallow, format, image.Pt(3, 2), colour)
			}
			// At 8 bits, this is every value of every channel.
			for v := range 256 {
				wantFlat(t, shallow, format, image.Pt(1, 1), [3]int{257 * v, 0xffff - 255*v, 12345 * v})
			}
		}
	}
}

func TestAFlatAreaKeepsItsColourBesideDetail(t *testing.T) {
	const flatColumns, reach = 6, 2
	size, colour, detail := image.Pt(12, 5), [3]int{200, 31, 90}, noise(1)
	got := upscale(t, model.Random(1, 1, "b"), model.Auto, draw(frame.RGBA8, size, func(x, y int) [3]int {
		if x < flatColumns {
			return colour
		}
		return detail(x, y)
	}))
	want := bytes.Repeat([]byte{200, 31, 90, 255}, 2*(flatColumns-reach))
	for row := range slices.Chunk(got, 4*2*size.X) {
		if !bytes.HasPrefix(row, want) {
			t.Fatalf("got % x", row)
		}
	}
}

func TestGreyStaysGrey(t *testing.T) {
	for token := 1; token <= 2; token++ {
		m, random := model.Random(3, token, "vb^"), noise(1)
		for _, format := range formats {
			for _, size := range sizes {
				src := draw(format, size, func(x, y int) [3]int { v := random(x, y)[0]; return [3]int{v, v, v} })
				n := format.Depth / 8
				for p := range slices.Chunk(upscale(t, m, model.Photo, src), 4*n) {
					if !bytes.Equal(p[:2*n], p[n:3*n]) {
						t.Fatalf("%d bits, %v pixels, token %d: got % x", format.Depth, size, token, p)
					}
				}
			}
		}
	}
}

// Catmull-Rom reproduces a ramp, so this pins where output pixels lie: a quarter of a pixel either side of the input's.
func TestAModelOfZerosInterpolates(t *testing.T) {
	ends := []model.Shape{{Name: "in", Kind: model.Gather}, {Name: "out", Kind: model.Head}}
	m, err := model.New(exact.Format2, 1, ends)
	if err != nil {
		t.Fatal(err)
	}
	size := image.Pt(9, 8)
	src := draw(frame.RGBA16, size, func(x, y int) [3]int { return [3]int{4000 * x, 400 * y, 65000 - 40*x - 4*y} })
	want := draw(frame.RGBA16, size.Mul(2), func(x, y int) [3]int {
		return [3]int{2000*x - 1000, 200*y - 100, 65011 - 20*x - 2*y}
	})
	got, inner := frame.Packed(want.Format, want.Size, upscale(t, m, model.Auto, src)), want.Bounds().Inset(4)
	for y := range inner.Dy() {
		if a, b := got.Sub(inner).Row(0, y), want.Sub(inner).Row(0, y); !bytes.Equal(a, b) {
			t.Fatalf("row %d: got % x, want % x", y, a, b)
		}
	}
}

func TestTheHintCountsAndAlphaDoesNot(t *testing.T) {
	m, src := model.Random(1, 1, ""), draw(frame.RGBA8, image.Pt(5, 4), noise(1))
	results := map[string]bool{}
	for source := range model.Source(model.Sources) {
		results[string(upscale(t, m, source, src))] = true
	}
	if len(results) != model.Sources {
		t.Errorf("the hints give %d different results", len(results))
	}
	src.Row(0, 1)[3] = 7
	if !results[string(upscale(t, m, model.Auto, src))] {
		t.Error("alpha changed the result")
	}
}

func TestCancellingStopsAfterTheStage(t *testing.T) {
	job, stages := newJob(model.Random(1, 1, "b"), draw(frame.RGBA8, image.Pt(2, 2), noise(1))), 0
	ctx, cancel := context.WithCancel(t.Context())
	job.Trace = func(*plan.Stage, []byte) { stages++; cancel() }
	if err := (reference.Backend{}).Run(ctx, job); !errors.Is(err, context.Canceled) || stages != 1 {
		t.Errorf("got %v after %d stages", err, stages)
	}
}
