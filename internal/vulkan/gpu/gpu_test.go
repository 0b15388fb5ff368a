//go:build cgo

package gpu

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"twofold/internal/dev/testenv"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// tiny has only a gather and a head, which is enough wherever the kernels are not the subject.
var tiny = model.Random(1, 1, "")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func portable() kernels.Variant {
	all := kernels.Variants()
	return all[slices.IndexFunc(all, func(v kernels.Variant) bool { return v.Kernel == "portable" })]
}

// load gives a driver under validation, and checks for leaks at the end of the test.
func load(t *testing.T, options Options) *Driver {
	t.Helper()
	options.Validate = func(message string) { t.Error(message) }
	d := must(Load(options))
	t.Cleanup(func() {
		if d.Close(); d.Objects() != 0 {
			t.Errorf("%d objects leaked", d.Objects())
		}
	})
	return d
}

func open(t *testing.T, d *Driver) *Backend {
	t.Helper()
	b := must(d.Open(0, portable()))
	t.Cleanup(b.Close)
	return b
}

func noise(format frame.Format, size image.Point) frame.Frame {
	pixels := make([]byte, frame.PackedBytes(format, size))
	_, _ = rand.NewChaCha8([32]byte{byte(size.X), byte(size.Y)}).Read(pixels)
	return frame.Packed(format, size, pixels)
}

// sample is a job with the reference's answer.
type sample struct {
	backend.Job
	want frame.Frame
}

func newSample(m *model.Model, format frame.Format, size image.Point, source model.Source) *sample {
	keep := image.Rectangle{Max: size.Mul(2)}
	if size.X > 2 && size.Y > 2 {
		keep.Min = image.Pt(4, 2)
	}
	s := &sample{Job: backend.Job{Pass: plan.NewPass(m, format, size), Source: source, Src: noise(format, size), Keep: keep}}
	s.Dst = frame.New(format, keep.Size())
	must(0, reference.Backend{}.Run(context.Background(), &s.Job))
	s.want, s.Dst = s.Dst, frame.New(format, keep.Size())
	return s
}

var errWrongBytes = errors.New("the bytes differ from the reference's")

func (s *sample) check(ctx context.Context, b *Backend) error {
	clear(s.Dst.Planes[0].Pix)
	if err := b.Run(ctx, &s.Job); err != nil {
		return err
	}
	for p := range s.Dst.Planes {
		if !bytes.Equal(s.Dst.Planes[p].Pix, s.want.Planes[p].Pix) {
			return fmt.Errorf("%v in %+v: %w", s.Src.Size, s.Src.Format, errWrongBytes)
		}
	}
	return nil
}

func TestEveryVariantMatchesTheReference(t *testing.T) {
	d := load(t, Options{Statistics: true})
	s := newSample(model.Random(2, 1, "b"), frame.RGBA8, image.Pt(9, 7), model.Photo)
	var want [][]byte
	s.Trace = func(_ int, out []byte) { want = append(want, slices.Clone(out)) }
	must(0, reference.Backend{}.Run(t.Context(), &s.Job))
	for _, v := range append(kernels.Variants(), kernels.Emulated()) {
		b, err := d.Open(0, v)
		if lacks := v.Runs(d.Devices()[0].Caps); lacks != nil {
			if t.Logf("%s did not run: %v", v.Name, lacks); err == nil {
				t.Errorf("%s opened on a device that cannot run it", v.Name)
			}
			continue
		}
		must(b, err)
		var traced [][]byte
		for _, s.Trace = range []func(int, []byte){nil, func(_ int, out []byte) { traced = append(traced, slices.Clone(out)) }} {
			s.Times = make([]time.Duration, len(s.Pass.Stages))
			if err := s.check(t.Context(), b); err != nil || slices.Min(s.Times) <= 0 {
				t.Errorf("%s: %v, with times %v", v.Name, err, s.Times)
			}
		}
		if !slices.EqualFunc(traced, want, bytes.Equal) {
			t.Errorf("%s: the trace differs from the reference's", v.Name)
		}
		if compiled := must(b.Statistics()); len(compiled) != len(s.Pass.Stages) {
			t.Errorf("%s: statistics for %v", v.Name, compiled)
		}
		if err := b.CheckSums(t.Context()); err != nil {
			t.Errorf("%s: %v", v.Name, err)
		}
		b.Close()
	}
}

// calls counts Vulkan calls by name.
type calls struct {
	sync.Mutex
	count map[string]int
}

func (c *calls) note(call string) vk.Result {
	c.Lock()
	defer c.Unlock()
	c.count[call]++
	return vk.Success
}

func TestNewSizesCompileNothingAndStayBounded(t *testing.T) {
	seen := calls{count: map[string]int{}}
	d := load(t, Options{Fail: seen.note})
	b, most := open(t, d), 0
	for i := range 3 * maxRecordings { // the first is the largest, so that no growth empties the slot
		s := newSample(tiny, frame.RGBA8, image.Pt(31-i%7*5, 5-i%5), model.Source(i%model.Sources))
		must(0, s.check(t.Context(), b))
		if i < 2*maxRecordings {
			most = max(most, d.Objects())
		}
	}
	if compiled := seen.count["vkCreateComputePipelines"]; compiled != len(tiny.Layers) || d.Objects() > most || len(b.idle) != 1 {
		t.Errorf("%d pipelines, %d slots, and %d objects after %d", compiled, len(b.idle), d.Objects(), most)
	}
}

func TestConcurrentRuns(t *testing.T) {
	b := open(t, load(t, Options{}))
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
	if callers.Wait(); len(b.idle) > maxSlots {
		t.Errorf("%d slots", len(b.idle))
	}
}

func TestAKnownPassAllocatesAndRecordsNothing(t *testing.T) {
	seen := calls{count: map[string]int{}}
	b := open(t, load(t, Options{Fail: seen.note}))
	s := newSample(tiny, frame.RGBA8, image.Pt(8, 8), model.Auto)
	s.Times = make([]time.Duration, len(s.Pass.Stages))
	must(0, s.check(t.Context(), b))
	recorded := seen.count["vkBeginCommandBuffer"]
	if n := testing.AllocsPerRun(20, func() { must(0, s.check(t.Context(), b)) }); n != 0 || seen.count["vkBeginCommandBuffer"] != recorded {
		t.Errorf("%v allocations a frame, after calls %v", n, seen.count)
	}
}

func TestACancelledRunLeavesTheBackendUsable(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	armed := false
	b := open(t, load(t, Options{Fail: func(call string) vk.Result {
		if armed && call == "vkWaitForFences" {
			armed = false
			cancel()
			return vk.Timeout
		}
		return vk.Success
	}}))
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

func TestTimeGivesEachRun(t *testing.T) {
	d := load(t, Options{})
	check := portable().SumsCheck(d.Devices()[0].Caps)
	probe := Probe{Shader: check.Shader, Weights: check.Weights, ArenaBytes: len(check.Want), GroupsX: 1, GroupsY: 1}
	if times := must(open(t, d).Time(t.Context(), probe, 3)); len(times) != 3 || slices.Min(times) <= 0 {
		t.Errorf("times %v", times)
	}
}

func TestMain(m *testing.M) { testenv.Main(m) }
