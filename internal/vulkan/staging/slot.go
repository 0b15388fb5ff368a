package staging

import (
	"context"
	"image"
	"slices"
	"sync"

	"twofold/internal/network/backend"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/vk"
)

// maxSubmitters covers the shapes of tile in a large picture, and a few more.
const maxSubmitters = 16

// slot is everything that one frame in flight needs for itself. It grows to fit the largest pass that it has run.
type slot struct {
	backend *Backend
	scope   vk.Scope

	arenaOwner         *program.Sequence
	device, host       program.Resources // the same buffers on both sides
	uploaded, computed vk.Semaphore

	history     vk.Buffer // on the host's side. On the device's it lies in the arena.
	historyHeld uint64    // the stamp of the history that the arena holds, or 0

	submitters []*submitter // the latest first
	copying    sync.WaitGroup
}

// run does a job. With a place, the results go there, and not to the job's frames.
func (s *slot) run(ctx context.Context, job *backend.Job, place *Place) error {
	pass := job.Pass
	if err := s.fit(pass); err != nil {
		return err
	}
	submitter, err := s.submitterFor(pass)
	if err != nil {
		return err
	}
	kernels.WriteParameters(s.host.Parameters.Bytes, pass.Model, job.Parameters)
	s.backend.copier.copy(frameIn(s.host.Input, pass.Input), job.Src, &s.copying)
	upload := submitter.upload
	if pass.History != nil {
		job.CopyGeometry(s.host.Input.Bytes[:pass.Input.Bytes])
		if !job.Parameters.Reset && job.History.Stamp != s.historyHeld {
			s.copyHistory(s.history.Bytes, job.History.Bytes, pass)
			upload = submitter.uploadWithHistory
		}
	}

	delivery := submitter.download
	if place != nil {
		delivery, err = submitter.deliveryTo(place, job)
		if err != nil {
			return err
		}
	}
	if err := submitter.submit(ctx, job, upload, delivery); err != nil {
		return err
	}
	if pass.History != nil {
		s.copyHistory(job.History.Replace(pass), s.history.Bytes, pass)
		s.historyHeld = job.History.Stamp
	}
	if place != nil {
		return nil
	}

	s.backend.copier.copy(job.Dst, frameIn(s.host.Output, pass.Output).Sub(job.Keep), &s.copying)
	if pass.Preview != nil {
		s.backend.copier.copy(job.Preview, frameIn(s.host.Preview, pass.Preview).Sub(job.KeptInput()), &s.copying)
	}
	return nil
}

// copyHistory treats the bytes as a picture, so that the copier can spread its rows over the cores.
func (s *slot) copyHistory(to, from []byte, pass *plan.Pass) {
	rows := pass.History.Size.Y
	size := image.Pt(pass.History.Bytes/rows/frame.RGBA8.PixelBytes(), rows)
	s.backend.copier.copy(frame.Packed(frame.RGBA8, size, to), frame.Packed(frame.RGBA8, size, from), &s.copying)
}

func frameIn(buffer vk.Buffer, r *plan.Resource) frame.Frame {
	return frame.Packed(r.Format, r.Size, buffer.Bytes)
}

// pair is one of the slot's buffers on both sides, and the bytes that a pass needs of it.
type pair struct {
	device, host *vk.Buffer
	needed       int
}

func (s *slot) pairsFor(pass *plan.Pass) [4]pair {
	previewBytes := 0
	if pass.Preview != nil {
		previewBytes = pass.Preview.Bytes
	}
	return [...]pair{
		{&s.device.Parameters, &s.host.Parameters, kernels.ParameterBytes},
		{&s.device.Input, &s.host.Input, pass.Input.Bytes},
		{&s.device.Output, &s.host.Output, pass.Output.Bytes},
		{&s.device.Preview, &s.host.Preview, previewBytes},
	}
}

// fit makes everything anew if a pass needs more room than the slot has. Nothing shrinks, so that passes of different
// proportions do not take turns at that.
func (s *slot) fit(pass *plan.Pass) (err error) {
	pairs := s.pairsFor(pass)
	arenaFits := s.arenaOwner != nil && s.arenaOwner.HasRoomFor(pass) &&
		(pass.History == nil || pass.History.Bytes <= s.history.Size)
	if arenaFits && !slices.ContainsFunc(pairs[:], func(p pair) bool { return p.needed > p.device.Size }) {
		return nil
	}
	for i, p := range pairs {
		pairs[i].needed = max(p.needed, p.device.Size)
	}
	largest := pass
	if arenaFits {
		largest = s.arenaOwner.Pass
	}
	s.free()

	if s.arenaOwner, err = s.backend.program.NewSequence(largest); err != nil {
		return err
	}
	for _, p := range pairs {
		if p.needed == 0 {
			continue
		}
		if *p.device, err = s.scope.Buffer(p.needed, vk.DeviceMemory); err != nil {
			return err
		}
		if *p.host, err = s.scope.Buffer(p.needed, vk.HostMemory); err != nil {
			return err
		}
	}
	if largest.History != nil {
		if s.history, err = s.scope.Buffer(largest.History.Bytes, vk.HostMemory); err != nil {
			return err
		}
	}
	if s.uploaded, err = s.scope.Semaphore(); err != nil {
		return err
	}
	s.computed, err = s.scope.Semaphore()
	return err
}

// submitterFor finds or makes a pass's commands, and moves them to the front.
func (s *slot) submitterFor(pass *plan.Pass) (*submitter, error) {
	at := slices.IndexFunc(s.submitters, func(known *submitter) bool { return known.sequence.Pass == pass })
	if at < 0 {
		fresh, err := newSubmitter(s, pass)
		if err != nil {
			return nil, err
		}
		if len(s.submitters) == maxSubmitters {
			s.submitters[maxSubmitters-1].close()
			s.submitters = s.submitters[:maxSubmitters-1]
		}
		at = len(s.submitters)
		s.submitters = append(s.submitters, fresh)
	}
	found := s.submitters[at]
	copy(s.submitters[1:], s.submitters[:at])
	s.submitters[0] = found
	return found, nil
}

// free waits for the slot's commands and leaves it as new.
func (s *slot) free() {
	for _, submitter := range s.submitters {
		submitter.close()
	}
	if s.arenaOwner != nil {
		s.arenaOwner.Close()
	}
	s.scope.Close()
	s.arenaOwner = nil
	s.submitters = nil
	s.history = vk.Buffer{}
	s.historyHeld = 0
	s.device = program.Resources{}
	s.host = program.Resources{}
}
