package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"

	"twofold/internal/media/atomicfile"
	"twofold/replay"
	"twofold/rr"
)

// recorded runs work, under --record with a recorder. The recording is kept
// only if the work succeeds.
func (j *job) recorded(ctx context.Context, work func() error) error {
	if j.recordTo == "" {
		return work()
	}
	recording, _ := filepath.Abs(j.recordTo)
	if out, _ := filepath.Abs(j.out); j.recordTo == pipe || recording == out || j.isInput(j.recordTo) {
		return usagef("--record needs a file of its own")
	}
	atomicfile.RemoveLeftovers(j.recordTo)
	var damage error
	err := atomicfile.Write(j.recordTo, func(w io.Writer) (err error) {
		if j.recorder, err = replay.NewRecorder(ctx, w, j.options()); err != nil {
			return err
		}
		j.record = func(frame rr.Frame, source rr.Source) error { return j.recorder.AddFrame(ctx, frame, source) }
		j.force = true // a skipped picture would be missing from the recording
		if err := work(); isDamaged(err) {
			damage = err
		} else if err != nil {
			_ = j.recorder.Close() // the first error is the cause
			return err
		}
		return j.recorder.Close()
	})
	return cmp.Or(err, damage)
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
		defer func() { _ = file.Close() }()
		recording = file
	}
	report, err := replay.Verify(ctx, recording, c.options())
	if c.json {
		outcome := map[string]any{"frames": report.Frames, "device": report.Device, "kernel": report.Kernel, "passed": err == nil}
		if err != nil {
			outcome["error"] = err.Error()
		}
		err = errors.Join(err, printJSON(c.stdout, outcome))
	} else if err == nil {
		_, err = fmt.Fprintf(c.stdout, "the recorded bytes on %s, %s (frames: %d)\n", report.Device, report.Kernel, report.Frames)
	}
	if err != nil {
		return about(c.replay, err)
	}
	return nil
}
