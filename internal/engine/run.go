package engine

import (
	"context"
	"image"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"twofold/internal/network/backend"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

// Overlap is how many passes keep a GPU busy: one uploads, one computes and one is read back.
const Overlap = 3

// run is the tile loop of one frame. It is reused, with its buffers, so that a frame allocates nothing.
type run struct {
	task   Task
	origin image.Point // of the frame, in the plan
	plan   *plan.Plan  // nil unless the latest attempt got as far as running it

	ctx     context.Context // for the lanes, during one call of on
	backend backend.Backend
	tracer  Tracer
	next    atomic.Int64 // the first tile that no lane has taken
	lanes   [Overlap]lane
	used    int
	working sync.WaitGroup
}

// lane runs one tile after another.
type lane struct {
	run     *run
	start   func() // work, bound once, since a method value allocates
	job     backend.Job
	times   []time.Duration // of the latest tile
	spent   Timings         // on all tiles
	in, out []byte          // tiles that have to be converted
	err     error
}

// on runs every tile on a session's back end.
func (r *run) on(ctx context.Context, s *session) (err error) {
	var size image.Point
	r.origin, size = r.task.padding()
	if r.plan, err = s.planFor(shape{use{r.task.Model, r.task.Src.Format}, size, r.task.tileSide()}); err != nil {
		return err
	}
	if r.task.Drive != nil {
		r.used = 0
		return r.task.Drive(r.plan)
	}
	r.ctx, r.backend, r.used = ctx, s.backend, min(Overlap, len(r.plan.Tiles))
	if s.choice.Device.Index == CPU {
		r.used = 1 // one tile already has all the cores
	}
	if r.tracer = tracerOf(ctx); r.tracer != nil {
		r.tracer.Begin()
	}
	r.next.Store(0)
	r.working.Add(r.used)
	for i := 1; i < r.used; i++ {
		go r.lanes[i].start()
	}
	r.lanes[0].work()
	r.working.Wait()
	for i := range r.used {
		if r.lanes[i].err != nil {
			return r.lanes[i].err
		}
	}
	return nil
}

func (l *lane) work() {
	r := l.run
	defer r.working.Done()
	tiles := r.plan.Tiles
	l.err = nil
	l.spent.reset(tiles[0].Pass)
	l.times = resized(l.times, len(l.spent.Stages))
	for i := int(r.next.Add(1)) - 1; i < len(tiles); i = int(r.next.Add(1)) - 1 {
		if l.err = l.runTile(&tiles[i]); l.err != nil {
			r.next.Store(int64(len(tiles)))
		}
	}
	l.job = backend.Job{}
}

func (l *lane) runTile(tile *plan.Tile) error {
	r, task := l.run, &l.run.task
	in := tile.In.Sub(r.origin)
	out := tile.Out.Sub(r.origin.Mul(2)).Intersect(task.Dst.Bounds())
	if out.Empty() {
		return nil
	}
	l.job = backend.Job{Pass: tile.Pass, Source: task.Source, Keep: out.Sub(in.Min.Mul(2)), Times: l.times}
	if task.converts() {
		l.job.Src = scratch(&l.in, task.Src.Format, in.Size())
		task.load(l.job.Src, in.Min)
	} else {
		l.job.Src = task.Src.Sub(in)
	}
	if task.Pixels != nil {
		l.job.Dst = scratch(&l.out, task.Src.Format, out.Size())
	} else {
		l.job.Dst = task.Dst.Sub(out)
	}
	if r.tracer != nil {
		l.job.Trace = traceTile(r.tracer, tile.Pass, in, image.Rectangle{out.Min.Div(2), out.Max.Div(2)})
	}
	if err := r.backend.Run(r.ctx, &l.job); err != nil {
		return err
	}
	if task.Pixels != nil {
		task.Pixels.Store(l.job.Dst, out.Min)
	}
	l.spent.addPass(tile.Pass, l.times)
	return nil
}

func scratch(memory *[]byte, format frame.Format, size image.Point) frame.Frame {
	*memory = resized(*memory, frame.PackedBytes(format, size))
	return frame.Packed(format, size, *memory)
}

// resized returns a slice of length n with any contents, in the memory of s if that is enough.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// runPool keeps runs for good. A sync.Pool would lose them to the collector.
type runPool struct {
	mu   sync.Mutex
	idle []*run
}

func (p *runPool) take(task Task) (r *run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		r, p.idle = p.idle[last], p.idle[:last]
	} else {
		r = new(run)
		for i := range r.lanes {
			r.lanes[i].run, r.lanes[i].start = r, r.lanes[i].work
		}
	}
	r.task = task
	return r
}

func (p *runPool) put(r *run) {
	r.task, r.ctx, r.backend, r.tracer = Task{}, nil, nil, nil // the caller's pictures may now be collected
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, r)
}

func (p *runPool) drop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = nil
}
