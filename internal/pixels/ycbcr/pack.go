package ycbcr

import "twofold/internal/pixels/frame"

// tent holds the weights, in quarters, of the first pixel that a chroma sample covers and of its two neighbours.
var tent = [...][3]int32{Full: {0, 4, 0}, Cosited: {1, 2, 1}, Centred: {0, 2, 2}}

// between returns the input pixels that a sample at the output pixel i lies between, along an axis of n input pixels.
// They weigh three to one.
func between(i, n int, s Sampling) (near, far int) {
	near = i >> 1
	if s == Centred {
		return near, near
	}
	side := 2*(i&1) - 1 // before for an even pixel, and after for an odd one
	return near, min(max(near+side, 0), n-1)
}

// remainderRows is the two rows of remainders that a row of samples lies between.
type remainderRows struct{ near, far []byte }

func rowsAround(remainders *frame.Frame, y int, s Sampling) remainderRows {
	near, far := between(y, remainders.Size.Y, s)
	return remainderRows{remainders.Row(0, near), remainders.Row(0, far)}
}

// at returns four times a plane's remainder at the input column x.
func (r *remainderRows) at(plane, x int) int32 {
	return 3*remainderAt(r.near, plane, x) + remainderAt(r.far, plane, x)
}

// outputRow returns a row to be filled. Its padding is cleared, since recordings hash whole regions.
func outputRow(dst *frame.Frame, plane, y int) []byte {
	row := dst.Row(plane, y)
	clear(row[len(row):dst.Planes[plane].Stride])
	return row
}

// packLuma writes row y. Like packChroma it adds in sixteenths, since remainders are interpolated in quarters each way.
func (c *Conversion) packLuma(dst, rgb, remainders *frame.Frame, y int) {
	out := outputRow(dst, 0, y)
	colours := rgb.Row(0, y)
	rows := rowsAround(remainders, y, Full)
	left := rows.at(0, 0)
	middle := left
	for x := range remainders.Size.X {
		right := rows.at(0, min(x+1, remainders.Size.X-1))
		c.store(out, 2*x, c.luma(colourAt(colours, 2*x))<<4+3*middle+left)
		c.store(out, 2*x+1, c.luma(colourAt(colours, 2*x+1))<<4+3*middle+right)
		left, middle = middle, right
	}
}

// packChroma writes the chroma samples whose first pixels lie on row y.
func (c *Conversion) packChroma(dst, rgb, remainders *frame.Frame, y int) {
	blue := outputRow(dst, 1, y>>c.Down.shift())
	red := outputRow(dst, 2, y>>c.Down.shift())
	rows := rowsAround(remainders, y, c.Down)
	var colours [3][]byte
	for i := range colours {
		colours[i] = rgb.Row(0, frame.Mirror(y+i-1, rgb.Size.Y))
	}
	for i := range rgb.Size.X >> c.Across.shift() {
		x := i << c.Across.shift()
		cb, cr := c.chroma(c.average(&colours, x))
		near, far := between(x, remainders.Size.X, c.Across)
		c.store(blue, i, (cb+neutral)<<4+3*rows.at(1, near)+rows.at(1, far))
		c.store(red, i, (cr+neutral)<<4+3*rows.at(2, near)+rows.at(2, far))
	}
}

// average returns the colour at the chroma sample whose first pixel is at x in the middle row.
func (c *Conversion) average(rows *[3][]byte, x int) (r, g, b int32) {
	for j, down := range &tent[c.Down] {
		for i, across := range &tent[c.Across] {
			if weight := down * across; weight != 0 {
				red, green, blue := colourAt(rows[j], max(x+i-1, 0))
				r += weight * red
				g += weight * green
				b += weight * blue
			}
		}
	}
	return (r + 8) >> 4, (g + 8) >> 4, (b + 8) >> 4
}
