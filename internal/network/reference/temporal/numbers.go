// Package temporal defines the integer arithmetic around a temporal model's blocks, which docs/temporal-arithmetic.md
// explains. Each stage is a method of Frame that does one input pixel. No value needs more than 32 bits.
package temporal

import "math"

const (
	white = 32767 // Luma runs from 0 to this, and each colour difference half as far to either side.
	level = 128   // about one 8-bit level
	pixel = 256   // one output pixel, in positions and motion
	one   = 4096  // in taps, shares and memory

	noHistory  = 16384 // a doubt of 1. Stored doubts are at most three quarters of it.
	leastDoubt = 512   // at which history is at rest, so that no bias can add up without end

	wild = 1<<21 - 1 // Motion this long leads to no history.
)

// The planes of history. Samples have the first three.
const (
	luma = iota
	orange
	green
	doubt
	memory
	planes

	colours = doubt
)

// colour is luma, orange and green.
type colour [colours]int

// shrink divides by 2^bits, and rounds halves up.
func shrink(value, bits int) int { return (value + 1<<(bits-1)) >> bits }

// times multiplies by a share.
func times(value, share int) int { return shrink(value*share, 12) }

func clamp(value, low, high int) int { return min(max(value, low), high) }

func abs(value int) int { return max(value, -value) }

func clampColour(plane, value int) int {
	if plane == luma {
		return clamp(value, 0, white)
	}
	return clamp(value, -(white+1)/2, white/2)
}

// steps turns input pixels into positions. The product is exact.
func steps(pixels float32) float64 { return float64(pixels) * (2 * pixel) }

func round(value float64) int { return int(math.RoundToEven(value)) }

// span is the range of some values.
type span struct{ low, high int }

func (s span) size() int { return s.high - s.low }

// beyond returns how far a value lies outside.
func (s span) beyond(value int) int { return max(0, s.low-value, value-s.high) }

// plane gives a value for each position.
type plane func(x, y int) int

// spanOf returns the range of the square that starts at (left, top).
func (p plane) spanOf(left, top, side int) span {
	s := span{white, -white}
	for i := range side * side {
		value := p(left+i%side, top+i/side)
		s = span{min(s.low, value), max(s.high, value)}
	}
	return s
}
