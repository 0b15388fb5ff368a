package ycbcr

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"twofold/internal/pixels/frame"
)

func formats() (all []frame.Format) {
	for _, layout := range []frame.Layout{frame.YCbCr420, frame.YCbCr422, frame.YCbCr444} {
		for _, depth := range []int{8, 10, 16} {
			for _, matrix := range []frame.Matrix{frame.BT709, frame.BT601, frame.BT2020} {
				for _, siting := range []frame.Siting{frame.Left, frame.Center, frame.TopLeft} {
					narrow := frame.Format{Layout: layout, Depth: depth, Matrix: matrix, Siting: siting}
					full := narrow
					full.FullRange = true
					all = append(all, narrow, full)
				}
			}
		}
	}
	return all
}

// rig is the two stages with a bilinear enlargement in place of the network.
type rig struct {
	src, small, remainders, large, dst frame.Frame
	Conversion
}

func newRig(f frame.Format, size image.Point) *rig {
	return &rig{
		src:        frame.New(f, size),
		small:      frame.New(frame.RGBA16, size),
		remainders: frame.New(frame.RGBA16, size),
		large:      frame.New(frame.RGBA16, size.Mul(2)),
		dst:        frame.New(f, size.Mul(2)),
		Conversion: NewConversion(f),
	}
}

func (r *rig) unpack() { Unpack(r.small, r.remainders, r.src, 0, r.src.Size.Y) }

func (r *rig) pack(first, end int) { Pack(r.dst, r.large, r.remainders, first, end) }

// packed returns a copy of all that Pack writes, padding included.
func (r *rig) packed() []byte {
	return slices.Concat(r.dst.Planes[0].Pix, r.dst.Planes[1].Pix, r.dst.Planes[2].Pix)
}

// run upscales the frame whose samples are given, and returns the result.
func (r *rig) run(sample func(plane, x, y int) int) frame.Frame {
	src := r.src
	eachSample(src, func(p, x, y int) { r.store(src.Row(p, y), x, int32(sample(p, x, y))<<(20-r.Depth)) })
	r.unpack()
	enlarge(r.large, r.small)
	r.pack(0, r.large.Size.Y)
	return r.dst
}

func enlarge(large, small frame.Frame) {
	eachSample(large, func(_, x, y int) {
		nearX, farX := between(x, small.Size.X, Full)
		nearY, farY := between(y, small.Size.Y, Full)
		for c := range 3 {
			at := func(x, y int) int { return int(binary.BigEndian.Uint16(small.Row(0, y)[pixelBytes*x+2*c:])) }
			sixteenths := 9*at(nearX, nearY) + 3*at(farX, nearY) + 3*at(nearX, farY) + at(farX, farY)
			binary.BigEndian.PutUint16(large.Row(0, y)[pixelBytes*x+2*c:], uint16((sixteenths+8)/16))
		}
	})
}

func (r *rig) code(f frame.Frame, plane, x, y int) int {
	return int(r.load(f.Row(plane, y), x) >> (16 - r.Depth))
}

func eachSample(f frame.Frame, visit func(plane, x, y int)) {
	for p := range f.Format.Planes() {
		size := f.Format.PlaneRect(p, f.Bounds()).Size()
		for i := range size.X * size.Y {
			visit(p, i%size.X, i/size.X)
		}
	}
}

// someCodes returns the corners, edges and faces of the box of codes up to top, a ramp of greys, and some at random.
func someCodes(top int, random *rand.Rand) (all [][3]int) {
	for i := range 27 {
		all = append(all, [3]int{i % 3 * top / 2, i / 3 % 3 * top / 2, i / 9 * top / 2})
	}
	for i := range 256 {
		all = append(all, [3]int{i * top / 255, top/2 + 1, top/2 + 1})
	}
	for range 100 {
		all = append(all, [3]int{random.IntN(top + 1), random.IntN(top + 1), random.IntN(top + 1)})
	}
	return all
}

func TestEveryFlatColourKeepsItsCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, f := range formats() {
		r := newRig(f, image.Pt(3, 1))
		for _, colour := range someCodes(1<<f.Depth-1, random) {
			out := r.run(func(p, _, _ int) int { return colour[p] })
			eachSample(out, func(p, x, y int) {
				if got := r.code(out, p, x, y); got != colour[p] {
					t.Fatalf("%+v: plane %d of %v became %d", f, p, colour, got)
				}
			})
		}
	}
}

