package scene

// Texture coordinates have fractionBits below the point, and a pixel covers at most maxFootprint texels each way:
// so the sum of one channel over a pixel fits 32 bits, and two channels can share a word.
const (
	fractionBits = 5
	texel        = 1 << fractionBits
	maxFootprint = 127
)

// texture is a summed-area table of premultiplied colour, which gives the exact mean over any box in constant time.
// Entries wrap round; the differences that sum takes do not.
type texture struct {
	width, height int
	sums          []entry // (width+2) x (height+2); the last row and column only ever get weight 0
}

type entry struct{ rg, ba uint64 }

func (c *canvas) texture() *texture {
	stride := c.width + 2
	t := &texture{c.width, c.height, make([]entry, stride*(c.height+2))}
	for y := range c.height {
		var run entry
		for x, p := range c.pix[y*c.width:][:c.width] {
			run.rg += uint64(p[0]) | uint64(p[1])<<32
			run.ba += uint64(p[2]) | uint64(p[3])<<32
			above := t.sums[y*stride+x+1]
			t.sums[(y+1)*stride+x+1] = entry{above.rg + run.rg, above.ba + run.ba}
		}
	}
	return t
}

// interval is a pixel's extent along one axis of a texture, cut to the texture; whole is its length before the cut.
type interval struct{ from, to, whole int }

// cover returns the interval of the given length round centre. It is at least a texel long, which makes
// magnification bilinear; where the texture ends inside it, the true length decides the coverage.
func cover(centre, length float64, size int) interval {
	mid, half := int(centre*texel), min(max(int(length*(texel/2)), 1), maxFootprint*texel/2)
	end := size * texel
	if half < texel/2 && mid >= half && mid <= end-half {
		mid, half = min(max(mid, texel/2), end-texel/2), texel/2
	}
	return interval{max(mid-half, 0), min(mid+half, end), 2 * half}
}

// sum adds up the colour in a box: red and green in one word, blue and alpha in the other.
func (t *texture) sum(across, down *interval) (rg, ba uint64) {
	stride := t.width + 2
	left, right := across.from>>fractionBits, across.to>>fractionBits
	fl, fr := uint64(across.from%texel), uint64(across.to%texel)
	ft, fb := uint64(down.from%texel), uint64(down.to%texel)
	top, bottom := down.from>>fractionBits*stride, down.to>>fractionBits*stride
	rows := [4]int{top, top + stride, bottom, bottom + stride}
	weights := [4]uint64{ft - texel, -ft, texel - fb, fb}
	for i, row := range &rows {
		l, r := t.sums[row+left:][:2], t.sums[row+right:][:2]
		rg += weights[i] * ((r[0].rg-l[0].rg)*texel + (r[1].rg-r[0].rg)*fr - (l[1].rg-l[0].rg)*fl)
		ba += weights[i] * ((r[0].ba-l[0].ba)*texel + (r[1].ba-r[0].ba)*fr - (l[1].ba-l[0].ba)*fl)
	}
	return rg, ba
}
