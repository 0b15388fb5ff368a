package cpu

// #include "kernel.h"
import "C"

import (
	"twofold/internal/network/backend"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference/temporal"
)

// beginTemporal makes the runner ready for the stages of a temporal model's job.
func (r *runner) beginTemporal(job *backend.Job) {
	r.frame = temporal.NewFrame(job.Pass, job.Parameters, r.arena)
	r.temporal = C.struct_temporal{history: gridOf(job.Pass.History), reset: flag(job.Parameters.Reset)}
	for axis := range 2 {
		r.temporal.mirror[axis] = flag(r.frame.Mirror[axis])
		r.temporal.offset[axis] = C.int32_t(r.frame.Offset[axis])
	}
	for i := range job.Pass.Stages {
		switch s := &job.Pass.Stages[i]; s.Kind {
		case plan.Prepare:
			r.temporal.prepared = gridOf(s.Output)
		case plan.Warp:
			r.temporal.past = gridOf(s.Output)
		case plan.TemporalGather:
			r.temporal.gathered = gridOf(s.Output)
		}
	}
}

func flag(set bool) C.int32_t {
	if set {
		return 1
	}
	return 0
}

// eachPixel calls f for the input pixels of some units of the stage under way.
func (r *runner) eachPixel(first, end int, f func(*temporal.Frame, int, int)) {
	for i := first; i < end; i++ {
		left := i % r.units.X * C.UNIT
		for x := left; x < min(left+C.UNIT, r.stage.Grid.X); x++ {
			f(&r.frame, x, i/r.units.X)
		}
	}
}
