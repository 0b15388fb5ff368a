package reference

import (
	"image"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// tokens is a grid of tokens in the arena.
type tokens struct {
	codes  []byte
	size   image.Point
	format exact.Format
}

// at returns the token at a position, mirrored into the grid.
func (t tokens) at(x, y int) []float32 {
	codes := t.codes[(frame.Mirror(y, t.size.Y)*t.size.X+frame.Mirror(x, t.size.X))*model.Channels:]
	values := make([]float32, model.Channels)
	for c := range values {
		values[c] = t.format.Load(codes[c])
	}
	return values
}

// patch returns the tokens of a square, row by row, as one vector.
func (t tokens) patch(x, y, side int) []float32 {
	values := make([]float32, 0, side*side*model.Channels)
	for i := range side * side {
		values = append(values, t.at(x+i%side, y+i/side)...)
	}
	return values
}

// set rounds sums to FP8 and stores them as the token at a position, unless that is outside the grid.
func (t tokens) set(x, y int, sums []float32) {
	if !image.Pt(x, y).In(image.Rectangle{Max: t.size}) {
		return
	}
	for c, sum := range sums {
		t.codes[(y*t.size.X+x)*model.Channels+c] = t.format.Store(t.format.Q8(sum))
	}
}

// apply returns a matrix times a vector, plus the bias. Every sum is exact, so neither order nor fusing matters.
func apply(m *model.Matrix, x []float32) []float32 {
	sums := make([]float32, m.Rows)
	for r := range sums {
		sums[r] = m.Bias[r] + dot(m.Row(r), x)
	}
	return sums
}

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// add adds b to a, and returns a.
func add(a, b []float32) []float32 {
	for i := range a {
		a[i] += b[i]
	}
	return a
}

// each replaces every value by f of it, and returns the values.
func each(values []float32, f func(float32) float32) []float32 {
	for i, v := range values {
		values[i] = f(v)
	}
	return values
}
