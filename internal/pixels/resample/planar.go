package resample

import (
	"encoding/binary"
	"image"

	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/raster"
	"twofold/internal/pixels/ycbcr"
)

var lattices = [...]lattice{
	ycbcr.Full:    everyPixel,
	ycbcr.Cosited: {step: 2, offset: 1},
	ycbcr.Centred: {step: 2, offset: 2},
}

// Planar resizes YCbCr frames of one format and size. Chroma keeps its siting. An axis that shrinks is reduced as a
// picture is, and one that grows is stretched, which is meant for small factors.
type Planar struct{ across, down [3]axis }

// axis holds a filter for each output sample.
type axis struct {
	filters   []filter
	stretches bool  // the filters are those of stretchFilterAt
	level     int64 // one 8-bit level, in the samples' own unit
}

func newAxis(l lattice, from, to, depth int, wrap bool) axis {
	a := axis{filters: make([]filter, l.count(to)), stretches: to > from, level: 1 << (depth - 8)}
	for i := range a.filters {
		switch {
		case to == from:
			a.filters[i] = filter{[]int32{int32(i)}, []int32{1 << weightBits}}
		case a.stretches:
			a.filters[i] = l.stretchFilterAt(i, from, to, wrap)
		default:
			a.filters[i] = l.filterAt(i, from, to, wrap, filter{})
		}
	}
	return a
}

// NewPlanar prepares for two sizes. Edges mirror or, with wrap, continue from the opposite side.
func NewPlanar(f frame.Format, from, to image.Point, wrap bool) *Planar {
	chroma := ycbcr.NewConversion(f)
	lumaAcross := newAxis(everyPixel, from.X, to.X, f.Depth, wrap)
	lumaDown := newAxis(everyPixel, from.Y, to.Y, f.Depth, wrap)
	chromaAcross := newAxis(lattices[chroma.Across], from.X, to.X, f.Depth, wrap)
	chromaDown := newAxis(lattices[chroma.Down], from.Y, to.Y, f.Depth, wrap)
	return &Planar{
		across: [3]axis{lumaAcross, chromaAcross, chromaAcross},
		down:   [3]axis{lumaDown, chromaDown, chromaDown},
	}
}

// Resize fills dst from src. It filters down the columns and then along the rows, and rounds only once.
func (p *Planar) Resize(dst, src frame.Frame) {
	for plane := range p.down {
		raster.Bands(len(p.down[plane].filters), func(top, bottom int) {
			columns := newColumnSums(src, plane)
			row := make([]int32, len(p.across[plane].filters))
			for y := top; y < bottom; y++ {
				p.across[plane].filterRow(row, columns.sum(p.down[plane], y))
				storeSamples(dst.Row(plane, y), row, dst.Format.Depth)
			}
		})
	}
}

// columnSums filters one plane down its columns.
type columnSums struct {
	src   frame.Frame
	plane int
	sums  []int32
	above []int32
	// Neighbouring output rows share most of their input rows, so the last few are kept unpacked.
	rows    [stretchTaps][]int32
	numbers [stretchTaps]int32
}

func newColumnSums(src frame.Frame, plane int) *columnSums {
	width := src.Format.PlaneRect(plane, src.Bounds()).Dx()
	c := &columnSums{src: src, plane: plane, sums: make([]int32, width), above: make([]int32, width)}
	for i := range c.rows {
		c.rows[i] = make([]int32, width)
		c.numbers[i] = -1
	}
	return c
}

// row returns an input row, which is valid until a row is asked for whose number has the same remainder.
func (c *columnSums) row(y int32) []int32 {
	slot := y % stretchTaps
	if c.numbers[slot] != y {
		c.numbers[slot] = y
		loadSamples(c.rows[slot], c.src.Row(c.plane, int(y)))
	}
	return c.rows[slot]
}

// sum returns output row y at the input's width, in units of 2^-weightBits.
func (c *columnSums) sum(down axis, y int) []int32 {
	f, sums := down.filters[y], c.sums
	clear(sums)
	for k, input := range f.inputs {
		weight := f.weights[k]
		for x, sample := range c.row(input)[:len(sums)] {
			sums[x] += weight * sample
		}
	}
	if down.stretches {
		copy(c.above, c.row(f.inputs[nearTap]))
		above, below := c.above, c.row(f.inputs[nearTap+1])
		for x, sum := range sums {
			sums[x] = int32(damp(int64(sum), int64(above[x]), int64(below[x]), down.level))
		}
	}
	return sums
}

// filterRow fills row with whole samples, which may still be out of range.
func (a axis) filterRow(row, sums []int32) {
	const shift = 2 * weightBits
	for x := range a.filters {
		f := &a.filters[x]
		var sum int64
		if a.stretches {
			sum = stretchAt(f, sums, a.level<<weightBits)
		} else {
			for k, input := range f.inputs {
				sum += int64(f.weights[k]) * int64(sums[input])
			}
		}
		row[x] = int32((sum + 1<<(shift-1)) >> shift)
	}
}

func loadSamples(samples []int32, row []byte) {
	if len(row) == len(samples) {
		for x, sample := range row {
			samples[x] = int32(sample)
		}
		return
	}
	for x := range samples {
		samples[x] = int32(binary.LittleEndian.Uint16(row[2*x:]))
	}
}

func storeSamples(row []byte, samples []int32, depth int) {
	largest := int32(1)<<depth - 1
	if depth == 8 {
		for x, sample := range samples {
			row[x] = byte(min(max(sample, 0), largest))
		}
		return
	}
	for x, sample := range samples {
		binary.LittleEndian.PutUint16(row[2*x:], uint16(min(max(sample, 0), largest)))
	}
}
