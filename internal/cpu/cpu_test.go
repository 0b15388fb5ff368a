//go:build cgo

package cpu

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	processor "golang.org/x/sys/cpu"

	"twofold/internal/network/backend"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
)

func open(tb testing.TB, set string, m *model.Model) backend.Backend {
	tb.Helper()
	b, err := New(set, m)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(b.Close)
	return b
}

// newJob returns a job on noise whose strength changes from row to row, from flat to the whole range.
func newJob(m *model.Model, format frame.Format, size image.Point) *backend.Job {
	src, random := frame.New(format, size), rand.New(rand.NewPCG(uint64(size.X), uint64(size.Y)))
	for p := range format.Planes() {
		for y := range src.Rows(p) {
			row := src.Row(p, y)
			for i := range row {
				row[i] = byte(100 + random.IntN(256>>(y%9)))
			}
		}
	}
	dst := frame.New(format, size.Mul(2))
	return &backend.Job{
		Pass:       plan.NewPass(m, plan.Form{Format: format}, size),
		Parameters: model.Parameters{Source: model.Source(size.X % model.Sources)},
		Src:        src,
		Dst:        dst,
		Keep:       dst.Bounds(),
	}
}

// trace returns every stage's output, and then the frame's.
func trace(t *testing.T, b backend.Backend, job backend.Job) (outputs [][]byte) {
	t.Helper()
	job.Dst = frame.New(job.Dst.Format, job.Dst.Size)
	job.Trace = func(_ *plan.Stage, out []byte) { outputs = append(outputs, slices.Clone(out)) }
	if err := b.Run(t.Context(), &job); err != nil {
		t.Error(err)
	}
	return append(outputs, job.Dst.Planes[0].Pix)
}

func compare(t *testing.T, set string, job *backend.Job, got, want [][]byte) {
	t.Helper()
	for stage := range want {
		for i := range want[stage] {
			if got[stage][i] != want[stage][i] {
				t.Errorf("%s, %v: output %d of %d differs at byte %d: %#x, want %#x",
					set, job.Src.Size, stage, len(want), i, got[stage][i], want[stage][i])
				return
			}
		}
	}
}

// proved rounds a model's weights to those that its format allows, and checks that its sums are exact.
func proved(t *testing.T, m *model.Model) *model.Model {
	t.Helper()
	m.Round()
	if err := m.Prove(); err != nil {
		t.Fatal(err)
	}
	return m
}

// scaled multiplies the weights that feed attention and the MLP, and those of the stages that are no blocks.
func scaled(t *testing.T, m *model.Model, factor float32) *model.Model {
	t.Helper()
	for i := range m.Layers {
		l := &m.Layers[i]
		for _, w := range [][]float32{l.Query.W, l.Key.W, l.Value.W, l.Up.W, l.Linear.W} {
			for j := range w {
				w[j] = w[j] * factor
			}
		}
	}
	return proved(t, m)
}

// extreme returns a model whose convolution takes activations of ±4 to the bound on sums, with the largest weights on
// all nine taps. That gives the largest terms that winograd.h can meet.
func extreme(t *testing.T, format exact.Format) *model.Model {
	t.Helper()
	m := model.RandomIn(format, 9, 1, "b")
	gather, conv := &m.Layers[0], &m.Layers[1].Conv
	for i := range gather.Hint {
		gather.Hint[i] = float32(i%3-1) * 100
	}
	for i := range gather.Linear.W {
		gather.Linear.W[i] = float32(i%5 - 2)
	}
	clear(conv.W)
	for r := range conv.Rows {
		for i := range 15 {
			tap, channel := i%9, (r+i/9)%model.Channels
			conv.Row(r)[tap*model.Channels+channel] = float32(8 - r*tap/4%2*16)
			if r >= conv.Rows/2 { // the largest that format 2 keeps on its finest steps
				conv.Row(r)[tap*model.Channels+channel] *= 3.5 / 8
			}
		}
	}
	return proved(t, m)
}

