package reference

import (
	"context"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference/temporal"
)

// runTemporal runs a stage that only a temporal model has. All but the two matrices is in package temporal.
func runTemporal(ctx context.Context, job *backend.Job, s *plan.Stage, memory []byte) {
	f := temporal.NewFrame(job.Pass, job.Parameters, memory)
	gridOf := func(r *plan.Resource) tokens { return tokens{r.Of(memory), r.Size, job.Pass.Model.Format} }
	forEach(ctx, s.Grid, func(x, y int) {
		switch s.Kind {
		case plan.Prepare:
			f.Prepare(x, y)
		case plan.Warp:
			f.Warp(x, y)
		case plan.TemporalGather:
			gridOf(s.Output).set(x, y, apply(&s.Layer.Linear, f.Gather(x, y)))
		case plan.TemporalHead:
			sums := apply(&s.Layer.Linear, gridOf(s.Inputs[0]).at(x, y))
			f.Blend(x, y, [model.TemporalSums]float32(sums))
			f.Show(x, y)
		}
	})
}
