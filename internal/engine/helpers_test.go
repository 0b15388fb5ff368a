package engine

import (
	"bytes"
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"twofold/internal/dev/testenv"
	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// tiny has only a gather and a head, which is enough wherever the kernels are not the subject.
var tiny = model.Random(1, 1, "")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// forgetFindings gives a test a cache folder of its own.
func forgetFindings(t *testing.T) {
	t.Helper()
	folder := t.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "LocalAppData", "HOME"} {
		t.Setenv(name, folder)
	}
}

// fake is the reference with a fault, and counts what is done to it.
type fake struct {
	reference.Backend
	fault      func(*backend.Job) error // sees each finished job
	runs, open atomic.Int64
	losses     atomic.Int64 // that it was last opened with
}

func (f *fake) Run(ctx context.Context, job *backend.Job) error {
	f.runs.Add(1)
	if err := f.Backend.Run(ctx, job); err != nil || f.fault == nil {
		return err
	}
	return f.fault(job)
}

func (f *fake) Close() { f.open.Add(-1) }

func (f *fake) variant(name, kernel string) Variant {
	open := func(_ context.Context, _ *model.Model, losses int) (backend.Backend, error) {
		f.open.Add(1)
		f.losses.Store(int64(losses))
		return f, nil
	}
	return Variant{Variant: kernels.Variant{Name: name, Kernel: kernel}, hardware: "fake", open: open}
}

func failing(err error) *fake { return &fake{fault: func(*backend.Job) error { return err }} }

func wrongBytes(job *backend.Job) error {
	job.Dst.Planes[0].Pix[0] ^= 1
	return nil
}

// machineOf returns the real CPU beside made-up devices, which it numbers.
func machineOf(gpus ...Device) *machine {
	m := survey(Options{Device: "cpu"})
	for i, d := range gpus {
		d.Index = i
		m.gpus = append(m.gpus, d)
	}
	return m
}

func gpuWith(variants ...Variant) Device {
	return Device{Name: "Card", Kind: "discrete", Variants: variants}
}

// gpuOf is a device with the variant coopmat-f16 and, given a second back end, portable-f32, which yields to it.
func gpuOf(backends ...*fake) Device {
	d := gpuWith(backends[0].variant("coopmat-f16", "coopmat"))
	if len(backends) > 1 {
		d.Variants = append(d.Variants, backends[1].variant("portable-f32", "portable"))
		d.Variants[1].YieldsTo = []string{"coopmat-f16"}
	}
	return d
}

// notices collects what an engine says.
type notices struct {
	mu    sync.Mutex
	lines []string
}

func (n *notices) add(line string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lines = append(n.lines, line)
}

func (n *notices) onlyOneEndingIn(end string) bool {
	return len(n.lines) == 1 && strings.HasSuffix(n.lines[0], end)
}

func openOn(t *testing.T, m *machine, o Options) (*Engine, *notices) {
	t.Helper()
	return openFor(t, m, o, tiny)
}

func openFor(t *testing.T, m *machine, o Options, network *model.Model) (*Engine, *notices) {
	t.Helper()
	said := new(notices)
	o.Notify = said.add
	e := must(m.engine(o, network))
	t.Cleanup(e.Close)
	return e, said
}

// sample is a task with the reference's answer for the whole frame.
type sample struct {
	Task
	want []byte
}

func newSample(m *model.Model, format frame.Format, size image.Point) sample {
	src := selfcheck.StressFrame(format, size)
	job := backend.Job{
		Pass: plan.NewPass(m, plan.Form{Format: format}, size),
		Src:  src,
		Keep: image.Rectangle{Max: size.Mul(2)},
		Dst:  frame.New(format, size.Mul(2)),
	}
	must(0, reference.Backend{}.Run(context.Background(), &job))
	return sample{Task{Src: src}, selfcheck.Samples(job.Dst)}
}

func smallSample() sample { return newSample(tiny, frame.RGBA8, image.Pt(7, 9)) }

var errWrongPicture = errors.New("no error, and a wrong picture")

// runner is an Engine or a Group.
type runner interface {
	Run(context.Context, Task) error
}

func (s sample) check(ctx context.Context, on runner) error {
	s.Dst = frame.New(s.Src.Format, s.Src.Size.Mul(2))
	if err := on.Run(ctx, s.Task); err != nil {
		return err
	}
	if !bytes.Equal(selfcheck.Samples(s.Dst), s.want) {
		return errWrongPicture
	}
	return nil
}

// isCheck tells the jobs of the self-check, which has a model of its own, from those of tiny.
func isCheck(job *backend.Job) bool { return job.Pass.Model != tiny }

func names(choices []Choice) (all []string) {
	for _, c := range choices {
		all = append(all, c.Device.ID()+":"+c.Variant.Kernel)
	}
	return slices.Compact(all)
}
