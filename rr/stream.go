package rr

import (
	"context"
	"image"
	"io"
	"sync"

	"twofold/internal/engine"
	"twofold/internal/pixels/frame"
)

// Stream upscales a sequence of frames of one format and size, with several in flight on each device.
//
// It calls read to fill one input after another until that returns [io.EOF], and write with each result, in the same
// order. The frames belong to the stream, are laid out as by [NewFrame], and are valid during the call. Reading and
// writing overlap, but neither overlaps itself. A slow write holds up read, so memory stays flat.
//
// Any other error ends the stream and is returned, once the frames before it are written and both functions have
// returned. A panic in either function reaches the caller in the same way.
func (u *Upscaler) Stream(ctx context.Context, format Format, size image.Point, read, write func(Frame) error) error {
	if err := u.engines.Ready(ctx); err != nil {
		return err
	}
	if err := frame.CheckShape(format, size); err != nil {
		return err
	}
	if err := frame.CheckArea(size.Mul(2), u.maxPixels); err != nil {
		return err
	}
	// Reading has a goroutine of its own, where a panic would end the program whatever the caller does.
	var readPanic any
	var running sync.WaitGroup
	defer func() {
		running.Wait()
		if readPanic != nil {
			panic(readPanic)
		}
	}()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// Beside those on the devices, one frame is being read and one written.
	depth := u.engines.Len()*engine.Overlap + 2
	s := stream{
		upscaler: u,
		format:   format,
		size:     size,
		idle:     make(chan *flight, depth),
		ordered:  make(chan *flight, depth),
		pending:  make(chan *flight),
	}
	for range depth {
		s.idle <- &flight{done: make(chan error, 1)}
		running.Go(func() { s.upscale(ctx) })
	}
	running.Go(func() {
		defer func() { readPanic = recover() }()
		s.fill(ctx, read)
	})
	return s.drain(ctx, write)
}

// flight is the buffers for one frame on its way through a stream.
type flight struct {
	src, dst Frame
	done     chan error
}

type stream struct {
	upscaler *Upscaler
	format   Format
	size     image.Point

	idle    chan *flight
	ordered chan *flight // to be written, in the order of reading
	pending chan *flight // to be upscaled
}

func (s *stream) fill(ctx context.Context, read func(Frame) error) {
	defer close(s.ordered)
	defer close(s.pending)
	for ctx.Err() == nil {
		var f *flight
		select {
		case f = <-s.idle:
		case <-ctx.Done():
			return
		}
		if f.src.Size != s.size {
			f.src = NewFrame(s.format, s.size)
			f.dst = NewFrame(s.format, s.size.Mul(2))
		}
		err := read(f.src)
		if err == io.EOF { //nolint:errorlint // as with io.Reader, a wrapped EOF is a failure
			return
		}
		s.ordered <- f
		if err != nil {
			f.done <- err
			return
		}
		s.pending <- f
	}
}

func (s *stream) upscale(ctx context.Context) {
	for f := range s.pending {
		f.done <- s.upscaler.UpscaleFrame(ctx, f.dst, f.src)
	}
}

func (s *stream) drain(ctx context.Context, write func(Frame) error) error {
	for f := range s.ordered {
		if err := <-f.done; err != nil {
			return err
		}
		if err := write(f.dst); err != nil {
			return err
		}
		s.idle <- f
	}
	return ctx.Err()
}
