package cli

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"runtime/debug"

	"twofold/internal/media/atomicfile"
	"twofold/internal/media/imagefile"
	"twofold/rr"
)

// largePicture is the number of input pixels from which garbage matters: the
// collector would let it grow as large as the picture, and keep a decoder's scratch space.
const largePicture = 8_000_000

// sourceFor picks the hint for --source auto.
func sourceFor(asked rr.Source, p *imagefile.Picture) rr.Source {
	if asked == rr.SourceAuto && p.Lossy() {
		return rr.SourceCompressed
	}
	return asked
}

// pictureFormat returns the format that --format or else the output's name asks for.
func (j *job) pictureFormat(out string) (imagefile.Format, error) {
	flag := j.format
	named, isNamed := imagefile.FormatOf(filepath.Ext(out))
	format, _ := imagefile.FormatOf(cmp.Or(flag, filepath.Ext(out)))
	switch {
	case j.encode != "":
		return "", usagef("--encode is for video, and not for pictures")
	case flag == "" && (out == "" || out == pipe):
		format = imagefile.PNG
	case flag != "" && !format.Writable():
		return "", usagef("--format %q: pictures are written as png, jpg, webp, tiff or gif", flag)
	case !format.Writable():
		return "", usagef("%s: end the name in .png, .jpg, .webp, .tiff or .gif, or give --format", out)
	case isNamed && named != format:
		return "", usagef("--format %s contradicts the name %s", flag, out)
	}
	if j.quality != imagefile.DefaultQuality && format != imagefile.JPEG {
		j.console.notef("--quality is for JPEG, and does nothing to %s", format)
	}
	return format, nil
}

// picture is an output whose frames are decoded and upscaled as they are written.
type picture struct {
	*imagefile.Picture
	options imagefile.Options
	result  result
}

// readPicture reads an input and checks all that needs no pixels.
func (j *job) readPicture(ctx context.Context, r io.Reader, format imagefile.Format) (picture, error) {
	in, err := imagefile.Read(r, j.size.maxInput())
	if err != nil {
		return picture{}, err
	}
	size, source := j.size.apply(in.Size, squarePixels), sourceFor(j.source, in)
	if err := j.size.check(in.Size, size, in.Count); err != nil {
		return picture{}, err
	}
	out := picture{
		Picture: in.Map(size, func(img image.Image) (image.Image, error) { return j.resize(ctx, img, size, source) }),
		options: imagefile.Options{Format: format, Quality: j.quality, Stamp: j.stamp(source, format)},
		result:  result{in.Size.X, in.Size.Y, size.X, size.Y, in.Count},
	}
	return out, out.Fits(format)
}

// stamp names what decides an output's pixels, beside its input and its size.
func (j *job) stamp(source rr.Source, format imagefile.Format) string {
	text := fmt.Sprintf("model %08x, source %s, edge %s", j.modelSum, source, j.edge)
	if format == imagefile.JPEG {
		text += fmt.Sprintf(", quality %d", j.quality)
	}
	return "Twofold (" + text + ")"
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

// writePicture does the work that readPicture prepared.
func (j *job) writePicture(ctx context.Context, p picture, name, out string) error {
	j.start() // the device is set up while the first frame is decoded
	p.options.Warn = func(message string) { j.console.notef("%s: %s", name, message) }
	for _, message := range p.Warnings {
		p.options.Warn(message)
	}
	write := func(w io.Writer) error { return p.Write(cancellable{ctx, w}, p.options) }
	if out == pipe {
		return write(j.stdout)
	}
	return atomicfile.Write(out, write)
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
