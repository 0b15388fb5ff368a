package cli

import (
	"context"
	"fmt"
	"image"
	"io"
	"io/fs"
	"runtime/debug"

	"twofold/internal/media/imagefile"
	"twofold/internal/media/metadata"
	"twofold/internal/media/seal"
	"twofold/rr"
)

// largePicture is the number of input pixels from which garbage matters: the collector would let it grow as large as
// the picture, and keep a decoder's scratch space.
const largePicture = 8_000_000

var metadataRules = map[metadataRule]metadata.Rule{
	metadataSafe: metadata.KeepSafe,
	metadataAll:  metadata.KeepAll,
	metadataNone: metadata.KeepNone,
}

// convertPicture checks all that needs no pixels first. The frames are then decoded and upscaled as they are written.
func (t *task) convertPicture(ctx context.Context) (result, error) {
	if err := t.settleOutput(".png"); err != nil {
		return result{}, err
	}
	format, err := t.pictureFormat()
	if err != nil {
		return result{}, err
	}
	content := seal.NewInput()
	reading := imagefile.ReadOptions{MaxPixels: t.size.maxInput(), SeparateAlpha: t.alpha == rr.AlphaSeparate}
	in, err := imagefile.ReadWith(ctx, tee(t.reader, content), reading)
	if err != nil {
		return result{}, err
	}
	source := rr.SourceAuto
	if isHint := t.source == rr.SourcePhoto || t.source == rr.SourceRender; !isHint || in.Lossy() || in.Clean() {
		source = t.sourceFor(in.Lossy())
	}
	out := in.Resized(imagefile.Resizer{
		Size: t.size.apply,
		Resize: func(img image.Image, size image.Point) (image.Image, error) {
			return t.resize(ctx, img, size, source)
		},
	})
	for i, size := range out.Sizes() {
		if err := t.size.check(in.Sizes()[i], size, in.Count); err != nil {
			return result{}, err
		}
	}
	options := t.pictureOptions(format, source)
	if err := out.Fits(options); err != nil {
		return result{}, err
	}
	settings := fmt.Sprintf("%s, quality %d, sizes %v, source %s, alpha %s",
		format, options.QualityInEffect(), out.Sizes(), source, t.alpha)
	if err := t.claim(content, settings); err != nil {
		return result{}, err
	}
	options.Seal = t.blank

	t.start() // the device is set up while the first frame is decoded
	err = t.write(func(w io.Writer) error { return out.Write(ctx, w, options) })
	if err == nil && t.job.format == sameFormat && in.Format != format {
		t.note(fmt.Sprintf("Twofold does not write %s, so it became %s", in.Format, format))
	}
	return result{in.Size.X, in.Size.Y, out.Size.X, out.Size.Y, in.Count}, err
}

func (t *task) pictureOptions(format imagefile.Format, source rr.Source) imagefile.Options {
	options := imagefile.Options{
		Format:        format,
		Metadata:      metadataRules[t.metadata],
		SeparateAlpha: t.alpha == rr.AlphaSeparate,
		Warn:          t.note,
	}
	if t.flags.Changed("quality") && format.TakesQuality() { // else each format has a default of its own
		options.Quality = t.quality
		t.use("quality")
	}
	t.use("metadata")
	if t.metadata != metadataNone {
		options.Comment = t.comment(source, options.QualityInEffect())
	}
	return options
}

// comment names what decides an output's pixels, besides its input and its size.
func (t *task) comment(source rr.Source, quality int) string {
	text := fmt.Sprintf("%s%08x, source %s, edge %s", imagefile.CommentStart, t.modelSum, source, t.edge)
	text += t.strengthText
	if t.alpha != rr.AlphaOpacity {
		text += fmt.Sprintf(", alpha %s", t.alpha)
	}
	if quality > 0 {
		text += fmt.Sprintf(", quality %d", quality)
	}
	return text + ")"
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

func (j *job) resize(ctx context.Context, img image.Image, size image.Point, source rr.Source) (image.Image, error) {
	if img.Bounds().Dx()*img.Bounds().Dy() >= largePicture {
		debug.SetGCPercent(5)
		debug.FreeOSMemory()
	}
	if pixels, ok := img.(interface{ Opaque() bool }); j.flags.Changed("alpha") && ok && !pixels.Opaque() {
		j.use("alpha")
	}
	j.useNetwork(img.Bounds().Size(), size)
	upscaler, err := j.open()
	if err != nil {
		return nil, err
	}
	if err := j.recordImage(ctx, img, source); err != nil {
		return nil, err
	}
	return upscaler.WithSource(source).Resize(ctx, img, size.X, size.Y)
}
