package video

import (
	"twofold/internal/media/video/fields"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// aheadBytes bounds the memory of the frames that wait to be judged.
const aheadBytes = 256 << 20

// judgedAhead finds each frame's scan without a survey, from the frames before it and at most so many after it.
func judgedAhead(in *source, choice fields.Choice, lookahead int) *source {
	if choice == fields.AsProgressive {
		return in
	}
	type waiting struct {
		cue
		pixels frame.Frame
	}
	var (
		queue []waiting
		bytes int
		spare frame.Frame
		ended error
		meter fields.Meter
		judge = fields.NewJudge(choice)
	)
	readOne := func() error {
		c, err := in.peek()
		if err != nil {
			return err
		}
		pixels := reuse(spare, c.Colour.format(in.samples), c.Size)
		spare = frame.Frame{}
		if err := in.read(pixels); err != nil {
			return err
		}
		judge.Add(meter.Measure(pixels, c.marked))
		queue = append(queue, waiting{c, pixels})
		bytes += y4m.FrameBytes(pixels.Format, pixels.Size)
		return nil
	}
	next := func() (cue, error) {
		for ended == nil && len(queue) <= lookahead && bytes < aheadBytes {
			ended = readOne()
		}
		if len(queue) == 0 {
			return cue{}, ended
		}
		c := queue[0].cue
		c.scan = judge.Take(1)[0]
		return c, nil
	}
	fill := func(dst frame.Frame) error {
		spare, queue = queue[0].pixels, queue[1:]
		bytes -= y4m.FrameBytes(spare.Format, spare.Size)
		frame.Copy(dst, spare)
		return nil
	}
	return &source{samples: in.samples, next: next, fill: fill}
}
