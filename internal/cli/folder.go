package cli

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"sync"
	"syscall"

	"twofold/internal/batch"
	"twofold/internal/imagefile"
)

// folderWorker does a folder's pictures, and counts them in the job's summary.
type folderWorker struct {
	*job
	format imagefile.Format
	stop   context.CancelCauseFunc
	mutex  sync.Mutex
}

func (j *job) runFolder(ctx context.Context) error {
	if j.out == pipe {
		return usagef("%s is a folder, so the output must be one too", j.in)
	}
	format, err := pictureFormat(j.format, "")
	if err != nil {
		return err
	}
	plan, err := batch.Walk(j.in, j.out, format)
	if err != nil {
		return err
	}
	if len(plan.Tasks) == 0 {
		return fmt.Errorf("%s: the folder holds no pictures", j.in)
	}
	plan = plan.Shard(j.shard.k, j.shard.n)

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	bar := j.console.progress(int64(len(plan.Tasks)), "files")
	failures := plan.Run(ctx, &folderWorker{job: j, format: format, stop: stop}, func() { bar.add(1) })
	bar.done()
	return errors.Join(j.summarise(plan, failures), context.Cause(ctx))
}

func (j *job) summarise(plan batch.Plan, failures []batch.Failure) error {
	j.summary.PassedOver = plan.PassedOver
	text := fmt.Sprintf("%d written", j.summary.Written)
	if j.summary.Skipped > 0 {
		text += fmt.Sprintf(", %d already finished (--force does them again)", j.summary.Skipped)
	}
	if plan.PassedOver > 0 {
		text += fmt.Sprintf(", %d passed over as no pictures", plan.PassedOver)
	}
	j.console.notef("%s", text)
	for _, f := range failures {
		j.fail(about(f.In, f.Err))
		j.summary.Failures = append(j.summary.Failures, failure{f.In, f.Err.Error()})
	}
	if len(failures) > 0 {
		return fmt.Errorf("%d of %d pictures failed", len(failures), len(plan.Tasks))
	}
	return nil
}

// Weigh counts the input too, for --size may make the output the smaller one.
func (w *folderWorker) Weigh(task batch.Task) int64 {
	in, err := storedSize(task.In)
	if err != nil {
		return 0 // Do will say why
	}
	out := w.size.apply(in)
	return max(int64(out.X)*int64(out.Y), int64(in.X)*int64(in.Y))
}

func (w *folderWorker) Do(ctx context.Context, task batch.Task) error {
	file, err := os.Open(task.In)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	picture, _, err := w.readPicture(ctx, file, w.format)
	if err != nil {
		return err
	}
	counter := &w.summary.Written
	if !w.force && isFinished(task, picture.Size) {
		counter = &w.summary.Skipped
	} else if err := w.writePicture(ctx, picture, task.In, task.Out, w.format); err != nil {
		if errors.As(err, new(setUpError)) || errors.Is(err, syscall.ENOSPC) {
			w.stop(err) // every other picture would fail the same way
		}
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	*counter++
	return nil
}

// isFinished reports whether an earlier run wrote the output. One that exists is
// whole, but it may be of an older input or of another size.
func isFinished(task batch.Task, size image.Point) bool {
	in, inErr := os.Stat(task.In)
	out, outErr := os.Stat(task.Out)
	if inErr != nil || outErr != nil || out.ModTime().Before(in.ModTime()) {
		return false
	}
	found, err := storedSize(task.Out)
	return err == nil && found == size
}

func storedSize(path string) (image.Point, error) {
	file, err := os.Open(path)
	if err != nil {
		return image.Point{}, err
	}
	defer func() { _ = file.Close() }()
	return imagefile.StoredSize(file)
}
