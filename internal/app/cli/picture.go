package cli

import (
	"context"
	"fmt"
	"image"
	"io"
	"io/fs"
	"runtime/debug"

	"twofold/internal/media/imagefile"
	"twofold/internal/media/seal"
	"twofold/rr"
)

// largePicture is the number of input pixels from which garbage matters: the collector would let it grow as large as
// the picture, and keep a decoder's scratch space.
const largePicture = 8_000_000

// convertPicture checks all that needs no pixels first. The frames are then decoded and upscaled as they are written.
func (t *task) convertPicture(ctx context.Context) (result, error) {
	if err := t.settleOutput(".png"); err != nil {
		return result{}, err
	}
	format, err := t.pictureFormat()
	if err != nil {
		return result{}, err
	}
	if err := t.guardOutput(); err != nil {
		return result{}, err
	}
	content := seal.NewInput()
	in, err := imagefile.Read(tee(t.reader, content), t.size.maxInput())
	if err != nil {
		return result{}, err
	}
	size, source := t.size.apply(in.Size, squarePixels), t.sourceFor(in.Lossy())
	if err := t.size.check(in.Size, size, in.Count); err != nil {
		return result{}, err
	}
	out := in.Map(size, func(img image.Image) (image.Image, error) { return t.resize(ctx, img, size, source) })
	if err := out.Fits(format); err != nil {
		return result{}, err
	}
	options := imagefile.Options{Format: format, Quality: t.quality, Comment: t.comment(source, format), Warn: t.note}
	if format == imagefile.JPEG {
		t.use("quality")
	}
	if err := t.claim(content, fmt.Sprintf("%s, size %v, %s", format, size, options.Comment)); err != nil {
		return result{}, err
	}
	options.Seal = t.blank

	t.start() // the device is set up while the first frame is decoded
	for _, message := range in.Warnings {
		t.note(message)
	}
	err = t.write(func(w io.Writer) error { return out.Write(cancellable{ctx, w}, options) })
	return result{in.Size.X, in.Size.Y, size.X, size.Y, in.Count}, err
}

// tee is io.TeeReader, but a file stays one, so that its size can be asked for.
func tee(r io.Reader, w io.Writer) io.Reader {
	if file, ok := r.(fs.File); ok {
		return teeFile{file, io.TeeReader(r, w)}
	}
	return io.TeeReader(r, w)
}

type teeFile struct {
	fs.File
	reader io.Reader
}

func (f teeFile) Read(p []byte) (int, error) { return f.reader.Read(p) }

// comment names what decides an output's pixels, besides its input and its size.
func (t *task) comment(source rr.Source, format imagefile.Format) string {
	text := fmt.Sprintf("%s%08x, source %s, edge %s", imagefile.CommentStart, t.modelSum, source, t.edge)
	if format == imagefile.JPEG {
		text += fmt.Sprintf(", quality %d", t.quality)
	}
	return text + ")"
}

func (j *job) resize(ctx context.Context, img image.Image, size image.Point, source rr.Source) (image.Image, error) {
	if img.Bounds().Dx()*img.Bounds().Dy() >= largePicture {
		debug.SetGCPercent(5)
		debug.FreeOSMemory()
	}
	upscaler, err := j.open()
	if err != nil {
		return nil, err
	}
	if err := j.recordImage(ctx, img, source); err != nil {
		return nil, err
	}
	return upscaler.WithSource(source).Resize(ctx, img, size.X, size.Y)
}

// cancellable stops an encoder when its context ends.
type cancellable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellable) Write(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(data)
}
