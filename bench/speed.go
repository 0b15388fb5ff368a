package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"twofold/bench/internal/peer"
	"twofold/bench/internal/report"
	"twofold/bench/internal/speed"
	"twofold/internal/engine"
	"twofold/rr"
)

func speedCommand(flags *pflag.FlagSet) action {
	subjects := defineSubjects(flags, builtIn())
	kernels := flags.StringSlice("kernel", nil, "`KERNELS` as for upscale, or all; by default, the best of each kind")
	heights := flags.IntSlice("height", []int{360, 720, 1080, 2160}, "`HEIGHTS` of the 16:9 input")
	runs := flags.Int("runs", 1000, "time at most `N` frames of each")
	limit := flags.Duration("limit", time.Second, "start no frame of each after this `DURATION`")
	wake := flags.Duration("wake", 700*time.Millisecond, "keep a GPU that has idled busy for this `DURATION` first")
	out := defineOutput(flags)
	return func(ctx context.Context, _ []string, stdout io.Writer) error {
		const mostHeight = 8640
		if *runs < 1 || slices.Min(*heights) < 1 || slices.Max(*heights) > mostHeight {
			return fmt.Errorf("--runs must be at least 1, and --height from 1 to %d", mostHeight)
		}
		heats, err := subjects.heats(*kernels)
		if err != nil {
			return err
		}
		timer := speed.NewTimer(*runs, *limit)
		timer.Wake = *wake
		var all report.Report
		for _, openers := range heats {
			results, failures := race(ctx, timer, openers, *heights)
			all.Add(report.Report{Speed: results})
			err = errors.Join(err, failures)
			if ctx.Err() != nil {
				break
			}
		}
		return errors.Join(err, out.write(stdout, all))
	}
}

// entrant is an upscaler that is compiled and ready to be timed.
type entrant struct {
	method, kernel string
	time           func(context.Context, *speed.Timer, int) (speed.Result, error)
	close          func()
}

type opener func(context.Context) (entrant, error)

// race compiles everything at once, and then times one thing at a time. One that fails does not stop the others.
func race(ctx context.Context, timer *speed.Timer, openers []opener, heights []int) ([]speed.Result, error) {
	entrants := make([]entrant, len(openers))
	failures := make([]error, len(openers))
	var opening sync.WaitGroup
	for i, open := range openers {
		opening.Go(func() { entrants[i], failures[i] = open(ctx) })
	}
	opening.Wait()
	var results []speed.Result
	for i, e := range entrants {
		if failures[i] != nil {
			continue
		}
		for _, height := range heights {
			r, err := e.time(ctx, timer, height)
			if err != nil {
				failures[i] = fmt.Errorf("%s, %s, %dp: %w", e.method, e.kernel, height, err)
				break
			}
			r.Method = e.method
			r.Kernel = e.kernel
			results = append(results, r)
		}
		e.close()
	}
	return results, errors.Join(failures...)
}

// heatSize bounds the Vulkan devices that are open together, since NVIDIA's driver can refuse a tenth.
const heatSize = 6

// heats returns the groups that race together. Peers never share one with our models, because NVIDIA's driver can
// crash when several threads create devices, and libplacebo's calls do not pass the lock that ours do.
func (s *subjects) heats(kernels []string) ([][]opener, error) {
	device, err := s.findDevice()
	if err != nil {
		return nil, err
	}
	if len(s.shaders) > 0 && device.Index == engine.CPU {
		return nil, errors.New("mpv shaders cannot be timed on the CPU: name a Vulkan device with --device")
	}
	var models, peers []opener
	for _, path := range s.models {
		m, err := loadModel(path)
		if err != nil {
			return nil, err
		}
		for _, kernel := range kernelsOn(device, kernels) {
			models = append(models, ourEntrant(speed.Model{Path: path, Model: m}, device, kernel))
		}
	}
	for _, path := range s.shaders {
		peers = append(peers, peerEntrant(path, device.Name))
	}
	return slices.AppendSeq(slices.Collect(slices.Chunk(models, heatSize)), slices.Chunk(peers, heatSize)), nil
}

// kernelsOn returns the kernels to time. The reference runs only when it is named.
func kernelsOn(device engine.Device, named []string) (kernels []string) {
	all := slices.Equal(named, []string{"all"})
	if len(named) > 0 && !all {
		return named
	}
	for _, v := range device.Variants {
		switch {
		case v.Kernel == "reference":
		case all:
			kernels = append(kernels, v.Name)
		case !slices.Contains(kernels, v.Kernel):
			kernels = append(kernels, v.Kernel)
		}
	}
	return kernels
}

// quiet is held alone by an entrant that chooses its variant by the clock, since others' work would mislead it.
var quiet sync.RWMutex

func ourEntrant(m speed.Model, device engine.Device, kernel string) opener {
	var turn sync.Locker = &quiet
	if slices.ContainsFunc(device.Variants, func(v engine.Variant) bool { return v.Name == kernel }) {
		turn = quiet.RLocker()
	}
	options := rr.Options{Model: m.Path, Device: device.ID(), Kernel: kernel, Notify: notify}
	return func(ctx context.Context) (entrant, error) {
		turn.Lock()
		defer turn.Unlock()
		if m.Temporal {
			s, err := rr.NewSequence(ctx, options)
			if err != nil {
				return entrant{}, fmt.Errorf("%s: %w", m.Path, err)
			}
			measure := func(ctx context.Context, t *speed.Timer, height int) (speed.Result, error) {
				return t.Temporal(ctx, s, m, height)
			}
			return entrant{nameOf(m.Path), s.Kernel(), measure, s.Close}, nil
		}
		u, err := rr.New(ctx, options)
		if err != nil {
			return entrant{}, fmt.Errorf("%s: %w", m.Path, err)
		}
		measure := func(ctx context.Context, t *speed.Timer, height int) (speed.Result, error) {
			return t.Ours(ctx, u, m, height)
		}
		return entrant{nameOf(m.Path), u.Kernel(), measure, u.Close}, nil
	}
}

// openingPeer is held alone while a peer creates its device. NVIDIA's driver can crash if another is compiling then.
var openingPeer sync.RWMutex

func peerEntrant(path, device string) opener {
	return func(context.Context) (entrant, error) {
		openingPeer.Lock()
		shader, err := peer.Open(path, device)
		openingPeer.Unlock()
		if err != nil {
			return entrant{}, err
		}
		openingPeer.RLock()
		defer openingPeer.RUnlock()
		if _, err := shader.Upscale(image.NewNRGBA(image.Rect(0, 0, 16, 16))); err != nil {
			shader.Close()
			return entrant{}, fmt.Errorf("%s: %w", path, err)
		}
		measure := func(ctx context.Context, t *speed.Timer, height int) (speed.Result, error) {
			r, err := t.Peer(ctx, shader, height)
			r.Device = device
			return r, err
		}
		return entrant{nameOf(path), speed.ShaderKernel, measure, shader.Close}, nil
	}
}
