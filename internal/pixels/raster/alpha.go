package raster

import (
	"bytes"
	"image"
	"iter"
)

// Opaque reports whether no pixel is at all transparent.
func (r Raster) Opaque() bool {
	if r.Channels == 1 {
		return true
	}
	white := r.White()
	for y := range r.Size.Y {
		row := r.Row(y)
		for x := range r.Size.X {
			if Get(row, 4*x+Alpha, r.Bytes) != white {
				return false
			}
		}
	}
	return true
}

func (r *Raster) sample(p image.Point, channel int) int {
	return Get(r.Pix[p.Y*r.Stride:], 4*p.X+channel, r.Bytes)
}

func (r *Raster) setSample(p image.Point, channel, v int) {
	Set(r.Pix[p.Y*r.Stride:], 4*p.X+channel, r.Bytes, v)
}

// around returns the 3x3 pixels around p. Beyond an edge they repeat it or, with wrap, come from the opposite one.
func (r *Raster) around(p image.Point, wrap bool) (all [9]image.Point) {
	line := func(i, n int) [3]int {
		if wrap {
			return [3]int{(i + n - 1) % n, i, (i + 1) % n}
		}
		return [3]int{max(i-1, 0), i, min(i+1, n-1)}
	}
	xs, ys := line(p.X, r.Size.X), line(p.Y, r.Size.Y)
	for i := range all {
		all[i] = image.Pt(xs[i%3], ys[i/3])
	}
	return all
}

// bleedRings is how far colour is carried under clear pixels. Interpolation reads up to 4 pixels beyond what is
// visible; the rest keeps the black beyond out of the network's closer view.
const bleedRings = 12

// Visible returns r with no trace of what hides under its clear pixels. Unless r is shared, it is changed in place.
func (r Raster) Visible(shared, wrap bool) Raster {
	if r.Opaque() {
		return r
	}
	if shared {
		r = r.Clone()
	}
	r.bleed(wrap)
	return r
}

// bleed replaces whatever hides under clear pixels by the visible colours nearby, ring by ring, and further out by
// black.
func (r Raster) bleed(wrap bool) {
	const far = 255
	rings := make([]byte, r.Size.X*r.Size.Y) // for each pixel, its distance from a visible one
	for y := range r.Size.Y {
		row := r.Row(y)
		for x := range r.Size.X {
			if Get(row, 4*x+Alpha, r.Bytes) == 0 {
				rings[y*r.Size.X+x] = far
				clear(row[x*r.PixelBytes():][:r.PixelBytes()])
			}
		}
	}
	for ring := range byte(bleedRings) {
		for i := range places(rings, ring) {
			for _, p := range r.around(image.Pt(i%r.Size.X, i/r.Size.X), wrap) {
				if distance := &rings[p.Y*r.Size.X+p.X]; *distance == far {
					*distance = ring + 1
					r.blend(p, rings, wrap)
				}
			}
		}
	}
}

// places yields each index at which data holds value.
func places(data []byte, value byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; ; i++ {
			skipped := bytes.IndexByte(data[i:], value)
			i += skipped
			if skipped < 0 || !yield(i) {
				return
			}
		}
	}
}

// blend gives a pixel the mean colour of its neighbours in inner rings, weighted by their opacity.
func (r *Raster) blend(p image.Point, rings []byte, wrap bool) {
	var sums [3]int
	total := 0
	for _, q := range r.around(p, wrap) {
		if rings[q.Y*r.Size.X+q.X] < rings[p.Y*r.Size.X+p.X] {
			weight := max(r.sample(q, Alpha), 1)
			for c := range sums {
				sums[c] += weight * r.sample(q, c)
			}
			total += weight
		}
	}
	for c, sum := range sums {
		r.setSample(p, c, (sum+total/2)/total)
	}
}

// Settle makes r, which is src at twice the size, exactly clear or opaque wherever all of 3x3 pixels of src are. It
// removes the faint ripple that a sharp edge leaves two pixels away.
func (r Raster) Settle(src Raster, wrap bool) {
	white := src.White()
	EachRow(r.Size.Y, func(y int) {
		from, to := src.Row(y/2), r.Row(y)
		for x := range r.Size.X {
			want := Get(from, 4*(x/2)+Alpha, r.Bytes)
			ripples := (want == 0 || want == white) && Get(to, 4*x+Alpha, r.Bytes) != want
			if ripples && src.isLevel(image.Pt(x/2, y/2), wrap) {
				Set(to, 4*x+Alpha, r.Bytes, want)
			}
		}
	})
}

// isLevel reports whether the pixels around p are all as opaque as p.
func (r *Raster) isLevel(p image.Point, wrap bool) bool {
	for _, q := range r.around(p, wrap) {
		if r.sample(q, Alpha) != r.sample(p, Alpha) {
			return false
		}
	}
	return true
}
