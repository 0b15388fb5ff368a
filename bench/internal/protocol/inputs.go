package protocol

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"os/exec"
	"strings"

	"twofold/internal/media/imagefile"
)

// Input is one way in which a half-size picture comes about.
type Input struct {
	Name string
	Hint string // the source that a user who knew the way would name

	filter   filter
	transfer transfer
	grey     bool
	compress func(context.Context, *image.NRGBA) (*image.NRGBA, error)
}

// Inputs lists every way.
var Inputs = []Input{
	{Name: "bicubic", Hint: "photo", filter: cubic.widened(), transfer: asStored},
	{Name: "box", Hint: "render", filter: box.widened(), transfer: asStored},
	{Name: "lanczos", Hint: "photo", filter: lanczos.widened(), transfer: asStored},
	{Name: "bilinear", Hint: "photo", filter: triangle.widened(), transfer: asStored},
	{Name: "linear", Hint: "render", filter: box.widened(), transfer: linearLight},
	// The value at each pixel's centre, with no antialiasing. Taking one pixel of four would also move the picture.
	{Name: "point", Hint: "render", filter: cubic, transfer: asStored},
	{Name: "grey", Hint: "photo", filter: cubic.widened(), transfer: asStored, grey: true},
	compressed("jpeg50", throughJPEG(50)),
	compressed("jpeg75", throughJPEG(75)),
	compressed("jpeg95", throughJPEG(95)),
	compressed("h264", throughH264),
}

func compressed(name string, through func(context.Context, *image.NRGBA) (*image.NRGBA, error)) Input {
	return Input{Name: name, Hint: "compressed", filter: cubic.widened(), transfer: asStored, compress: through}
}

// InputNamed finds an input in Inputs.
func InputNamed(name string) (Input, error) {
	var names []string
	for _, in := range Inputs {
		if in.Name == name {
			return in, nil
		}
		names = append(names, in.Name)
	}
	return Input{}, fmt.Errorf("no input is called %q: there are %s", name, strings.Join(names, ", "))
}

// Make returns the half-size input for a picture of even size, and the truth to score its upscaling against.
func (in Input) Make(ctx context.Context, picture *image.NRGBA) (low, truth *image.NRGBA, err error) {
	if truth = picture; in.grey {
		truth = Grey(picture)
	}
	low = resize(truth, truth.Rect.Size().Div(2), in.filter, in.transfer)
	if in.compress != nil {
		low, err = in.compress(ctx, low)
	}
	return low, truth, err
}

// throughJPEG saves with 4:2:0 chroma, and reads the file back as the upscale command would.
func throughJPEG(quality int) func(context.Context, *image.NRGBA) (*image.NRGBA, error) {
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

// throughH264 codes the picture as one 4:2:0 key frame with x264 at a constant quantiser of 26.
func throughH264(ctx context.Context, src *image.NRGBA) (*image.NRGBA, error) {
	const rounding = "accurate_rnd+full_chroma_int+bicubic"
	w, h := src.Rect.Dx(), src.Rect.Dy()
	coded, err := ffmpeg(ctx, src.Pix, "-f", "rawvideo", "-pix_fmt", "rgba", "-s", fmt.Sprintf("%dx%d", w, h), "-i", "-",
		"-vf", fmt.Sprintf("pad=%d:%d,fillborders=right=%d:bottom=%d", w+w%2, h+h%2, w%2, h%2), "-sws_flags", rounding,
		"-pix_fmt", "yuv420p", "-c:v", "libx264", "-qp", "26", "-i_qfactor", "1", "-threads", "1", "-f", "h264", "-")
	if err != nil {
		return nil, err
	}
	padded := image.NewNRGBA(image.Rect(0, 0, w+w%2, h+h%2))
	pix, err := ffmpeg(ctx, coded, "-f", "h264", "-i", "-", "-sws_flags", rounding, "-pix_fmt", "rgba", "-f", "rawvideo", "-")
	if err != nil {
		return nil, err
	}
	if len(pix) != len(padded.Pix) {
		return nil, fmt.Errorf("ffmpeg decoded %d bytes, not %d", len(pix), len(padded.Pix))
	}
	padded.Pix = pix
	return Crop(padded, src.Rect), nil
}

func ffmpeg(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	var messages strings.Builder
	cmd := exec.CommandContext(ctx, "ffmpeg", append([]string{"-v", "error"}, args...)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &messages
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("ffmpeg: %w %s", err, strings.TrimSpace(messages.String()))
	}
	return output, nil
}
