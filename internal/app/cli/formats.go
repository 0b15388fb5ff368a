package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"twofold/internal/app/batch"
	"twofold/internal/media/imagefile"
	"twofold/internal/media/video"
)

// sameFormat is the value of --format that keeps each input's.
const sameFormat = "same"

var errEncodeWithoutVideo = usagef("--encode is for video, and not for pictures")

// pictureFormats lists the formats that can be written, for a message.
func pictureFormats() string { return strings.Join(imagefile.WritableFormats(), ", ") }

// wantsVideo reports whether --format names a format for video.
func (s *settings) wantsVideo() bool { return slices.Contains(video.Formats(), s.format) }

// chooser returns the batch.Chooser. Of a folder, a run takes the pictures, or the videos if --format names a format
// for them, or both under --format same. A file that is named by itself is always taken.
func (s *settings) chooser(ctx context.Context) batch.Chooser {
	return func(input batch.Input) string {
		isPicture := looksLikePicture(input)
		mayBeVideo := !isPicture && (input.Named || s.wantsVideo() || s.format == sameFormat)
		isVideo := mayBeVideo && looksLikeVideo(ctx, input)
		switch {
		case !input.Named && !isVideo && (!isPicture || s.wantsVideo()):
			return ""
		case s.wantsVideo():
			return "." + s.format
		case isVideo && (s.format == "" || s.format == sameFormat):
			return videoExtension(input)
		case s.format == sameFormat:
			return pictureExtension(input)
		}
		format, _ := imagefile.FormatOf(cmp.Or(s.format, string(imagefile.PNG)))
		return "." + string(format)
	}
}

// looksLikePicture goes by content, and failing that by the name: a file that is damaged from its first byte must be
// reported and not passed over.
func looksLikePicture(input batch.Input) bool {
	format, isNamedSo := imagefile.FormatOf(filepath.Ext(input.Path))
	if imagefile.Identify(input.Head) == imagefile.TGA { // it has no signature, so other data may look like it
		return format == imagefile.TGA || input.Named
	}
	return imagefile.IsPicture(input.Head) || isNamedSo && !video.IsVideo(input.Head) && !holdsAttributes(input)
}

// looksLikeVideo does the same. Asking ffprobe costs a process, so it takes a likely name.
func looksLikeVideo(ctx context.Context, input batch.Input) bool {
	switch format := videoFormatOf(input.Path); {
	case video.IsVideo(input.Head):
		return true
	case holdsAttributes(input):
		return false
	case format != "" && format != "ts": // that is TypeScript as well
		return true
	}
	return (input.Named || video.HasVideoExtension(input.Path)) && video.Recognise(ctx, input.Path)
}

// holdsAttributes reports whether a file is the one in which macOS keeps the attributes of another.
func holdsAttributes(input batch.Input) bool {
	return strings.HasPrefix(filepath.Base(input.Path), "._")
}

// pictureExtension returns the extension for --format same: the input's own, as it is spelled, if that tells the
// truth. A format that we only read becomes PNG.
func pictureExtension(input batch.Input) string {
	extension := filepath.Ext(input.Path)
	named, _ := imagefile.FormatOf(extension)
	switch format := imagefile.Identify(input.Head); {
	case !format.Writable():
		return "." + string(imagefile.PNG)
	case format != named:
		return "." + string(format)
	}
	return extension
}

// videoExtension returns the input's extension if we write that format, and else that of Matroska, which holds nearly
// any sound and subtitles.
func videoExtension(input batch.Input) string {
	switch {
	case videoFormatOf(input.Path) != "":
		return filepath.Ext(input.Path)
	case input.Path == pipe:
		return "." + video.Y4M
	}
	return ".mkv"
}

// pictureFormat returns the format that --format or else the output's name asks for.
func (t *task) pictureFormat() (imagefile.Format, error) {
	extension := filepath.Ext(t.out)
	named, isNamed := imagefile.FormatOf(extension)
	format, _ := imagefile.FormatOf(cmp.Or(t.format, extension))
	switch {
	case t.encode != "" && !t.inBatch:
		return "", errEncodeWithoutVideo
	case t.format == "" && t.out == pipe:
		return imagefile.PNG, nil
	case t.format != "" && !format.Writable():
		return "", usagef("--format %q: pictures are written as %s", t.format, pictureFormats())
	case !format.Writable():
		return "", usagef("%s: end the name in one of %s, or give --format", t.out, pictureFormats())
	case isNamed && named != format:
		return "", usagef("--format %s contradicts the name %s", t.job.format, t.out)
	}
	return format, nil
}
