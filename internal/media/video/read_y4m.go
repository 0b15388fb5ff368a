package video

import (
	"bufio"
	"errors"
	"io"
	"math"
	"strconv"
	"time"

	"twofold/internal/media/video/fields"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// readY4M returns the frames from a time on, or from the start if they cannot be found by counting bytes.
func (r reading) readY4M(from time.Duration) *source {
	stream, count := r.y4m, int64(0)
	if r.y4mFile != nil {
		at := func(n int64) io.Reader { return io.NewSectionReader(r.y4mFile, r.y4m.Offset(n), math.MaxInt64/2) }
		count = max(r.tick.Ticks(from)-1, 0)
		if line, _ := bufio.NewReader(at(count)).Peek(len(y4m.FrameLine)); string(line) != y4m.FrameLine {
			count = 0
		}
		stream = r.y4m.At(at(count))
	}
	c := cue{
		look: look{stream.Size, stream.Aspect, colour{FullRange: stream.Format.FullRange}.completed(stream.Size)},
		rate: r.rate,
	}
	if stream.Interlaced {
		c.marked = fields.Scan{Kind: fields.Interlaced, BottomFirst: stream.BottomFirst}
	}
	next := func() (cue, error) {
		c.time = r.tick.Duration(count)
		count++
		return c, nil
	}
	fill := func(dst frame.Frame) error {
		skipped, err := stream.Read(dst)
		if skipped > 0 {
			r.damage.add(c.time, "frame "+strconv.FormatInt(count, 10)+" does not start with FRAME")
		}
		if errors.Is(err, y4m.ErrCutOff) {
			r.damage.cutOff(c.time, "in frame "+strconv.FormatInt(count, 10))
			return io.EOF
		}
		return err
	}
	return &source{samples: r.samples, next: next, fill: fill}
}
