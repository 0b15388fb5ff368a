package protocol

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"os/exec"
	"slices"
	"strings"

	"twofold/internal/media/imagefile"
)

// codec compresses a picture and decodes it again.
type codec func(context.Context, *image.NRGBA) (*image.NRGBA, error)

// throughJPEG saves with 4:2:0 chroma, and reads the file back as the upscale command would.
func throughJPEG(quality int) codec {
	return func(_ context.Context, src *image.NRGBA) (*image.NRGBA, error) {
		var file bytes.Buffer
		if err := jpeg.Encode(&file, (*image.RGBA)(src), &jpeg.Options{Quality: quality}); err != nil {
			return nil, err
		}
		picture, err := imagefile.Read(&file, int64(src.Rect.Dx())*int64(src.Rect.Dy()))
		if err != nil {
			return nil, err
		}
		var decoded image.Image
		for f, err := range picture.Frames {
			if err != nil {
				return nil, err
			}
			decoded = f.Image
		}
		return Crop(decoded, decoded.Bounds()), nil
	}
}

// encoder is the options that make ffmpeg use one of its video encoders.
type encoder []string

func x264(options ...string) encoder  { return append(encoder{"-c:v", "libx264"}, options...) }
func mpeg2(options ...string) encoder { return append(encoder{"-c:v", "mpeg2video"}, options...) }

// throughVideo codes a picture as one key frame.
func throughVideo(e encoder) codec {
	return func(ctx context.Context, src *image.NRGBA) (*image.NRGBA, error) {
		frames, err := e.roundTrip(ctx, []*image.NRGBA{src})
		if err != nil {
			return nil, err
		}
		return frames[0], nil
	}
}

// StillClip returns the frames of a video in which nothing moves. Each has faint noise of its own, as from a camera,
// and x264 at its usual quality leaves little of that: a few pixels change by a level from one frame to the next.
func StillClip(ctx context.Context, picture *image.NRGBA, length int) ([]*image.NRGBA, error) {
	const noise = 3
	frames := make([]*image.NRGBA, length)
	for i := range frames {
		frames[i] = withNoise(picture, noise, uint64(i))
	}
	return x264("-crf", "23").roundTrip(ctx, frames)
}

// roundTrip codes frames of one size as 4:2:0 video, and returns them decoded.
func (e encoder) roundTrip(ctx context.Context, frames []*image.NRGBA) ([]*image.NRGBA, error) {
	var raw []byte
	for _, f := range frames {
		raw = append(raw, f.Pix...)
	}
	size := frames[0].Rect.Size()
	padding := image.Pt(size.X%2, size.Y%2) // 4:2:0 needs even sides
	padded := size.Add(padding)
	pad := fmt.Sprintf("pad=%d:%d,fillborders=right=%d:bottom=%d", padded.X, padded.Y, padding.X, padding.Y)
	rgba := []string{"-f", "rawvideo", "-pix_fmt", "rgba"}
	// By default, ffmpeg's conversion to RGB is darker than the picture was, and repeats each chroma sample.
	rounding := []string{"-sws_flags", "accurate_rnd+full_chroma_int+bicubic"}

	coded, err := ffmpeg(ctx, raw,
		rgba, []string{"-s", fmt.Sprintf("%dx%d", size.X, size.Y), "-i", "-"},
		[]string{"-vf", pad, "-pix_fmt", "yuv420p"}, rounding,
		e, []string{"-threads", "1", "-f", "nut", "-"}) // x264's result depends on the number of threads
	if err != nil {
		return nil, err
	}
	raw, err = ffmpeg(ctx, coded, []string{"-f", "nut", "-i", "-"}, rounding, rgba, []string{"-"})
	if err != nil {
		return nil, err
	}

	whole := image.NewNRGBA(image.Rectangle{Max: padded})
	if want := len(frames) * len(whole.Pix); len(raw) != want {
		return nil, fmt.Errorf("ffmpeg decoded %d bytes, not %d", len(raw), want)
	}
	var decoded []*image.NRGBA
	for pix := range slices.Chunk(raw, len(whole.Pix)) {
		whole.Pix = pix
		decoded = append(decoded, Crop(whole, image.Rectangle{Max: size}))
	}
	return decoded, nil
}

// ffmpeg runs it as a filter from input to its standard output.
func ffmpeg(ctx context.Context, input []byte, options ...[]string) ([]byte, error) {
	var messages strings.Builder
	command := exec.CommandContext(ctx, "ffmpeg", append([]string{"-v", "error"}, slices.Concat(options...)...)...)
	command.Stdin = bytes.NewReader(input)
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("ffmpeg: %w %s", err, strings.TrimSpace(messages.String()))
	}
	return output, nil
}
