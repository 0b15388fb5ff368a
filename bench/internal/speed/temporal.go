package speed

import (
	"context"

	"twofold/rr"
)

// Sequence is the part of [rr.Sequence] that is timed.
type Sequence interface {
	Upscale(ctx context.Context, dst rr.Frame, src rr.Rendered) error
	network
}

// Temporal is [Timer.Ours] for a temporal model. Two frames take turns: one that resets the history, and one that has
// history and is timed. So the CPU need only make two frames for all of them to be compared.
func (t *Timer) Temporal(ctx context.Context, s Sequence, m Model, height int) (Result, error) {
	frames := rendered(t.input(height))
	want, err := t.wantOfSequence(ctx, m, frames)
	if err != nil {
		return Result{}, err
	}
	dst := rr.NewFrame(rgba8, frames[0].Colour.Size.Mul(2))
	if s.Device().Kind != "cpu" {
		if err := t.wake(ctx, func() error { return s.Upscale(ctx, dst, frames[1]) }); err != nil {
			return Result{}, err
		}
	}
	timings, err := repeat(ctx, t.pace(), func() (rr.Timings, error) {
		if err := play(ctx, s, dst, frames); err != nil {
			return rr.Timings{}, err
		}
		return s.Timings(), compare(dst, want)
	})
	if err != nil {
		return Result{}, err
	}
	return t.result(ctx, s, m, frames[0].Colour.Size, timings, want)
}

// rendered returns two frames of a picture that zooms over a floor, so that history is read between its pixels.
func rendered(colour rr.Frame) []rr.Rendered {
	const zoom = 0.01
	size := colour.Size
	second := rr.Rendered{Colour: colour, Jitter: rr.Jitter(1)}
	for y := range size.Y {
		for x := range size.X {
			second.Motion = append(second.Motion, zoom*float32(size.X/2-x), zoom*float32(size.Y/2-y))
			second.Depth = append(second.Depth, float32(size.Y)/float32(y+1))
		}
	}
	first := second
	first.Jitter = rr.Jitter(0)
	first.Reset = true
	return []rr.Rendered{first, second}
}

// play leaves the last frame's result in dst.
func play(ctx context.Context, s Sequence, dst rr.Frame, frames []rr.Rendered) error {
	for _, f := range frames {
		clear(dst.Planes[0].Pix)
		if err := s.Upscale(ctx, dst, f); err != nil {
			return err
		}
	}
	return nil
}

func (t *Timer) wantOfSequence(ctx context.Context, m Model, frames []rr.Rendered) ([]byte, error) {
	return t.want(m, frames[0].Colour.Size, func(dst rr.Frame, onCPU rr.Options) error {
		s, err := rr.NewSequence(ctx, onCPU)
		if err != nil {
			return err
		}
		defer s.Close()
		return play(ctx, s, dst, frames)
	})
}
