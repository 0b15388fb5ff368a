package video

import (
	"image"
	"math"

	"twofold/internal/media/video/ratio"
)

// canvas returns the smallest picture that holds frames of all these looks at their displayed shape. It has the pixels
// and the colour of the first.
func canvas(looks []look) look {
	c := looks[0]
	for _, l := range looks[1:] {
		width := int(math.Round(float64(l.Size.X) * l.Aspect.Float() / c.Aspect.Float()))
		if float64(width) > float64(c.Size.X)*(1+sameShape) || l.Size.X > c.Size.X {
			c.Size.X = max(c.Size.X, width)
		}
		c.Size.Y = max(c.Size.Y, l.Size.Y)
	}
	return c
}

// sameShape is the share by which two shapes may differ through rounding, as 854x480 and 1280x720 do.
const sameShape = 0.01

// resized returns the look at another size. If that stretches it by more than rounding, its pixels make up for that.
func (l look) resized(size image.Point) look {
	from := l.Size
	if skew := from.X*size.Y - from.Y*size.X; max(skew, -skew) > max(from.X, from.Y) {
		l.Aspect = l.Aspect.Times(from.X*size.Y, from.Y*size.X)
	}
	l.Size = size
	return l
}

// shape returns the displayed width over the height.
func (l look) shape() float64 { return ratio.New(l.Size.X, l.Size.Y).Float() * l.Aspect.Float() }

// placeIn returns where a frame goes in an output of a size that shows the canvas: as large as fits, in the middle.
// The corners are even, so that they do not split chroma samples.
func (l look) placeIn(canvas look, size image.Point) image.Rectangle {
	even := func(length float64) int { return max(2*int(math.Round(length/2)), 2) }
	inner := size
	switch wider := l.shape() / canvas.shape(); {
	case wider > 1+sameShape:
		inner.Y = min(even(float64(size.Y)/wider), size.Y)
	case wider < 1-sameShape:
		inner.X = min(even(float64(size.X)*wider), size.X)
	}
	corner := size.Sub(inner).Div(4).Mul(2)
	return image.Rectangle{corner, corner.Add(inner)}
}
