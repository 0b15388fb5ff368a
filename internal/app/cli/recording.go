package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"

	"twofold/internal/media/atomicfile"
	"twofold/replay"
	"twofold/rr"
)

var errRecordingClashes = usagef("--record needs a file of its own")

// isRecording reports whether --record would write to path.
func (j *job) isRecording(path string) bool {
	return j.recordTo != "" && atomicfile.Resolve(path) == atomicfile.Resolve(j.recordTo)
}

// recorded runs work, under --record with a recorder. The recording is kept only if the work gives its outputs.
func (j *job) recorded(ctx context.Context, work func() error) error {
	if j.recordTo == "" {
		return work()
	}
	if j.recordTo == pipe || j.isRecording(j.output) || j.protected.hasPath(j.recordTo) {
		return errRecordingClashes
	}
	j.use("force")
	old, err := j.checkOutput(j.recordTo, oldFile{})
	if err != nil {
		return err
	}
	atomicfile.RemoveLeftovers(j.recordTo)
	var outcome error
	err = atomicfile.Write(j.recordTo, func(w io.Writer) (err error) {
		if j.recorder, err = replay.NewRecorder(ctx, w, j.options()); err != nil {
			return err
		}
		j.record = func(frame rr.Frame, source rr.Source) error { return j.recorder.AddFrame(ctx, frame, source) }
		outcome = work()
		closeErr := j.recorder.Close()
		if outcome != nil && !isDamaged(outcome) {
			return outcome
		}
		_, err = j.checkOutput(j.recordTo, old) // someone may have saved a file there in the meantime
		return cmp.Or(closeErr, err)
	})
	return cmp.Or(err, outcome)
}

func (j *job) recordImage(ctx context.Context, img image.Image, source rr.Source) error {
	if j.recorder == nil {
		return nil
	}
	return j.recorder.AddImage(ctx, img, source)
}

func (c *command) runReplay(ctx context.Context) error {
	recording := c.stdin
	if c.replay != pipe {
		file, err := os.Open(c.replay)
		if err != nil {
			return about(c.replay, err)
		}
		defer file.Close()
		recording = file
	}
	report, err := replay.Verify(ctx, recording, c.options())
	if c.json {
		outcome := map[string]any{
			"frames": report.Frames,
			"device": report.Device,
			"kernel": report.Kernel,
			"passed": err == nil,
		}
		if err != nil {
			outcome["error"] = err.Error()
		}
		err = errors.Join(err, printJSON(c.stdout, outcome))
	} else if err == nil {
		const layout = "the recorded bytes on %s, %s (frames: %d)\n"
		_, err = fmt.Fprintf(c.stdout, layout, report.Device, report.Kernel, report.Frames)
	}
	return about(c.replay, err)
}
