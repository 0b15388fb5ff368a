package selfcheck

import (
	"context"
	"errors"
	"strings"
	"testing"

	"twofold/internal/network/backend"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
	"twofold/rr/weights"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, b backend.Backend, like *model.Model) error {
	t.Helper()
	open := func(context.Context, *model.Model) (backend.Backend, error) { return b, nil }
	return Run(t.Context(), open, like, plan.Form{Format: frame.RGBA8})
}

// silent is the reference, but leaves one stage out of its trace.
type silent struct {
	reference.Backend
	about string
}

func (s silent) Run(ctx context.Context, job *backend.Job) error {
	changed := *job
	if job.Trace != nil {
		changed.Trace = func(stage *plan.Stage, output []byte) {
			if stage.Name != s.about {
				job.Trace(stage, output)
			}
		}
	}
	return s.Backend.Run(ctx, &changed)
}

func TestAStageThatIsNotShownFails(t *testing.T) {
	like := model.Random(1, 1, "b")
	if err := check(t, silent{about: "nothing"}, like); err != nil {
		t.Fatal(err)
	}
	err := check(t, silent{about: "block1"}, like)
	if !errors.Is(err, backend.ErrInexact) || !strings.Contains(err.Error(), "block1") {
		t.Errorf("got %v", err)
	}
}

// idle computes only when it is traced. Otherwise it delivers what its buffer still holds.
type idle struct {
	reference.Backend
	buffer frame.Frame
}

func (b *idle) Run(ctx context.Context, job *backend.Job) error {
	if job.Trace != nil {
		b.buffer = job.Dst
		return b.Backend.Run(ctx, job)
	}
	if b.buffer.Size == job.Dst.Size {
		frame.Copy(job.Dst, b.buffer)
	}
	return nil
}

func TestAResultLeftFromTheTracedRunFails(t *testing.T) {
	if err := check(t, new(idle), model.Random(1, 1, "")); !errors.Is(err, backend.ErrInexact) {
		t.Errorf("got %v", err)
	}
}

// sloppy is the reference with one matrix's biases changed, as if the hardware had dropped the lowest bits of its sums.
type sloppy struct {
	reference.Backend
	matrix func([]model.Layer) *model.Matrix
	bits   int
}

func (s sloppy) Run(ctx context.Context, job *backend.Job) error {
	m := must(model.Parse(must(job.Pass.Model.Marshal())))
	biases := s.matrix(m.Layers).Bias
	for i, bias := range biases {
		biases[i] = float32(int(bias/exact.SumStep)>>s.bits<<s.bits) * exact.SumStep
	}
	changed := *job
	changed.Pass = plan.NewPass(m, plan.Form{Format: job.Src.Format}, job.Src.Size)
	return s.Backend.Run(ctx, &changed)
}

// The head itself drops three bits of its sums, so the lowest seldom matters. The check of raw sums covers it.
func TestTheCheckSeesTheLowestBitsOfASum(t *testing.T) {
	like := model.RandomIn(exact.Format1, 1, 1, "vb^")
	for name, b := range map[string]sloppy{
		"merge1":  {bits: 1, matrix: func(l []model.Layer) *model.Matrix { return &l[1].Linear }},
		"block2":  {bits: 1, matrix: func(l []model.Layer) *model.Matrix { return &l[2].Conv }},
		"expand3": {bits: 1, matrix: func(l []model.Layer) *model.Matrix { return &l[3].Linear }},
		"head":    {bits: 2, matrix: func(l []model.Layer) *model.Matrix { return &l[4].Linear }},
	} {
		err := check(t, b, like)
		if !errors.Is(err, backend.ErrInexact) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s without %d bits: %v", name, b.bits, err)
		}
	}
}

func TestTheStressOfEveryShapeIsExact(t *testing.T) {
	shapes := []*model.Model{model.Random(1, 2, "BvbvB^^"), model.RandomIn(exact.Format1, 1, 2, "BvbvB^^")}
	for _, name := range weights.Names() {
		shapes = append(shapes, must(model.Parse(must(weights.Read(name)))))
	}
	for _, like := range shapes {
		if _, err := StressModel(like); err != nil {
			t.Error(err)
		}
	}
}
