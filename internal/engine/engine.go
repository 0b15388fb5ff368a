// Package engine runs a model on the quickest device and kernel that prove themselves exact, and falls back to the next
// when one fails.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/vk"
)

// The failures that callers tell apart, beside those of packages backend and frame.
var (
	ErrOption      = errors.New("invalid option")
	ErrModel       = errors.New("unusable model")
	ErrUnavailable = errors.New("not available")
	ErrClosed      = errors.New("the upscaler is closed")
)

// Options says where to run. The zero value chooses by itself.
type Options struct {
	Device string // auto, cpu, a number or a part of a name; a Group also takes a list, or all
	Kernel string // auto, a kernel or a variant
	Notify func(message string)
	Driver *program.Driver // if nil, one is loaded when it is needed and closed with the engine
}

// Engine runs one model on one device at a time. It is safe for concurrent use.
type Engine struct {
	model   *model.Model
	notify  func(string)
	release func() // of the machine

	// mu is read-locked while a frame runs, and locked to change what frames run on.
	mu      sync.RWMutex
	choices []Choice     // the one in use, then what is left to fall back on
	timed   map[int]bool // the devices whose choices the clock has sorted
	losses  map[int]int  // how often each device was lost
	kernel  *kernel      // nil until it is needed, and after a failure
	closed  bool

	current atomic.Pointer[Choice] // choices[0], for those who must not wait for mu
	runs    runPool
	latest  latest
}

// Open lists what the options allow. Nothing is compiled, timed or checked before Prepare or Run.
func Open(o Options, m *model.Model) (*Engine, error) {
	found := survey(o)
	e, err := found.engine(o, m)
	if err != nil {
		found.close()
		return nil, err
	}
	e.release = found.close
	return e, nil
}

func (m *machine) engine(o Options, network *model.Model) (*Engine, error) {
	choices, notice, err := m.choices(o, network)
	if err != nil {
		return nil, err
	}
	e := &Engine{model: network, notify: o.Notify, release: func() {}, timed: map[int]bool{}, losses: map[int]int{}}
	e.setChoices(choices)
	e.say(notice)
	return e, nil
}

func (e *Engine) setChoices(choices []Choice) {
	e.choices = choices
	e.current.Store(&choices[0])
}

// say is called with no lock held, so that the listener may use the engine.
func (e *Engine) say(notice string) {
	if notice != "" && e.notify != nil {
		e.notify(notice)
	}
}

// Choice returns what frames run on now. Before the first, it is only the likeliest.
func (e *Engine) Choice() Choice { return *e.current.Load() }

// Prepare settles on a kernel that passes the self-check for a format. Run does so too if need be.
func (e *Engine) Prepare(ctx context.Context, format frame.Format) error {
	return e.runWithFallback(ctx, &Task{Src: frame.Frame{Format: format}}, nil)
}

// Run upscales a frame. Concurrent calls overlap, and a size that was run lately allocates nothing.
func (e *Engine) Run(ctx context.Context, task Task) error {
	if err := task.check(e.model); err != nil {
		return err
	}
	r := e.runs.take(task)
	defer e.runs.put(r)
	return e.runWithFallback(ctx, &r.task, r)
}

// runWithFallback tries one kernel after another, until one succeeds or none is left. Without a run, it goes only as
// far as the self-check.
func (e *Engine) runWithFallback(ctx context.Context, task *Task, r *run) error {
	for ctx.Err() == nil {
		used, err := e.try(ctx, task, r)
		switch {
		case used == nil:
			err = e.change(func() (string, error) { return e.openFirstChoice(ctx) })
		case err == nil, ctx.Err() != nil, errors.Is(err, ErrScreen):
			return err
		default:
			cause := err
			err = e.change(func() (string, error) { return e.recoverFrom(cause, used, r) })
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

func (e *Engine) openFirstChoice(ctx context.Context) (notice string, err error) {
	if e.closed {
		return "", ErrClosed
	}
	if e.kernel != nil {
		return "", nil // another frame came first
	}
	if leader := e.choices[0].Device.Index; !e.timed[leader] {
		sorted := byTheClock(ctx, e.choices, e.model)
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		e.timed[leader] = true
		e.setChoices(sorted)
	}
	first := e.choices[0]
	e.kernel, err = openKernel(ctx, first, e.model, e.losses[first.Device.Index])
	if err != nil && ctx.Err() == nil {
		return e.fallBack(err)
	}
	return "", err
}

// recoverFrom makes ready for another try after one on a kernel failed, or returns why there can be none.
func (e *Engine) recoverFrom(cause error, used *kernel, r *run) (notice string, err error) {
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
	return e.fallBack(cause)
}

// fallBack moves on to the next choice. The last one stays, so that a later frame can try it afresh.
func (e *Engine) fallBack(cause error) (notice string, err error) {
	failed := e.choices[0]
	err = fmt.Errorf("%s: %w", failed, cause)
	if len(e.choices) == 1 {
		return "", err
	}
	e.setChoices(e.choices[1:])
	next := e.choices[0]
	if errors.Is(cause, errFailedBefore) && next.Device.Index == failed.Device.Index {
		return "", nil // That was said when it was found. Now the kernel is merely passed over.
	}
	return fmt.Sprintf("%v; using %s", err, next), nil
}

func (e *Engine) closeKernel() {
	if e.kernel != nil {
		e.kernel.backend.Close()
		e.kernel = nil
	}
}

// Close waits for the frames under way and frees everything. It may be called again.
func (e *Engine) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closed {
		e.closed = true
		e.closeKernel()
		e.runs.drop()
		e.release()
	}
}
