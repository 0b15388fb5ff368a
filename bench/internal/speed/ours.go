package speed

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"math"
	"time"

	"twofold/bench/internal/protocol"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/rr"
)

// network is what an upscaler of ours says about itself.
type network interface {
	Timings() rr.Timings
	Device() rr.Device
	Kernel() string
}

// Upscaler is the part of [rr.Upscaler] that is timed.
type Upscaler interface {
	UpscaleFrame(ctx context.Context, dst, src rr.Frame) error
	Stream(ctx context.Context, format rr.Format, size image.Point, read, write func(rr.Frame) error) error
	network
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
	src := t.input(height)
	want, err := t.want(m, src.Size, func(dst rr.Frame, onCPU rr.Options) error {
		cpu, err := rr.New(ctx, onCPU)
		if err != nil {
			return err
		}
		defer cpu.Close()
		return cpu.UpscaleFrame(ctx, dst, src)
	})
	if err != nil {
		return Result{}, err
	}
	var streamed Stream
	if u.Device().Kind != "cpu" {
		// A stream leaves the GPU no pauses, as frames that wait for each other do.
		if err := t.wake(ctx, func() error {
			_, err := stream(ctx, &pace{runs: math.MaxInt, limit: t.Wake}, u, src, want)
			return err
		}); err != nil {
			return Result{}, err
		}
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
	r, err := t.result(ctx, u, m, src.Size, timings, want)
	r.Stream = streamed
	return r, err
}

func (t *Timer) input(height int) rr.Frame { return protocol.AsFrame(t.frame(height)) }

// result sums up the timings of frames of some size, which all gave the same output.
func (t *Timer) result(
	ctx context.Context, n network, m Model, size image.Point, timings []rr.Timings, output []byte,
) (Result, error) {
	device := n.Device()
	onCPU := device.Kind == "cpu"
	form := plan.Form{Format: frame.RGBA8}
	if !onCPU {
		form.Fusion = kernels.Named(n.Kernel()).For(m.Format).Fusion()
	}
	r := summarise(timings, plan.NewPass(m.Model, form, size))
	r.Device = device.Name
	r.Driver = device.Driver
	r.OnCPU = onCPU
	r.Kernel = n.Kernel()
	r.Height = size.Y
	r.Hash = fmt.Sprintf("%.4x", sha256.Sum256(output))
	var err error
	r.Peak, err = t.peak(ctx, device, n.Kernel())
	t.lastBusy = time.Now()
	return r, err
}

// want returns the output of the CPU's best kernel. Only the first call for a model and a size needs to run it.
func (t *Timer) want(m Model, size image.Point, run func(dst rr.Frame, onCPU rr.Options) error) ([]byte, error) {
	key := trial{m.Path, size.Y}
	if t.wanted[key] == nil {
		dst := rr.NewFrame(rgba8, size.Mul(2))
		if err := run(dst, rr.Options{Model: m.Path, Device: "cpu"}); err != nil {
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
	r := Result{
		Ours:  true,
		Frame: spread(func(t rr.Timings) time.Duration { return t.Total }),
		Arena: timings[0].Arena,
		Runs:  len(timings),
	}
	for i, s := range pass.Stages {
		took := spread(func(t rr.Timings) time.Duration { return t.Stages[i].Time })
		r.Stages = append(r.Stages, Stage{s.Name, took, s.MACs})
		r.MACs += s.MACs
		r.Bytes += int64(s.Output.Bytes)
		for _, input := range s.Inputs {
			r.Bytes += int64(input.Bytes)
		}
	}
	return r
}
