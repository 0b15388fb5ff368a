package engine

import (
	"fmt"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

// CheckInput returns an ErrModel unless a model takes what it is to be given: a sequence, or else single frames.
func CheckInput(m *model.Model, sequence bool) error {
	switch {
	case m.Temporal && !sequence:
		return fmt.Errorf("%w: it is temporal, and needs a renderer's frames with motion, depth and jitter",
			ErrModel)
	case !m.Temporal && sequence:
		return fmt.Errorf("%w: it takes single frames, and a sequence needs a temporal model", ErrModel)
	}
	return nil
}

// checkRendered checks what a temporal model needs of a task whose frame has a valid shape.
func (t *Task) checkRendered() error {
	size := t.Src.Size
	if max(size.X, size.Y) > plan.MaxTemporalSide || size.X*size.Y > plan.MaxTemporalPixels {
		return fmt.Errorf("%w: %dx%d pixels; a temporal model takes up to %d, and %d along a side",
			frame.ErrTooLarge, size.X, size.Y, plan.MaxTemporalPixels, plan.MaxTemporalSide)
	}
	inPixel := func(jitter float32) bool { return max(jitter, -jitter) <= model.MaxJitter } // false for NaN
	switch count := size.X * size.Y; {
	case t.Wrap:
		return fmt.Errorf("%w: a temporal model cannot wrap edges", ErrOption)
	case t.Src.Format.Layout != frame.RGBA:
		return fmt.Errorf("%w: a temporal model takes RGBA, and not YCbCr", frame.ErrInvalid)
	case len(t.Motion) != 2*count || len(t.Depth) != count:
		return fmt.Errorf("%w: %dx%d pixels need %d values of motion and %d of depth, and have %d and %d",
			frame.ErrInvalid, size.X, size.Y, 2*count, count, len(t.Motion), len(t.Depth))
	case !inPixel(t.Jitter[0]) || !inPixel(t.Jitter[1]):
		return fmt.Errorf("%w: the jitter is %v, and must be within ±%v input pixels",
			frame.ErrInvalid, t.Jitter, model.MaxJitter)
	}
	return nil
}
