// Package reference is the network in plain Go. It is the definition that every other back end must match byte for
// byte, and is written to be read, not to be fast.
package reference

import (
	"context"
	"image"
	"runtime"
	"sync"
	"time"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/ycbcr"
)

// Backend runs passes on all cores. Its zero value is ready.
type Backend struct{}

// Limits implements backend.Backend.
func (Backend) Limits() plan.Limits { return plan.Limits{Arena: 128 << 20} }

// Close implements backend.Backend.
func (Backend) Close() {}

// Run implements backend.Backend, but allocates freely.
func (Backend) Run(ctx context.Context, job *backend.Job) error {
	arena := make([]byte, job.Pass.Arena)
	frame.Copy(job.Pass.Input.Frame(arena), job.Src)
	for i := range job.Pass.Stages {
		start, stage := time.Now(), &job.Pass.Stages[i]
		runStage(ctx, stage, job.Source, arena)
		if err := ctx.Err(); err != nil {
			return err
		}
		if job.Times != nil {
			job.Times[i] = time.Since(start)
		}
		if job.Trace != nil {
			job.Trace(i, stage.Out.Of(arena))
		}
	}
	frame.Copy(job.Dst, job.Pass.Output.Frame(arena).Sub(job.Keep))
	return nil
}

func runStage(ctx context.Context, s *plan.Stage, source model.Source, arena []byte) {
	grid := func(r plan.Region) tokens { return tokens{r.Of(arena), r.Size} }
	l, in, out := s.Layer, grid(s.In), grid(s.Out)
	switch s.Kind {
	case plan.Unpack, plan.Pack:
		forEach(ctx, image.Pt(1, out.size.Y), func(_, y int) { ycbcr.Run(s, arena, y, y+1) })
	case model.Gather:
		src := s.In.Frame(arena)
		forEach(ctx, out.size, func(x, y int) { gather(l, s.Token, source, src, out, x, y) })
	case model.Block:
		forEach(ctx, s.Windows(), func(x, y int) { block(l, in, out, x, y) })
	case model.Merge:
		forEach(ctx, out.size, func(x, y int) { merge(l, in, out, x, y) })
	case model.Expand:
		forEach(ctx, in.size, func(x, y int) { expand(l, in, grid(s.Skip), out, x, y) })
	case model.Head:
		src, dst := s.Skip.Frame(arena), s.Out.Frame(arena)
		forEach(ctx, src.Size, func(x, y int) { head(l, s.Token, in, src, dst, x, y) })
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
