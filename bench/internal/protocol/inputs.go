package protocol

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
)

// Input is one way in which a half-size picture comes about.
type Input struct {
	Name string
	Hint string // the source that a user who knew the way would name

	grey     bool    // the truth itself is made grey first
	blur     float64 // the deviation of a Gaussian blur before halving, in the truth's pixels
	filter   filter  // halves the picture
	transfer transfer
	noise    float64 // the deviation of the noise that is added after halving, in levels
	codec    codec   // comes last, unless it is nil
}

// Worn lists the inputs that stand for what people really upscale: pictures that are compressed, noisy or soft.
var Worn = []Input{
	compressed("jpeg40", throughJPEG(40)),
	compressed("x264", throughVideo(x264("-qp", "34"))),
	compressed("mpeg2", throughVideo(mpeg2("-q:v", "8"))),
	compressed("noisy", throughJPEG(90)).withNoise(8),
	compressed("soft", throughJPEG(85)).withBlur(1.5),
}

// Snapshot has a little of each of those faults. It is for showing, and is not scored.
var Snapshot = compressed("snapshot", throughJPEG(70)).withBlur(1.2).withNoise(4)

// Inputs lists every way.
var Inputs = append([]Input{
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
	// Without -i_qfactor, x264 gives a key frame a quantiser that is 3 lower than the one named.
	compressed("h264", throughVideo(x264("-qp", "26", "-i_qfactor", "1"))),
}, Worn...)

func compressed(name string, c codec) Input {
	return Input{Name: name, Hint: "compressed", filter: cubic.widened(), transfer: asStored, codec: c}
}

func (in Input) withNoise(deviation float64) Input {
	in.noise = deviation
	return in
}

func (in Input) withBlur(deviation float64) Input {
	in.blur = deviation
	return in
}

// InputNames returns the names of Inputs.
func InputNames() []string {
	var names []string
	for _, in := range Inputs {
		names = append(names, in.Name)
	}
	return names
}

// InputNamed finds an input in Inputs.
func InputNamed(name string) (Input, error) {
	i := slices.Index(InputNames(), name)
	if i < 0 {
		return Input{}, fmt.Errorf("no input is called %q: there are %s", name, strings.Join(InputNames(), ", "))
	}
	return Inputs[i], nil
}

// Make returns the half-size input for a picture of even size, and the truth to score its upscaling against.
func (in Input) Make(ctx context.Context, picture *image.NRGBA) (low, truth *image.NRGBA, err error) {
	truth = picture
	if in.grey {
		truth = Grey(picture)
	}
	low = truth
	if in.blur > 0 {
		low = blurred(low, in.blur)
	}
	low = resize(low, truth.Rect.Size().Div(2), in.filter, in.transfer)
	if in.noise > 0 {
		low = withNoise(low, in.noise, 0)
	}
	if in.codec != nil {
		low, err = in.codec(ctx, low)
	}
	return low, truth, err
}
