// Package engine runs frames on the best device and kernel that prove themselves exact, and falls back to the next
// when one fails.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/gpu"
)

// The failures that callers tell apart, beside those of package backend.
var (
	ErrOption      = errors.New("invalid option")
	ErrUnavailable = errors.New("not available")
	ErrClosed      = errors.New("the upscaler is closed")
)

// Options says where to run. The zero value chooses by itself.
type Options struct {
	Device string // auto, cpu, a number or a part of a name; a Group also takes a list, or all
	Kernel string // auto, a kernel or a variant
	Notify func(message string)
	Driver *gpu.Driver // if nil, one is loaded when it is needed and closed with the engine
}

// Engine runs any number of models on one device at a time. It is safe for concurrent use.
type Engine struct {
	notify  func(string)
	release func() // of the machine

	// mu is read-locked while a frame runs, and locked to change what frames run on.
	mu      sync.RWMutex
	choices []Choice // the one in use, then what is left to fall back on
	session *session // nil until it is needed, and after a failure
	held    bool     // see Hold
	closed  bool

	runs   runPool
	latest latest
}

// Open lists what the options allow. Nothing is compiled or checked before Prepare or Run.
func Open(o Options) (*Engine, error) {
	m := survey(o)
	e, err := m.engine(o)
	if err != nil {
		m.close()
		return nil, err
	}
	e.release = m.close
	return e, nil
}

func (m *machine) engine(o Options) (*Engine, error) {
	choices, notice, err := m.choices(o.Device, o.Kernel)
	if err != nil {
		return nil, err
	}
	e := &Engine{choices: choices, notify: o.Notify, release: func() {}}
	e.say(notice)
	return e, nil
}

// say is called with no lock held, so that the listener may use the engine.
func (e *Engine) say(notice string) {
	if notice != "" && e.notify != nil {
		e.notify(notice)
	}
}

// Choice returns what frames run on now.
func (e *Engine) Choice() Choice {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.choices[0]
}

// Backend returns the back end that Prepare settled on. It is closed by Close, and by a fallback in Prepare or Run.
func (e *Engine) Backend() backend.Backend {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.session == nil {
		return nil
	}
	return e.session.backend
}

// Prepare settles on a kernel that passes the self-check for a model and a format. Run does so too if need be.
func (e *Engine) Prepare(ctx context.Context, m *model.Model, format frame.Format) error {
	return e.insist(ctx, m, format, nil)
}

// Run upscales a frame. Concurrent calls overlap, and a size that was run lately allocates nothing.
func (e *Engine) Run(ctx context.Context, task Task) error {
	if err := task.check(); err != nil {
		return err
	}
	r := e.runs.take(task)
	defer e.runs.put(r)
	return e.insist(ctx, task.Model, task.Src.Format, r)
}

// insist tries until it succeeds or nothing is left to fall back on. With no run, it only checks the kernel.
func (e *Engine) insist(ctx context.Context, m *model.Model, format frame.Format, r *run) error {
	for ctx.Err() == nil {
		s, err := e.attempt(ctx, m, format, r)
		if errors.Is(err, errNoSession) {
			err = e.open()
		} else if err == nil || ctx.Err() != nil {
			return err
		} else {
			err = e.recover(s, r, err)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

var errNoSession = errors.New("no back end is open")

func (e *Engine) attempt(ctx context.Context, m *model.Model, format frame.Format, r *run) (*session, error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	s := e.session
	if s == nil {
		return nil, errNoSession
	}
	if r != nil {
		r.plan = nil
	}
	if err := s.vouch(ctx, m, format); err != nil || r == nil {
		return s, err
	}
	if err := r.on(ctx, s); err != nil {
		return s, err
	}
	e.latest.keep(r)
	return s, nil
}

// change runs f while no frame does, and then passes on its notice.
func (e *Engine) change(f func() (notice string, err error)) error {
	e.mu.Lock()
	notice, err := f()
	e.mu.Unlock()
	e.say(notice)
	return err
}

func (e *Engine) open() error {
	return e.change(func() (notice string, err error) {
		if e.closed {
			return "", ErrClosed
		}
		if e.session == nil {
			if e.session, err = openSession(e.choices[0]); err != nil {
				return e.fallBack(err)
			}
		}
		return "", nil
	})
}

// recover makes ready for another attempt after one on s failed, or returns why there can be none.
func (e *Engine) recover(s *session, r *run, cause error) error {
	return e.change(func() (string, error) {
		if e.session != s {
			return "", nil // another frame met the failure first
		}
		if errors.Is(cause, backend.ErrOutOfMemory) && r != nil && r.plan != nil {
			if s.shrink(r.plan.Arena) {
				return fmt.Sprintf("%s: %v; using smaller tiles", s.choice, cause), nil
			}
			return "", nil
		}
		if e.held {
			return "", cause
		}
		e.closeSession()
		return e.fallBack(cause)
	})
}

// fallBack moves on to the next choice. The last one stays, so that a later frame can try it afresh.
func (e *Engine) fallBack(cause error) (notice string, err error) {
	err = fmt.Errorf("%s: %w", e.choices[0], cause)
	if len(e.choices) == 1 {
		return "", err
	}
	e.choices = e.choices[1:]
	return fmt.Sprintf("%v; using %s", err, e.choices[0]), nil
}

func (e *Engine) closeSession() {
	if e.session != nil {
		e.session.backend.Close()
		e.session = nil
	}
}

// Close waits for the frames under way and frees everything. It may be called again.
func (e *Engine) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closed {
		e.closed = true
		e.closeSession()
		e.runs.drop()
		e.release()
	}
}
