package cpu

// #include "kernel.h"
import "C"

import (
	"context"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
)

// Two passes at a time keep the cores busy while one of them copies pixels. An arena grows only as far as a frame
// needs: 80 MB at 720p. Its limit lets the tiles of a huge picture be large beside their margins.
const (
	passesAtOnce = 2
	memoryLimit  = 256 << 20
)

type cpu struct {
	idle   chan *runner
	layers [][]layer // by set of weights
	other  layer     // for the stages that have no weights
}

// New returns a back end that runs a model with one of Sets, or with the best for "".
func New(name string, m *model.Model) (backend.Backend, error) {
	set, err := find(name)
	if err != nil {
		return nil, err
	}
	c := &cpu{idle: make(chan *runner, passesAtOnce), other: layer{run: set.kernel.run}}
	for _, weights := range m.WeightSets() {
		c.layers = append(c.layers, packLayers(weights, set))
	}
	for range passesAtOnce {
		c.idle <- newRunner()
	}
	return c, nil
}

// Memory implements backend.Backend.
func (*cpu) Memory() int { return memoryLimit }

// Close implements backend.Backend.
func (c *cpu) Close() {
	for range passesAtOnce {
		r := <-c.idle
		r.release()
		c.idle <- r
	}
}

// Run implements backend.Backend.
func (c *cpu) Run(ctx context.Context, job *backend.Job) error {
	r, err := c.take(ctx)
	if err != nil {
		return err
	}
	defer func() { c.idle <- r }()
	if err := r.reserve(job.Pass.Bytes); err != nil {
		return err
	}
	if job.Pass.Model.Temporal {
		r.beginTemporal(job)
	}
	layers := c.layers[job.Pass.Model.WeightSetFor(job.Parameters.Source)]
	return backend.RunOnHost(ctx, job, r.arena, func(stage *plan.Stage) {
		r.describe(job, stage)
		r.layer = c.other
		if stage.Layer != nil {
			r.layer = layers[stage.Layer.Index]
		}
		r.run(ctx, stage)
	})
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
