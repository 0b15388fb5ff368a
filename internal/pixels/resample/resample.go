// Package resample reduces pictures with a Catmull-Rom filter, in integers, so that every machine gives the same bytes.
package resample

import (
	"context"
	"image"

	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/raster"
)

// weightBits is the precision of a tap. Two passes over 16-bit colour times 16-bit opacity then fit 64 bits unrounded.
const weightBits = 14

// filter makes one output sample from consecutive input samples.
type filter struct {
	inputs  []int32 // already mirrored or wrapped into the picture
	weights []int32 // they add up to exactly 1<<weightBits
}

// catmullRom returns the kernel at a distance from 0 to 2, both in units of 2^-16:
//
//	( 3 t³ - 5 t²       + 2) / 2   up to 1
//	(  -t³ + 5 t² - 8 t + 4) / 2   from there on
func catmullRom(t int64) int64 {
	const one = 1 << 16
	if t < one {
		return ((3*t-5*one)*t*t + 2*one*one*one) >> 33
	}
	return (((5*one-t)*t-8*one*one)*t + 4*one*one*one) >> 33
}

// lattice places the samples along an axis: one for each step pixels, the first offset half pixels from the edge.
type lattice struct{ step, offset int }

var everyPixel = lattice{step: 1, offset: 1}

// inside brings sample j of n into the picture.
func inside(j, n int, wrap bool) int32 {
	if wrap {
		return int32((j%n + n) % n)
	}
	return int32(frame.Mirror(j, n))
}

// place returns where sample i lies, in half pixels.
func (l lattice) place(i int) int { return 2*l.step*i + l.offset }

// count returns how many samples cover so many pixels.
func (l lattice) count(pixels int) int { return (pixels + l.step - 1) / l.step }

// filterAt returns the filter for output sample i when from pixels become to. Both grids span the same length, so
// nothing moves.
func (l lattice) filterAt(i, from, to int, wrap bool, reuse filter) filter {
	f := filter{reuse.inputs[:0], reuse.weights[:0]}
	// Positions count in units of 1/(2*to) input pixels, in which every centre is whole.
	centre := l.place(i) * from
	spacing := 2 * l.step * from // of the output samples; the kernel reaches twice as far
	n := l.count(from)
	var total int64
	first := (centre-2*spacing)/(2*l.step*to) - 1
	for j := first; l.place(j)*to < centre+2*spacing; j++ {
		distance := max(l.place(j)*to-centre, centre-l.place(j)*to)
		if distance >= 2*spacing {
			continue
		}
		weight := catmullRom(int64(distance) << 16 / int64(spacing))
		f.inputs = append(f.inputs, inside(j, n, wrap))
		f.weights = append(f.weights, int32(weight))
		total += weight
	}
	// Rounding the running sum, and not each weight, makes the total exact.
	var sum, given int64
	for k, weight := range f.weights {
		sum += int64(weight)
		due := (sum<<weightBits + total/2) / total
		f.weights[k] = int32(due - given)
		given = due
	}
	return f
}

// Reduce returns src at a size that is no larger along either axis. Colours count by their opacity, so that nothing
// hidden shows; under the result's clear pixels they all count alike. Edges mirror or, with wrap, continue from the
// opposite side.
func Reduce(ctx context.Context, src raster.Raster, size image.Point, wrap bool) (raster.Raster, error) {
	if src.Opaque() {
		return ReduceSeparately(ctx, src, size, wrap)
	}
	dst, err := reduce(ctx, src, size, wrap, true)
	if err != nil {
		return dst, err
	}
	unweighted, err := ReduceSeparately(ctx, src, size, wrap)
	dst.Hide(unweighted)
	return dst, err
}

// ReduceSeparately is Reduce for a picture whose fourth channel has nothing to do with its colours.
func ReduceSeparately(ctx context.Context, src raster.Raster, size image.Point, wrap bool) (raster.Raster, error) {
	return reduce(ctx, src, size, wrap, false)
}

// reduce filters down the columns and then along the rows, one output row at a time. If weighted, colours are
// multiplied by their opacity before, and divided by the result's after.
func reduce(ctx context.Context, src raster.Raster, size image.Point, wrap, weighted bool) (raster.Raster, error) {
	dst := src.Blank(size)
	across := make([]filter, size.X)
	for x := range across {
		across[x] = everyPixel.filterAt(x, src.Size.X, size.X, wrap, filter{})
	}
	raster.Bands(size.Y, func(top, bottom int) {
		sums := make([]int64, src.Size.X*src.Channels)
		var down filter
		for y := top; y < bottom && ctx.Err() == nil; y++ {
			down = everyPixel.filterAt(y, src.Size.Y, size.Y, wrap, down)
			clear(sums)
			for k, input := range down.inputs {
				addRow(sums, src.Row(int(input)), src.Bytes, int64(down.weights[k]), weighted)
			}
			finishRow(dst, y, sums, across, weighted)
		}
	})
	return dst, ctx.Err()
}

// addRow adds a share of an input row to sums.
func addRow(sums []int64, row []byte, bytes int, weight int64, weighted bool) {
	switch {
	case weighted:
		for i := 0; i < len(sums); i += 4 {
			opacity := weight * int64(raster.Get(row, i+raster.Alpha, bytes))
			for c := range raster.Alpha {
				sums[i+c] += opacity * int64(raster.Get(row, i+c, bytes))
			}
			sums[i+raster.Alpha] += opacity
		}
	case bytes == 1:
		for i, v := range row[:len(sums)] {
			sums[i] += weight * int64(v)
		}
	default:
		for i := range sums {
			sums[i] += weight * int64(raster.Get(row, i, bytes))
		}
	}
}

// finishRow filters sums along the row, and rounds the result into row y of dst.
func finishRow(dst raster.Raster, y int, sums []int64, across []filter, weighted bool) {
	const one = 1 << (2 * weightBits)
	row, white := dst.Row(y), int64(dst.White())
	for x, f := range across {
		var pixel [4]int64
		for k, input := range f.inputs {
			for c, sum := range sums[int(input)*dst.Channels:][:dst.Channels] {
				pixel[c] += int64(f.weights[k]) * sum
			}
		}
		for c, sum := range pixel[:dst.Channels] {
			v := (sum + one/2) / one
			if opacity := pixel[raster.Alpha]; weighted && c != raster.Alpha {
				v = 0
				if opacity > 0 {
					v = (sum + opacity/2) / opacity
				}
			}
			raster.Set(row, x*dst.Channels+c, dst.Bytes, int(min(max(v, 0), white)))
		}
	}
}
