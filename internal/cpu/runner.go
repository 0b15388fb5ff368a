package cpu

/*
#include <stdlib.h>
#include "kernel.h"

static void run(unit_function f, const struct stage *s, const void *weights, uint8_t *arena, int x, int y) {
	f(s, weights, arena, x, y);
}
*/
import "C"

import (
	"context"
	"fmt"
	"image"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"twofold/internal/network/backend"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/network/reference/temporal"
)

// unitsAtOnce is how many neighbouring units a core takes: a fraction of a millisecond, after which it can stop.
const unitsAtOnce = 8

var kinds = map[model.Kind]C.int32_t{
	model.Gather:        C.GATHER,
	model.Block:         C.BLOCK,
	model.Merge:         C.MERGE,
	model.Expand:        C.EXPAND,
	model.Head:          C.HEAD,
	plan.Warp:           C.WARP,
	plan.TemporalGather: C.TEMPORAL_GATHER,
	plan.TemporalHead:   C.TEMPORAL_HEAD,
}

// runner owns an arena, and spreads one stage at a time over the cores.
type runner struct {
	arena []byte // C's memory, since the collector would let the heap grow by as much again

	// The frame under way, if its model is temporal.
	frame    temporal.Frame
	temporal C.struct_temporal

	// The stage under way.
	done      <-chan struct{}
	stage     *plan.Stage
	described *C.struct_stage
	layer     layer
	units     image.Point
	taken     atomic.Int64

	helpers sync.WaitGroup
	help    func() // made once, so that starting a goroutine allocates nothing
}

func newRunner() *runner {
	r := &runner{described: new(C.struct_stage)}
	r.help = func() {
		defer r.helpers.Done()
		r.work()
	}
	return r
}

// reserve makes the arena hold at least the given number of bytes.
func (r *runner) reserve(bytes int) error {
	if bytes <= len(r.arena) {
		return nil
	}
	r.release()
	memory := C.calloc(C.size_t(bytes), 1)
	if memory == nil {
		return fmt.Errorf("%w: the CPU needs %d bytes", backend.ErrOutOfMemory, bytes)
	}
	r.arena = unsafe.Slice((*byte)(memory), bytes)
	return nil
}

func (r *runner) release() {
	C.free(unsafe.Pointer(unsafe.SliceData(r.arena)))
	r.arena = nil
}

// run does one stage, unless ctx ends first. The caller has set its description and its layer.
func (r *runner) run(ctx context.Context, s *plan.Stage) {
	r.done = ctx.Done()
	r.stage = s
	r.units = units(s)
	r.taken.Store(0)
	for range min(runtime.GOMAXPROCS(0)-1, (r.units.X*r.units.Y-1)/unitsAtOnce) {
		r.helpers.Add(1)
		go r.help()
	}
	r.work()
	r.helpers.Wait()
}

// work runs units until none is left.
func (r *runner) work() {
	count := r.units.X * r.units.Y
	for {
		first := int(r.taken.Add(unitsAtOnce)) - unitsAtOnce
		if first >= count {
			return
		}
		select {
		case <-r.done:
			return
		default:
			r.runUnits(first, min(first+unitsAtOnce, count))
		}
	}
}

func (r *runner) runUnits(first, end int) {
	switch {
	case converts(r.stage):
		reference.ConvertRows(r.stage, r.arena, first, end)
	case r.stage.Kind == plan.Prepare:
		r.eachPixel(first, end, (*temporal.Frame).Prepare)
	default:
		for i := first; i < end; i++ {
			x, y := C.int(i%r.units.X), C.int(i/r.units.X)
			C.run(r.layer.run, r.described, r.layer.weights, (*C.uint8_t)(&r.arena[0]), x, y)
		}
	}
	if r.stage.Kind == plan.TemporalHead && r.frame.Debug {
		r.eachPixel(first, end, (*temporal.Frame).Show)
	}
}

// converts reports whether a stage only changes the format of pixels.
func converts(s *plan.Stage) bool {
	return s.Kind == plan.Unpack || s.Kind == plan.Pack || s.Kind == plan.Show
}

// units returns how many units of work a stage has, across and down.
func units(s *plan.Stage) image.Point {
	switch {
	case converts(s):
		return image.Pt(1, s.Grid.Y)
	case s.Kind == model.Block:
		return s.Windows()
	default:
		return plan.Cover(s.Grid, image.Pt(C.UNIT, 1))
	}
}

func gridOf(r *plan.Resource) C.struct_grid {
	return C.struct_grid{offset: C.int32_t(r.Offset), width: C.int32_t(r.Size.X), height: C.int32_t(r.Size.Y)}
}

// describe tells the C code about a stage.
func (r *runner) describe(job *backend.Job, s *plan.Stage) {
	to := r.described
	m := job.Pass.Model
	*to = C.struct_stage{
		format: C.struct_format{
			version:        C.int32_t(m.Format.Version),
			max_activation: C.float(m.Format.MaxActivation),
			min_normal:     C.float(m.Format.MinNormal),
			step:           C.float(m.Format.Step()),
			share_steps:    C.float(m.Format.ShareSteps),
		},
		kind:     kinds[s.Kind],
		token:    C.int32_t(m.Token),
		depth:    C.int32_t(max(s.Inputs[0].Format.Depth, s.Output.Format.Depth)),
		in:       gridOf(s.Inputs[0]),
		skip:     gridOf(s.Inputs[len(s.Inputs)-1]),
		out:      gridOf(s.Output),
		temporal: r.temporal,
	}
	if s.Layer != nil {
		to.shift = C.int32_t(s.Layer.Shift)
		to.hidden = C.int32_t(s.Layer.Hidden)
	}
	bias := m.GatherBias(job.Parameters)
	toSteps(to.gather_bias[:], bias[:], exact.SumStep)
}
