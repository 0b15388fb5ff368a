package cli

import (
	"image"
	"image/color"
	"reflect"
	"slices"
	"strings"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/network/model"
)

func TestCameraRoll(t *testing.T) {
	scratch(t)
	save(t, "shot.png", imagetest.Gradient(64, 48, 0))
	imagetest.ExifTool(t, "-n", "-GPSLatitude=48.5", "-EXIF:Artist=Ann", "-o", "roll/IMG_1.PNG", "shot.png")
	expect(t, exitOK, "roll/IMG_1.PNG roll/-[Q=1].HEIC -s 1 --metadata all")
	imagetest.Run(t, nil, "mv", "roll/IMG_1.PNG", "original.png")

	for rule, want := range map[string]string{"safe": "Ann\n", "all": "Ann\n48.5\n", "none": ""} {
		got := expect(t, exitOK, "roll out --format same --metadata "+rule, "1 written")
		tags := imagetest.ExifTool(t, "-n", "-s3", "-Artist", "-EXIF:GPSLatitude", "out/-[Q=1].HEIC")
		if tags != want || strings.Contains(got.stderr, "the place") != (rule == "safe") {
			t.Errorf("--metadata %s kept %q, and said %q", rule, tags, got.stderr)
		}
		expect(t, exitOK, "roll out --format same --metadata "+rule, "1 already finished")
	}
	if size := load(t, "out/-[Q=1].HEIC").Bounds().Size(); size != image.Pt(128, 96) {
		t.Errorf("the size is %v", size)
	}

	t.Setenv("PATH", "")
	expect(t, exitFailure, "roll out", "-[Q=1].HEIC: reading this HEIC needs libvips", "apt install libvips-tools")
	expect(t, exitFailure, "shot.png shot.avif", "writing AVIF needs libvips")
}

func TestNoMetadataLeavesNoComment(t *testing.T) {
	scratch(t, "a.png")
	for _, format := range ownFormats {
		for rule, want := range map[string]bool{"safe": true, "none": false} {
			file := expect(t, exitOK, "a.png - -f "+format+" --metadata "+rule).stdout
			if strings.Contains(file, "model") != want {
				t.Errorf("%s with --metadata %s: want a comment = %v", format, rule, want)
			}
		}
	}
}

func TestFitMakesPixelsSquare(t *testing.T) {
	scratch(t, "a.png")
	imagetest.Convert(t, nil, "a.png -units PixelsPerInch -density 200x100 fax.tiff")
	for flags, want := range map[string]string{"": "40x24_400x200", "--fit 60x60": "50x60_500x500"} {
		expect(t, exitOK, "fax.tiff b.tiff "+flags)
		if got := string(imagetest.Convert(t, nil, "b.tiff -format %wx%h_%xx%y info:")); got != want {
			t.Errorf("%q: size and resolution are %s, want %s", flags, got, want)
		}
	}
}

func TestLimitIsForOneFrame(t *testing.T) {
	scratch(t)
	imagetest.Convert(t, nil, "-size 6x4 xc:red -duplicate 30 long.gif")
	expect(t, exitOK, "long.gif b.gif --max-pixels 96")
	expect(t, exitFailure, "long.gif b.gif --max-pixels 95", "too large")
}

func TestHugeClaimDoesNotEndAFolderRun(t *testing.T) {
	scratch(t, "in/a.gif", "in/z.png")
	file := imagetest.ReadFile(t, "in/a.gif")
	copy(file[6:], "\x98\x3a\x98\x3a") // a screen of 15000x15000
	imagetest.WriteFile(t, file, "in/a.gif")
	expect(t, exitFailure, "in out", "1 written", "in/a.gif: damaged GIF: it claims 15000x15000")
}

func TestSeparateAlphaLeavesColoursAlone(t *testing.T) {
	scratch(t)
	colours := imagetest.Gradient(20, 12, 50)
	mask := func(x, y int) uint8 { return uint8(x / 10 * (100 + 9*y)) }
	packed := imagetest.Paint(20, 12, func(x, y int) color.NRGBA {
		c := colours.NRGBAAt(x, y)
		return color.NRGBA{c.R, c.G, c.B, mask(x, y)}
	})
	alone := imagetest.Paint(20, 12, func(x, y int) color.Gray { return color.Gray{mask(x, y)} })
	for _, scale := range []string{"-s 2", "-s 3"} {
		got := upscaled(t, packed, scale+" --alpha separate")
		wantColours, wantMask := upscaled(t, colours, scale), upscaled(t, alone, scale)
		for i, sample := range got.Pix {
			want := wantColours.Pix[i]
			if i%4 == 3 {
				want = wantMask.Pix[i-1]
			}
			if sample != want {
				t.Fatalf("%s: sample %d is %d, want %d", scale, i, sample, want)
			}
		}
	}
}

func TestStrengthCleansAtAnySizeAndCountsForResuming(t *testing.T) {
	scratch(t, "in/a.png")
	m := model.Random(2, 2, "")
	m.Layers[0].Strength = slices.Repeat([]float32{1.0 / 128}, model.Channels)
	m.DefaultStrength = 40
	file, err := m.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	line := "in out -s 1 -n " + imagetest.WriteFile(t, file, "cleaning")
	expect(t, exitOK, line, "1 written")
	usual := load(t, "out/a.png")
	said := expect(t, exitOK, line+" --strength 40", "1 already finished").stderr
	if strings.Contains(said, "no effect") {
		t.Errorf("it said %q", said)
	}
	expect(t, exitOK, line+" --strength 100", "1 written")
	if firm := load(t, "out/a.png"); firm.Bounds() != usual.Bounds() || reflect.DeepEqual(firm, usual) {
		t.Error("the strength changed the size, or no pixel")
	}
}
