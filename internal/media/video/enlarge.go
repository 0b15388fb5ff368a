package video

import (
	"context"
	"image"
	"io"
	"slices"

	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/resample"
	"twofold/rr"
)

// maxStretch is the most by which a doubled frame is stretched. Beyond it the network doubles again, which costs four
// times what the doubling before did. It allows for a wide DVD's 720 columns becoming 1920.
const maxStretch = 1.36

// route lists the sizes that a frame passes through, from its own to the target. Each is either twice the one before,
// and made by the network, or resampled. A network that restores sees even a frame that is large enough.
func route(from, target image.Point, restores bool) []image.Point {
	sizes := []image.Point{from}
	if restores && target.X <= from.X && target.Y <= from.Y {
		return append(sizes, from.Mul(2), target)
	}
	reach := 1.0
	for size := from; float64(size.X)*reach < float64(target.X) || float64(size.Y)*reach < float64(target.Y); {
		// An axis that is long enough is cut back at once, so that it does not keep doubling for the other's sake.
		if fitted := image.Pt(min(size.X, target.X), min(size.Y, target.Y)); fitted != size {
			size = fitted
		} else {
			size, reach = size.Mul(2), maxStretch
		}
		sizes = append(sizes, size)
	}
	if sizes[len(sizes)-1] != target {
		sizes = append(sizes, target)
	}
	return sizes
}

// enlarger brings frames of one size to their place in the output.
type enlarger struct {
	upscaler *rr.Upscaler
	format   frame.Format
	sizes    []image.Point
	// streamed is the step of the last doubling, or -1. That is most of the work, and has several frames in flight.
	// The steps before it count as reading, and the one after it as writing.
	streamed int
	early    []frame.Frame      // the input of each step before that
	planars  []*resample.Planar // for each step; nil for a doubling
	output   frame.Frame        // with its black bars; unused if the last doubling fills it
	place    image.Rectangle
}

// newEnlarger prepares for frames of a look.
func (r *run) newEnlarger(l look) *enlarger {
	format, size := r.output.Colour.format(r.samples()), r.output.Size
	e := &enlarger{upscaler: r.Upscaler, format: format, streamed: -1, place: l.placeIn(r.canvas, size)}
	e.sizes = route(l.Size, e.place.Size(), r.Upscaler.HasStrength())
	for step, to := range e.sizes[1:] {
		var planar *resample.Planar
		if to == e.sizes[step].Mul(2) {
			e.streamed = step
		} else {
			planar = resample.NewPlanar(format, e.sizes[step], to, r.Wrap)
		}
		e.planars = append(e.planars, planar)
	}
	for step := range e.streamed {
		e.early = append(e.early, rr.NewFrame(format, e.sizes[step]))
	}
	if e.sizes[e.streamed+1] != size {
		e.output = blackFrame(format, size)
	}
	return e
}

// run calls read until that returns io.EOF, and write with each result. The two overlap.
func (e *enlarger) run(ctx context.Context, read, write func(frame.Frame) error) error {
	finish := func(src frame.Frame) error { return write(e.finish(src)) }
	if e.streamed >= 0 {
		prepare := func(dst frame.Frame) error { return e.prepare(ctx, dst, read) }
		return e.upscaler.Stream(ctx, e.format, e.sizes[e.streamed], prepare, finish)
	}
	f := rr.NewFrame(e.format, e.sizes[0])
	for ctx.Err() == nil {
		if err := read(f); err != nil {
			return unlessEnd(err)
		}
		if err := finish(f); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// prepare fills dst with the input of the last doubling.
func (e *enlarger) prepare(ctx context.Context, dst frame.Frame, read func(frame.Frame) error) error {
	frameAt := func(step int) frame.Frame {
		if step == e.streamed {
			return dst
		}
		return e.early[step]
	}
	err := read(frameAt(0))
	for step := 0; step < e.streamed && err == nil; step++ {
		if planar := e.planars[step]; planar != nil {
			planar.Resize(frameAt(step+1), frameAt(step))
		} else {
			err = e.upscaler.UpscaleFrame(ctx, frameAt(step+1), frameAt(step))
		}
	}
	return err
}

// finish takes what comes after the last doubling to the output frame.
func (e *enlarger) finish(src frame.Frame) frame.Frame {
	switch rest := e.planars[e.streamed+1:]; {
	case len(rest) > 0:
		rest[0].Resize(e.output.Sub(e.place), src)
	case e.output.Size != image.Point{}:
		frame.Copy(e.output.Sub(e.place), src)
	default:
		return src
	}
	return e.output
}

func blackFrame(format frame.Format, size image.Point) frame.Frame {
	f := rr.NewFrame(format, size)
	for plane, level := range [3]int{16, 128, 128} {
		if plane == 0 && format.FullRange {
			level = 0
		}
		level <<= format.Depth - 8
		sample := []byte{byte(level), byte(level >> 8)}[:format.PixelBytes()]
		copy(f.Planes[plane].Pix, slices.Repeat(sample, len(f.Planes[plane].Pix)/len(sample)))
	}
	return f
}

// blankSource gives so many black frames like the first.
func blankSource(first cue, samples frame.Format, count int) *source {
	black, given := blackFrame(first.Colour.format(samples), first.Size), int64(0)
	next := func() (cue, error) {
		if given == int64(count) {
			return first, io.EOF
		}
		first.time = first.rate.Inverse().Duration(given)
		given++
		return first, nil
	}
	fill := func(dst frame.Frame) error {
		frame.Copy(dst, black)
		return nil
	}
	return &source{samples: samples, next: next, fill: fill}
}
