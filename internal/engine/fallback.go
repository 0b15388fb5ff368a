package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"twofold/internal/network/backend"
	"twofold/internal/vulkan/vk"
)

// runWithFallback tries one kernel after another, until one succeeds or none is left. Without a run, it goes only as
// far as the self-check.
func (e *Engine) runWithFallback(ctx context.Context, task *Task, r *run) error {
	for ctx.Err() == nil {
		used, err := e.try(ctx, task, r)
		switch {
		case used == nil:
			err = e.change(func() (string, error) { return e.openQuickest(ctx) })
		case err == nil, ctx.Err() != nil, errors.Is(err, ErrScreen):
			return err
		default:
			cause := err
			err = e.change(func() (string, error) { return e.recoverFrom(ctx, cause, used, r) })
			if err == nil && task.Screen != nil && task.Screen.Upscaled.Device.Lost() {
				// Another try could not be shown, and its compile would keep the caller from making a new screen.
				err = fmt.Errorf("%w: %w", ErrScreen, vk.DeviceLost)
			}
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// try runs a task on the open kernel, and returns that kernel, or nil if none is open.
func (e *Engine) try(ctx context.Context, task *Task, r *run) (*kernel, error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	k := e.kernel
	if k == nil {
		return nil, nil
	}
	if r != nil {
		r.plan = nil
	}
	if err := k.check(ctx, k.formOf(task)); err != nil || r == nil {
		return k, err
	}
	if err := r.runTiles(ctx, k); err != nil {
		return k, err
	}
	e.latest.keep(r)
	return k, nil
}

// change calls f while no frame runs, and then passes on its notice.
func (e *Engine) change(f func() (notice string, err error)) error {
	e.mu.Lock()
	notice, err := f()
	e.mu.Unlock()
	e.say(notice)
	return err
}

// settle lets the clock pick among the choices, unless it has. If the context ends first, that is left to do.
func (e *Engine) settle(ctx context.Context) {
	if !e.settled {
		e.choose(quickest(ctx, e.choices, e.model, e.losses))
		e.settled = ctx.Err() == nil
	}
}

func (e *Engine) openQuickest(ctx context.Context) (notice string, err error) {
	if e.closed {
		return "", ErrClosed
	}
	if e.kernel != nil {
		return "", nil // another frame came first
	}
	e.settle(ctx)
	if !e.settled {
		return "", ctx.Err()
	}
	choice := e.Choice()
	e.kernel, err = openKernel(ctx, choice, e.model, e.losses[choice.Device.Index])
	if err != nil && ctx.Err() == nil {
		return e.fallBack(ctx, err)
	}
	return "", err
}

// recoverFrom makes ready for another try after one on a kernel failed, or returns why there can be none.
func (e *Engine) recoverFrom(ctx context.Context, cause error, used *kernel, r *run) (notice string, err error) {
	if e.kernel != used {
		return "", nil // another frame met the failure first
	}
	if errors.Is(cause, backend.ErrOutOfMemory) && r != nil && r.plan != nil && !e.model.Temporal {
		if used.shrink(r.plan.Bytes) {
			notice = fmt.Sprintf("%s: %v; using smaller tiles", used.Choice, cause)
		}
		return notice, nil
	}
	e.closeKernel()
	if errors.Is(cause, backend.ErrDeviceLost) {
		// The likeliest cause is a watchdog, which shorter submissions avoid. So the first loss costs no kernel.
		e.losses[used.Device.Index]++
		if e.losses[used.Device.Index] == 1 {
			return fmt.Sprintf("%s: %v; trying again in smaller steps", used.Choice, cause), nil
		}
	}
	return e.fallBack(ctx, cause)
}

// fallBack drops the choice in use for the quickest of the rest. The last one stays, so that a later frame can try it
// afresh.
func (e *Engine) fallBack(ctx context.Context, cause error) (notice string, err error) {
	dropped := e.Choice()
	err = fmt.Errorf("%s: %w", dropped, cause)
	if len(e.choices) == 1 {
		return "", err
	}
	e.choices = slices.Delete(e.choices, e.chosen, e.chosen+1)
	e.settled = false
	e.settle(ctx) // Those that yielded to the dropped one now contend.

	if errors.Is(cause, errFailedBefore) && slices.ContainsFunc(e.choices, dropped.sharesDevice) {
		return "", nil // That was said when it was found. Now the kernel is merely passed over.
	}
	return fmt.Sprintf("%v; using %s", err, e.Choice()), nil
}
