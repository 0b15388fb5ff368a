// Package selfcheck makes a kernel prove that it computes exactly on a device. Vulkan promises no precision for matrix
// units, and compilers have faults.
package selfcheck

import (
	"context"
	"fmt"
	"image"
	"slices"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
)

// Opener makes a back end of the kernel under test, for a model.
type Opener func(context.Context, *model.Model) (backend.Backend, error)

// sumChecker is a back end that can show its sums before any rounding hides an error in them.
type sumChecker interface {
	CheckSums(context.Context) error
}

// Run checks the pipelines that a kernel needs for a form, and for models of the given one's format and shape. A wrong
// result gives a backend.ErrInexact.
func Run(ctx context.Context, open Opener, like *model.Model, form plan.Form) error {
	stress, err := StressModel(like)
	if err != nil {
		return err
	}
	b, err := open(ctx, stress)
	if err != nil {
		return err
	}
	defer b.Close()
	if checker, ok := b.(sumChecker); ok {
		if err := checker.CheckSums(ctx); err != nil {
			return err
		}
	}
	src := StressFrame(form.Format, Size(stress))
	return Compare(ctx, b, stress, form, src)
}

// Size returns that of the frame for the check. It is odd and spans a few windows, so that windows are whole, cut by an
// edge and shifted across it.
func Size(m *model.Model) image.Point { return image.Pt(18*m.Token+1, 10*m.Token+1) }

// Frames returns how many frames the check runs.
func Frames(m *model.Model) int {
	if m.Temporal {
		return len(stressSequence)
	}
	return 1
}

// Compare runs a frame against the reference in one go, as real frames are run, and stage by stage. For a temporal
// model it does so with a short sequence.
func Compare(ctx context.Context, b backend.Backend, m *model.Model, form plan.Form, src frame.Frame) error {
	apart := form
	apart.Fusion = plan.Fusion{}
	pass := plan.NewPass(m, form, src.Size)
	want := &observer{backend: reference.Backend{}, pass: plan.NewPass(m, apart, src.Size), traces: true}
	traced := &observer{backend: b, pass: pass, traces: true}
	whole := &observer{backend: b, pass: pass}
	for number := range Frames(m) {
		// The whole run comes first. After the traced one it would find the right answer left in the device's buffers.
		for _, o := range []*observer{want, whole, traced} {
			if err := o.run(ctx, src, number); err != nil {
				return err
			}
		}
		// The traced run is judged first, since it can name the stage.
		for _, got := range []*observer{traced, whole} {
			if err := got.compare(want); err != nil {
				return err
			}
		}
	}
	return nil
}

// observer runs a pass, and holds what it computed last.
type observer struct {
	backend backend.Backend
	pass    *plan.Pass
	traces  bool

	resources map[string][]byte // by name, if it traces
	output    []byte            // with the preview, if there is one
	history   backend.History
}

func (o *observer) run(ctx context.Context, src frame.Frame, number int) error {
	dst := frame.New(o.pass.Output.Format, o.pass.Output.Size)
	job := backend.Job{
		Pass:       o.pass,
		Parameters: model.Parameters{Source: model.Render},
		Src:        src,
		Keep:       dst.Bounds(),
		Dst:        dst,
		Preview:    frame.New(frame.RGBA8, src.Size),
	}
	if o.pass.Model.Temporal {
		Animate(&job, number, &o.history)
	}
	o.resources = map[string][]byte{}
	if o.traces {
		job.Trace = func(stage *plan.Stage, output []byte) { o.resources[stage.Output.Name] = slices.Clone(output) }
	}
	err := o.backend.Run(ctx, &job)
	o.output = append(Samples(dst), Samples(job.Preview)...)
	return err
}

func (o *observer) compare(want *observer) error {
	if o.traces {
		// The plan says what must be there, so that a back end cannot pass by reporting less.
		for _, stage := range o.pass.Stages {
			name := stage.Output.Name
			if err := compare("stage "+stage.Name, o.resources[name], want.resources[name]); err != nil {
				return err
			}
		}
	}
	if err := compare("the history", o.history.Bytes, want.history.Bytes); err != nil {
		return err
	}
	return compare("the output", o.output, want.output)
}

func compare(what string, got, want []byte) error {
	if len(got) != len(want) {
		return fmt.Errorf("%w: %s has %d bytes, not %d", backend.ErrInexact, what, len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			return fmt.Errorf("%w: %s differs from the reference at byte %d", backend.ErrInexact, what, i)
		}
	}
	return nil
}
