package metadata

import (
	"image"
	"math"
)

// Orientation is EXIF's number, 1 to 8, for how stored pixels are to be shown. Any other value leaves them as they are.
type Orientation int

// Upright is the orientation of pixels that are shown as they are stored.
const Upright Orientation = 1

// Steps returns how to show the pixels: reverse each row, reverse each column, and then swap rows and columns.
func (o Orientation) Steps() (flipX, flipY, transpose bool) {
	flipX = o == 2 || o == 3 || o == 7 || o == 8
	flipY = o == 3 || o == 4 || o == 6 || o == 7
	return flipX, flipY, o.transposes()
}

// orientationOf is the reverse of Steps.
func orientationOf(flipX, flipY, transpose bool) Orientation {
	for o := Upright; ; o++ {
		if x, y, t := o.Steps(); x == flipX && y == flipY && t == transpose {
			return o
		}
	}
}

// ThenTransposed returns the orientation that also swaps the rows and columns of what o shows.
func (o Orientation) ThenTransposed() Orientation {
	flipX, flipY, transpose := o.Steps()
	return orientationOf(flipX, flipY, !transpose)
}

// ThenFlipped returns the orientation that also swaps the top and bottom of what o shows, or else its sides.
func (o Orientation) ThenFlipped(sides bool) Orientation {
	flipX, flipY, transpose := o.Steps()
	if sides != transpose {
		return orientationOf(!flipX, flipY, transpose)
	}
	return orientationOf(flipX, !flipY, transpose)
}

// Turns reports whether the pixels are shown in another way than they are stored.
func (o Orientation) Turns() bool { return o >= 2 && o <= 8 }

func (o Orientation) transposes() bool { return o >= 5 && o <= 8 }

// Size turns a stored size into the upright one, or back.
func (o Orientation) Size(size image.Point) image.Point {
	if o.transposes() {
		return image.Pt(size.Y, size.X)
	}
	return size
}

// factors returns how much longer the upright sides have become. If only rounding sets them apart, they are the same.
func (c Change) factors() (x, y float64) {
	x, y = float64(c.To.X)/float64(c.From.X), float64(c.To.Y)/float64(c.From.Y)
	skew := c.From.X*c.To.Y - c.From.Y*c.To.X
	switch {
	case max(skew, -skew) > max(c.From.X, c.From.Y):
		return x, y
	case c.From.X > c.From.Y:
		return x, x
	}
	return y, y
}

// length returns what has become of a width and a height that were measured in stored pixels.
func (c Change) length(stored image.Point) image.Point {
	upright := c.Orientation.Size(stored)
	return image.Pt(upright.X*c.To.X/c.From.X, upright.Y*c.To.Y/c.From.Y)
}

// point returns where a stored point now lies.
func (c Change) point(p image.Point) image.Point {
	stored := c.Orientation.Size(c.From)
	flipX, flipY, _ := c.Orientation.Steps()
	if flipX {
		p.X = max(stored.X-1-p.X, 0)
	}
	if flipY {
		p.Y = max(stored.Y-1-p.Y, 0)
	}
	return c.length(p)
}

// Resolution is the number of pixels to the inch. The zero value stands for square pixels of no stated size.
type Resolution struct {
	X, Y float64
	// Relative says that X and Y have no unit, so that they give only the pixels' shape.
	Relative bool
}

// The lengths in which formats count pixels, in inches.
const (
	NoUnit     = 0.0
	Inch       = 1.0
	Centimetre = 1 / 2.54
	Metre      = 100 / 2.54
)

// PixelsPer returns the resolution of so many pixels to a unit. Values that make no sense give the zero value.
func PixelsPer(unit, x, y float64) Resolution {
	const most = 1 << 32
	switch {
	case !(x > 0 && y > 0 && x < most && y < most && x/y < 100 && y/x < 100):
		return Resolution{}
	case unit == NoUnit:
		return Resolution{X: x, Y: y, Relative: true}.shapeOnly()
	}
	perInch := func(count float64) float64 {
		// 300 to the inch is stored as 11811 to the metre.
		if whole := math.Round(count / unit); unit == Metre && whole > 0 && math.Abs(whole*unit-count) < 1 {
			return whole
		}
		return count / unit
	}
	return Resolution{X: perInch(x), Y: perInch(y)}
}

// Known reports whether r says anything.
func (r Resolution) Known() bool { return r.X > 0 }

// Absolute reports whether r gives the printed size.
func (r Resolution) Absolute() bool { return r.Known() && !r.Relative }

// Or returns r, unless other says more. Programs write 72 to the inch when they know nothing.
func (r Resolution) Or(other Resolution) Resolution {
	if !r.Known() || other.Absolute() && (r.Relative || r == Resolution{X: 72, Y: 72}) {
		return other
	}
	return r
}

// Shape returns a pixel's width and height as small whole numbers.
func (r Resolution) Shape() image.Point {
	if !r.Known() {
		return image.Pt(1, 1)
	}
	const longest, tolerance = 200, 0.001
	width := r.Y / r.X
	height := 1.0
	for height < longest && math.Abs(math.Round(width*height)/height/width-1) > tolerance {
		height++
	}
	return image.Pt(int(min(max(math.Round(width*height), 1), math.MaxUint16)), int(height))
}

// Square reports whether the pixels are as wide as they are high.
func (r Resolution) Square() bool { return r.Shape() == image.Pt(1, 1) }

func (r Resolution) shapeOnly() Resolution {
	if r.Square() {
		return Resolution{}
	}
	shape := r.Shape()
	return Resolution{X: float64(shape.Y), Y: float64(shape.X), Relative: true}
}

// Upright returns the resolution of stored pixels once they have been turned.
func (r Resolution) Upright(o Orientation) Resolution {
	if o.transposes() {
		r.X, r.Y = r.Y, r.X
	}
	return r
}

// after returns the resolution at which the changed picture is printed as large as before.
func (r Resolution) after(c Change) Resolution {
	wasSquare := r.Square()
	x, y := c.factors()
	r = r.Upright(c.Orientation)
	r.X, r.Y = r.X*x, r.Y*y
	// A picture that was resized to make its pixels square misses that by the rounding of its sides.
	if !wasSquare && math.Abs(r.X/r.Y-1)*float64(min(c.To.X, c.To.Y)) <= 1 {
		r.Y = r.X
	}
	if r.Relative {
		return r.shapeOnly()
	}
	return r
}
