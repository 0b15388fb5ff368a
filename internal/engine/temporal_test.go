//go:build cgo

package engine

import (
	"bytes"
	"context"
	"errors"
	"image"
	"slices"
	"testing"

	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/vk"
)

var tinyTemporal = model.RandomTemporal(1, "")

// stream is frames of one size, and the history that they have left.
type stream struct {
	size    image.Point
	history backend.History
}

func (s *stream) run(t *testing.T, e *Engine, number int) []byte {
	t.Helper()
	job := backend.Job{Src: selfcheck.StressFrame(frame.RGBA8, s.size)}
	selfcheck.Animate(&job, number, &s.history)
	task := Task{Parameters: job.Parameters, Src: job.Src, Motion: job.Motion, Depth: job.Depth, History: job.History}
	task.Dst = frame.New(frame.RGBA8, s.size.Mul(2))
	if err := e.Run(t.Context(), task); err != nil {
		t.Fatalf("frame %d: %v", number, err)
	}
	return slices.Concat(task.Dst.Planes[0].Pix, s.history.Bytes)
}

// compareStreams takes turns between streams of some sizes on an engine, and compares each frame with the reference's.
func compareStreams(t *testing.T, e *Engine, beforeFrame func(int), sizes ...image.Point) {
	t.Helper()
	plain, _ := openFor(t, machineOf(), Options{Kernel: "reference"}, tinyTemporal)
	got, want := make([]stream, len(sizes)), make([]stream, len(sizes))
	for number := range 5 {
		beforeFrame(number)
		for i, size := range sizes {
			got[i].size, want[i].size = size, size
			if !bytes.Equal(got[i].run(t, e, number), want[i].run(t, plain, number)) {
				t.Fatalf("frame %d of stream %d differs", number, i)
			}
		}
	}
}

// fragile fails before it runs a job, as long as it has a failure to give.
type fragile struct {
	backend.Backend
	failure *error
}

func (f fragile) Run(ctx context.Context, job *backend.Job) error {
	if *f.failure != nil {
		return *f.failure
	}
	return f.Backend.Run(ctx, job)
}

func TestHistorySurvivesAFallbackToTheCPU(t *testing.T) {
	for _, cause := range []error{backend.ErrDeviceLost, backend.ErrOutOfMemory, errors.New("unforeseen")} {
		forgetFindings(t)
		var failure error
		card := gpuOf(new(fake))
		card.Variants[0].open = func(context.Context, *model.Model, int) (backend.Backend, error) {
			return fragile{new(fake), &failure}, nil
		}
		e, _ := openFor(t, machineOf(card), Options{}, tinyTemporal)
		compareStreams(t, e, func(number int) {
			if onCPU := e.Choice().onCPU(); onCPU != (number > 2) {
				t.Errorf("%v: before frame %d it runs on %s", cause, number, e.Choice())
			}
			if number == 2 {
				failure = cause
			}
		}, image.Pt(9, 7))
	}
}

func openTemporalOnVulkan(t *testing.T, fail func(string) vk.Result) (*Engine, *notices) {
	t.Helper()
	driver := loadDriver(t, fail)
	t.Cleanup(driver.Close)
	o := Options{Device: "0", Kernel: "portable-f32", Driver: driver}
	return openFor(t, survey(o), o, tinyTemporal)
}

// The frame that fails has been computed, and has overwritten the device's own copy of the history.
func TestHistorySurvivesALostVulkanDevice(t *testing.T) {
	armed := false
	e, said := openTemporalOnVulkan(t, func(call string) vk.Result {
		if armed && call == "vkWaitForFences" {
			armed = false
			return vk.DeviceLost
		}
		return vk.Success
	})
	compareStreams(t, e, func(number int) { armed = number == 2 }, image.Pt(9, 7))
	if len(said.lines) != 1 {
		t.Errorf("it said %q", said.lines)
	}
}

func TestStreamsThatShareADeviceKeepTheirOwnHistories(t *testing.T) {
	e, _ := openTemporalOnVulkan(t, nil)
	compareStreams(t, e, func(int) {}, image.Pt(9, 7), image.Pt(7, 9), image.Pt(20, 9))
}

func TestASingleFrameWithATemporalModelIsRefused(t *testing.T) {
	e, _ := openFor(t, machineOf(), Options{}, tinyTemporal)
	if err := newSample(tiny, frame.RGBA8, image.Pt(2, 2)).check(t.Context(), e); !errors.Is(err, ErrModel) {
		t.Errorf("got %v", err)
	}
}
