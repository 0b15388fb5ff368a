package batch

import (
	"context"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"twofold/internal/media/atomicfile"
)

// budget is how many output pixels may be in work at once: 32 pictures of 1440p,
// or about 600 MB. A picture that has more runs alone.
const budget = 120_000_000

// Worker does a plan's tasks. Its methods are called from many goroutines.
type Worker interface {
	// Weigh returns about how many output pixels the task will hold in memory.
	Weigh(Task) int64
	// Do does the task, whose output's folder exists.
	Do(context.Context, Task) error
}

// Failure is a task that could not be done.
type Failure struct {
	In  string
	Err error
}

// Run does every task, also after one has failed, until ctx ends. Each task
// decodes, upscales and encodes by itself; with more of them in work than cores,
// those steps overlap and the cores stay busy while some wait for the device.
// finished is called after each task. The failures are in the plan's order.
func (p Plan) Run(ctx context.Context, worker Worker, finished func()) []Failure {
	outputs := make([]string, len(p.Tasks))
	for i, task := range p.Tasks {
		outputs[i] = task.Out
	}
	atomicfile.RemoveLeftovers(outputs...)

	errs := make([]error, len(p.Tasks))
	memory := semaphore.NewWeighted(budget)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 4)
	for i, task := range p.Tasks {
		weight := min(worker.Weigh(task), budget)
		if memory.Acquire(ctx, weight) != nil {
			break
		}
		group.Go(func() error {
			defer memory.Release(weight)
			if err := task.do(ctx, worker); ctx.Err() == nil {
				errs[i] = err
				finished()
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs

	var failures []Failure
	for i, err := range errs {
		if err != nil {
			failures = append(failures, Failure{p.Tasks[i].In, err})
		}
	}
	return failures
}

func (t Task) do(ctx context.Context, worker Worker) error {
	if t.err != nil {
		return t.err
	}
	if err := os.MkdirAll(filepath.Dir(t.Out), 0o777); err != nil {
		return err
	}
	return worker.Do(ctx, t)
}
