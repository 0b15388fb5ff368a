package gpu

import (
	"context"
	"time"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

// recording is the commands of one pass in one slot. They are split over three queues, so that the copy engines can
// work for other slots while this one computes.
type recording struct {
	pass   *plan.Pass
	source model.Source

	scope                     vk.Scope
	dispatches                []dispatch
	upload, compute, download vk.Commands
}

type dispatch struct {
	pipeline         vk.Pipeline
	bindings         vk.Bindings
	push             vk.Push
	groupsX, groupsY uint32
	primer           *dispatch // runs beside it, and counts in its time; or nil
}

// record is the one path by which a shader of the back end runs and is timed.
func (d dispatch) record(r vk.Recorder) {
	if p := d.primer; p != nil {
		r.Dispatch(p.pipeline, p.bindings, &p.push, p.groupsX, p.groupsY)
	}
	r.Dispatch(d.pipeline, d.bindings, &d.push, d.groupsX, d.groupsY)
	r.Barrier()
	r.Timestamp()
}

func (r *recording) record(ctx context.Context, s *slot) (err error) {
	if err = r.resolve(ctx, s); err != nil {
		return err
	}
	in, out := r.pass.Input, r.pass.Output
	if r.upload, err = r.commands(vk.Upload, 0, func(c vk.Recorder) { c.Copy(s.arena, in.Offset, s.input, 0, in.Bytes) }); err != nil {
		return err
	}
	if r.compute, err = r.commands(vk.Compute, len(r.dispatches)+1, func(c vk.Recorder) {
		c.Timestamp()
		for _, d := range r.dispatches {
			d.record(c)
		}
	}); err != nil {
		return err
	}
	r.download, err = r.commands(vk.Download, 0, func(c vk.Recorder) {
		c.Copy(s.output, 0, s.arena, out.Offset, out.Bytes)
		c.HostBarrier()
	})
	return err
}

// resolve turns the stages into dispatches.
func (r *recording) resolve(ctx context.Context, s *slot) error {
	shaders := make([]kernels.Shader, len(r.pass.Stages))
	for i, stage := range r.pass.Stages {
		shaders[i] = s.programs.variant.Shader(stage, s.programs.caps)
	}
	pipelines, err := s.programs.compile(shaders...)
	if err != nil {
		return err
	}
	w, err := s.programs.weightsOf(ctx, r.pass.Model)
	if err != nil {
		return err
	}
	bindings, err := r.scope.Bindings(s.arena, w.buffer)
	if err != nil {
		return err
	}
	for i, stage := range r.pass.Stages {
		d := dispatch{pipeline: pipelines[i], bindings: bindings}
		d.push, d.groupsX, d.groupsY = s.programs.variant.Dispatch(stage, w.offsets, r.source)
		if s.programs.needsPrimer(r.pass.Stages, i) {
			if d.primer, err = s.programs.primer(r.scope, r.pass.Stages[i+1], pipelines[i+1], w); err != nil {
				return err
			}
		}
		r.dispatches = append(r.dispatches, d)
	}
	return nil
}

func (r *recording) commands(queue vk.Queue, timestamps int, record func(vk.Recorder)) (vk.Commands, error) {
	commands, err := r.scope.Commands(queue, timestamps)
	if err != nil {
		return nil, err
	}
	return commands, commands.Record(record)
}

// wait starts with the commands that end last, so that the thread sleeps once.
func (r *recording) wait(ctx context.Context) error {
	for _, commands := range [...]vk.Commands{r.download, r.compute, r.upload} {
		if err := commands.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// finish waits, and fills times unless it is nil.
func (r *recording) finish(ctx context.Context, times []time.Duration) error {
	if err := r.wait(ctx); err != nil || times == nil {
		return err
	}
	return r.compute.Intervals(times)
}
