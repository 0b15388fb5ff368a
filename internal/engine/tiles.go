package engine

import (
	"context"
	"fmt"
	"image"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"twofold/internal/network/backend"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/staging"
)

// Overlap is how many passes keep a GPU busy: one uploads, one computes and one is read back.
const Overlap = 3

// run is the tile loop of one frame. It is reused, with its buffers, so that a frame allocates nothing.
type run struct {
	task   Task
	origin image.Point // of the frame, in the plan
	plan   *plan.Plan  // nil unless the latest try got as far as running it

	// For the workers, during one call of runTiles.
	ctx     context.Context
	backend backend.Backend
	next    atomic.Int64 // the first tile that no worker has taken

	workers [Overlap]worker
	used    int // of the workers
	working sync.WaitGroup
}

// worker runs one tile after another.
type worker struct {
	run   *run
	start func() // work, bound once, since a method value allocates
	job   backend.Job
	times []time.Duration // of the latest tile
	spent Timings         // on all tiles
	err   error

	// For tiles that cannot be read or written where they lie.
	input, output, preview []byte
}

// runTiles runs every tile on a kernel.
func (r *run) runTiles(ctx context.Context, k *kernel) (err error) {
	var size image.Point
	r.origin, size = r.task.padding(k.model)
	if r.plan, err = k.planFor(planKey{k.formOf(&r.task), size, r.task.tileSide()}); err != nil {
		return err
	}
	r.ctx = ctx
	r.backend = k.backend
	r.next.Store(0)
	r.used = min(Overlap, len(r.plan.Tiles))
	if k.onCPU() {
		r.used = 1 // one tile already has all the cores
	}
	if r.task.Tracer != nil {
		r.task.Tracer.Begin()
	}

	r.working.Add(r.used)
	for i := 1; i < r.used; i++ {
		go r.workers[i].start()
	}
	r.workers[0].work()
	r.working.Wait()
	for i := range r.used {
		if r.workers[i].err != nil {
			return r.workers[i].err
		}
	}
	return nil
}

func (w *worker) work() {
	r := w.run
	defer r.working.Done()
	tiles := r.plan.Tiles
	w.err = nil
	w.spent.reset(tiles[0].Pass)
	w.times = resized(w.times, len(w.spent.Stages))
	for {
		i := int(r.next.Add(1)) - 1
		if i >= len(tiles) {
			break
		}
		if w.err = w.runTile(&tiles[i]); w.err != nil {
			r.next.Store(int64(len(tiles))) // The others stop too.
		}
	}
	w.job = backend.Job{}
}

func (w *worker) runTile(tile *plan.Tile) error {
	r := w.run
	task := &r.task
	in := tile.In.Sub(r.origin)
	out := tile.Out.Sub(r.origin.Mul(2)).Intersect(image.Rectangle{Max: task.Src.Size.Mul(2)})
	if out.Empty() { // It lies in the padding of a wrapped frame.
		return nil
	}

	w.job = backend.Job{Pass: tile.Pass, Parameters: task.Parameters, Keep: out.Sub(in.Min.Mul(2)), Times: w.times}
	if task.History != nil {
		w.job.Motion = task.Motion
		w.job.Depth = task.Depth
		w.job.History = task.History
		w.job.Parameters.Reset = task.Reset || task.History.Size != task.Src.Size
	}
	if task.Wrap || task.Pixels != nil {
		w.job.Src = scratch(&w.input, task.Src.Format, in.Size())
		task.load(w.job.Src, in.Min)
	} else {
		w.job.Src = task.Src.Sub(in)
	}
	if task.Tracer != nil {
		w.job.Trace = traceTile(task.Tracer, in, w.job.KeptInput().Add(in.Min))
	}

	if err := w.runJob(out); err != nil {
		return err
	}
	w.spent.addPass(tile.Pass, w.times)
	return nil
}

func traceTile(t Tracer, in, keep image.Rectangle) func(*plan.Stage, []byte) {
	return func(stage *plan.Stage, output []byte) { t.See(Traced{stage, output, in, keep}) }
}

// runJob runs the job so that its result ends up in the rectangle out of whatever the task writes to.
func (w *worker) runJob(out image.Rectangle) error {
	r := w.run
	task := &r.task
	switch {
	case task.Screen != nil:
		return w.runToScreen(out)
	case task.Pixels == nil:
		w.job.Dst = task.Dst.Sub(out)
		return r.backend.Run(r.ctx, &w.job)
	}
	w.job.Dst = scratch(&w.output, task.Src.Format, out.Size())
	if err := r.backend.Run(r.ctx, &w.job); err != nil {
		return err
	}
	task.Pixels.Store(w.job.Dst, out.Min)
	return nil
}

// runToScreen leaves the result on the screen's device if the network runs there, and else brings it through the host.
func (w *worker) runToScreen(out image.Rectangle) error {
	r := w.run
	screen := r.task.Screen
	if vulkan, ok := r.backend.(*staging.Backend); ok && vulkan.Reaches(screen) {
		return vulkan.RunTo(r.ctx, &w.job, staging.Place{Screen: *screen, At: out.Min})
	}
	w.job.Dst = scratch(&w.output, frame.RGBA8, out.Size())
	w.job.Preview = scratch(&w.preview, frame.RGBA8, out.Size().Div(2))
	if err := r.backend.Run(r.ctx, &w.job); err != nil {
		return err
	}
	err := screen.Upscaled.Store(r.ctx, w.job.Dst, out.Min)
	if err == nil {
		err = screen.Preview.Store(r.ctx, w.job.Preview, out.Min.Div(2))
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrScreen, err)
	}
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
		r = p.idle[last]
		p.idle = p.idle[:last]
	} else {
		r = new(run)
		for i := range r.workers {
			w := &r.workers[i]
			w.run = r
			w.start = w.work
		}
	}
	r.task = task
	return r
}

func (p *runPool) put(r *run) {
	// The caller's pictures may now be collected.
	r.task = Task{}
	r.ctx = nil
	r.backend = nil
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, r)
}

func (p *runPool) drop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = nil
}
