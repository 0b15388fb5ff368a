package ycbcr

import (
	"twofold/internal/pixels/frame"
)

// window is five chroma samples in a line, or their weights, around the one that covers a pixel.
type window [2*reach + 1]int32

const reach = 2

// catmullRom holds the weights, in 128ths, for an even and an odd pixel.
var catmullRom = [...][2]window{
	Full:    {{0, 0, 128, 0, 0}, {0, 0, 128, 0, 0}},
	Cosited: {{0, 0, 128, 0, 0}, {0, -8, 72, 72, -8}},
	Centred: {{-3, 29, 111, -9, 0}, {0, -9, 111, 29, -3}},
}

// interpolator walks along one row of pixels, interpolating a chroma plane.
type interpolator struct {
	rows    [len(window{})][]byte
	weights *window // of the rows
	columns window  // interpolated down already
	width   int
}

func (c *Conversion) newInterpolator(src *frame.Frame, plane, y int) interpolator {
	p := interpolator{
		weights: &catmullRom[c.Down][y%2],
		width:   src.Format.PlaneRect(plane, src.Bounds()).Dx(),
	}
	top := y>>c.Down.shift() - reach
	for i := range p.rows {
		p.rows[i] = src.Row(plane, frame.Mirror(top+i, src.Rows(plane)))
	}
	for column := -reach; column < reach; column++ {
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

// value returns signed chroma. The weights across and down have seven fraction bits each.
func (p *interpolator) value(weights *window) int32 {
	w := &p.columns
	sum := w[0]*weights[0] + w[1]*weights[1] + w[2]*weights[2] + w[3]*weights[3] + w[4]*weights[4]
	return min(max((sum+1<<13)>>14, -neutral), neutral-1)
}

func (c *Conversion) unpackRow(rgb, remainders []byte, src *frame.Frame, y int) {
	lumas := src.Row(0, y)
	blue := c.newInterpolator(src, 1, y)
	red := c.newInterpolator(src, 2, y)
	for x := range src.Size.X {
		if c.Across == Full || x%2 == 0 {
			column := x>>c.Across.shift() + reach
			blue.push(c, column)
			red.push(c, column)
		}
		weights := &catmullRom[c.Across][x%2]
		luma := c.load(lumas, x)
		cb := blue.value(weights)
		cr := red.value(weights)

		r, g, b := c.toRGB(luma, cb, cr)
		setColour(rgb, x, r, g, b)
		keptCb, keptCr := c.chroma(r, g, b)
		setRemainders(remainders, x, luma-c.luma(r, g, b), cb-keptCb, cr-keptCr)
	}
}
