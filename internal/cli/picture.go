package cli

import (
	"cmp"
	"context"
	"image"
	"io"
	"path/filepath"
	"runtime/debug"

	"twofold/internal/atomicfile"
	"twofold/internal/imagefile"
	"twofold/rr"
)

// largePicture is the number of input pixels from which memory is handed back
// between steps, so that a decoder's scratch space does not add to the output's.
const largePicture = 8_000_000

// sourceFor picks the hint for --source auto. A lossy file of high quality has
// so few artefacts that being told of them only costs detail.
func sourceFor(asked rr.Source, p *imagefile.Picture) rr.Source {
	const cleanFrom = 90
	if asked == rr.SourceAuto && p.Quality > 0 && p.Quality < cleanFrom {
		return rr.SourceCompressed
	}
	return asked
}

// pictureFormat returns the format that --format or else the output's name asks for.
func pictureFormat(flag, out string) (imagefile.Format, error) {
	named, isNamed := imagefile.FormatOf(filepath.Ext(out))
	format, _ := imagefile.FormatOf(cmp.Or(flag, filepath.Ext(out)))
	switch {
	case flag == "" && (out == "" || out == pipe):
		return imagefile.PNG, nil
	case flag != "" && !format.Writable():
		return "", usagef("--format %q: pictures are written as png, jpg, webp, tiff or gif", flag)
	case !format.Writable():
		return "", usagef("%s: end the name in .png, .jpg, .webp, .tiff or .gif, or give --format", out)
	case isNamed && named != format:
		return "", usagef("--format %s contradicts the name %s", flag, out)
	}
	return format, nil
}

// readPicture reads and checks a picture's header. The result has the output's
// size, and decodes and upscales its frames as they are asked for.
func (j *job) readPicture(ctx context.Context, r io.Reader, format imagefile.Format) (*imagefile.Picture, result, error) {
	in, err := imagefile.Read(r, j.size.maxInput())
	if err != nil {
		return nil, result{}, err
	}
	size, source := j.size.apply(in.Size), sourceFor(j.source, in)
	if err := j.size.check(in.Size, size, in.Count); err != nil {
		return nil, result{}, err
	}
	out := in.Map(size, func(img image.Image) (image.Image, error) { return j.resize(ctx, img, size, source) })
	return out, result{in.Size.X, in.Size.Y, size.X, size.Y, in.Count}, out.Fits(format)
}

func (j *job) resize(ctx context.Context, img image.Image, size image.Point, source rr.Source) (image.Image, error) {
	if img.Bounds().Dx()*img.Bounds().Dy() >= largePicture {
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

// writePicture does the work that readPicture prepared.
func (j *job) writePicture(ctx context.Context, p *imagefile.Picture, name, out string, format imagefile.Format) error {
	j.start() // the device is set up while the first frame is decoded
	warn := func(message string) { j.console.notef("%s: %s", name, message) }
	for _, message := range p.Warnings {
		warn(message)
	}
	write := func(w io.Writer) error {
		return p.Write(cancellable{ctx, w}, imagefile.Options{Format: format, Quality: j.quality, Warn: warn})
	}
	if out == pipe {
		return write(j.stdout)
	}
	return atomicfile.Write(out, write)
}

// cancellable stops an encoder when its context ends.
type cancellable struct {
	ctx context.Context //nolint:containedctx // it lives for one call
	w   io.Writer
}

func (c cancellable) Write(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(data)
}
