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
	// ErrModel means that the model file cannot be read, or is not one that this release runs, or that the model is
	// temporal and the call is for single frames, or the reverse.
	ErrModel = engine.ErrModel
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
	engines     *engine.Group
	task        engine.Task // all but the pixels
	alpha       Alpha
	maxPixels   int64
	hasStrength bool
}

// New loads the model, opens the device and checks its kernel. The context covers only that.
func New(ctx context.Context, o Options) (*Upscaler, error) {
	return newUpscaler(ctx, o, false)
}

func newUpscaler(ctx context.Context, o Options, forSequence bool) (*Upscaler, error) {
	m, err := o.load()
	if err != nil {
		return nil, err
	}
	if err := engine.CheckInput(m, forSequence); err != nil {
		return nil, err
	}
	engines, err := engine.OpenGroup(ctx, o.placement(), m)
	if err != nil {
		return nil, err
	}
	u := &Upscaler{
		engines:     engines,
		task:        engine.Task{Tile: o.Tile, Wrap: o.Edge == EdgeWrap},
		alpha:       o.Alpha,
		maxPixels:   cmp.Or(o.MaxPixels, DefaultMaxPixels),
		hasStrength: m.HasStrength(),
	}
	u.task.Source = model.Source(o.Source)
	u.task.Strength = *cmp.Or(o.Strength, &m.DefaultStrength)
	return u, nil
}

// load checks the options and returns their model.
func (o Options) load() (*model.Model, error) {
	switch {
	case o.Source > SourceCompressed || o.Edge > EdgeWrap || o.Alpha > AlphaSeparate:
		return nil, fmt.Errorf("%w: source %s with edge %s and alpha %s", ErrOption, o.Source, o.Edge, o.Alpha)
	case o.Tile < 0 || o.MaxPixels < 0:
		return nil, fmt.Errorf("%w: Tile %d and MaxPixels %d must not be negative", ErrOption, o.Tile, o.MaxPixels)
	case o.Strength != nil && (*o.Strength < 0 || *o.Strength > MaxStrength):
		return nil, fmt.Errorf("%w: strength %d is not from 0 to %d", ErrOption, *o.Strength, MaxStrength)
	}
	file := o.ModelData
	if file == nil {
		var err error
		if file, err = weights.Read(cmp.Or(o.Model, "default")); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrModel, err)
		}
	}
	m, err := model.Parse(file)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrModel, err)
	}
	return m, nil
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

// HasStrength reports whether the model heeds [Options.Strength].
func (u *Upscaler) HasStrength() bool { return u.hasStrength }

// WithStrength returns an Upscaler with another strength, in the manner of [Upscaler.WithSource].
func (u *Upscaler) WithStrength(strength int) *Upscaler {
	view := *u
	view.task.Strength = strength
	return &view
}

// Close waits for the frames that are on a device and frees everything. Later calls fail with [ErrClosed]. Closing
// again does nothing.
func (u *Upscaler) Close() { u.engines.Close() }
