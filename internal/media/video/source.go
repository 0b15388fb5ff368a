package video

import (
	"errors"
	"image"
	"io"
	"time"

	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/fields"
	"twofold/internal/media/video/ratio"
	"twofold/internal/pixels/frame"
	"twofold/rr"
)

// look is what decides how a frame is shown. It may change in mid-stream.
type look struct {
	Size   image.Point
	Aspect ratio.Ratio // of a pixel
	Colour colour
}

// cue describes a frame.
type cue struct {
	look
	time   time.Duration
	rate   ratio.Ratio // the usual one, of the frames around it
	marked fields.Scan // what the file says
	scan   fields.Scan // what it was found to be, even after that has been undone
	evened bool        // its time was moved, to undo a telecine by flags
	stored string      // ffmpeg's name for the pixel format that it was decoded in
}

// source gives frames in order. Each is described before its pixels are read, so that those can go straight to where
// they are needed. A source may end with io.EOF at either step.
type source struct {
	samples frame.Format
	next    func() (cue, error)
	fill    func(dst frame.Frame) error // follows each call of next

	described bool
	cue       cue
	err       error
	buffer    frame.Frame
}

// peek describes the frame that read will give.
func (s *source) peek() (cue, error) {
	if !s.described && s.err == nil {
		s.cue, s.err = s.next()
		s.described = true
	}
	return s.cue, s.err
}

// read fills dst with the frame that peek has described.
func (s *source) read(dst frame.Frame) error {
	s.described = false
	s.err = s.fill(dst)
	return s.err
}

// load returns the next frame in memory of the source's own, which the call after it reuses.
func (s *source) load() (cue, frame.Frame, error) {
	c, err := s.peek()
	if err != nil {
		return c, frame.Frame{}, err
	}
	s.buffer = reuse(s.buffer, c.Colour.format(s.samples), c.Size)
	return c, s.buffer, s.read(s.buffer)
}

// reuse returns a frame in the memory of old, if that has the size. Only the matrix and the range may differ.
func reuse(old frame.Frame, format frame.Format, size image.Point) frame.Frame {
	if old.Size != size {
		return rr.NewFrame(format, size)
	}
	old.Format = format
	return old
}

// edited returns a source whose cues have passed through edit. That may drop a frame, or end the source with io.EOF.
func (s *source) edited(edit func(*cue) (keep bool, err error)) *source {
	next := func() (cue, error) {
		for {
			c, err := s.peek()
			if err != nil {
				return c, err
			}
			if keep, err := edit(&c); keep || err != nil {
				return c, err
			}
			if _, _, err := s.load(); err != nil {
				return c, err
			}
		}
	}
	return &source{samples: s.samples, next: next, fill: s.read}
}

// within returns the frames of a span.
func (s *source) within(span clock.Span) *source {
	return s.edited(func(c *cue) (bool, error) {
		if span.EndsBy(c.time) {
			return false, io.EOF
		}
		return !span.StartsAfter(c.time), nil
	})
}

// isEnd tells the end of a source from a failure, which may wrap the end of some pipe.
func isEnd(err error) bool { return err == io.EOF } //nolint:errorlint // that is the point

// unlessEnd turns the end of a source into success.
func unlessEnd(err error) error {
	if isEnd(err) {
		return nil
	}
	return err
}

var errNoFrames = errors.New("it has no frames")
