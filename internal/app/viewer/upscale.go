package viewer

import (
	"context"
	"errors"
	"image"
	"math"
	"sync"
	"time"

	"twofold/internal/app/viewer/canvas"
	"twofold/internal/app/viewer/media"
	"twofold/internal/app/viewer/overlay"
	"twofold/internal/engine"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/raster"
	"twofold/internal/vulkan/vk"
)

// fault is a failure of the kernel or the device, and not of the frame.
type fault struct{ error }

func (f fault) Unwrap() error { return f.error }

// fill upscales a job's frame into its shot, on the job's own goroutine.
func (s *stage) fill(ctx context.Context, j *job) error {
	err := j.shot.Reset(j.Frame.Pixels.Size)
	if errors.Is(err, vk.DeviceLost) {
		return s.ofScreen(err)
	} else if err != nil {
		return err
	}
	if j.rival != nil {
		stages, err := s.upscale(ctx, j, j.rival, canvas.Other)
		if err != nil {
			return err
		}
		j.rivalCost = overlay.Total(stages)
	}
	j.stages, err = s.upscale(ctx, j, j.model, canvas.Ours)
	return err
}

// ofKernel marks a failure of the network's device as a fault, unless another kernel would meet it too.
func ofKernel(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, backend.ErrOutOfMemory) || errors.Is(err, vk.OutOfDeviceMemory) {
		return err
	}
	return fault{err}
}

// ofScreen is ofKernel for a failure of the canvas, which says nothing of a kernel that runs elsewhere.
func (s *stage) ofScreen(err error) error {
	if s.direct {
		return ofKernel(err)
	}
	return err
}

// upscale fills one layer and the input.
func (s *stage) upscale(ctx context.Context, j *job, m *media.Model, layer canvas.Layer) (stages []overlay.Stage, err error) {
	f := j.Frame
	task := engine.Task{Model: m.Model, Source: j.source, Wrap: f.Wrap, Src: f.Pixels}
	task.Dst = frame.Frame{Format: f.Pixels.Format, Size: f.Pixels.Size.Mul(2)}
	if s.choice.Device.Index != engine.CPU {
		task.Tile = s.speeds.tile(m.Model, f.Pixels.Size)
	}
	if s.direct && !f.Alpha && !f.Wrap {
		task.Drive = func(p *plan.Plan) (err error) {
			stages, err = s.drive(ctx, j, p, layer)
			return err
		}
		err = ofKernel(s.engine.Run(ctx, task))
	} else {
		stages, err = s.throughHost(ctx, j, task, layer)
	}
	if err == nil {
		s.speeds.note(m.Model, f.Pixels.Size, overlay.Total(stages))
	}
	return stages, err
}

// drive runs a plan tile by tile, and takes the input and the result straight from the arena.
func (s *stage) drive(ctx context.Context, j *job, p *plan.Plan, layer canvas.Layer) ([]overlay.Stage, error) {
	count := len(p.Tiles[0].Pass.Stages)
	stages, times := make([]overlay.Stage, count), make([]time.Duration, count)
	for _, tile := range p.Tiles {
		tap := func(arena vk.Buffer) (before, after vk.Commands, err error) {
			if before, err = j.shot.Take(arena, partOf(tile.Pass.Input, canvas.Input, half(tile.Keep), tile.Out.Min.Div(2))); err == nil {
				after, err = j.shot.Take(arena, partOf(tile.Pass.Output, layer, tile.Keep, tile.Out.Min))
			}
			return before, after, err
		}
		run := backend.Job{Pass: tile.Pass, Source: j.source, Src: j.Frame.Pixels.Sub(tile.In), Times: times}
		if err := s.screen.RunTapped(ctx, &run, tap); err != nil {
			return nil, err
		}
		for i, stage := range tile.Pass.Stages {
			stages[i] = overlay.Stage{Name: stage.Name, Time: stages[i].Time + times[i]}
		}
	}
	return stages, nil
}

func partOf(r plan.Region, layer canvas.Layer, from image.Rectangle, to image.Point) canvas.Part {
	return canvas.Part{Layer: layer, To: to, From: from, Offset: r.Offset, Format: r.Format, Size: r.Size}
}

func half(r image.Rectangle) image.Rectangle { return image.Rectangle{r.Min.Div(2), r.Max.Div(2)} }

// throughHost is for what the host must finish (alpha, wrapped edges), and for a network that runs off the screen's device.
func (s *stage) throughHost(ctx context.Context, j *job, task engine.Task, layer canvas.Layer) (stages []overlay.Stage, err error) {
	if j.Frame.Alpha {
		doubled, failure := raster.Double(j.Frame.Raster(), true, task.Wrap, func(dst, src frame.Frame, via frame.Converter) error {
			task.Dst, task.Src, task.Pixels = dst, src, via
			return s.engine.Run(ctx, task)
		})
		task.Src = j.Frame.Pixels
		task.Dst, err = doubled.Frame(), failure
	} else {
		task.Dst = frame.New(task.Dst.Format, task.Dst.Size)
		err = s.engine.Run(ctx, task)
	}
	if err != nil {
		return nil, ofKernel(err)
	}
	for _, stage := range s.engine.Timings().Stages {
		stages = append(stages, overlay.Stage{Name: stage.Name, Time: stage.Time})
	}
	if err := j.shot.Upload(ctx, canvas.Input, task.Src, j.Frame.Alpha); err != nil {
		return nil, s.ofScreen(err)
	}
	return stages, s.ofScreen(j.shot.Upload(ctx, layer, task.Dst, j.Frame.Alpha))
}

// The window is drawn on the queue that computes. A slow frame is cut into tiles of about longestTile, so
// that the window is drawn between them. Below leastTile, margins would be most of the work.
const (
	longestTile = 100 * time.Millisecond
	leastTile   = 128
	untriedTile = 256
)

// speeds is how many input pixels a second each model last did.
type speeds struct{ rates sync.Map }

func (s *speeds) note(m *model.Model, size image.Point, took time.Duration) {
	s.rates.Store(m, float64(size.X*size.Y)/took.Seconds())
}

// tile returns the side of a tile, as a power of two so that few plans arise, or 0 for the whole frame.
func (s *speeds) tile(m *model.Model, size image.Point) int {
	stored, _ := s.rates.Load(m)
	rate, known := stored.(float64)
	switch pixels := rate * longestTile.Seconds(); {
	case !known:
		return untriedTile
	case pixels >= float64(size.X*size.Y):
		return 0
	default:
		return max(1<<max(math.Ilogb(math.Sqrt(pixels)), 0), leastTile)
	}
}
