package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/shlex"

	"twofold/internal/media/video"
	"twofold/rr"
)

func (j *job) convertVideo(ctx context.Context) (result, error) {
	out, err := j.videoOutput()
	if err != nil {
		return result{}, err
	}
	j.start() // the device is set up while ffmpeg starts
	in, err := j.openVideo(ctx)
	if err != nil {
		return result{}, err
	}
	defer in.Close()
	size := j.size.apply(in.Size)
	if err := j.size.check(in.Size, size, 1); err != nil {
		return result{}, err
	}
	upscaler, err := j.open()
	if err != nil {
		return result{}, err
	}
	source := j.source
	if source == rr.SourceAuto && in.Lossy {
		source = rr.SourceCompressed
	}
	bar := j.console.progress(in.Frames, "frames")
	defer bar.done()
	work := video.Job{
		In: in, Out: out, Upscaler: upscaler.WithSource(source), Size: size, Wrap: j.edge == rr.EdgeWrap,
		Note:     func(message string) { j.console.notef("%s: %s", displayName(j.in), message) },
		Observe:  func(f rr.Frame) error { return j.record(f, source) },
		Progress: func() { bar.add(1) },
	}
	frames, err := work.Run(ctx)
	return result{in.Size.X, in.Size.Y, work.Size.X, work.Size.Y, frames}, err
}

// openVideo opens a file again by its name, which ffmpeg needs. Anything else can be read only once.
func (j *job) openVideo(ctx context.Context) (*video.Reader, error) {
	if _, isFile := j.stdin.(*os.File); isFile {
		return video.Open(ctx, j.in)
	}
	return video.OpenStream(j.stdin)
}

// videoOutput works out the output from its name, --format and --encode.
func (j *job) videoOutput() (out video.Output, err error) {
	usual := ".mkv" // it holds nearly any sound and subtitles
	if videoFormatOf(j.in) != "" {
		usual = filepath.Ext(j.in)
	}
	if err := j.settleOutput(usual); err != nil {
		return out, err
	}
	named, formats := videoFormatOf(j.out), strings.Join(video.Formats(), ", ")
	if j.out == pipe {
		named, out.Stream = video.Y4M, j.stdout
	}
	out.Path, out.Format = j.out, cmp.Or(j.format, named)
	switch {
	case !slices.Contains(video.Formats(), out.Format):
		return out, usagef("%s is a video: end the output's name in one of %s, or give one as --format", displayName(j.in), formats)
	case j.out == pipe && out.Format != video.Y4M:
		return out, usagef("--format %s: only y4m video can go to a pipe", out.Format)
	case named != "" && named != out.Format:
		return out, usagef("--format %s contradicts the name %s", out.Format, j.out)
	case strings.TrimSpace(j.encode) == "":
		return out, nil
	case out.Format == video.Y4M:
		return out, usagef("--encode does not apply to Y4M, which is not compressed")
	}
	if out.Encode, err = shlex.Split(j.encode); err != nil {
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
