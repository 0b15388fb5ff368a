package viewer

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"

	"twofold/internal/app/viewer/canvas"
	"twofold/internal/app/viewer/media"
	"twofold/internal/app/viewer/overlay"
	"twofold/internal/engine"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/raster"
	"twofold/internal/vulkan/staging"
	"twofold/rr"
)

// engines keeps an engine for each model that has been shown. It is safe for concurrent use.
type engines struct {
	options engine.Options
	said    sync.Map // the notices so far, since each engine would repeat them

	mu      sync.Mutex
	byModel map[*media.Model]*engine.Engine
}

func newEngines(options engine.Options) *engines {
	all := &engines{options: options, byModel: map[*media.Model]*engine.Engine{}}
	all.options.Notify = func(notice string) {
		if _, repeated := all.said.LoadOrStore(notice, true); !repeated {
			options.Notify(notice)
		}
	}
	return all
}

func (all *engines) of(m *media.Model) (*engine.Engine, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byModel[m] == nil {
		e, err := engine.Open(all.options, m.Model)
		if err != nil {
			return nil, err
		}
		all.byModel[m] = e
	}
	return all.byModel[m], nil
}

func (all *engines) close() {
	for _, e := range all.byModel {
		e.Close()
	}
}

// fill upscales a job's frame into its shot, on the job's own goroutine.
func (all *engines) fill(ctx context.Context, j *job) error {
	if err := j.shot.Reset(j.Frame.Pixels.Size); err != nil {
		return err
	}
	if j.rival != nil {
		stages, err := all.upscale(ctx, j, j.rival, j.rivalStrength, canvas.Other)
		if err != nil {
			return err
		}
		j.rivalCost = overlay.Total(stages)
	}
	var err error
	j.stages, err = all.upscale(ctx, j, j.model, j.strength, canvas.Ours)
	return err
}

// upscale fills one layer of a job's shot, and its input.
func (all *engines) upscale(
	ctx context.Context, j *job, m *media.Model, strength int, layer canvas.Layer,
) ([]overlay.Stage, error) {
	e, err := all.of(m)
	if err != nil {
		return nil, err
	}
	var timings engine.Timings
	task := engine.Task{
		Parameters: model.Parameters{Source: j.source, Strength: strength},
		Wrap:       j.Frame.Wrap,
		Timings:    &timings,
	}
	switch {
	case j.Frame.Alpha:
		err = upscaleWithAlpha(ctx, e, task, j.Frame, j.shot.Screen(layer))
	case m.Temporal && m == j.Frame.Model:
		task.Screen = j.shot.Screen(layer)
		err = j.Frame.Link.Run(func(f rr.Rendered, history *backend.History) error {
			task.Src, task.Motion, task.Depth = f.Colour, f.Motion, f.Depth
			task.Jitter, task.Reset, task.Debug = f.Jitter, f.Reset, f.Debug
			task.History = history
			return e.Run(ctx, task)
		})
	case m.Temporal:
		err = fmt.Errorf("%s is a temporal model, which plays only as part of a recording", modelTitle(m))
	default:
		task.Src = j.Frame.Pixels
		task.Screen = j.shot.Screen(layer)
		err = e.Run(ctx, task)
	}
	j.choice = e.Choice()
	var stages []overlay.Stage
	for _, stage := range timings.Stages {
		stages = append(stages, overlay.Stage{Name: stage.Name, Time: stage.Time})
	}
	return stages, err
}

// upscaleWithAlpha goes through the host, which has to put colour and alpha together.
func upscaleWithAlpha(
	ctx context.Context, e *engine.Engine, task engine.Task, f media.Frame, screen *staging.Screen,
) error {
	network := func(dst, src frame.Frame, converter frame.Converter) error {
		task.Src = src
		task.Dst = dst
		task.Pixels = converter
		return e.Run(ctx, task)
	}
	doubled, err := raster.Double(f.Raster(), true, task.Wrap, network)
	if err != nil {
		return err
	}
	return errors.Join(
		screen.Preview.Store(ctx, f.Pixels, image.Point{}),
		screen.Upscaled.Store(ctx, doubled.Frame(), image.Point{}),
	)
}
