// Package reference is the network in plain Go. It is the definition that every other back end must match byte for
// byte, and is written to be read, not to be fast.
package reference

import (
	"context"
	"image"
	"runtime"
	"sync"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
)

// Backend runs passes on all cores. Its zero value is ready.
type Backend struct{}

// Memory implements backend.Backend.
func (Backend) Memory() int { return 128 << 20 }

// Close implements backend.Backend.
func (Backend) Close() {}

// Run implements backend.Backend, but allocates freely.
func (Backend) Run(ctx context.Context, job *backend.Job) error {
	memory := make([]byte, job.Pass.Bytes)
	return backend.RunOnHost(ctx, job, memory, func(s *plan.Stage) { runStage(ctx, job, s, memory) })
}

func runStage(ctx context.Context, job *backend.Job, s *plan.Stage, memory []byte) {
	m := job.Pass.Model
	gridOf := func(r *plan.Resource) tokens { return tokens{r.Of(memory), r.Size, m.Format} }
	in := gridOf(s.Inputs[0])
	out := gridOf(s.Output)
	var layer *model.Layer
	if s.Layer != nil {
		layer = &m.For(job.Parameters.Source).Layers[s.Layer.Index]
	}
	switch s.Kind {
	case model.Gather:
		src := s.Inputs[0].Frame(memory)
		bias := m.GatherBias(job.Parameters)
		forEach(ctx, s.Grid, func(x, y int) { gather(layer, m.Token, bias[:], src, out, x, y) })
	case model.Block:
		forEach(ctx, s.Windows(), func(x, y int) { block(layer, in, out, x, y) })
	case model.Merge:
		forEach(ctx, s.Grid, func(x, y int) { merge(layer, in, out, x, y) })
	case model.Expand:
		skip := gridOf(s.Inputs[1])
		forEach(ctx, s.Grid, func(x, y int) { expand(layer, in, skip, out, x, y) })
	case model.Head:
		src := s.Inputs[1].Frame(memory)
		dst := s.Output.Frame(memory)
		forEach(ctx, src.Size, func(x, y int) { head(layer, m.Token, in, src, dst, x, y) })
	case plan.Prepare, plan.Warp, plan.TemporalGather, plan.TemporalHead:
		runTemporal(ctx, job, s, memory)
	default:
		forEach(ctx, image.Pt(1, s.Grid.Y), func(_, y int) { ConvertRows(s, memory, y, y+1) })
	}
}

// forEach calls f for every position of a grid, with the rows spread over the cores, until ctx ends.
func forEach(ctx context.Context, size image.Point, f func(x, y int)) {
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() {
			for y := first; y < size.Y && ctx.Err() == nil; y += workers {
				for x := range size.X {
					f(x, y)
				}
			}
		})
	}
	group.Wait()
}
