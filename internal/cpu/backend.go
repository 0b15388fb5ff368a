package cpu

// #include "kernel.h"
import "C"

import (
	"context"
	"sync"
	"time"
	"unsafe"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

// Two passes at a time keep the cores busy while one of them copies pixels. An arena grows only as far as a frame
// needs: 70 MB at 720p. Its limit lets the tiles of a huge picture be large beside their margins.
const (
	passesAtOnce = 2
	arenaLimit   = 256 << 20
)

type cpu struct {
	idle chan *runner

	mutex   sync.Mutex
	weights map[*model.Model][]unsafe.Pointer
}

// New returns a back end that uses one of Sets, or the best for "".
func New(set string) (backend.Backend, error) {
	kernel, err := find(set)
	if err != nil {
		return nil, err
	}
	c := &cpu{idle: make(chan *runner, passesAtOnce), weights: map[*model.Model][]unsafe.Pointer{}}
	for range passesAtOnce {
		c.idle <- newRunner(kernel)
	}
	return c, nil
}

// Limits implements backend.Backend.
func (*cpu) Limits() plan.Limits { return plan.Limits{Arena: arenaLimit} }

// Close implements backend.Backend.
func (c *cpu) Close() {
	for range passesAtOnce {
		r := <-c.idle
		r.release()
		c.idle <- r
	}
	clear(c.weights)
}

// Run implements backend.Backend.
func (c *cpu) Run(ctx context.Context, job *backend.Job) error {
	r, err := c.take(ctx)
	if err != nil {
		return err
	}
	defer func() { c.idle <- r }()
	if err := r.reserve(job.Pass.Arena); err != nil {
		return err
	}
	weights := c.weightsOf(job.Pass.Model)
	frame.Copy(job.Pass.Input.Frame(r.arena), job.Src)
	for i := range job.Pass.Stages {
		start, stage := time.Now(), &job.Pass.Stages[i]
		if err := r.run(ctx, stage, weights[stage.Index], job.Source); err != nil {
			return err
		}
		if job.Times != nil {
			job.Times[i] = time.Since(start)
		}
		if job.Trace != nil {
			job.Trace(i, stage.Out.Of(r.arena))
		}
	}
	frame.Copy(job.Dst, job.Pass.Output.Frame(r.arena).Sub(job.Keep))
	return nil
}

// take waits for a runner. Of two idle ones it takes the larger arena, so that a lone caller only ever fills one.
func (c *cpu) take(ctx context.Context) (r *runner, err error) {
	select {
	case r = <-c.idle:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case other := <-c.idle:
		if len(other.arena) > len(r.arena) {
			r, other = other, r
		}
		c.idle <- other
	default:
	}
	return r, nil
}

func (c *cpu) weightsOf(m *model.Model) []unsafe.Pointer {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.weights[m] == nil {
		c.weights[m] = packWeights(m)
	}
	return c.weights[m]
}
