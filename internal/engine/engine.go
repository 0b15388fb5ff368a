// Package engine runs a model on the quickest device and kernel that prove themselves exact, and falls back to the next
// when one fails.
package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/program"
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
	choices []Choice    // those that have not failed, the likeliest to be quick first
	chosen  int         // the one of them that is in use
	settled bool        // the clock has picked it from the present choices
	losses  map[int]int // how often each device was lost
	kernel  *kernel     // nil until it is needed, and after a failure
	closed  bool

	current atomic.Pointer[Choice] // choices[chosen], for those who must not wait for mu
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
	e := &Engine{model: network, notify: o.Notify, release: func() {}, choices: choices, losses: map[int]int{}}
	e.choose(0)
	e.say(notice)
	return e, nil
}

func (e *Engine) choose(index int) {
	choice := e.choices[index]
	e.chosen = index
	e.current.Store(&choice)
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
