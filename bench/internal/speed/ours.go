package speed

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"time"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/rr"
)

// Upscaler is the part of [rr.Upscaler] that is timed.
type Upscaler interface {
	UpscaleFrame(ctx context.Context, dst, src rr.Frame) error
	Stream(ctx context.Context, format rr.Format, size image.Point, read, write func(rr.Frame) error) error
	Timings() rr.Timings
	Device() rr.Device
	Kernel() string
}

// Model is a network and the name or path under which package rr loads it.
type Model struct {
	Path string
	*model.Model
}

var (
	rgba8         = rr.Format{Depth: 8}
	errWrongBytes = errors.New("the output differs from the CPU's, so no time is given")
)

// Ours times an Upscaler that runs m. Every frame must have the bytes that the CPU gives. The caller names the result.
func (t *Timer) Ours(ctx context.Context, u Upscaler, m Model, height int) (Result, error) {
	input := t.frame(height)
	src := rr.Frame{Format: rgba8, Size: input.Rect.Size(), Planes: [3]rr.Plane{{Pix: input.Pix, Stride: input.Stride}}}
	want, err := t.want(ctx, m, src)
	if err != nil {
		return Result{}, err
	}
	// The stream comes first, since it raises the clocks of a GPU that has idled while the CPU worked.
	var streamed Stream
	if u.Device().Kind != "cpu" {
		if streamed, err = stream(ctx, t.pace(), u, src, want); err != nil {
			return Result{}, err
		}
	}
	dst := rr.NewFrame(rgba8, src.Size.Mul(2))
	timings, err := repeat(ctx, t.pace(), func() (rr.Timings, error) {
		clear(dst.Planes[0].Pix)
		if err := u.UpscaleFrame(ctx, dst, src); err != nil {
			return rr.Timings{}, err
		}
		return u.Timings(), compare(dst, want)
	})
	if err != nil {
		return Result{}, err
	}
	peak, err := t.peak(ctx, u.Device(), u.Kernel())
	if err != nil {
		return Result{}, err
	}
	r := summarise(timings, untiledPass(u, m.Model, src.Size))
	r.Device, r.Kernel, r.Height, r.Hash = u.Device().Name, u.Kernel(), height, fmt.Sprintf("%.4x", sha256.Sum256(want))
	r.Peak, r.Stream = peak, streamed
	return r, nil
}

// untiledPass returns the stages that an upscaler runs.
func untiledPass(u Upscaler, m *model.Model, size image.Point) *plan.Pass {
	form := plan.Form{Format: frame.RGBA8}
	if u.Device().Kind != "cpu" {
		form.Fusion = kernels.Named(u.Kernel()).For(m.Format).Fusion()
	}
	return plan.NewPass(m, form, size)
}

// want returns the output of the CPU's best kernel.
func (t *Timer) want(ctx context.Context, m Model, src rr.Frame) ([]byte, error) {
	key := trial{m.Path, src.Size.Y}
	if t.wanted[key] == nil {
		cpu, err := rr.New(ctx, rr.Options{Model: m.Path, Device: "cpu"})
		if err != nil {
			return nil, err
		}
		defer cpu.Close()
		dst := rr.NewFrame(rgba8, src.Size.Mul(2))
		if err := cpu.UpscaleFrame(ctx, dst, src); err != nil {
			return nil, err
		}
		t.wanted[key] = dst.Planes[0].Pix
	}
	return t.wanted[key], nil
}

func compare(got rr.Frame, want []byte) error {
	if !bytes.Equal(got.Planes[0].Pix, want) {
		return errWrongBytes
	}
	return nil
}

// summarise counts the work of an untiled pass, so that what tiles spend on their margins is not taken for speed.
func summarise(timings []rr.Timings, pass *plan.Pass) Result {
	spread := func(of func(rr.Timings) time.Duration) Spread {
		times := make([]time.Duration, len(timings))
		for i, t := range timings {
			times[i] = of(t)
		}
		return spreadOf(times)
	}
	r := Result{Ours: true, Frame: spread(func(t rr.Timings) time.Duration { return t.Total }), Arena: timings[0].Arena, Runs: len(timings)}
	for i, s := range pass.Stages {
		r.Stages = append(r.Stages, Stage{s.Name, spread(func(t rr.Timings) time.Duration { return t.Stages[i].Time }), s.MACs})
		r.MACs += s.MACs
		r.Bytes += int64(s.Output.Bytes)
		for _, input := range s.Inputs {
			r.Bytes += int64(input.Bytes)
		}
	}
	return r
}