// withEveryStep returns a model of one block whose rows between them have all the steps that format 2 allows.
func withEveryStep(t *testing.T, format exact.Format) *model.Model {
	t.Helper()
	m := model.RandomIn(format, 11, 1, "b")
	l := &m.Layers[1]
	for _, matrix := range []*model.Matrix{&l.Conv, &l.Query, &l.Key, &l.Value, &l.Out, &l.Up, &l.Down} {
		for r := range matrix.Rows {
			row := matrix.Row(r)
			for i := range row {
				row[i] /= 4
			}
			row[7*r%len(row)] = 8 / float32(int(1)<<(r%8))
		}
	}
	return proved(t, m)
}

// withHidden returns a model of one block with the given hidden width.
func withHidden(t *testing.T, format exact.Format, width int) *model.Model {
	t.Helper()
	m := model.RandomIn(format, 10, 1, "B")
	l := &m.Layers[1]
	resized := func(v []float32, n int) []float32 { return slices.Repeat(v, 2)[:n] }
	n := width * model.Channels
	l.Hidden = width
	l.Up = model.Matrix{Rows: width, Cols: model.Channels, W: resized(l.Up.W, n), Bias: resized(l.Up.Bias, width)}
	l.Down = model.Matrix{Rows: model.Channels, Cols: width, W: resized(l.Down.W, n), Bias: l.Down.Bias}
	return proved(t, m)
}

// A set that went missing would only be slow, and would drop out of the next test unseen.
func TestEverySetOfTheProcessorIsOffered(t *testing.T) {
	var want []string
	add := func(set string, offered bool) {
		if offered {
			want = append(want, set)
		}
	}
	switch {
	case runtime.GOARCH == "arm64":
		add("neon-dot", processor.ARM64.HasASIMDDP)
		add("neon", true)
	case runtime.GOARCH == "amd64" && runtime.GOOS == "linux":
		description, err := os.ReadFile("/proc/cpuinfo")
		if err != nil {
			t.Fatal(err)
		}
		has := func(flag string) bool { return slices.Contains(strings.Fields(string(description)), flag) }
		add("avx512", has("avx512_vnni"))
		add("avx-vnni", has("avx_vnni"))
		add("avx2", has("avx2") && has("fma"))
	default:
		t.Skip("nothing else here says what the processor has")
	}
	add("plain", true)
	if !slices.Equal(Sets(), want) {
		t.Errorf("the sets are %v, want %v", Sets(), want)
	}
}

// Bytes give the same result as 16 bits, so no other test would notice that they went unused.
func TestBytesRunTheBlocksOfFormat2(t *testing.T) {
	for _, set := range usable {
		hasBytes := slices.Contains([]string{"avx512", "avx-vnni", "neon-dot"}, set.name)
		for _, format := range []exact.Format{exact.Format1, exact.Format2} {
			block := packLayers(model.RandomIn(format, 1, 1, "b"), set)[1]
			if inBytes := block.run != set.kernel.run; inBytes != (hasBytes && format == exact.Format2) {
				t.Errorf("%s, format %d: the block runs in bytes: %v", set.name, format.Version, inBytes)
			}
		}
	}
}

func TestEverySetMatchesTheReferenceAtEveryStage(t *testing.T) {
	for _, format := range []exact.Format{exact.Format1, exact.Format2} {
		t.Run(fmt.Sprint("format ", format.Version), func(t *testing.T) { testEverySet(t, format) })
	}
}

