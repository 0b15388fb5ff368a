package plan

import (
	"slices"

	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// How many input pixels beyond its own each of these stages reads.
const (
	unpackBorder = 4
	gatherBorder = 1
	headBorder   = 2
	packBorder   = 2
)

// span is the range [lo, hi) along one axis.
type span struct{ lo, hi int }

// grown returns the cells of [0, n) that are read when s is read with a border, mirrored at the edges.
func (s span) grown(border, n int) span {
	lo, hi := s.lo-border, s.hi+border
	return span{max(0, min(lo, 2*n-hi)), min(n, max(hi, -lo))}
}

// snapped returns s widened to a grid with the given step, whose lines are moved back by shift.
func (s span) snapped(step, shift int) span {
	return span{(s.lo+shift)/step*step - shift, roundUp(s.hi+shift, step) - shift}
}

// Grid returns the step of tile origins in pixels. It keeps every window of a tile where the whole frame has it.
func Grid(m *model.Model) int { return model.Window * m.Token << m.Levels() }

// Margin returns how many pixels around a part of an RGBA frame can affect that part, if it starts on the grid and is
// far from the frame's edges. It is a multiple of Grid.
func Margin(m *model.Model) int {
	grid := Grid(m)
	middle := grid * (model.MaxLayers + 2) * 2
	s := reach(m, frame.RGBA8, span{middle, middle + grid}, 2*middle)
	return max(middle-s.lo, s.hi-middle-grid)
}

// reach returns the input pixels that the output over the input pixels s depends on, along an axis of n pixels. It is
// widened to the grid.
func reach(m *model.Model, format frame.Format, s span, n int) span {
	if format.Layout != frame.RGBA {
		s = s.grown(packBorder, n)
	}
	head := s.grown(headBorder, n)
	// The walk goes from the head back to the gather. In between, s counts tokens, each side pixels long.
	side := m.Token
	for _, l := range slices.Backward(m.Layers) {
		tokens := roundUp(n, side) / side
		switch l.Kind {
		case model.Head:
			s = span{s.lo / side, roundUp(s.hi, side) / side}
		case model.Block:
			s = s.snapped(model.Window, l.Shift).grown(1, tokens)
		case model.Expand:
			s = span{s.lo / 2, (s.hi + 1) / 2}
			side *= 2
		case model.Merge:
			side /= 2
			s = span{2 * s.lo, 2 * s.hi}.grown(0, roundUp(n, side)/side)
		case model.Gather:
			s = span{side * s.lo, side * s.hi}.grown(gatherBorder, n)
		}
	}
	s = span{min(s.lo, head.lo), max(s.hi, head.hi)}
	if format.Layout != frame.RGBA {
		s = s.grown(unpackBorder, n)
	}
	s = s.snapped(Grid(m), 0)
	return span{s.lo, min(s.hi, n)}
}
