package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"twofold/internal/app/batch"
	"twofold/internal/media/imagefile"
)

// folderWorker does a folder's pictures, and counts them in the job's summary.
type folderWorker struct {
	*job
	format imagefile.Format
	stop   context.CancelCauseFunc
	mutex  sync.Mutex
}

func (j *job) runFolder(ctx context.Context) error {
	if _, named := imagefile.FormatOf(filepath.Ext(j.out)); j.out == pipe || named && !isFolder(j.out) {
		return usagef("%s is a folder, so the output must be one too", j.in)
	}
	format, err := j.pictureFormat("")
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

func (w *folderWorker) Weigh(task batch.Task) int64 {
	file, err := os.Open(task.In)
	if err != nil {
		return 0 // Do will say why
	}
	defer func() { _ = file.Close() }()
	size, err := imagefile.StoredSize(file)
	if err != nil {
		return 0
	}
	return int64(min(w.size.held(size), math.MaxInt32))
}

func (w *folderWorker) Do(ctx context.Context, task batch.Task) error {
	file, err := os.Open(task.In)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	picture, err := w.readPicture(ctx, file, w.format)
	if err != nil {
		return err
	}
	counter := &w.summary.Written
	if !w.force && picture.isFinished(task) {
		counter = &w.summary.Skipped
	} else if err := w.writePicture(ctx, picture, task.In, task.Out); err != nil {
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

// isFinished reports whether an earlier run wrote the output, from this input and
// with these flags.
func (p picture) isFinished(task batch.Task) bool {
	in, inErr := os.Stat(task.In)
	out, outErr := os.Stat(task.Out)
	if inErr != nil || outErr != nil || !out.Mode().IsRegular() || out.ModTime().Before(in.ModTime()) {
		return false
	}
	file, err := os.ReadFile(task.Out)
	if err != nil || !bytes.Contains(file, []byte(p.options.Stamp)) {
		return false
	}
	found, err := imagefile.Read(bytes.NewReader(file), math.MaxInt64)
	return err == nil && found.Size == p.Size && found.Count == p.Count
}
