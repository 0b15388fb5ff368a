package rr

import (
	"context"
	"time"

	"twofold/internal/engine"
)

// Device is a Vulkan device or the CPU.
type Device struct {
	ID      string   // what [Options.Device] takes: a number, or "cpu"
	Name    string   // as the driver gives it
	Kind    string   // "discrete", "integrated", "virtual", "software", "other" or "cpu"
	Driver  string   // its name and version; empty for the CPU
	Memory  int64    // bytes; 0 for the CPU
	Kernels []string // the variants of the kernels that it can run, the likeliest to be quick first
}

func deviceOf(d engine.Device) Device {
	public := Device{ID: d.ID(), Name: d.Name, Kind: d.Kind, Driver: d.Driver, Memory: d.Memory}
	for _, v := range d.Variants {
		public.Kernels = append(public.Kernels, v.Name)
	}
	return public
}

// Devices lists the Vulkan devices and then the CPU. A machine without Vulkan is no error. If Vulkan is there and
// fails, the error comes with a list that holds the CPU.
func Devices() ([]Device, error) {
	found, err := engine.Devices()
	devices := make([]Device, len(found))
	for i, d := range found {
		devices[i] = deviceOf(d)
	}
	return devices, err
}

// Device returns the device in use, which a fallback changes. Of several, it is the one that finished a frame last.
func (u *Upscaler) Device() Device { return deviceOf(u.engines.Last().Choice().Device) }

// Kernel returns the variant in use on [Upscaler.Device].
func (u *Upscaler) Kernel() string { return u.engines.Last().Choice().Variant.Name }

// Timings is what one pass of the network over a frame cost on the device, without transfers, summed over its tiles.
type Timings struct {
	Stages []Stage
	Total  time.Duration
	Tiles  int
	Arena  int // bytes of device memory for the largest tile
}

// Stage is one stage's share of [Timings]. Layers that a kernel runs as one stage have their names joined by +.
type Stage struct {
	Name string
	Time time.Duration
	MACs int64 // multiply-adds, the margins of tiles included
}

// Timings returns those of the pass that finished last.
func (u *Upscaler) Timings() Timings {
	last := u.engines.Last().Timings()
	t := Timings{Tiles: last.Tiles, Arena: last.Bytes}
	for _, s := range last.Stages {
		t.Stages = append(t.Stages, Stage(s))
		t.Total += s.Time
	}
	return t
}

// Check is the outcome of the known-answer check for one kernel on one device.
type Check struct {
	Device Device
	Kernel string
	Err    error // nil if it passed; it wraps [ErrInexact] if it ran and gave wrong bytes
}

// SelfCheck runs the known-answer check for o.Model afresh, and replaces the verdicts that earlier runs stored. It
// covers every device and kernel that o leaves open, except the reference, which the others are compared with.
func SelfCheck(ctx context.Context, o Options) ([]Check, error) {
	m, err := o.load()
	if err != nil {
		return nil, err
	}
	verdicts, err := engine.SelfCheck(ctx, o.placement(), m)
	if err != nil {
		return nil, err
	}
	checks := make([]Check, len(verdicts))
	for i, v := range verdicts {
		checks[i] = Check{deviceOf(v.Device), v.Variant.Name, v.Err}
	}
	return checks, nil
}
