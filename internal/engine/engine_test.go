package engine

import (
	"context"
	"errors"
	"image"
	"sync"
	"sync/atomic"
	"testing"

	"twofold/internal/network/backend"
	"twofold/internal/pixels/frame"
)

func TestAWrongKernelIsReplacedWithAWarning(t *testing.T) {
	forgetFindings(t)
	wrong, right := &fake{fault: wrongBytes}, &fake{}
	e, said := openOn(t, machineOf(gpuOf(wrong, right)), Options{})
	must(0, smallSample().check(t.Context(), e))
	if !said.onlyOneEndingIn("; using portable-f32 on Card") || wrong.open.Load() != 0 {
		t.Errorf("it said %q, and left %d open", said.lines, wrong.open.Load())
	}
	e, said = openOn(t, machineOf(gpuOf(wrong, right)), Options{})
	must(0, smallSample().check(t.Context(), e))
	if said.lines != nil {
		t.Errorf("the next run, which only passes it over, said %q", said.lines)
	}
}

func TestWhatIsNamedIsNeverReplaced(t *testing.T) {
	forgetFindings(t)
	m := machineOf(gpuOf(&fake{fault: wrongBytes}, &fake{fault: wrongBytes}), gpuOf(&fake{fault: wrongBytes}))
	for _, o := range []Options{{Device: "0"}, {Kernel: "coopmat"}} {
		e, _ := openOn(t, m, o)
		if err := smallSample().check(t.Context(), e); !errors.Is(err, backend.ErrInexact) {
			t.Errorf("%+v gave %v on %v", o, err, e.Choice())
		}
	}
}

// loseAt spoils the n-th job that is no check, and all later ones.
func loseAt(n int64) *fake {
	var jobs atomic.Int64
	return &fake{fault: func(job *backend.Job) error {
		if isCheck(job) || jobs.Add(1) < n {
			return nil
		}
		clear(job.Dst.Row(0, 0))
		return backend.ErrDeviceLost
	}}
}

func TestADeviceLostUnderSeveralFramesIsToldOnceForEachLoss(t *testing.T) {
	s := newSample(tiny, frame.RGBA8, image.Pt(20, 12))
	s.Tile = 8
	for n := range int64(12) {
		e, said := openOn(t, machineOf(gpuOf(loseAt(2*n))), Options{})
		var frames sync.WaitGroup
		for range 4 {
			frames.Go(func() {
				if err := s.check(t.Context(), e); err != nil {
					t.Errorf("lost at job %d: %v", 2*n, err)
				}
			})
		}
		frames.Wait()
		if len(said.lines) != 2 || !e.Choice().onCPU() {
			t.Errorf("lost at job %d: %q", 2*n, said.lines)
		}
	}
}

func TestAfterOneLossTheSameKernelGoesOnInSmallerSteps(t *testing.T) {
	for _, duringCheck := range []bool{false, true} {
		forgetFindings(t)
		watched := &fake{}
		watched.fault = func(job *backend.Job) error {
			if isCheck(job) == duringCheck && watched.losses.Load() == 0 {
				return backend.ErrDeviceLost
			}
			return nil
		}
		e, said := openOn(t, machineOf(gpuOf(watched)), Options{})
		must(0, smallSample().check(t.Context(), e))
		if !said.onlyOneEndingIn("in smaller steps") || e.Choice().onCPU() {
			t.Errorf("during the check %v: it ended on %v, after %q", duringCheck, e.Choice(), said.lines)
		}
	}
}

func TestShortMemoryGivesSmallerTiles(t *testing.T) {
	room := 40_000
	short := &fake{fault: func(job *backend.Job) error {
		if !isCheck(job) && job.Pass.Bytes > room {
			return backend.ErrOutOfMemory
		}
		return nil
	}}
	e, said := openOn(t, machineOf(gpuOf(short)), Options{Device: "0"})
	s := newSample(tiny, frame.RGBA8, image.Pt(70, 50))
	must(0, s.check(t.Context(), e))
	if got := e.Timings(); got.Tiles < 4 || got.Bytes > room || !said.onlyOneEndingIn("smaller tiles") {
		t.Errorf("%+v, after %q", got, said.lines)
	}
	room = 0
	if err := s.check(t.Context(), e); !errors.Is(err, backend.ErrOutOfMemory) {
		t.Errorf("with no memory: %v", err)
	}
	room = 1 << 30
	if err := s.check(t.Context(), e); err != nil || e.Timings().Tiles != 1 {
		t.Errorf("once memory is back: %v in %d tiles", err, e.Timings().Tiles)
	}
}

func TestCancellingIsNoReasonToFallBack(t *testing.T) {
	forgetFindings(t)
	s := newSample(tiny, frame.RGBA8, image.Pt(20, 12))
	for _, duringCheck := range []bool{true, false} {
		ctx, cancel := context.WithCancel(t.Context())
		e, said := openOn(t, machineOf(gpuOf(&fake{fault: func(job *backend.Job) error {
			if isCheck(job) == duringCheck && ctx.Err() == nil {
				cancel()
				return ctx.Err()
			}
			return nil
		}})), Options{})
		if err := s.check(ctx, e); !errors.Is(err, context.Canceled) {
			t.Errorf("the cancelled frame gave %v", err)
		}
		if err := s.check(t.Context(), e); err != nil || said.lines != nil {
			t.Errorf("the next gave %v, after %q", err, said.lines)
		}
	}
}

func TestAGroupUsesEveryDeviceAndClosesThem(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(2)
	meet := func(job *backend.Job) error { // neither frame ends before both have begun
		if !isCheck(job) {
			arrived.Done()
			arrived.Wait()
		}
		return nil
	}
	first, second := &fake{fault: meet}, &fake{fault: meet}
	g := must(machineOf(gpuOf(first), gpuOf(second)).group(t.Context(), Options{Device: "all"}, tiny))
	first.runs.Store(0)
	second.runs.Store(0)
	s := smallSample()
	var frames sync.WaitGroup
	for range 2 {
		frames.Go(func() { must(0, s.check(t.Context(), g)) })
	}
	frames.Wait()
	g.Close()
	for i, device := range []*fake{first, second} {
		if runs, open := device.runs.Load(), device.open.Load(); runs != 1 || open != 0 {
			t.Errorf("device %d had %d runs, and %d left open", i, runs, open)
		}
	}
	if err := s.check(t.Context(), g); !errors.Is(err, ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestAGroupThatCannotOpenLeavesNothingOpen(t *testing.T) {
	forgetFindings(t)
	right, wrong := &fake{}, gpuOf(&fake{fault: wrongBytes})
	wrong.Variants[0].hardware = "another"
	_, err := machineOf(gpuOf(right), wrong).group(t.Context(), Options{Device: "0,1"}, tiny)
	if !errors.Is(err, backend.ErrInexact) || right.open.Load() != 0 {
		t.Errorf("%v, with %d open", err, right.open.Load())
	}
}
