package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"twofold/internal/media/atomicfile"
	"twofold/internal/network/model"
	"twofold/replay"
	"twofold/rr"
)

// job is a run that upscales something: one task, or a batch of them.
type job struct {
	*command
	*opening
	protected    fileSet // all that the run reads, which no output may replace
	modelSum     uint32  // short enough for a comment
	modelDigest  [sha256.Size]byte
	strengthText string                          // names the strength in effect, if the model has one
	recorder     *replay.Recorder                // nil without --record
	record       func(rr.Frame, rr.Source) error // gives the recorder a video frame
	started      time.Time
	summary      summary
	effective    sync.Map // the names of the flags that have had an effect; see idleFlags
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
	j := &job{
		command:     c,
		opening:     newOpening(ctx, c.options()),
		protected:   fileSet{},
		modelSum:    crc32.ChecksumIEEE(c.modelFile),
		modelDigest: sha256.Sum256(c.modelFile),
		record:      func(rr.Frame, rr.Source) error { return nil },
		started:     time.Now(),
		summary:     summary{Output: c.output, Model: c.model},
	}
	j.protected.addPath(c.model)
	if m, err := model.Parse(c.modelFile); err == nil && m.HasStrength() { // weights.Read has checked it
		j.use("strength")
		j.strengthText = fmt.Sprintf(", strength %d", *cmp.Or(c.strength, &m.DefaultStrength))
	}
	return j
}

func (j *job) run(ctx context.Context) error {
	j.summary.Input = j.inputs[0]
	if in := j.inputs[0]; len(j.inputs) == 1 && (in == pipe || !isFolder(in)) {
		return j.runFile(ctx, in)
	}
	return j.runBatch(ctx)
}

// runFile does one picture or video, from a file or a pipe.
func (j *job) runFile(ctx context.Context, in string) error {
	if j.shard.n > 1 {
		return usagef("--shard divides a folder, and %s is none", in)
	}
	t := &task{job: j, in: in, out: j.output, reader: j.stdin, format: j.format}
	if in != pipe {
		file, err := os.Open(in)
		if err != nil {
			return about(in, err)
		}
		defer file.Close()
		t.reader = file
	}
	j.protected.addStream(t.reader)
	if t.out != pipe {
		atomicfile.RemoveLeftovers(t.out)
	}
	return j.recorded(ctx, func() (err error) {
		j.summary.result, err = t.convert(ctx)
		j.summary.Output = t.out
		if err == nil || isDamaged(err) {
			j.summary.Written = 1
		}
		return about(in, err)
	})
}

// about puts the input's name before an error, once.
func about(name string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == name && cause.Error() == err.Error() {
		err = cause.Err
	}
	name = displayName(name)
	concernsNoInput := errors.As(err, new(usageError)) || errors.As(err, new(setUpError))
	if concernsNoInput || strings.HasPrefix(err.Error(), name+": ") {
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
