package protocol

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"math"
	"testing"

	"twofold/internal/dev/scene"
	"twofold/internal/dev/testenv"
)

func flat(c color.Color) *image.NRGBA { return Crop(image.NewUniform(c), image.Rect(0, 0, 20, 16)) }

func TestScoresOfAKnownError(t *testing.T) {
	truth, got := flat(color.Gray{100}), flat(color.Gray{110})
	draw.Draw(got, image.Rect(0, 0, 20, 2), image.Black, image.Point{}, draw.Src) // in the border, which is left out
	a, b := 16+100*219/255.0, 16+110*219/255.0
	want := Score{20 * math.Log10(255/(b-a)), 20 * math.Log10(25.5), (2*a*b + 6.5025) / (a*a + b*b + 6.5025)}
	if s := Compare(got, truth); math.Abs(s.Luma-want.Luma)+math.Abs(s.RGB-want.RGB)+math.Abs(s.SSIM-want.SSIM) > 1e-4 {
		t.Errorf("got %+v, want %+v", s, want)
	}
	if s := Compare(truth, truth); s.Luma != perfect || s.RGB != perfect || math.Abs(s.SSIM-1) > 1e-9 {
		t.Errorf("equal pictures score %+v", s)
	}
	if shift := ColourShift(truth, flat(color.NRGBA{101, 100, 97, 255})); shift != 3 {
		t.Errorf("colour shift is %v, want 3", shift)
	}
}

// An input that was moved, even by half a pixel, would score best against a truth moved the same way.
func TestEveryInputIsDistinctAndInPlace(t *testing.T) {
	testenv.Tool(t, "ffmpeg")
	picture := Truth(scene.Render(199, 123, 0)) // the input's sides are odd
	seen := map[string]string{}
	for _, in := range Inputs {
		low, truth, err := in.Make(t.Context(), picture)
		if err != nil {
			t.Fatalf("%s: %v", in.Name, err)
		}
		if other, same := seen[string(low.Pix)]; same {
			t.Errorf("%s and %s are the same", in.Name, other)
		}
		seen[string(low.Pix)] = in.Name
		got, inner := Bicubic(low), truth.Rect.Inset(1)
		score := func(x, y int) float64 {
			return Compare(Crop(got, inner), Crop(truth, inner.Add(image.Pt(x, y)))).Luma
		}
		lead := 0.5
		if in.blur > 0 {
			lead = 0.2 // a blurred picture loses less by being moved
		}
		moved := max(score(1, 0), score(-1, 0), score(0, 1), score(0, -1))
		if score(0, 0) < max(moved+lead, 22) {
			t.Errorf("%s scores %.2f dB in place and %.2f moved", in.Name, score(0, 0), moved)
		}
	}
}

func TestLinearLightAveragesLight(t *testing.T) {
	stripes := flat(color.White)
	for y := 0; y < 16; y += 2 {
		draw.Draw(stripes, image.Rect(0, y, 20, y+1), image.Black, image.Point{}, draw.Src)
	}
	for name, want := range map[string]byte{"box": 128, "linear": 188} {
		in, err := InputNamed(name)
		if err != nil {
			t.Fatal(err)
		}
		low, _, err := in.Make(t.Context(), stripes)
		if err != nil || !bytes.Equal(low.Pix, bytes.Repeat([]byte{want, want, want, 255}, 80)) {
			t.Errorf("%s gives %v and %v, want %d", name, low.Pix[:4], err, want)
		}
	}
}

func TestNoiseAndBlurHaveTheirDeviations(t *testing.T) {
	grey := Crop(image.NewUniform(color.Gray{100}), image.Rect(0, 0, 100, 100))
	if got := Compare(withNoise(grey, 8, 1), grey).RGB; math.Abs(got-PSNR(8*8)) > 0.1 {
		t.Errorf("noise of 8 levels costs %.2f dB, want %.2f", got, PSNR(8*8))
	}
	for _, want := range []float64{0.3, 0.75, 2, 5} {
		var variance float64
		for _, tap := range boxOfVariance(want).taps(21, 21)[10] {
			variance += tap.weight * float64((tap.index-10)*(tap.index-10))
		}
		if math.Abs(variance-want) > 1e-9 {
			t.Errorf("a box of variance %v has %v", want, variance)
		}
	}
}
