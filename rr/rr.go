// Package rr upscales pictures and video frames with a small neural network, on a Vulkan GPU or on the CPU.
//
// One model and one input give the same bytes on every device, with every kernel and at every tile size. A kernel is
// used only after it has passed a known-answer check on the device, and one that fails is replaced by the next.
//
// The package never prints, exits or panics on input. An [Upscaler] is safe for concurrent use.
package rr

import (
	"cmp"
	"context"
	"fmt"

	"twofold/internal/engine"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/rr/weights"
)

// The errors that calls wrap, for [errors.Is].
var (
	// ErrOption means that a field of [Options] has a value that no machine accepts.
	ErrOption = engine.ErrOption
	// ErrUnavailable means that this machine lacks the device or cannot run the kernel that was named.
	ErrUnavailable = engine.ErrUnavailable
	// ErrInvalid means an empty picture, an unknown format, or memory that does not fit its description.
	ErrInvalid = frame.ErrInvalid
	// ErrTooLarge means that a picture passes [Options.MaxPixels].
	ErrTooLarge = frame.ErrTooLarge
	// ErrClosed means that the [Upscaler] is closed.
	ErrClosed = engine.ErrClosed

	// ErrInexact means that a kernel failed the self-check. Like the next two, it is returned only when the options
	// leave nothing to fall back on.
	ErrInexact = backend.ErrInexact
	// ErrDeviceLost means that the device was reset or stopped answering.
	ErrDeviceLost = backend.ErrDeviceLost
	// ErrOutOfMemory means that not even the smallest tile fits the device.
	ErrOutOfMemory = backend.ErrOutOfMemory
)

// Upscaler is a model, ready to run on one or more devices.
type Upscaler struct {
	engines   *engine.Group
	task      engine.Task // all but the pixels
	maxPixels int64
}

// New loads the model, opens the device and checks its kernel. The context covers only that.
func New(ctx context.Context, o Options) (*Upscaler, error) {
	m, err := o.load()
	if err != nil {
		return nil, err
	}
	engines, err := engine.OpenGroup(ctx, o.placement(), m)
	if err != nil {
		return nil, err
	}
	task := engine.Task{Model: m, Source: model.Source(o.Source), Tile: o.Tile, Wrap: o.Edge == EdgeWrap}
	return &Upscaler{engines, task, cmp.Or(o.MaxPixels, DefaultMaxPixels)}, nil
}

// load checks the options and returns their model.
func (o Options) load() (*model.Model, error) {
	switch {
	case o.Source > SourceCompressed || o.Edge > EdgeWrap:
		return nil, fmt.Errorf("%w: source %s with edge %s", ErrOption, o.Source, o.Edge)
	case o.Tile < 0 || o.MaxPixels < 0:
		return nil, fmt.Errorf("%w: Tile %d and MaxPixels %d must not be negative", ErrOption, o.Tile, o.MaxPixels)
	}
	if o.ModelData != nil {
		return model.Parse(o.ModelData)
	}
	file, err := weights.Read(cmp.Or(o.Model, "default"))
	if err != nil {
		return nil, err
	}
	return model.Parse(file)
}

func (o Options) placement() engine.Options {
	return engine.Options{Device: o.Device, Kernel: o.Kernel, Notify: o.Notify}
}

// WithSource returns an Upscaler with another hint. It costs nothing, since it shares everything else with u: closing
// one closes both.
func (u *Upscaler) WithSource(source Source) *Upscaler {
	view := *u
	view.task.Source = model.Source(source)
	return &view
}

// Close waits for the frames that are on a device and frees everything. Later calls fail with [ErrClosed]. Closing
// again does nothing.
func (u *Upscaler) Close() { u.engines.Close() }
