package gpu

import (
	"context"
	"errors"

	"twofold/internal/network/backend"
	"twofold/internal/vulkan/vk"
)

// Tap returns commands for the Compute queue that read an arena: before finds Pass.Input there, and after finds
// Pass.Output. Both must end in a barrier.
type Tap func(arena vk.Buffer) (before, after vk.Commands, err error)

// Device returns the logical device, for the objects of a Tap.
func (b *Backend) Device() vk.Device { return b.device }

// RunTapped is Run without the read-back: the result stays on the device, and job.Keep and job.Dst are ignored.
// Once it has submitted it cannot be cancelled, so that the tap's commands have always ended when it returns.
func (b *Backend) RunTapped(ctx context.Context, job *backend.Job, tap Tap) error {
	return b.withSlot(ctx, func(s *slot) error {
		r, err := s.stage(ctx, job)
		if err != nil {
			return err
		}
		before, after, err := tap(s.arena)
		if err != nil {
			return err
		}
		err = r.upload.Submit(0, s.uploaded)
		wait := s.uploaded
		for _, commands := range []vk.Commands{before, r.compute, after} {
			if err == nil {
				err, wait = commands.Submit(wait, 0), 0
			}
		}
		ctx := context.WithoutCancel(ctx)
		if err := errors.Join(err, after.Wait(ctx), before.Wait(ctx)); err != nil {
			return err
		}
		return r.finish(ctx, job.Times)
	})
}
