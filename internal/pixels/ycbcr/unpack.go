package ycbcr

import (
	"encoding/binary"

	"twofold/internal/pixels/frame"
)

// window is five chroma samples in a line, or their weights, around the one that covers a pixel.
type window [5]int32

// catmullRom holds the weights, in 128ths, for an even and an odd pixel.
var catmullRom = [...][2]window{
	Full:    {{0, 0, 128, 0, 0}, {0, 0, 128, 0, 0}},
	Cosited: {{0, 0, 128, 0, 0}, {0, -8, 72, 72, -8}},
	Centred: {{-3, 29, 111, -9, 0}, {0, -9, 111, 29, -3}},
}

// interpolator walks along one row of pixels, interpolating a chroma plane.
type interpolator struct {
	rows    [5][]byte
	weights *window // of the rows
	columns window  // interpolated down already
	width   int
}

func (c *Conversion) newInterpolator(src *frame.Frame, plane, y int) interpolator {
	p := interpolator{weights: &catmullRom[c.Down][y%2], width: src.Format.PlaneRect(plane, src.Bounds()).Dx()}
	for i := range p.rows {
		p.rows[i] = src.Row(plane, frame.Mirror(y>>c.Down.shift()+i-2, src.Rows(plane)))
	}
	for column := -2; column < 2; column++ {
		p.push(c, column)
	}
	return p
}

// push moves the window on, so that it ends at a column.
func (p *interpolator) push(c *Conversion, column int) {
	column = frame.Mirror(column, p.width)
	sum := int32(0)
	for i, weight := range p.weights {
		if weight != 0 {
			sum += weight * (c.load(p.rows[i], column) - neutral)
		}
	}
	w := &p.columns
	w[0], w[1], w[2], w[3], w[4] = w[1], w[2], w[3], w[4], sum
}

func (p *interpolator) value(weights *window) int32 {
	w := &p.columns
	sum := w[0]*weights[0] + w[1]*weights[1] + w[2]*weights[2] + w[3]*weights[3] + w[4]*weights[4]
	return min(max((sum+1<<13)>>14, -neutral), neutral-1)
}

func (c *Conversion) unpackRow(rgb, rest []byte, src *frame.Frame, y int) {
	lumas, blue, red := src.Row(0, y), c.newInterpolator(src, 1, y), c.newInterpolator(src, 2, y)
	for x := range src.Size.X {
		if c.Across == Full || x%2 == 0 {
			blue.push(c, x>>c.Across.shift()+2)
			red.push(c, x>>c.Across.shift()+2)
		}
		weights := &catmullRom[c.Across][x%2]
		luma, cb, cr := c.load(lumas, x), blue.value(weights), red.value(weights)
		r, g, b := c.toRGB(luma, cb, cr)
		binary.BigEndian.PutUint64(rgb[pixelBytes*x:], uint64(r)<<48|uint64(g)<<32|uint64(b)<<16|0xffff)
		keptCb, keptCr := c.chroma(r, g, b)
		binary.LittleEndian.PutUint64(rest[pixelBytes*x:],
			uint64(uint16(luma-c.luma(r, g, b)))|uint64(uint16(cb-keptCb))<<16|uint64(uint16(cr-keptCr))<<32)
	}
}
