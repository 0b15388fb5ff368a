package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/shlex"

	"twofold/internal/media/seal"
	"twofold/internal/media/video"
	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/ratio"
	"twofold/internal/media/video/tracks"
	"twofold/rr"
)

func (t *task) convertVideo(ctx context.Context) (result, error) {
	out, err := t.videoOutput()
	if err != nil {
		return result{}, err
	}
	if out.Stamp, err = t.stamp(t.videoSettingsText()); err != nil {
		return result{}, err
	}
	t.start() // the device is set up while ffmpeg starts
	clip, err := t.openVideo(ctx)
	if err != nil {
		return result{}, err
	}
	defer clip.Close()
	if t.video.filter == "" { // a frame that is too large is refused before one is read
		if _, err := t.videoSize(clip.Size, ratio.One); err != nil {
			return result{}, err
		}
	}
	upscaler, err := t.open()
	if err != nil {
		return result{}, err
	}
	source := t.sourceFor(clip.Lossy)
	work := video.Job{
		Clip:     clip,
		Fields:   t.video.fields,
		Start:    time.Duration(t.video.start),
		Duration: time.Duration(t.video.duration),
		Filter:   t.video.filter,

		Upscaler:     upscaler.WithSource(source),
		Wrap:         t.edge == rr.EdgeWrap,
		Size:         t.videoSize,
		SquarePixels: t.size.fits(),

		Out:      out,
		Note:     t.note,
		Observe:  func(f rr.Frame) error { return t.record(f, source) },
		Progress: t.videoProgress,
	}
	if t.recordTo == "" { // frames of an earlier run would be missing from the recording
		work.Key = t.videoKey
	}
	done, err := work.Run(ctx)
	t.useNetwork(done.In, done.Out)
	return result{done.In.X, done.In.Y, done.Out.X, done.Out.Y, done.Frames}, markDamage(err)
}

// videoSettingsText spells the settings that decide a video's bytes, and no picture's.
func (t *task) videoSettingsText() string {
	v := t.video
	return fmt.Sprintf("encode %q, fields %s, start %d, duration %d, filter %q",
		t.encode, v.fields, v.start, v.duration, v.filter)
}

// videoKey identifies the input and the settings. The stamp has done that already, except for a Y4M file outside a
// batch, which is spared reading its input twice.
func (t *task) videoKey() (string, error) {
	stamped := *t
	if t.recipe == (seal.Recipe{}) {
		stamped.inBatch = true
		if _, err := stamped.stamp(t.videoSettingsText()); err != nil && !errors.Is(err, errFinished) {
			return "", err
		}
	}
	return fmt.Sprintf("%x", stamped.recipe), nil
}

func (t *task) videoSize(in image.Point, aspect ratio.Ratio) (image.Point, error) {
	size := t.size.apply(in, image.Pt(aspect.Num, aspect.Den))
	return size, t.size.check(in, size, 1)
}

func (t *task) videoProgress(total int64, unit string) (step, done func()) {
	bar := t.console.progress(total, unit)
	return func() { bar.add(1) }, bar.done
}

func markDamage(err error) error {
	if errors.As(err, new(video.DamageError)) && !isDamaged(err) {
		return damagedError{err}
	}
	return err
}

// openVideo opens a file again by its name, which ffmpeg needs. Anything else can be read only once.
func (t *task) openVideo(ctx context.Context) (*video.Clip, error) {
	if _, isFile := t.reader.(*os.File); isFile {
		return video.Open(ctx, t.in)
	}
	return video.OpenStream(t.reader)
}

// videoOutput works out the output from its name, --format, --encode and --metadata.
func (t *task) videoOutput() (out video.Output, err error) {
	usual := ".mkv" // it holds nearly any sound and subtitles
	if videoFormatOf(t.in) != "" {
		usual = filepath.Ext(t.in)
	}
	if err := t.settleOutput(usual); err != nil {
		return out, err
	}
	out.Path = t.out
	out.Produce = func(fill func(string) error) error {
		return t.produce(func(temporary string) error { return markDamage(fill(temporary)) })
	}
	if t.out == pipe {
		out.Stream = t.stdout
	}
	if out.Format, err = t.videoFormat(); err != nil {
		return out, err
	}
	if out.Format != video.Y4M {
		t.use("metadata", "encode")
	}
	out.Metadata = videoMetadata[t.metadata]
	switch {
	case strings.TrimSpace(t.encode) == "":
		return out, nil
	case out.Format == video.Y4M:
		return out, usagef("--encode does not apply to Y4M, which is not compressed")
	}
	if out.Encode, err = shlex.Split(t.encode); err != nil {
		return out, usagef("--encode: %w", err)
	}
	if word := ffmpeg.ParseOptions(out.Encode).Stray(); word != "" {
		return out, usagef("--encode takes only options and their values, and %q is neither", word)
	}
	return out, nil
}

var videoMetadata = map[metadataRule]tracks.Metadata{
	metadataSafe: tracks.SafeMetadata,
	metadataAll:  tracks.AllMetadata,
	metadataNone: tracks.NoMetadata,
}

func (t *task) videoFormat() (string, error) {
	named := videoFormatOf(t.out)
	format := cmp.Or(t.format, named)
	if t.out == pipe {
		format = cmp.Or(format, video.Y4M)
	}
	switch {
	case !slices.Contains(video.Formats(), format):
		return "", usagef("%s is a video: end the output's name in one of %s, or give one as --format",
			displayName(t.in), strings.Join(video.Formats(), ", "))
	case t.out == pipe && !video.CanStream(format):
		return "", usagef("--format %s: only y4m, mkv, webm and ts video can go to a pipe", format)
	case named != "" && named != format:
		return "", usagef("--format %s contradicts the name %s", format, t.out)
	}
	return format, nil
}

// videoFormatOf returns the format that a name's extension stands for, or "".
func videoFormatOf(name string) string {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
	if slices.Contains(video.Formats(), format) {
		return format
	}
	return ""
}
