package temporal

import (
	"image"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

// Setting is what one frame's stages make of its jitter.
//
// A frame is mirrored so that each sample lies in the first of its pixel's 2x2 output pixels. Everything between the
// input and the output is seen in that mirror. History is stored without it.
type Setting struct {
	Mirror [2]bool
	Offset [2]int // of a sample from its output pixel's centre, and within half of that pixel

	jitter [2]int
}

// SettingOf returns the setting for a jitter within model.MaxJitter.
func SettingOf(jitter [2]float32) (s Setting) {
	for axis, pixels := range jitter {
		s.jitter[axis] = round(steps(pixels))
		s.Mirror[axis] = s.jitter[axis] > 0
		s.Offset[axis] = pixel/2 - abs(s.jitter[axis])
	}
	return s
}

// Frame is one frame's resources, in the memory of a whole pass. Different pixels of a stage may be done at once.
type Frame struct {
	Setting
	Reset, Debug bool
	size         image.Point

	input, output frame.Frame
	motion, depth grid

	samples, expected samples
	surfaces          surfaces
	history, past     history
}

// NewFrame views the resources of a temporal model's pass.
func NewFrame(pass *plan.Pass, p model.Parameters, memory []byte) (f Frame) {
	size := pass.Input.Size
	f = Frame{Setting: SettingOf(p.Jitter), Reset: p.Reset, Debug: p.Debug, size: size}
	f.input = pass.Input.Frame(memory)
	geometry := cutter{rest: pass.Input.Of(memory)[len(f.input.Planes[0].Pix):]}
	f.motion = geometry.next(size, plan.MotionBytes)
	f.depth = geometry.next(size, plan.DepthBytes)
	f.history = historyIn(pass.History.Of(memory), size, f.Mirror)

	for i := range pass.Stages {
		stage := &pass.Stages[i]
		result := cutter{rest: stage.Output.Of(memory)}
		switch stage.Kind {
		case plan.Prepare:
			f.samples = samples{result.next(size, 8)}
			f.surfaces = surfaces{result.next(size, 8)}
		case plan.Warp:
			f.past = historyIn(result.rest, size, mirror{})
		case plan.TemporalGather:
			result.next(size, model.Channels)
			f.expected = samples{result.next(size, 8)}
		case plan.TemporalHead:
			f.output = stage.Output.Frame(memory)
		}
	}
	return f
}

// across returns the position on the other side of the mirror, in a grid of some size.
func (f *Frame) across(x, y int, size image.Point) (int, int) {
	if f.Mirror[0] {
		x = size.X - 1 - x
	}
	if f.Mirror[1] {
		y = size.Y - 1 - y
	}
	return x, y
}

// outputPixel returns the position of one of an input pixel's 2x2 output pixels, numbered row by row.
func outputPixel(x, y, number int) (int, int) { return 2*x + number%2, 2*y + number/2 }
