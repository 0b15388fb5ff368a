package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"twofold/internal/app/batch"
	"twofold/internal/media/imagefile"
	"twofold/internal/media/seal"
	"twofold/internal/media/video"
	"twofold/rr"
)

// task is one picture or video of a job. The tasks of a batch run side by side.
type task struct {
	*job
	in, out string    // the names; pipe for a standard stream
	reader  io.Reader // the input; an *os.File only if in names a file that can be opened again
	format  string    // what --format asks of this task, or ""
	inBatch bool

	old    oldFile     // what stood under the output's name when it was last looked at
	recipe seal.Recipe // the input and the settings; zero for a video from a stream
	blank  string      // the seal that the output is written with
}

// convert sends the input the way that its content asks for.
func (t *task) convert(ctx context.Context) (result, error) {
	head, err := t.peek()
	input := batch.Input{Path: t.in, Head: head}
	switch {
	case err != nil:
		return result{}, err
	case len(head) == 0:
		return result{}, errors.New("the input is empty")
	case imagefile.IsPicture(head) && !t.becomesVideo(head):
		t.resolveSameFormat(pictureExtension(input))
		return t.convertPicture(ctx)
	case imagefile.IsPicture(head) || video.IsVideo(head) || t.isFile() && video.Recognise(ctx, t.in):
		t.resolveSameFormat(videoExtension(input))
		t.useVideoFlags()
		return t.convertVideo(ctx)
	}
	return result{}, fmt.Errorf("%w, nor a video", imagefile.ErrNotPicture)
}

// becomesVideo reports whether the input is an animation or a stream of JPEGs, and the output a video.
func (t *task) becomesVideo(head []byte) bool {
	format := imagefile.Identify(head)
	isAPNG := format == imagefile.PNG && bytes.Contains(head, []byte("acTL"))
	moves := format == imagefile.GIF || isAPNG || video.HasVideoExtension(t.in)
	return moves && t.isFile() && (t.wantsVideo() || t.format == "" && videoFormatOf(t.out) != "")
}

// isFile reports whether the input can be opened again by its name.
func (t *task) isFile() bool {
	_, isFile := t.reader.(*os.File)
	return isFile
}

// resolveSameFormat turns --format same into the format that an extension names.
func (t *task) resolveSameFormat(extension string) {
	if t.format != sameFormat {
		return
	}
	t.format = strings.ToLower(extension[1:])
	if t.goesIntoFolder() {
		t.nameAfterInput(extension)
	}
}

// peek returns the input's first bytes and leaves them to be read again.
func (t *task) peek() ([]byte, error) {
	if file, ok := t.reader.(*os.File); ok && t.in != pipe && isRegular(file) {
		head := make([]byte, batch.HeadSize)
		n, err := file.ReadAt(head, 0)
		return head[:n], ignoreEOF(err) // it stays a file, whose size is known
	}
	video.Widen(t.reader)
	buffered := bufio.NewReader(t.reader)
	t.reader = buffered
	head, err := buffered.Peek(batch.HeadSize)
	return head, ignoreEOF(err)
}

func isRegular(file fs.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// note prints a remark about the input.
func (t *task) note(message string) { t.console.notef("%s: %s", displayName(t.in), message) }

// sourceFor returns the hint for an input. What we know about its compression comes before --source: the other hints
// would have the network sharpen the artefacts.
func (t *task) sourceFor(lossy bool) rr.Source {
	if !lossy || t.source == rr.SourceCompressed || t.source == rr.SourceAuto {
		t.use("source")
	}
	if lossy {
		return rr.SourceCompressed
	}
	return t.source
}
