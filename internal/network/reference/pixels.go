package reference

import (
	"encoding/binary"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// colour is red, green and blue, or what opponent makes of them.
type colour [3]int32

// opponent returns four times the luma, the orange-blue and the green-purple difference of a colour.
func (c colour) opponent() colour {
	r, g, b := c[0], c[1], c[2]
	return colour{r + 2*g + b, 2 * (r - b), 2*g - r - b}
}

func white(f frame.Frame) int32 { return 1<<f.Format.Depth - 1 }

// pixel returns the colour at a position, mirrored into the picture.
func pixel(f frame.Frame, x, y int) (c colour) {
	samples := f.Row(0, frame.Mirror(y, f.Size.Y))[frame.Mirror(x, f.Size.X)*f.Format.PixelBytes():]
	for i := range c {
		if f.Format.Depth == 16 {
			c[i] = int32(binary.BigEndian.Uint16(samples[2*i:]))
		} else {
			c[i] = int32(samples[i])
		}
	}
	return c
}

// setPixel stores an opaque colour.
func setPixel(f frame.Frame, x, y int, c colour) {
	samples := f.Row(0, y)[x*f.Format.PixelBytes():]
	for i, v := range [4]int32{c[0], c[1], c[2], white(f)} {
		if f.Format.Depth == 16 {
			binary.BigEndian.PutUint16(samples[2*i:], uint16(v))
		} else {
			samples[i] = byte(v)
		}
	}
}

// gather makes the token at (x, y) from its pixels and a border of one, row by row, as opponent colours widened to 16
// bits. Each is given as its difference from the token's first pixel; that one, as a quarter of its difference from
// mid-grey.
func gather(l *model.Layer, token int, bias []float32, in frame.Frame, out tokens, x, y int) {
	widen, side := 0xffff/white(in), token+2
	first := pixel(in, token*x, token*y).opponent()
	midGrey := colour{1 << 17, 0, 0}
	var features []float32
	for i := range side * side {
		dx, dy := i%side-1, i/side-1
		for c, v := range pixel(in, token*x+dx, token*y+dy).opponent() {
			feature := float32(widen*(v-first[c])) * 0x1p-16
			if dx == 0 && dy == 0 {
				feature = float32(widen*v-midGrey[c]) * 0x1p-18
			}
			features = append(features, exact.Feature(feature))
		}
	}
	out.set(x, y, add(apply(&l.Linear, features), bias))
}

// catmullRom holds the taps, in 128ths, of the two output pixels of an input pixel along an axis, from 2 before it.
var catmullRom = [2][5]int32{{-3, 29, 111, -9, 0}, {0, -9, 111, 29, -3}}

// head makes the 2x2 output pixels of the input pixel at (x, y): a Catmull-Rom interpolation plus the network's
// correction. The matrix has a row for each pixel of the token, each output pixel of it and each opponent colour.
// Integers carry 12 fraction bits.
func head(l *model.Layer, token int, in tokens, src, dst frame.Frame, x, y int) {
	var interpolated [4]colour
	low := pixel(src, x, y).opponent()
	high := low
	for i := range 25 {
		p := pixel(src, x+i%5-2, y+i/5-2)
		for c, v := range p.opponent() {
			low[c], high[c] = min(low[c], v), max(high[c], v)
			for o := range interpolated {
				interpolated[o][c] += catmullRom[o%2][i%5] * catmullRom[o/2][i/5] * p[c]
			}
		}
	}
	sums := apply(&l.Linear, in.at(x/token, y/token))[12*(y%token*token+x%token):]
	for o, base := range interpolated {
		var d colour
		for c := range d {
			// A sum of 8 corrects by the whole range from black to white.
			fraction := min(max(int32(sums[3*o+c]/exact.SumStep)>>3, -1<<15), 1<<15)
			limit := (high[c] - low[c]) << 10
			d[c] = min(max(fraction*white(src)>>3, -limit), limit)
		}
		out := colour{d[0] + d[1] - d[2], d[0] + d[2], d[0] - d[1] - d[2]}
		for c := range out {
			out[c] = min(max((base[c]>>2+out[c]+1<<11)>>12, 0), white(src))
		}
		setPixel(dst, 2*x+o%2, 2*y+o/2, out)
	}
}
