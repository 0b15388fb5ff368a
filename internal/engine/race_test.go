package engine

import (
	"errors"
	"testing"
	"time"

	"twofold/internal/network/backend"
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

// settle returns what a new process chooses.
func settle(t *testing.T, m *machine, o Options) (string, []string) {
	t.Helper()
	e, said := openOn(t, m, o)
	must(0, e.Prepare(t.Context(), frame.RGBA8))
	return e.Choice().Variant.Name, said.lines
}

func TestTheQuickestVariantThatPassesIsTakenAndRemembered(t *testing.T) {
	forgetFindings(t)
	slow, quick, yielding := taking(time.Millisecond), taking(100*time.Microsecond), taking(20*time.Microsecond)
	broken := &fake{fault: func(*backend.Job) error { return backend.ErrOutOfMemory }}
	d := Device{Kind: "discrete", Variants: []Variant{
		broken.variant("broken", "coopmat"), slow.variant("slow", "coopmat"),
		quick.variant("quick", "portable"), yielding.variant("yielding", "portable"),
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
	honest := quick.fault
	quick.fault = func(job *backend.Job) error { return errors.Join(honest(job), wrongBytes(job)) }
	if got, said := settle(t, machineOf(d), Options{}); got != "slow" || len(said) != 1 {
		t.Errorf("with the quickest wrong, it took %s and said %q", got, said)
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
