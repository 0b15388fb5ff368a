package rr

import (
	"cmp"
	"context"
	"sync"

	"twofold/internal/network/backend"
	"twofold/internal/pixels/frame"
)

// Rendered is one frame as a renderer makes it. x runs to the right and y down, and lengths are in input pixels.
type Rendered struct {
	// Colour is RGBA of 8 or 16 bits, as a screen shows it. Each pixel is one sample, taken at its centre plus Jitter.
	Colour Frame
	// Motion has x and y for each pixel, row by row: where its surface was in the last frame, minus where it is now,
	// without the jitter of either frame. Where a value is not finite, that pixel starts afresh.
	Motion []float32
	// Depth has each pixel's distance from the camera, in any unit. Zero and what is not finite count as the farthest.
	Depth []float32
	// Jitter is x and y, within ±0.5. [Jitter] gives the sequence that the models know best.
	Jitter [2]float32

	// Reset says that the frames before have nothing to do with this one, as after a cut. The first frame, and one of
	// another size than the last, need not say so.
	Reset bool
	// Debug replaces the output by a grey picture that is tinted where a sign of Jitter or Motion seems wrong. Later
	// frames are not affected.
	Debug bool
}

// Jitter returns the jitter for a frame, counted from 0: 32 points of Halton's sequence in bases 2 and 3, in a loop.
func Jitter(frame int) [2]float32 {
	const phases = 32
	halton := func(base int) float32 {
		numerator, denominator := 0, 1
		for index := frame&(phases-1) + 1; index > 0; index /= base {
			numerator = numerator*base + index%base
			denominator *= base
		}
		return float32(float64(numerator)/float64(denominator) - 0.5)
	}
	return [2]float32{halton(2), halton(3)}
}

// Sequence upscales one camera's frames with a temporal model, which adds up the detail that each of them samples.
//
// The same frames give the same bytes on every device, however many there are, and a fallback to another kernel or
// device does not show in them. It is safe for concurrent use, but frames run one at a time.
type Sequence struct {
	upscaler *Upscaler

	mu      sync.Mutex
	history backend.History
}

// NewSequence is [New] for a temporal model. [Options.Model] is "temporal", which is the default, "temporal-fast" or
// the path of a model file. Source, Strength, Alpha and Tile have no effect, and Edge must be [EdgeMirror].
func NewSequence(ctx context.Context, o Options) (*Sequence, error) {
	o.Model = cmp.Or(o.Model, "temporal")
	u, err := newUpscaler(ctx, o, true)
	if err != nil {
		return nil, err
	}
	return &Sequence{upscaler: u}, nil
}

// Upscale writes the next frame at twice the size into dst, which has the format of its colour. A frame may have up to
// 4,194,304 pixels. After an error, dst holds anything and the sequence is as it was. Once a size has run, it allocates
// nothing.
func (s *Sequence) Upscale(ctx context.Context, dst Frame, src Rendered) error {
	if err := frame.CheckArea(dst.Size, s.upscaler.maxPixels); err != nil {
		return err
	}
	task := s.upscaler.task
	task.Src = src.Colour
	task.Motion = src.Motion
	task.Depth = src.Depth
	task.Jitter = src.Jitter
	task.Reset = src.Reset
	task.Debug = src.Debug
	task.Dst = dst
	task.History = &s.history

	s.mu.Lock()
	defer s.mu.Unlock()
	return s.upscaler.engines.Run(ctx, task)
}

// Device returns the device in use, which a fallback changes.
func (s *Sequence) Device() Device { return s.upscaler.Device() }

// Kernel returns the variant in use on [Sequence.Device].
func (s *Sequence) Kernel() string { return s.upscaler.Kernel() }

// Timings returns those of the last frame.
func (s *Sequence) Timings() Timings { return s.upscaler.Timings() }

// Close waits for the frame under way and frees everything. Later calls fail with [ErrClosed].
func (s *Sequence) Close() {
	s.upscaler.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = backend.History{}
}
