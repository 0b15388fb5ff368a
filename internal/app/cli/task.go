package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"twofold/internal/app/batch"
	"twofold/internal/media/atomicfile"
	"twofold/internal/media/imagefile"
	"twofold/internal/media/video"
)

// headSize is how much of an input is looked at to tell what it is.
const headSize = 512

// task is one picture or video of a job. A folder's tasks run side by side.
type task struct {
	*job
	in, out string    // the names; pipe for a standard stream
	reader  io.Reader // the input; an *os.File only if in names a file that can be opened again
	format  string    // what --format asks of this task, or ""
}

// convert sends the input the way that its content asks for.
func (t *task) convert(ctx context.Context) (result, error) {
	head, err := t.peek()
	switch {
	case err != nil:
		return result{}, err
	case len(head) == 0:
		return result{}, errors.New("the input is empty")
	case imagefile.IsPicture(head):
		t.noteIdleVideoFlags()
		return t.convertPicture(ctx)
	case !video.IsVideo(head):
		return result{}, fmt.Errorf("%w, nor a video", imagefile.ErrNotPicture)
	}
	return t.convertVideo(ctx)
}

// peek returns the input's first bytes and leaves them to be read again.
func (t *task) peek() ([]byte, error) {
	if file, ok := t.reader.(*os.File); ok && t.in != pipe {
		head := make([]byte, headSize)
		if n, err := file.ReadAt(head, 0); err == nil || errors.Is(err, io.EOF) {
			return head[:n], nil // it stays a file, whose size is known
		}
	}
	video.Widen(t.reader)
	buffered := bufio.NewReader(t.reader)
	t.reader = buffered
	head, err := buffered.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

func (t *task) convertPicture(ctx context.Context) (result, error) {
	if err := t.settleOutput(".png"); err != nil {
		return result{}, err
	}
	format, err := t.pictureFormat(t.out)
	if err != nil {
		return result{}, err
	}
	picture, err := t.readPicture(ctx, t.reader, format)
	if err != nil {
		return result{}, err
	}
	return picture.result, t.writePicture(ctx, picture, displayName(t.in), t.out)
}

// settleOutput gives the output the input's name if it is a folder or ends like one,
// with the extension of --format or else the usual one, and checks that it is not the input.
func (t *task) settleOutput(usual string) error {
	if t.out == pipe {
		return nil
	}
	if t.in != pipe && (isFolder(t.out) || os.IsPathSeparator(t.out[len(t.out)-1])) {
		if err := os.MkdirAll(t.out, 0o777); err != nil {
			return err
		}
		if t.format != "" {
			usual = "." + t.format
		}
		t.out = filepath.Join(t.out, batch.Rename(filepath.Base(t.in), usual))
	}
	if t.isInput(t.out) {
		return fmt.Errorf("the output %s would replace the input", t.out)
	}
	atomicfile.RemoveLeftovers(t.out)
	return nil
}
