package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"twofold/internal/app/batch"
	"twofold/internal/media/atomicfile"
	"twofold/internal/media/imagefile"
	"twofold/internal/media/video"
	"twofold/replay"
	"twofold/rr"
)

// headSize is how much of an input is looked at to tell what it is.
const headSize = 512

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
	if j.in != pipe {
		file, err := os.Open(j.in)
		if err != nil {
			return about(j.in, err)
		}
		defer func() { _ = file.Close() }()
		j.stdin = file
	}
	if j.summary.result, err = j.convert(ctx); err != nil {
		return about(j.in, err)
	}
	j.summary.Written = 1
	return nil
}

// convert sends j.stdin, which by now is the input whatever its name, the way
// that its content asks for.
func (j *job) convert(ctx context.Context) (result, error) {
	head, err := j.peek()
	switch {
	case err != nil:
		return result{}, err
	case len(head) == 0:
		return result{}, errors.New("the input is empty")
	case imagefile.IsPicture(head):
		return j.convertPicture(ctx)
	case !video.IsVideo(head):
		return result{}, fmt.Errorf("%w, nor a video", imagefile.ErrNotPicture)
	}
	return j.convertVideo(ctx)
}

// peek returns the input's first bytes and leaves them to be read again.
func (j *job) peek() ([]byte, error) {
	if file, ok := j.stdin.(*os.File); ok && j.in != pipe {
		head := make([]byte, headSize)
		if n, err := file.ReadAt(head, 0); err == nil || errors.Is(err, io.EOF) {
			return head[:n], nil // it stays a file, whose size is known
		}
	}
	video.Widen(j.stdin)
	buffered := bufio.NewReader(j.stdin)
	j.stdin = buffered
	head, err := buffered.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

func (j *job) convertPicture(ctx context.Context) (result, error) {
	if err := j.settleOutput(".png"); err != nil {
		return result{}, err
	}
	format, err := j.pictureFormat(j.out)
	if err != nil {
		return result{}, err
	}
	picture, err := j.readPicture(ctx, j.stdin, format)
	if err != nil {
		return result{}, err
	}
	return picture.result, j.writePicture(ctx, picture, displayName(j.in), j.out)
}

// settleOutput gives the output the input's name if it is a folder or ends like one,
// with the extension of --format or else the usual one, and checks that it is not the input.
func (j *job) settleOutput(usual string) error {
	if j.out == pipe {
		return nil
	}
	if j.in != pipe && (isFolder(j.out) || os.IsPathSeparator(j.out[len(j.out)-1])) {
		if err := os.MkdirAll(j.out, 0o777); err != nil {
			return err
		}
		if j.format != "" {
			usual = "." + j.format
		}
		j.out = filepath.Join(j.out, batch.Rename(filepath.Base(j.in), usual))
	}
	if j.isInput(j.out) {
		return fmt.Errorf("the output %s would replace the input", j.out)
	}
	atomicfile.RemoveLeftovers(j.out)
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
