package cli

import (
	"cmp"
	"context"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/shlex"

	"twofold/internal/media/video"
	"twofold/rr"
)

func (t *task) convertVideo(ctx context.Context) (result, error) {
	out, err := t.videoOutput()
	if err != nil {
		return result{}, err
	}
	t.start() // the device is set up while ffmpeg starts
	in, err := t.openVideo(ctx)
	if err != nil {
		return result{}, err
	}
	defer in.Close()
	size := t.size.apply(in.Size, image.Pt(max(in.Aspect.Num, 1), max(in.Aspect.Den, 1)))
	if err := t.size.check(in.Size, size, 1); err != nil {
		return result{}, err
	}
	upscaler, err := t.open()
	if err != nil {
		return result{}, err
	}
	source := t.source
	if source == rr.SourceAuto && in.Lossy {
		source = rr.SourceCompressed
	}
	bar := t.console.progress(in.Frames, "frames")
	defer bar.done()
	work := video.Job{
		In: in, Out: out, Upscaler: upscaler.WithSource(source), Size: size, Wrap: t.edge == rr.EdgeWrap,
		Note:     func(message string) { t.console.notef("%s: %s", displayName(t.in), message) },
		Observe:  func(f rr.Frame) error { return t.record(f, source) },
		Progress: func() { bar.add(1) },
	}
	frames, err := work.Run(ctx)
	return result{in.Size.X, in.Size.Y, work.Size.X, work.Size.Y, frames}, err
}

// openVideo opens a file again by its name, which ffmpeg needs. Anything else can be read only once.
func (t *task) openVideo(ctx context.Context) (*video.Reader, error) {
	if _, isFile := t.reader.(*os.File); isFile {
		return video.Open(ctx, t.in)
	}
	return video.OpenStream(t.reader)
}

// videoOutput works out the output from its name, --format and --encode.
func (t *task) videoOutput() (out video.Output, err error) {
	usual := ".mkv" // it holds nearly any sound and subtitles
	if videoFormatOf(t.in) != "" {
		usual = filepath.Ext(t.in)
	}
	if err := t.settleOutput(usual); err != nil {
		return out, err
	}
	named, formats := videoFormatOf(t.out), strings.Join(video.Formats(), ", ")
	if t.out == pipe {
		named, out.Stream = video.Y4M, t.stdout
	}
	out.Path, out.Format = t.out, cmp.Or(t.format, named)
	switch {
	case !slices.Contains(video.Formats(), out.Format):
		return out, usagef("%s is a video: end the output's name in one of %s, or give one as --format", displayName(t.in), formats)
	case t.out == pipe && out.Format != video.Y4M:
		return out, usagef("--format %s: only y4m video can go to a pipe", out.Format)
	case named != "" && named != out.Format:
		return out, usagef("--format %s contradicts the name %s", out.Format, t.out)
	case strings.TrimSpace(t.encode) == "":
		return out, nil
	case out.Format == video.Y4M:
		return out, usagef("--encode does not apply to Y4M, which is not compressed")
	}
	if out.Encode, err = shlex.Split(t.encode); err != nil {
		return out, usagef("--encode: %w", err)
	}
	return out, nil
}

// videoFormatOf returns the format that a name's extension stands for, or "".
func videoFormatOf(name string) string {
	if format := strings.ToLower(strings.TrimPrefix(filepath.Ext(name), ".")); slices.Contains(video.Formats(), format) {
		return format
	}
	return ""
}
