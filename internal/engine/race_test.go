package engine

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// taking returns a back end whose clock says that a pixel takes so long.
func taking(perPixel time.Duration) *fake {
	return &fake{fault: func(job *backend.Job) error {
		clear(job.Times)
		if job.Times != nil {
			job.Times[0] = perPixel * time.Duration(job.Src.Size.X*job.Src.Size.Y)
		}
		return nil
	}}
}

// also adds a second fault to a back end.
func (f *fake) also(fault func(*backend.Job) error) *fake {
	first := f.fault
	f.fault = func(job *backend.Job) error { return errors.Join(first(job), fault(job)) }
	return f
}

// settle returns what a new process chooses.
func settle(t *testing.T, m *machine, o Options) (string, []string) {
	t.Helper()
	e, said := openOn(t, m, o)
	must(0, e.Prepare(t.Context(), frame.RGBA8))
	return e.Choice().Variant.Name, said.lines
}

func TestTheQuickestVariantThatPassesIsTakenAndRemembered(t *testing.T) {
	forgetFindings(t)
	slow := taking(time.Millisecond)
	quick := taking(100 * time.Microsecond)
	yielding := taking(200 * time.Microsecond)
	broken := failing(backend.ErrOutOfMemory)
	d := Device{Kind: "discrete", Variants: []Variant{
		broken.variant("broken", "coopmat"),
		slow.variant("slow", "coopmat"),
		quick.variant("quick", "portable"),
		yielding.variant("yielding", "portable"),
	}}
	d.Variants[3].YieldsTo = []string{"quick"}
	if got, said := settle(t, machineOf(d), Options{}); got != "quick" || said != nil || yielding.runs.Load() != 0 {
		t.Errorf("it took %s, said %q, and ran one that yields %d times", got, said, yielding.runs.Load())
	}
	slow.runs.Store(0)
	quick.runs.Store(0)
	if got, _ := settle(t, machineOf(d), Options{}); got != "quick" || slow.runs.Load()+quick.runs.Load() != 0 {
		t.Errorf("the second start took %s, after %d runs", got, slow.runs.Load()+quick.runs.Load())
	}
	if slow.open.Load()+broken.open.Load() != 0 {
		t.Error("a contender was left open")
	}

	forgetFindings(t)
	quick.also(wrongBytes)
	if got, said := settle(t, machineOf(d), Options{}); got != "yielding" || len(said) != 1 {
		t.Errorf("with the quickest wrong, it took %s and said %q", got, said)
	}
}

func TestAWrongKernelIsPassedOverSilentlyEvenIfTheCPUIsNext(t *testing.T) {
	forgetFindings(t)
	m := machineOf(Device{Kind: "integrated", Variants: []Variant{
		taking(20*time.Microsecond).also(wrongBytes).variant("wrong", "coopmat"),
		taking(time.Millisecond).variant("slow", "portable"),
	}})
	m.cpu.Variants = []Variant{taking(100*time.Microsecond).variant("processor", "simd")}
	for start, notices := range []int{1, 0} {
		if got, said := settle(t, m, Options{}); got != "processor" || len(said) != notices {
			t.Errorf("start %d took %s, and said %q", start, got, said)
		}
	}
}

func TestAContenderWithoutRoomForALargeFrameKeepsItsSpeed(t *testing.T) {
	forgetFindings(t)
	cramped := taking(time.Microsecond).also(func(job *backend.Job) error {
		if job.Src.Size.X > 2*firstSide {
			return backend.ErrOutOfMemory
		}
		return nil
	})
	m := machineOf(gpuWith(taking(time.Millisecond).variant("slow", "coopmat"), cramped.variant("quick", "portable")))
	if got, said := settle(t, m, Options{}); got != "quick" || said != nil {
		t.Errorf("it took %s, and said %q", got, said)
	}
}

func TestAContenderThatFailsByItselfIsTriedAtOnlyOneStart(t *testing.T) {
	for _, c := range []struct {
		cause      error
		othersRun  bool
		triedAgain bool
	}{
		{errors.New("the compiler gave up"), true, false},
		{backend.ErrDeviceLost, true, false},
		{backend.ErrOutOfMemory, true, true},
		{backend.ErrDeviceLost, false, true},
	} {
		forgetFindings(t)
		broken, other := failing(c.cause), failing(c.cause)
		if c.othersRun {
			other = taking(time.Millisecond)
		}
		choices := choicesOn([]Device{gpuWith(broken.variant("broken", ""), other.variant("other", ""))}, "", tiny)
		quickest(t.Context(), choices, tiny, nil)
		broken.runs.Store(0)
		quickest(t.Context(), choices, tiny, nil)
		if runs := broken.runs.Load(); (runs > 0) != c.triedAgain {
			t.Errorf("%+v: %d runs at the second start", c, runs)
		}
	}
}

func TestAContenderThatHangsTheDeviceDoesNotSpoilTheOthers(t *testing.T) {
	forgetFindings(t)
	var resets atomic.Int64
	hanging := &fake{fault: func(*backend.Job) error {
		resets.Add(1)
		return backend.ErrDeviceLost
	}}
	// This one shares the first reset.
	bystander := taking(time.Millisecond).variant("bystander", "portable")
	open, first := bystander.open, true
	bystander.open = func(ctx context.Context, m *model.Model, losses int) (backend.Backend, error) {
		if first {
			first = false
			return nil, backend.ErrDeviceLost
		}
		return open(ctx, m, losses)
	}
	for start := range 2 {
		got, said := settle(t, machineOf(gpuWith(hanging.variant("hanging", "coopmat"), bystander)), Options{})
		if got != "bystander" || said != nil || resets.Load() != 2 {
			t.Errorf("start %d took %s after %d resets in all, and said %q", start, got, resets.Load(), said)
		}
	}
}

func TestTheCPUContendsOnlyWithAnIntegratedGPU(t *testing.T) {
	for _, c := range []struct {
		kind, device string
		gpuPixel     time.Duration
		want         string
	}{
		{"integrated", "", time.Millisecond, "processor"},
		{"integrated", "", 20 * time.Microsecond, "graphics"},
		{"integrated", "0", time.Millisecond, "graphics"},
		{"discrete", "", time.Millisecond, "graphics"},
	} {
		forgetFindings(t)
		m := machineOf(Device{Kind: c.kind, Variants: []Variant{taking(c.gpuPixel).variant("graphics", "portable")}})
		m.cpu.Variants = []Variant{taking(100*time.Microsecond).variant("processor", "simd")}
		if got, said := settle(t, m, Options{Device: c.device}); got != c.want || said != nil {
			t.Errorf("%+v: it took %s, and said %q", c, got, said)
		}
	}
}
