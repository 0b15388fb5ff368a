//go:build cgo

package staging

import (
	"context"
	"errors"
	"image"
	"slices"
	"sync"
	"testing"
	"time"

	"twofold/internal/network/backend"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

func TestNewSizesCompileNothingAndStayBounded(t *testing.T) {
	seen := newCalls()
	d := load(t, seen.note)
	b := open(t, d, plainest, tiny)
	b.pace.target = time.Hour
	most := 0
	for i := range 3 * maxSubmitters { // the first is the largest, so that no growth empties the slot
		s := newSample(tiny, frame.RGBA8, image.Pt(31-i%7*5, 5-i%5), model.Source(i%model.Sources))
		must(0, s.check(t.Context(), b))
		if i < 2*maxSubmitters {
			most = max(most, d.Objects())
		}
	}
	compiled := seen.count["vkCreateComputePipelines"]
	if compiled != len(tiny.Layers) || d.Objects() > most || len(b.idle) != 1 {
		t.Errorf("%d pipelines, %d slots, and %d objects after %d", compiled, len(b.idle), d.Objects(), most)
	}
}

func TestConcurrentRuns(t *testing.T) {
	b := open(t, load(t, nil), plainest, tiny)
	var callers sync.WaitGroup
	for i := range 5 {
		callers.Go(func() {
			s := newSample(tiny, []frame.Format{frame.RGBA8, frame.RGBA16}[i%2], image.Pt(11+i, 6), model.Render)
			for range 10 {
				if err := s.check(t.Context(), b); err != nil {
					t.Error(err)
				}
			}
		})
	}
	callers.Wait()
	if len(b.idle) > maxSlots {
		t.Errorf("%d slots", len(b.idle))
	}
}

func TestAKnownPassAllocatesAndRecordsNothingWhateverItsHint(t *testing.T) {
	seen := newCalls()
	m := model.Random(1, 1, "")
	m.Specialists[model.Compressed] = model.Random(2, 1, "")
	b := open(t, load(t, seen.note), plainest, m)
	b.pace.target = time.Hour
	first := newSample(m, frame.RGBA8, image.Pt(8, 8), model.Auto)
	second := newSample(m, frame.RGBA8, image.Pt(8, 8), model.Compressed)
	second.Pass = first.Pass
	second.Times = make([]time.Duration, len(second.Pass.Stages))
	must(0, first.check(t.Context(), b))
	recorded := seen.count["vkBeginCommandBuffer"]
	allocations := testing.AllocsPerRun(20, func() {
		must(0, first.check(t.Context(), b))
		must(0, second.check(t.Context(), b))
	})
	if allocations != 0 || seen.count["vkBeginCommandBuffer"] != recorded || slices.Min(second.Times) <= 0 {
		t.Errorf("%v allocations, and the times %v, after the calls %v", allocations, second.Times, seen.count)
	}
}

func TestACancelledRunLeavesTheBackendUsable(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	armed := false
	b := open(t, load(t, func(call string) vk.Result {
		if armed && call == "vkWaitForFences" {
			armed = false
			cancel()
			return vk.Timeout
		}
		return vk.Success
	}), plainest, tiny)
	s := newSample(tiny, frame.RGBA8, image.Pt(40, 30), model.Auto)
	must(0, s.check(ctx, b))
	armed = true
	if err := s.check(ctx, b); !errors.Is(err, context.Canceled) {
		t.Errorf("the cancelled run gave %v", err)
	}
	if err := newSample(tiny, frame.RGBA8, image.Pt(5, 5), model.Auto).check(t.Context(), b); err != nil {
		t.Error(err)
	}
}

func TestAProbeGivesEachRunsTimeAndFindsAWrongSum(t *testing.T) {
	device := must(load(t, nil).Device(0))
	sums := plainest.Checks(device.Adapter, exact.Format1)[0]
	for _, probe := range []kernels.Probe{sums, plainest.Peak(device.Adapter, 1), kernels.Copy(1)} {
		if times := must(RunProbe(t.Context(), device, probe, 3)); len(times) != 3 || slices.Min(times) <= 0 {
			t.Errorf("%s: times %v", probe.Shader.Module.Name, times)
		}
	}
	sums.Want[len(sums.Want)-4] ^= 1
	if _, err := RunProbe(t.Context(), device, sums, 1); !errors.Is(err, backend.ErrInexact) {
		t.Errorf("a sum that is wrong in its last bit gave %v", err)
	}
}
