package video

import (
	"context"
	"errors"
	"image"
	"io"
	"slices"
	"sync"
	"time"

	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/resample"
	"twofold/rr"
)

var errNoFrames = errors.New("it has no frames")

// Job is one video to upscale.
type Job struct {
	In       *Reader
	Out      Output
	Upscaler *rr.Upscaler
	Size     image.Point // of the output
	Wrap     bool        // the upscaler's edges wrap

	// The calls of one of these may overlap those of another.
	Note     func(message string) // is told what does not carry over as it is
	Observe  func(rr.Frame) error // sees each input frame
	Progress func()               // follows each output frame
}

// Run writes the output and returns the number of its frames. An encoder that needs an even size gets j.Size changed.
func (j *Job) Run(ctx context.Context) (frames int, err error) {
	if j.In.Interlaced {
		return 0, errors.New("the Y4M stream is interlaced: deinterlace it first, as ffmpeg's -vf bwdif does")
	}
	for _, note := range j.In.Notes {
		j.Note(note)
	}
	err = j.write(ctx, func(put sink) error {
		put = j.reducing(put)
		err := j.enlarge(ctx, func(src frame.Frame, stamp time.Duration) error {
			if err := put(src, stamp); err != nil {
				return err
			}
			frames++
			j.Progress()
			return nil
		})
		if err == nil && frames == 0 {
			return errNoFrames
		}
		return err
	})
	return frames, err
}

// sizes lists the input's size and its doublings, up to the first that covers the output.
func (j *Job) sizes() []image.Point {
	sizes := []image.Point{j.In.Size}
	for size := j.In.Size; size.X < j.Size.X || size.Y < j.Size.Y; {
		size = size.Mul(2)
		sizes = append(sizes, size)
	}
	return sizes
}

// reducing puts the step from the last doubling to the output's size before a sink.
func (j *Job) reducing(put sink) sink {
	sizes := j.sizes()
	from := sizes[len(sizes)-1]
	if from == j.Size {
		return put
	}
	planar, dst := resample.NewPlanar(j.In.Format, from, j.Size, j.Wrap), frame.New(j.In.Format, j.Size)
	return func(src frame.Frame, stamp time.Duration) error {
		planar.Reduce(dst, src)
		return put(dst, stamp)
	}
}

// enlarge gives put every frame after its last doubling. That one is most of the work, and has several frames in
// flight; earlier ones count as reading.
func (j *Job) enlarge(ctx context.Context, put sink) error {
	sizes, format := j.sizes(), publicFormat(j.In.Format)
	streamed := max(len(sizes)-2, 0)
	steps := make([]rr.Frame, streamed+1)
	for i := range streamed {
		steps[i] = rr.NewFrame(format, sizes[i])
	}
	var stamps queue
	read := func(dst rr.Frame) error {
		steps[streamed] = dst
		stamp, err := j.In.Read(j.inner(steps[0]))
		if err != nil {
			return err
		}
		stamps.push(stamp)
		err = j.Observe(steps[0])
		for i := 0; i < streamed && err == nil; i++ {
			err = j.Upscaler.UpscaleFrame(ctx, steps[i+1], steps[i])
		}
		return err
	}
	write := func(src rr.Frame) error { return put(j.inner(src), stamps.pop()) }
	if len(sizes) == 1 {
		return passThrough(ctx, rr.NewFrame(format, sizes[0]), read, write)
	}
	return j.Upscaler.Stream(ctx, format, sizes[streamed], read, write)
}

// passThrough is a stream without the network, for an output that is no larger than the input.
func passThrough(ctx context.Context, f rr.Frame, read, write func(rr.Frame) error) error {
	for ctx.Err() == nil {
		if err := read(f); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := write(f); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// queue holds the timestamps of the frames in flight.
type queue struct {
	mutex  sync.Mutex
	stamps []time.Duration
}

func (q *queue) push(stamp time.Duration) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.stamps = append(q.stamps, stamp)
}

func (q *queue) pop() time.Duration {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	first := q.stamps[0]
	q.stamps = slices.Delete(q.stamps, 0, 1)
	return first
}

func publicFormat(f frame.Format) rr.Format {
	return rr.Format{
		Layout: rr.Layout(f.Layout), Depth: f.Depth, Matrix: rr.Matrix(f.Matrix), FullRange: f.FullRange, Siting: rr.Siting(f.Siting),
	}
}

func (j *Job) inner(f rr.Frame) frame.Frame {
	return frame.Frame{
		Format: j.In.Format, Size: f.Size,
		Planes: [3]frame.Plane{frame.Plane(f.Planes[0]), frame.Plane(f.Planes[1]), frame.Plane(f.Planes[2])},
	}
}
