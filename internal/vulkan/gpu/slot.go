package gpu

import (
	"context"
	"slices"
	"sync"
	"time"

	"twofold/internal/network/backend"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/vk"
)

// maxRecordings covers the shapes of tile in a large picture, and a few more.
const maxRecordings = 16

// slot is everything that one frame in flight needs for itself. It grows to fit the largest pass that it has run.
type slot struct {
	*Backend
	scope              vk.Scope
	arena              vk.Buffer
	input, output      vk.Buffer // on the host
	uploaded, computed vk.Semaphore
	recordings         []*recording // the latest first
	copying            sync.WaitGroup
}

func (s *slot) run(ctx context.Context, job *backend.Job) error {
	r, err := s.stage(ctx, job)
	if err != nil {
		return err
	}
	if job.Trace != nil {
		err = s.trace(ctx, r, job)
	} else {
		err = s.submit(ctx, r, job.Times)
	}
	if err != nil {
		return err
	}
	upscaled := frame.Packed(job.Src.Format, job.Src.Size.Mul(2), s.output.Bytes)
	s.copier.copy(job.Dst, upscaled.Sub(job.Keep), &s.copying)
	return nil
}

// stage puts a job's pixels where the device can fetch them, and returns its commands.
func (s *slot) stage(ctx context.Context, job *backend.Job) (*recording, error) {
	if len(s.recordings) > 0 {
		// A cancelled run leaves its commands under way.
		if err := s.recordings[0].wait(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.fit(job.Pass); err != nil {
		return nil, err
	}
	r, err := s.recordingFor(ctx, job)
	if err != nil {
		return nil, err
	}
	s.copier.copy(frame.Packed(job.Src.Format, job.Src.Size, s.input.Bytes), job.Src, &s.copying)
	return r, nil
}

func (s *slot) submit(ctx context.Context, r *recording, times []time.Duration) error {
	if err := r.upload.Submit(0, s.uploaded); err != nil {
		return err
	}
	if err := r.compute.Submit(s.uploaded, s.computed); err != nil {
		return err
	}
	if err := r.download.Submit(s.computed, 0); err != nil {
		return err
	}
	return r.finish(ctx, times)
}

// trace runs the stages one at a time, since later ones overwrite the regions of earlier ones.
func (s *slot) trace(ctx context.Context, r *recording, job *backend.Job) error {
	if err := vk.Run(ctx, r.upload, 0); err != nil {
		return err
	}
	scope := s.device.NewScope()
	defer scope.Close()
	commands, err := scope.Commands(vk.Compute, 2)
	if err != nil {
		return err
	}
	for i, d := range r.dispatches {
		if err := vk.Execute(ctx, commands, 0, func(r vk.Recorder) { r.Timestamp(); d.record(r) }); err != nil {
			return err
		}
		if err := commands.Intervals(job.Times[min(i, len(job.Times)):min(i+1, len(job.Times))]); err != nil {
			return err
		}
		region := job.Pass.Stages[i].Out
		out, err := Read(ctx, s.device, s.arena, region.Offset, region.Bytes)
		if err != nil {
			return err
		}
		job.Trace(i, out)
	}
	return vk.Run(ctx, r.download, 0)
}

// fit replaces the buffers if the pass needs larger ones.
func (s *slot) fit(pass *plan.Pass) (err error) {
	if pass.Arena <= s.arena.Size && pass.Input.Bytes <= s.input.Size && pass.Output.Bytes <= s.output.Size {
		return nil
	}
	arena, input, output := max(pass.Arena, s.arena.Size), max(pass.Input.Bytes, s.input.Size), max(pass.Output.Bytes, s.output.Size)
	s.free()
	if s.arena, err = s.scope.Buffer(arena, vk.DeviceMemory); err != nil {
		return err
	}
	if s.input, err = s.scope.Buffer(input, vk.HostMemory); err != nil {
		return err
	}
	if s.output, err = s.scope.Buffer(output, vk.HostMemory); err != nil {
		return err
	}
	if s.uploaded, err = s.scope.Semaphore(); err != nil {
		return err
	}
	s.computed, err = s.scope.Semaphore()
	return err
}

// recordingFor finds or makes a job's commands and moves them to the front.
func (s *slot) recordingFor(ctx context.Context, job *backend.Job) (*recording, error) {
	at := slices.IndexFunc(s.recordings, func(r *recording) bool { return r.pass == job.Pass && r.source == job.Source })
	if at < 0 {
		r := &recording{pass: job.Pass, source: job.Source, scope: s.device.NewScope()}
		if err := r.record(ctx, s); err != nil {
			r.scope.Close()
			return nil, err
		}
		if len(s.recordings) == maxRecordings {
			s.recordings[maxRecordings-1].scope.Close()
			s.recordings = s.recordings[:maxRecordings-1]
		}
		at, s.recordings = len(s.recordings), append(s.recordings, r)
	}
	r := s.recordings[at]
	copy(s.recordings[1:], s.recordings[:at])
	s.recordings[0] = r
	return r, nil
}

// free waits for the slot's commands and leaves it as new.
func (s *slot) free() {
	for _, r := range s.recordings {
		r.scope.Close()
	}
	s.scope.Close()
	s.arena, s.input, s.output, s.recordings = vk.Buffer{}, vk.Buffer{}, vk.Buffer{}, nil
}
