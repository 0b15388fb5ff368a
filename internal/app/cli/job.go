package cli

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"strings"
	"time"

	"twofold/replay"
	"twofold/rr"
)

// job is a run that upscales something.
type job struct {
	*command
	*opening
	input    fs.FileInfo
	modelSum uint32
	recorder *replay.Recorder                // nil without --record
	record   func(rr.Frame, rr.Source) error // gives the recorder a video frame
	started  time.Time
	summary  summary
}

// result describes one finished picture or video.
type result struct {
	Width        int `json:"width,omitempty"`
	Height       int `json:"height,omitempty"`
	OutputWidth  int `json:"output_width,omitempty"`
	OutputHeight int `json:"output_height,omitempty"`
	Frames       int `json:"frames,omitempty"`
}

func newJob(ctx context.Context, c *command) *job {
	return &job{
		command: c, opening: newOpening(ctx, c.options()), input: c.statInput(), started: time.Now(),
		modelSum: crc32.ChecksumIEEE(c.modelFile),
		record:   func(rr.Frame, rr.Source) error { return nil },
	}
}

// runFile does one picture or video, from a file or a pipe.
func (j *job) runFile(ctx context.Context) (err error) {
	if j.shard.n > 1 {
		return usagef("--shard divides a folder, and %s is none", j.in)
	}
	t := &task{job: j, in: j.in, out: j.out, reader: j.stdin, format: j.format}
	if j.in != pipe {
		file, err := os.Open(j.in)
		if err != nil {
			return about(j.in, err)
		}
		defer func() { _ = file.Close() }()
		t.reader = file
	}
	j.summary.result, err = t.convert(ctx)
	j.out = t.out
	if err == nil || isDamaged(err) {
		j.summary.Written = 1
	}
	if err != nil {
		return about(j.in, err)
	}
	return nil
}

// isInput reports whether path is the input, by any name or as standard input.
func (j *job) isInput(path string) bool {
	out, err := os.Stat(path)
	return err == nil && os.SameFile(out, j.input)
}

// statInput returns the file behind the input, or nil if there is none.
func (c *command) statInput() (info fs.FileInfo) {
	if c.in != pipe {
		info, _ = os.Stat(c.in)
	} else if file, ok := c.stdin.(*os.File); ok {
		info, _ = file.Stat()
	}
	return info
}

// about puts the input's name before an error, once.
func about(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == name && cause.Error() == err.Error() {
		err = cause.Err
	}
	name = displayName(name)
	if errors.As(err, new(usageError)) || errors.As(err, new(setUpError)) || strings.HasPrefix(err.Error(), name+": ") {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func displayName(in string) string {
	if in == pipe {
		return "standard input"
	}
	return in
}
