package cli

import (
	"fmt"
	"image"
	"math"
	"math/big"
	"regexp"
	"strconv"

	"twofold/internal/media/imagefile"
)

const maxScale = 8

// squarePixels is the shape of most pixels: as wide as they are high.
var squarePixels = image.Pt(1, 1)

// sizing is --scale, --size, --fit and --max-pixels.
type sizing struct {
	scale     *big.Rat    // exact, so that 1.1 times 5 rounds alike everywhere
	size      image.Point // from --size; a side that was left out is 0
	box       image.Point // from --fit; 0 without it
	maxPixels int64
}

var (
	scalePattern = regexp.MustCompile(`^[1-9]\d{0,8}([./]\d{1,9})?$`)
	sizePattern  = regexp.MustCompile(`^([1-9]\d{0,8})?[xX]([1-9]\d{0,8})?$`)
)

func parseSizing(raw *spelled) (sizing, error) {
	s := sizing{
		scale:     parseScale(raw.scale),
		size:      parseSides(raw.size),
		box:       parseSides(raw.fit),
		maxPixels: raw.maxPixels,
	}
	switch {
	case s.scale == nil:
		return s, usagef("--scale %q: give a number from 1 to %d, such as 4, 1.5 or 4/3", raw.scale, maxScale)
	case raw.size != "" && s.size == image.Point{}:
		return s, usagef("--size %q: give 1920x1080, 1920x or x1080", raw.size)
	case raw.fit != "" && (s.box.X == 0 || s.box.Y == 0):
		return s, usagef("--fit %q: give a width and a height, such as 1920x1080", raw.fit)
	}
	return s, nil
}

// parseScale returns nil for text that is no scale from 1 to maxScale.
func parseScale(text string) *big.Rat {
	if !scalePattern.MatchString(text) {
		return nil
	}
	scale, ok := new(big.Rat).SetString(text)
	if !ok || scale.Cmp(fraction(1, 1)) < 0 || scale.Cmp(fraction(maxScale, 1)) > 0 {
		return nil
	}
	return scale
}

// parseSides reads WxH. A side that is left out is 0, and so are both if the text has another form.
func parseSides(text string) (sides image.Point) {
	if match := sizePattern.FindStringSubmatch(text); match != nil {
		sides.X, _ = strconv.Atoi(match[1])
		sides.Y, _ = strconv.Atoi(match[2])
	}
	return sides
}

// String names all that decides an output's size.
func (s sizing) String() string {
	return fmt.Sprintf("scale %v, size %v, fit %v", s.scale, s.size, s.box)
}

// fits reports whether --fit was given. Its results have square pixels.
func (s sizing) fits() bool { return s.box != image.Point{} }

// apply returns the output's size for an input whose pixels are shape.X wide for each shape.Y that they are high.
// Only --fit looks at the shape; the other flags count stored pixels.
func (s sizing) apply(in, shape image.Point) image.Point {
	width, height := fraction(in.X, 1), fraction(in.Y, 1)
	factor := s.scale
	switch {
	case s.fits():
		width.Mul(width, fraction(shape.X, shape.Y))
		factor = new(big.Rat).Quo(fraction(s.box.X, 1), width)
		if byHeight := fraction(s.box.Y, in.Y); byHeight.Cmp(factor) < 0 {
			factor = byHeight
		}
	case s.size.X > 0 && s.size.Y > 0:
		return s.size
	case s.size.X > 0:
		factor = fraction(s.size.X, in.X)
	case s.size.Y > 0:
		factor = fraction(s.size.Y, in.Y)
	}
	return image.Pt(nearestSide(width.Mul(width, factor)), nearestSide(height.Mul(height, factor)))
}

func fraction(numerator, denominator int) *big.Rat {
	return big.NewRat(int64(numerator), int64(denominator))
}

// nearestSide rounds a length to a whole number of pixels, of which there is at least one.
func nearestSide(length *big.Rat) int {
	exact, _ := length.Float64()
	return int(min(max(math.Round(exact), 1), math.MaxInt32))
}

// check holds frames of an output size against --max-pixels.
func (s sizing) check(in, out image.Point, frames int) error {
	if imagefile.CheckPixels(out, frames, s.maxPixels) != nil {
		return fmt.Errorf("%w to %dx%d", imagefile.CheckPixels(in, frames, 0), out.X, out.Y)
	}
	return nil
}

// maxInput returns the most input pixels that could stay within the limit.
func (s sizing) maxInput() int64 {
	if s.fits() || s.size != (image.Point{}) {
		return s.maxPixels
	}
	whole := s.scale.Num().Int64() / s.scale.Denom().Int64()
	return s.maxPixels / (whole * whole)
}

// held returns about how many pixels are in memory while a picture is enlarged: it is doubled until it is large
// enough, and then reduced.
func (s sizing) held(in image.Point) float64 {
	area := func(size image.Point) float64 { return float64(size.X) * float64(size.Y) }
	out, doubled := s.apply(in, squarePixels), in
	for doubled.X < out.X || doubled.Y < out.Y {
		doubled = image.Pt(min(doubled.X, out.X), min(doubled.Y, out.Y)).Mul(2)
	}
	if doubled == out {
		return area(in) + area(out)
	}
	return area(in) + area(doubled) + area(out)
}