func testEverySet(t *testing.T, format exact.Format) {
	t.Helper()
	for _, job := range []*backend.Job{
		newJob(model.RandomIn(format, 1, 1, "bvB^b"), frame.RGBA8, image.Pt(1, 1)),
		newJob(model.RandomIn(format, 2, 2, "bvb^b"), frame.RGBA16, image.Pt(1, 2)),
		newJob(model.RandomIn(format, 3, 1, "bvvb^^B"), frame.RGBA16, image.Pt(7, 9)),
		newJob(model.RandomIn(format, 4, 2, "Bb"), frame.RGBA8, image.Pt(34, 17)),
		newJob(model.RandomIn(format, 5, 1, "bb"), frame.RGBA8, image.Pt(24, 20)),
		newJob(model.RandomIn(format, 6, 1, "v^"), frame.RGBA8, image.Pt(131, 10)),
		newJob(model.RandomIn(format, 7, 2, "v^"), frame.RGBA16, image.Pt(261, 11)),
		newJob(scaled(t, model.RandomIn(format, 8, 1, "bb"), 4), frame.RGBA16, image.Pt(16, 12)),
		newJob(scaled(t, model.RandomIn(format, 8, 1, "bb"), 1.0/16), frame.RGBA8, image.Pt(12, 12)),
		newJob(extreme(t, format), frame.RGBA8, image.Pt(16, 16)),
		newJob(withEveryStep(t, format), frame.RGBA8, image.Pt(12, 12)),
		newJob(withHidden(t, format, model.HiddenStep), frame.RGBA8, image.Pt(8, 8)),
		newJob(withHidden(t, format, model.MaxHidden), frame.RGBA8, image.Pt(8, 8)),
	} {
		want := trace(t, reference.Backend{}, *job)
		for _, set := range Sets() {
			compare(t, set, job, trace(t, open(t, set, job.Pass.Model), *job), want)
		}
	}
}

func TestAHintRunsItsSpecialist(t *testing.T) {
	m := model.Random(1, 1, "bv^")
	specialist := model.Random(2, 1, "bv^")
	m.Specialists[model.Compressed] = specialist
	for source, alone := range map[model.Source]*model.Model{
		model.Photo:      model.Random(1, 1, "bv^"),
		model.Compressed: specialist,
	} {
		job := newJob(alone, frame.RGBA8, image.Pt(12, 9))
		job.Parameters.Source = source
		want := trace(t, reference.Backend{}, *job)

		job.Pass = plan.NewPass(m, plan.Form{Format: frame.RGBA8}, job.Src.Size)
		compare(t, "the reference", job, trace(t, reference.Backend{}, *job), want)
		compare(t, "the best set", job, trace(t, open(t, "", m), *job), want)
	}
}

func TestConcurrentRunsKeepTheirOwnBytes(t *testing.T) {
	m := model.Random(1, 1, "bvb^")
	b := open(t, "", m)
	var group sync.WaitGroup
	for i := range 3 * passesAtOnce {
		job := newJob(m, frame.RGBA8, image.Pt(40+i, 9))
		want := trace(t, b, *job)
		group.Go(func() {
			for range 2 {
				compare(t, "concurrent", job, trace(t, b, *job), want)
			}
		})
	}
	group.Wait()
}

func TestRunningAgainAllocatesNothing(t *testing.T) {
	job := newJob(model.Random(1, 1, "bvb^"), frame.RGBA8, image.Pt(40, 9))
	b := open(t, "", job.Pass.Model)
	if n := testing.AllocsPerRun(3, func() { _ = b.Run(t.Context(), job) }); n != 0 {
		t.Errorf("%v allocations a run", n)
	}
}

func TestCancellingLeavesTheOutputAlone(t *testing.T) {
	job := newJob(model.Random(1, 1, "bb"), frame.RGBA8, image.Pt(40, 30))
	ctx, cancel := context.WithCancel(t.Context())
	stages := 0
	job.Trace = func(*plan.Stage, []byte) { stages++; cancel() }
	if err := open(t, "", job.Pass.Model).Run(ctx, job); !errors.Is(err, context.Canceled) || stages != 1 {
		t.Errorf("got %v after %d stages, want cancellation after one", err, stages)
	}
	if pix := job.Dst.Planes[0].Pix; bytes.Count(pix, []byte{0}) != len(pix) {
		t.Error("the output was written")
	}
}

func TestUnknownSetIsUnavailable(t *testing.T) {
	if _, err := New("mmx", model.Random(1, 1, "")); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
