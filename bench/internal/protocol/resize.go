package protocol

import (
	"image"
	"math"

	"twofold/internal/pixels/frame"
)

// filter is a resampling kernel and the distance at which it ends.
type filter struct {
	radius float64
	at     func(distance float64) float64
}

var (
	box      = filter{0.5, func(float64) float64 { return 1 }}
	triangle = filter{1, func(d float64) float64 { return 1 - d }}
	// cubic is Keys's with a = -0.5, as in MATLAB's imresize.
	cubic = filter{2, func(d float64) float64 {
		if d < 1 {
			return (1.5*d-2.5)*d*d + 1
		}
		return ((-0.5*d+2.5)*d-4)*d + 2
	}}
	lanczos = filter{3, func(d float64) float64 { return sinc(d) * sinc(d/3) }}
)

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// widened returns the filter at twice its width, which makes a halving antialiased.
func (f filter) widened() filter {
	return filter{2 * f.radius, func(d float64) float64 { return f.at(d / 2) }}
}

type tap struct {
	index  int
	weight float64
}

// taps returns the weighted source samples of each of the to samples. Edges mirror.
func (f filter) taps(from, to int) [][]tap {
	all := make([][]tap, to)
	for i := range all {
		centre := (float64(i)+0.5)*float64(from)/float64(to) - 0.5
		var total float64
		for j := math.Ceil(centre - f.radius); j <= centre+f.radius; j++ {
			weight := f.at(math.Abs(j - centre))
			all[i] = append(all[i], tap{frame.Mirror(int(j), from), weight})
			total += weight
		}
		for k := range all[i] {
			all[i][k].weight /= total
		}
	}
	return all
}

// transfer maps 8-bit levels to the values that are filtered, and those back to unrounded levels.
type transfer struct{ decode, encode func(float64) float64 }

var (
	asStored = transfer{func(v float64) float64 { return v }, func(v float64) float64 { return v }}
	// linearLight undoes the sRGB curve.
	linearLight = transfer{
		func(v float64) float64 {
			v /= 255
			if v > 0.04045 {
				return math.Pow((v+0.055)/1.055, 2.4)
			}
			return v / 12.92
		},
		func(v float64) float64 {
			if v > 0.0031308 {
				return 255 * (1.055*math.Pow(v, 1/2.4) - 0.055)
			}
			return 255 * 12.92 * v
		},
	}
)

// resize filters each way in floating point and rounds once. It shares no code with the product that it judges.
func resize(src *image.NRGBA, size image.Point, f filter, t transfer) *image.NRGBA {
	var values [256]float64
	for level := range values {
		values[level] = t.decode(float64(level))
	}
	dst := image.NewNRGBA(image.Rectangle{Max: size})
	columns := f.taps(src.Rect.Dx(), size.X)
	between := make([]float64, 4*src.Rect.Dx()) // one row that is filtered down, and not yet across
	for y, rows := range f.taps(src.Rect.Dy(), size.Y) {
		clear(between)
		for _, r := range rows {
			for i, level := range Row(src, r.index) {
				between[i] += r.weight * values[level]
			}
		}
		out := Row(dst, y)
		for x, taps := range columns {
			var r, g, b float64
			for _, c := range taps {
				p := between[4*c.index:][:3]
				r, g, b = r+c.weight*p[0], g+c.weight*p[1], b+c.weight*p[2]
			}
			copy(out[4*x:], []byte{Level(t.encode(r)), Level(t.encode(g)), Level(t.encode(b)), 255})
		}
	}
	return dst
}

// Level rounds to 8 bits, halves upwards as MATLAB does.
func Level(v float64) uint8 { return uint8(min(max(int(v+0.5), 0), 255)) }

// Bicubic doubles a picture as MATLAB's imresize does.
func Bicubic(src *image.NRGBA) *image.NRGBA {
	return resize(src, src.Rect.Size().Mul(2), cubic, asStored)
}

// Lanczos doubles a picture with three lobes.
func Lanczos(src *image.NRGBA) *image.NRGBA {
	return resize(src, src.Rect.Size().Mul(2), lanczos, asStored)
}
