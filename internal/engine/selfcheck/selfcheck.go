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

// Compare runs a frame stage by stage against the reference, and then in one go, as real frames are.
func Compare(ctx context.Context, b backend.Backend, m *model.Model, form plan.Form, src frame.Frame) error {
	apart := form
	apart.Fusion = plan.Fusion{}
	want, err := observe(ctx, reference.Backend{}, plan.NewPass(m, apart, src.Size), src, true)
	if err != nil {
		return err
	}
	pass := plan.NewPass(m, form, src.Size)
	traced, err := observe(ctx, b, pass, src, true)
	if err != nil {
		return err
	}
	// The plan says what must be there, so that a back end cannot pass by reporting less.
	for _, stage := range pass.Stages {
		if err := compare("stage "+stage.Name, traced.resources[stage.Output.Name], want.resources[stage.Output.Name]); err != nil {
			return err
		}
	}
	if err := compare("the output", traced.output, want.output); err != nil {
		return err
	}
	whole, err := observe(ctx, b, pass, src, false)
	if err != nil {
		return err
	}
	return compare("the output", whole.output, want.output)
}

// observation is what a pass computed.
type observation struct {
	resources map[string][]byte // by name, if it was traced
	output    []byte            // with the preview, if there is one
}

func observe(ctx context.Context, b backend.Backend, pass *plan.Pass, src frame.Frame, traced bool) (observation, error) {
	seen := observation{resources: map[string][]byte{}}
	dst := frame.New(pass.Output.Format, pass.Output.Size)
	job := backend.Job{
		Pass:       pass,
		Parameters: model.Parameters{Source: model.Render},
		Src:        src,
		Keep:       dst.Bounds(),
		Dst:        dst,
		Preview:    frame.New(frame.RGBA8, src.Size),
	}
	if traced {
		job.Trace = func(stage *plan.Stage, output []byte) {
			seen.resources[stage.Output.Name] = slices.Clone(output)
		}
	}
	err := b.Run(ctx, &job)
	seen.output = append(Samples(dst), Samples(job.Preview)...)
	return seen, err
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
