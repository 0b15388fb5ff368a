package engine

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/gpu"
)

// trial is the known-answer check of the pipelines that one session needs for a model's shape and a format.
type trial struct {
	*session
	use
}

// key names everything that the verdict depends on.
func (t trial) key() string {
	return fmt.Sprintln(t.choice.Variant.Name, t.choice.Variant.hardware, thisBuild(), t.format, t.model.Token, shapesOf(t.model))
}

// recall returns the verdict from the disk, and runs the trial only if there is none.
func (t trial) recall(ctx context.Context) error {
	switch loadVerdict(t.key()) {
	case passed:
		return nil
	case failed:
		return fmt.Errorf("%w of an earlier run", backend.ErrInexact)
	default:
		return t.judge(ctx)
	}
}

// judge runs the trial and stores the verdict. A failure that is no wrong result may pass, and is not stored.
func (t trial) judge(ctx context.Context) error {
	err := t.run(ctx)
	if err == nil {
		storeVerdict(t.key(), passed)
	} else if errors.Is(err, backend.ErrInexact) {
		storeVerdict(t.key(), failed)
	}
	return err
}

func (t trial) run(ctx context.Context) error {
	if vulkan, ok := t.backend.(*gpu.Backend); ok {
		if err := vulkan.CheckSums(ctx); err != nil {
			return err
		}
	}
	stress, err := stressModel(t.model)
	if err != nil {
		return err
	}
	// Odd sizes of a few windows, so that windows are whole, cut by an edge and shifted across it.
	size := image.Pt(18*stress.Token+1, 10*stress.Token+1)
	return compare(ctx, t.backend, backend.Job{
		Pass: plan.NewPass(stress, t.format, size), Source: model.Render,
		Src: stressFrame(t.format, size), Keep: image.Rectangle{Max: size.Mul(2)},
	})
}

// compare runs a job stage by stage against the reference, and then in one go, as real frames are.
func compare(ctx context.Context, b backend.Backend, job backend.Job) error {
	want, err := observe(ctx, reference.Backend{}, job, true)
	if err != nil {
		return err
	}
	for _, traced := range []bool{true, false} {
		got, err := observe(ctx, b, job, traced)
		if err != nil {
			return err
		}
		for _, name := range got.names {
			if at := firstDifference(got.bytes[name], want.bytes[name]); at >= 0 {
				return fmt.Errorf("%w: %s differs from the reference at byte %d", backend.ErrInexact, name, at)
			}
		}
	}
	return nil
}

// observation is what a job computed, without the padding of rows, whose contents are undefined.
type observation struct {
	names []string
	bytes map[string][]byte
}

func (o *observation) add(name string, data []byte) {
	o.names, o.bytes[name] = append(o.names, name), data
}

func observe(ctx context.Context, b backend.Backend, job backend.Job, traced bool) (observation, error) {
	seen := observation{bytes: map[string][]byte{}}
	job.Dst = frame.New(job.Src.Format, job.Keep.Size())
	if traced {
		job.Trace = func(i int, out []byte) {
			stage := &job.Pass.Stages[i]
			seen.add("stage "+stage.Name, samples(view(stage.Out, out)))
		}
	}
	err := b.Run(ctx, &job)
	seen.add("the output", samples(job.Dst))
	return seen, err
}

// view returns the bytes of a region as a frame. Tokens appear as rows of RGBA8 pixels, several to a token.
func view(r plan.Region, data []byte) frame.Frame {
	if r.Format == (frame.Format{}) {
		return frame.Packed(frame.RGBA8, image.Pt(r.Size.X*model.Channels/4, r.Size.Y), data)
	}
	return frame.Packed(r.Format, r.Size, data)
}

func samples(f frame.Frame) (all []byte) {
	for p := range f.Format.Planes() {
		for y := range f.Rows(p) {
			all = append(all, f.Row(p, y)...)
		}
	}
	return all
}

// firstDifference returns -1 if a and b, which are equally long, are equal.
func firstDifference(a, b []byte) int {
	for i := range a {
		if a[i] != b[i] {
			return i
		}
	}
	return -1
}

// Verdict is the outcome of the self-check for one choice.
type Verdict struct {
	Choice
	Err error
}

// SelfCheck checks afresh every variant that the options leave open, on software devices too, and replaces the stored
// verdicts. The reference is what they are checked against, so it has no verdict.
func SelfCheck(ctx context.Context, o Options, m *model.Model) ([]Verdict, error) {
	found := survey(o)
	defer found.close()
	choices, err := found.everyChoice(o)
	if err != nil {
		return nil, err
	}
	var verdicts []Verdict
	for _, c := range slices.DeleteFunc(choices, func(c Choice) bool { return c.Variant.hardware == "" }) {
		verdicts = append(verdicts, Verdict{c, checkAfresh(ctx, c, m)})
	}
	return verdicts, ctx.Err()
}

func (m *machine) everyChoice(o Options) (all []Choice, err error) {
	if isAuto(o.Device) {
		for _, d := range append(slices.Clone(m.gpus), m.cpu) {
			for _, v := range variantsFor(d, o.Kernel) {
				all = append(all, Choice{d, v})
			}
		}
		if len(all) > 0 {
			return all, nil
		}
	}
	for _, device := range m.split(o.Device, o.Kernel) {
		choices, _, err := m.choices(device, o.Kernel)
		if err != nil {
			return nil, err
		}
		all = append(all, choices...)
	}
	return all, nil
}

func checkAfresh(ctx context.Context, c Choice, m *model.Model) error {
	s, err := openSession(c)
	if err != nil {
		return err
	}
	defer s.backend.Close()
	for _, format := range []frame.Format{frame.RGBA8, frame.RGBA16, {Layout: frame.YCbCr420, Depth: 8}} {
		if err := (trial{s, use{m, format}}).judge(ctx); err != nil {
			return err
		}
	}
	return nil
}
