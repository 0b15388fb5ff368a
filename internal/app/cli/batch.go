package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"twofold/internal/app/batch"
	"twofold/internal/media/imagefile"
)

// runBatch does a folder, or several files and folders.
func (j *job) runBatch(ctx context.Context) error {
	if err := j.checkBatch(); err != nil {
		return err
	}
	j.use("shard")
	plan, err := batch.New(j.inputs, j.output, j.chooser(ctx))
	if err != nil {
		return err
	}
	if len(plan.Tasks) == 0 {
		return j.explainEmptyBatch()
	}
	for _, task := range plan.Tasks { // those of other shards too
		j.protected.addPath(task.In)
		if j.isRecording(task.Out) {
			return errRecordingClashes
		}
	}
	if j.encode != "" && !slices.ContainsFunc(plan.Tasks, isVideoTask) {
		return errEncodeWithoutVideo
	}
	plan = plan.Shard(j.shard.k, j.shard.n)
	return j.recorded(ctx, func() error {
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		bar := j.console.progress(int64(len(plan.Tasks)), "files")
		failures := plan.Run(ctx, &batchWorker{job: j, stop: stop}, func() { bar.add(1) })
		bar.done()
		err := j.summarise(plan, failures)
		if cause := context.Cause(ctx); cause != nil {
			return cause
		}
		return err
	})
}

// checkBatch catches an output that was meant as a file, and a format that nothing can be written in.
func (j *job) checkBatch() error {
	_, namesPicture := imagefile.FormatOf(filepath.Ext(j.output))
	namesFile := namesPicture || videoFormatOf(j.output) != ""
	format, _ := imagefile.FormatOf(j.format)
	switch {
	case len(j.inputs) > 1 && slices.Contains(j.inputs, pipe):
		return usagef("standard input must be the only input")
	case len(j.inputs) > 1 && (j.output == pipe || !namesFolder(j.output)):
		return usagef("%s is a name too many: after several inputs comes a folder, such as out/", j.output)
	case j.output == pipe || namesFile && !namesFolder(j.output):
		return usagef("%s is a folder, so the output must be one too", j.inputs[0])
	case j.format != "" && j.format != sameFormat && !format.Writable() && !j.wantsVideo():
		return usagef("--format %q: give same, a format for video, or one of %s", j.format, pictureFormats())
	}
	return nil
}

// kindTaken names what the run takes from a folder.
func (j *job) kindTaken() string {
	switch {
	case j.format == sameFormat:
		return "pictures or videos"
	case j.wantsVideo():
		return "videos"
	}
	return "pictures"
}

func (j *job) explainEmptyBatch() error {
	err := fmt.Errorf("%s: the folder holds no %s", j.inputs[0], j.kindTaken())
	if j.format == sameFormat || j.wantsVideo() {
		return err
	}
	return fmt.Errorf("%w; for videos, give --format mkv", err)
}

func isVideoTask(task batch.Task) bool { return videoFormatOf(task.Out) != "" }

// summarise reports on a batch, and returns its outcome.
func (j *job) summarise(plan batch.Plan, failures []batch.Failure) error {
	j.summary.PassedOver = plan.PassedOver + plan.EarlierResults
	kind := j.kindTaken()
	text := fmt.Sprintf("%d written", j.summary.Written)
	if j.summary.Skipped > 0 {
		text += fmt.Sprintf(", %d already finished (--force does them again)", j.summary.Skipped)
	}
	if plan.PassedOver > 0 {
		text += fmt.Sprintf(", %d passed over as no %s", plan.PassedOver, kind)
	}
	if plan.EarlierResults > 0 {
		text += fmt.Sprintf(", %d passed over as earlier results", plan.EarlierResults)
	}
	j.console.notef("%s", text)

	for _, f := range failures {
		j.fail(about(f.In, f.Err))
		if entry := (failure{f.In, f.Err.Error()}); isDamaged(f.Err) {
			j.summary.Damaged = append(j.summary.Damaged, entry)
		} else {
			j.summary.Failures = append(j.summary.Failures, entry)
		}
	}
	switch failed, damaged := len(j.summary.Failures), len(j.summary.Damaged); {
	case failed > 0:
		return fmt.Errorf("%d of %d %s failed", failed, len(plan.Tasks), kind)
	case damaged > 0:
		return damagedError{fmt.Errorf("%d of %d inputs were damaged", damaged, len(plan.Tasks))}
	}
	return nil
}

// batchWorker does the tasks of a batch, and counts them in the job's summary.
type batchWorker struct {
	*job
	stop  context.CancelCauseFunc
	mutex sync.Mutex // guards the summary
}

func (w *batchWorker) Weigh(task batch.Task) int64 {
	if isVideoTask(task) {
		return math.MaxInt64 // it keeps every core and device busy by itself
	}
	file, err := os.Open(task.In)
	if err != nil {
		return 0 // Do will say why
	}
	defer file.Close()
	size, err := imagefile.LargestFrame(file)
	if err != nil {
		return 0
	}
	return int64(min(w.size.held(size), math.MaxInt32))
}

func (w *batchWorker) Do(ctx context.Context, planned batch.Task) error {
	file, err := os.Open(planned.In)
	if err != nil {
		return err
	}
	defer file.Close()
	t := &task{job: w.job, in: planned.In, out: planned.Out, reader: file, format: w.format, inBatch: true}
	_, err = t.convert(ctx)

	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch {
	case errors.Is(err, errFinished):
		w.summary.Skipped++
		w.use("alpha", network) // whether they had an effect, only the pixels would tell
		if !isDamaged(err) {
			return nil
		}
	case err == nil || isDamaged(err):
		w.summary.Written++
	case errors.As(err, new(setUpError)) || errors.Is(err, syscall.ENOSPC):
		w.stop(err) // every other task would fail the same way
	}
	return err
}
