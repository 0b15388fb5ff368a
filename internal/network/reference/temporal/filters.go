package temporal

// taps are the weights of a filter along one axis. They total one.
type taps []int

// bend says how a pair of taps departs from linear interpolation, in 256ths.
type bend struct{ even, odd int }

// filter lists the bends from the middle pair of taps outwards. At a place t from 0 to 1, a pair gains
//
//	t (1 - t) (even - odd (2t - 1))   on the left, and
//	t (1 - t) (even + odd (2t - 1))   on the right.
type filter []bend

var (
	// History is resampled in every frame, so a loss of a few percent adds up to a blur. Luma's filter is a
	// least-squares fit that stays within 1% up to 70% of the highest frequency.
	lumaFilter   = filter{{121, 117}, {-166, -51}, {59, 10}, {-14, -2}}
	chromaFilter = filter{{88, 81}, {-88, -27}}
	linear       = filter{{0, 0}}
	catmullRom   = filter{{64, 192}, {-64, -64}}
)

// at returns the taps for the place t/pixel beyond the left of the two middle ones.
func (f filter) at(t int) taps {
	pairs := len(f)
	all := make(taps, 2*pairs)
	arch := t * (pixel - t)
	slope := 2*t - pixel
	for k, b := range f {
		all[pairs-1-k] = shrink(arch*(b.even*pixel-b.odd*slope), 20)
		all[pairs+k] = shrink(arch*(b.even*pixel+b.odd*slope), 20)
	}
	all[pairs] += t * (one / pixel)
	// The left middle tap takes what the others leave.
	left := one
	for _, tap := range all {
		left -= tap
	}
	all[pairs-1] += left
	return all
}

// pointTaps estimate a point at an offset from the centre of the middle one of three output pixels. Their mean over all
// offsets is that pixel alone, so history settles on the mean of its samples, and not on something sharper.
func pointTaps(offset int) taps {
	slope := 10 * offset
	curve := shrink(offset*offset-pixel*pixel/12, 5)
	return taps{curve - slope, one - 2*curve, curve + slope}
}

// filtered returns the square that starts at (left, top), filtered along its rows and then down.
func (p plane) filtered(left, top int, across, down taps) int {
	total := 0
	for y, rowTap := range down {
		row := 0
		for x, tap := range across {
			row += tap * p(left+x, top+y)
		}
		total += rowTap * shrink(row, 12)
	}
	return shrink(total, 12)
}

// resampled returns the plane's value at a position that counts steps of 1/pixel.
func (p plane) resampled(f filter, x, y int) int {
	before := len(f) - 1
	return p.filtered(x>>8-before, y>>8-before, f.at(x&(pixel-1)), f.at(y&(pixel-1)))
}

// interpolated returns what this frame's 4x4 samples alone say of one of an input pixel's output pixels.
func (f *Frame) interpolated(c, x, y, number int) int {
	across := catmullRom.at((number%2*pixel - f.Offset[0]) >> 1)
	down := catmullRom.at((number/2*pixel - f.Offset[1]) >> 1)
	return clampColour(c, f.samples.plane(c).filtered(x-1, y-1, across, down))
}
