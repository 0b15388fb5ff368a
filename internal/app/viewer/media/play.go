package media

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"twofold/internal/media/imagefile"
	"twofold/internal/media/video"
	"twofold/internal/media/video/fields"
	"twofold/replay"
)

// headSize is how much of a file tells its kind.
const headSize = 512

var errUnknown = errors.New("not a picture, a video or a recording")

// Options says how names are read.
type Options struct {
	Stdin  io.Reader
	Fields fields.Choice
}

// Seek is what emit may return for a frame that has a Length, to have playback go on from another time.
type Seek struct{ To time.Duration }

func (s Seek) Error() string { return "a seek to " + s.To.String() }

// Play hands emit the frames of a name, until ctx ends or emit fails. A file of several frames repeats; a pipe plays
// once.
func Play(ctx context.Context, name string, o Options, emit func(Frame) error) (err error) {
	p := &play{Options: o, emit: emit}
	switch name {
	case Scene:
		return p.scene()
	case Stdin:
		name, err = "standard input", p.stream(ctx, o.Stdin, "")
	default:
		err = p.file(ctx, name)
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok && inner.Path == name {
		err = inner.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// play numbers the frames of one name, and joins the timestamps of its repeats.
type play struct {
	Options
	emit  func(Frame) error
	model *Model // parsed once, since a device keeps the weights of every model that it meets

	index            int
	shift, last, gap time.Duration
	repeating        bool
}

func (p *play) put(f Frame) error {
	if p.index == 0 {
		p.shift = p.last + p.gap - f.Time
	}
	f.Index, f.Time = p.index, f.Time+p.shift
	if p.index > 0 {
		p.gap = f.Time - p.last
	}
	if p.repeating {
		f.Notes = nil
	}
	p.index++
	p.last = f.Time
	return p.emit(f)
}

func (p *play) file(ctx context.Context, path string) error {
	for ; ; p.index, p.repeating = 0, true {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if !isRegular(path) {
			path = ""
		}
		err = p.stream(ctx, file, path)
		_ = file.Close() // nothing was written
		if err != nil || path == "" || p.index < 2 {
			return err
		}
	}
}

// stream plays in once. Path names the same bytes, unless they can only be read once.
func (p *play) stream(ctx context.Context, in io.Reader, path string) error {
	video.Widen(in)
	buffered := bufio.NewReader(in)
	head, err := buffered.Peek(headSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
	case imagefile.IsPicture(head):
		err = p.picture(buffered)
	case replay.IsRecording(head):
		err = p.recording(buffered)
	case video.IsVideo(head):
		err = p.video(ctx, buffered, path)
	default:
		err = errUnknown
	}
	if err == nil && p.index == 0 {
		return errors.New("it has no frames")
	}
	return err
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func playable(path string) bool {
	if !isRegular(path) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := bufio.NewReaderSize(file, headSize).Peek(headSize) // a short file is judged by what it has
	return imagefile.IsPicture(head) || replay.IsRecording(head) || video.IsVideo(head)
}