func TestTheNetworkSeesTrueRGB(t *testing.T) {
	weights := map[frame.Matrix]struct{ red, blue float64 }{
		frame.BT601:  {.299, .114},
		frame.BT709:  {.2126, .0722},
		frame.BT2020: {.2627, .0593},
	}
	for _, f := range formats() {
		r := newRig(f, image.Pt(1, 1))
		kr, kb := weights[f.Matrix].red, weights[f.Matrix].blue
		unit := float64(int(1) << (f.Depth - 8))
		black, lumaSpan, chromaSpan := 16*unit, 219*unit, 224*unit
		if f.FullRange {
			black, lumaSpan, chromaSpan = 0, 256*unit-1, 256*unit-1
		}
		codes := [3]float64{130 * unit, 100 * unit, 170 * unit}
		y := (codes[0] - black) / lumaSpan
		cb := (codes[1] - 128*unit) / chromaSpan
		cr := (codes[2] - 128*unit) / chromaSpan
		red := y + 2*(1-kr)*cr
		blue := y + 2*(1-kb)*cb
		green := (y - kr*red - kb*blue) / (1 - kr - kb)
		r.run(func(p, _, _ int) int { return int(codes[p]) })
		gotR, gotG, gotB := colourAt(r.small.Row(0, 0), 0)
		for c, want := range [3]float64{red, green, blue} {
			if got := float64([3]int32{gotR, gotG, gotB}[c]); math.Abs(got-want*0xffff) > 6 {
				t.Errorf("%+v: primary %d is %.0f, want %.0f", f, c, got, want*0xffff)
			}
		}
	}
}

// means returns each plane's mean code.
func (r *rig) means(f frame.Frame) (means [3]float64) {
	eachSample(f, func(p, x, y int) {
		size := f.Format.PlaneRect(p, f.Bounds()).Size()
		means[p] += float64(r.code(f, p, x, y)) / float64(size.X*size.Y)
	})
	return means
}

func TestNoiseOutsideTheCubeKeepsItsMean(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	least := [3]int{190, 180, 20}
	for _, f := range formats() {
		r := newRig(f, image.Pt(24, 24))
		unit := 1 << (f.Depth - 8)
		r.run(func(p, _, _ int) int { return (least[p] + random.IntN(45)) * unit })
		in, out := r.means(r.src), r.means(r.dst)
		for p := range in {
			if shift := (out[p] - in[p]) / float64(unit); math.Abs(shift) > 0.3 {
				t.Errorf("%+v: plane %d moved by %.2f levels", f, p, shift)
			}
		}
	}
}

// A ramp shows where samples are taken to lie: each must have the ramp's value at its own place in the picture.
func TestChromaStaysInPlace(t *testing.T) {
	offsets := map[frame.Siting][2]float64{frame.Left: {.5, 1}, frame.Center: {1, 1}, frame.TopLeft: {.5, .5}}
	for _, f := range formats() {
		place := func(axis, i int) float64 { // in luma pixels from the picture's corner
			if f.Layout == frame.YCbCr444 || f.Layout == frame.YCbCr422 && axis == 1 {
				return float64(i) + .5
			}
			return float64(2*i) + offsets[f.Siting][axis]
		}
		r, unit := newRig(f, image.Pt(16, 16)), float64(int(1)<<(f.Depth-8))
		ramp := func(p, x, y int, scale float64) float64 {
			return unit * [3]float64{128, 32 + 12*place(0, x)/scale, 32 + 12*place(1, y)/scale}[p]
		}
		out := r.run(func(p, x, y int) int { return int(ramp(p, x, y, 1)) })
		middle := f.PlaneRect(1, image.Rect(10, 10, 22, 22))
		eachSample(out, func(p, x, y int) {
			got, want := float64(r.code(out, p, x, y)), ramp(p, x, y, 2)
			if image.Pt(x, y).In(middle) && math.Abs(got-want) > unit {
				t.Fatalf("%+v: plane %d at %d,%d is %.0f, want %.0f", f, p, x, y, got, want)
			}
		})
	}
}

func TestRowsMayBeSplitAndLeaveNothingStale(t *testing.T) {
	for _, f := range formats() {
		r := newRig(f, image.Pt(7, 5))
		r.run(func(p, x, y int) int { return (p*91 + x*x*37 + y*53) % 256 << (f.Depth - 8) })
		want := r.packed()
		for _, plane := range r.dst.Planes {
			copy(plane.Pix, bytes.Repeat([]byte{0xaa}, len(want)))
		}
		allocations := testing.AllocsPerRun(1, func() {
			for y := range r.dst.Size.Y {
				r.pack(y, y+1)
			}
		})
		if allocations != 0 || !bytes.Equal(r.packed(), want) {
			t.Fatalf("%+v: row by row gives other bytes, or allocates (%v)", f, allocations)
		}
	}
}

func Benchmark720p(b *testing.B) {
	r := newRig(frame.Format{Layout: frame.YCbCr420, Depth: 8}, image.Pt(1280, 720))
	for name, run := range map[string]func(){"unpack": r.unpack, "pack": func() { r.pack(0, r.dst.Size.Y) }} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
