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

// sizing is --scale, --size and --max-pixels.
type sizing struct {
	scale         *big.Rat // exact, so that 1.1 times 5 rounds alike everywhere
	width, height int      // from --size; 0 where it was left out
	maxPixels     int64
}

var (
	scalePattern = regexp.MustCompile(`^[1-9]\d{0,8}([./]\d{1,9})?$`)
	sizePattern  = regexp.MustCompile(`^([1-9]\d{0,8})?[xX]([1-9]\d{0,8})?$`)
)

func parseSizing(scale, size string, maxPixels int64) (sizing, error) {
	s := sizing{scale: new(big.Rat), maxPixels: maxPixels}
	valid := scalePattern.MatchString(scale)
	if valid {
		_, valid = s.scale.SetString(scale)
	}
	if !valid || s.scale.Cmp(big.NewRat(1, 1)) < 0 || s.scale.Cmp(big.NewRat(maxScale, 1)) > 0 {
		return s, usagef("--scale %q: give a number from 1 to %d, such as 4, 1.5 or 4/3", scale, maxScale)
	}
	if size != "" {
		sides := sizePattern.FindStringSubmatch(size)
		if len(size) == 1 || sides == nil {
			return s, usagef("--size %q: give 1920x1080, 1920x or x1080", size)
		}
		s.width, _ = strconv.Atoi(sides[1])
		s.height, _ = strconv.Atoi(sides[2])
	}
	return s, nil
}

// apply returns the output size for an input.
func (s sizing) apply(in image.Point) image.Point {
	factor := s.scale
	switch {
	case s.width > 0 && s.height > 0:
		return image.Pt(s.width, s.height)
	case s.width > 0:
		factor = big.NewRat(int64(s.width), int64(in.X))
	case s.height > 0:
		factor = big.NewRat(int64(s.height), int64(in.Y))
	}
	times := func(side int) int {
		exact, _ := new(big.Rat).Mul(factor, big.NewRat(int64(side), 1)).Float64()
		return int(min(max(math.Round(exact), 1), math.MaxInt32))
	}
	return image.Pt(times(in.X), times(in.Y))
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
	if s.width > 0 || s.height > 0 {
		return s.maxPixels
	}
	whole := s.scale.Num().Int64() / s.scale.Denom().Int64()
	return s.maxPixels / (whole * whole)
}

// held returns about how many pixels are in memory while a picture is enlarged: it
// is doubled until it is large enough, and then reduced.
func (s sizing) held(in image.Point) float64 {
	area := func(size image.Point) float64 { return float64(size.X) * float64(size.Y) }
	out, doubled := s.apply(in), in
	for doubled.X < out.X || doubled.Y < out.Y {
		doubled = image.Pt(min(doubled.X, out.X), min(doubled.Y, out.Y)).Mul(2)
	}
	if doubled == out {
		return area(in) + area(out)
	}
	return area(in) + area(doubled) + area(out)
}
