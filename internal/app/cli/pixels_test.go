package cli

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/rr/weights"
)

// upscaled passes an image through the command, as PNG.
func upscaled(t *testing.T, img image.Image, flags string) *image.NRGBA {
	t.Helper()
	save(t, "in.png", img)
	expect(t, exitOK, "in.png out.png "+flags)
	out := load(t, "out.png")
	if straight, ok := out.(*image.NRGBA); ok {
		return straight
	}
	wide := image.NewNRGBA(out.Bounds())
	draw.Draw(wide, wide.Rect, out, image.Point{}, draw.Src)
	return wide
}

func TestTilesGiveTheUntiledFile(t *testing.T) {
	scratch(t)
	save(t, "a.png", imagetest.Gradient(301, 203, 40))
	expect(t, exitOK, "a.png whole.png -n fast")
	for _, tile := range []string{"64", "100", "200"} {
		s := decodeJSON[summary](t, expect(t, exitOK, "a.png tiled.png -n fast --json -t "+tile).stdout)
		if s.Timings.Tiles < 2 {
			t.Errorf("-t %s made %d tile", tile, s.Timings.Tiles)
		}
		expectSameFiles(t, "tiled.png", "whole.png")
	}
}

func TestWrapKeepsATextureTileable(t *testing.T) {
	scratch(t)
	// It is steepest at the joins, where mirroring would flatten it.
	texture := imagetest.Paint(100, 60, func(x, y int) color.Color {
		wave := func(i, n int) uint8 { return uint8(128 + 100*math.Sin(10*math.Pi*(float64(i)+0.5)/float64(n))) }
		return color.NRGBA{wave(x, 100), wave(y, 60), 90, 255}
	})
	// steps returns the sum of the steps across the joins, and the largest such sum inside.
	steps := func(img *image.NRGBA) (join, inside float64) {
		size := img.Rect.Size()
		for i := range size.X * size.Y / 60 {
			sum := 0.0
			for k := range size.Y {
				x, y := (size.X-1+i)%size.X, (size.Y-1+i)%size.Y
				sum += math.Abs(float64(img.NRGBAAt(x, k).R) - float64(img.NRGBAAt((x+1)%size.X, k).R))
				sum += math.Abs(float64(img.NRGBAAt(k, y).G) - float64(img.NRGBAAt(k, (y+1)%size.Y).G))
			}
			if i == 0 {
				join = sum
			} else if i%size.X != 0 && i%size.Y != 0 {
				inside = max(inside, sum)
			}
		}
		return join, inside
	}
	for _, scale := range []string{"2", "3"} {
		if join, inside := steps(upscaled(t, texture, plain+" --edge wrap -s "+scale)); join > inside {
			t.Errorf("at %sx the step across the join is %g, and at most %g inside", scale, join, inside)
		}
	}
	if join, inside := steps(upscaled(t, texture, plain)); join <= inside {
		t.Errorf("the texture shows no seam without wrap: %g against %g", join, inside)
	}
}

func TestNothingMovesAtAnyScale(t *testing.T) {
	scratch(t)
	const cell, cells = 14, 3
	// The n-th cell of the grid holds a bar that is n pixels wide.
	bar := func(n int) image.Rectangle {
		return image.Rect(5, 5, 6+n%4, 8).Add(image.Pt(n%cells, n/cells).Mul(cell))
	}
	grid := imagetest.Paint(cell*cells, cell*2, func(x, y int) color.Color {
		if image.Pt(x, y).In(bar(y/cell*cells + x/cell)) {
			return color.Gray{200}
		}
		return color.Gray{40}
	})
	for _, scale := range []float64{1, 1.5, 3, 4, 8} {
		out, side := upscaled(t, grid, fmt.Sprint(plain, " -s ", scale)), int(cell*scale)
		if out.Rect.Size() != image.Pt(side*cells, side*2) {
			t.Fatalf("at %gx: %v", scale, out.Rect)
		}
		for n := range 2 * cells {
			var sumX, sumY, total float64
			for i := range side * side {
				x, y := n%cells*side+i%side, n/cells*side+i/side
				weight := float64(out.NRGBAAt(x, y).G) - 40
				sumX, sumY, total = sumX+weight*(float64(x)+0.5), sumY+weight*(float64(y)+0.5), total+weight
			}
			twice := bar(n).Min.Add(bar(n).Max)
			moved := math.Hypot(sumX/total-scale*float64(twice.X)/2, sumY/total-scale*float64(twice.Y)/2)
			if !(moved < 0.15) {
				t.Errorf("at %gx, bar %d moved by %.2f output pixels", scale, n, moved)
			}
		}
	}
}

func TestHiddenColourNeverShows(t *testing.T) {
	scratch(t)
	disc := func(hidden color.NRGBA) *image.NRGBA {
		return imagetest.Paint(24, 24, func(x, y int) color.Color {
			if alpha := min(9-math.Hypot(float64(x)-11.5, float64(y)-11.5), 1); alpha > 0.01 {
				return color.NRGBA{255, 255, 255, uint8(255 * alpha)}
			}
			return hidden
		})
	}
	for _, flags := range []string{"", "-s 3", "-s 1.5 -n default"} {
		onBlack := upscaled(t, disc(color.NRGBA{}), flags)
		onMagenta := upscaled(t, disc(color.NRGBA{255, 0, 255, 0}), flags)
		for i := 0; i < len(onBlack.Pix); i += 4 {
			a, b := onBlack.Pix[i:][:4], onMagenta.Pix[i:][:4]
			if (a[3] > 0 || b[3] > 0) && (string(a[:3]) != "\xff\xff\xff" || !bytes.Equal(a, b)) {
				t.Fatalf("%q: a visible pixel is %v on black and %v on magenta", flags, a, b)
			}
		}
		if corner := onMagenta.NRGBAAt(0, 0); corner != (color.NRGBA{255, 0, 255, 0}) {
			t.Errorf("%q: the hidden colour became %v", flags, corner)
		}
		if middle := onBlack.Rect.Dx() / 2; onBlack.NRGBAAt(middle, middle).A != 255 || onBlack.NRGBAAt(0, 0).A != 0 {
			t.Errorf("%q: the middle is not opaque, or the corner not clear", flags)
		}
	}
}

func TestEveryWayToStoreAlphaGivesTheSamePixels(t *testing.T) {
	indexed := image.NewPaletted(image.Rect(0, 0, 20, 12), nil)
	for i := range indexed.Pix {
		grey := uint8(i*i%7) * 40
		indexed.Pix[i] = uint8(i)
		indexed.Palette = append(indexed.Palette, color.NRGBA{grey, grey, grey, uint8(min(i%20, 15) * 17)})
	}
	var palette bytes.Buffer
	if err := png.Encode(&palette, indexed); err != nil {
		t.Fatal(err)
	}
	results := map[byte][]byte{}
	for _, file := range [][]byte{
		palette.Bytes(),
		imagetest.Convert(t, palette.Bytes(), "- png32:-"),
		imagetest.Convert(t, palette.Bytes(), "- -define png:color-type=4 png:-"),
	} {
		got := piped(t, file, "-", "-")
		got.check(t, exitOK)
		const colourType = 25
		results[file[colourType]] = imagetest.Pixels(t, []byte(got.stdout), "")
		if (file[colourType] == 4) != (got.stdout[colourType] == 4) {
			t.Errorf("colour type %d became %d", file[colourType], got.stdout[colourType])
		}
	}
	if len(results) != 3 || !bytes.Equal(results[3], results[6]) || !bytes.Equal(results[4], results[6]) {
		t.Errorf("the results of %d colour types differ", len(results))
	}
}

func TestFlatColoursStayWithEveryModelAndHint(t *testing.T) {
	scratch(t)
	var colours []color.NRGBA
	for i := range 256 {
		colours = append(colours, color.NRGBA{uint8(i), uint8(i), uint8(i), 255})
	}
	for i := range uint8(8) {
		colours = append(colours, color.NRGBA{i & 1 * 255, i >> 1 & 1 * 255, i >> 2 * 255, 255})
	}
	// One picture holds them all, in patches whose middles are out of the others' reach.
	const patch, across = 5, 24
	patches := imagetest.Paint(patch*across, patch*len(colours)/across, func(x, y int) color.Color {
		return colours[y/patch*across+x/patch]
	})
	for _, name := range weights.Names() {
		for _, source := range choices["source"] {
			flags := "-n " + name + " --source " + source
			out := upscaled(t, patches, flags)
			for i, want := range colours {
				if got := out.NRGBAAt(i%across*2*patch+patch, i/across*2*patch+patch); got != want {
					t.Fatalf("%s: %v became %v", flags, want, got)
				}
			}
			white := upscaled(t, imagetest.Paint(3, 2, func(int, int) color.Color { return color.White }), flags)
			if len(bytes.Trim(white.Pix, "\xff")) > 0 {
				t.Errorf("%s: white became %v", flags, white.Pix)
			}
		}
	}
}

func TestSixteenBitsStay(t *testing.T) {
	scratch(t)
	for _, c := range []struct{ colour, want string }{
		{"#010203040506", "16_srgb_010203040506"},
		{"#123412341234", "16_gray_123412341234"},
	} {
		imagetest.Convert(t, nil, "-size 5x4 xc:"+c.colour+" -depth 16 deep.png")
		for _, out := range []string{"out.png", "out.tiff"} {
			expect(t, exitOK, "deep.png -s 3 "+out)
			got := string(imagetest.Convert(t, nil, out+" -format %z_%[channels]_%[hex:p{14,11}] info:"))
			if got != c.want {
				t.Errorf("%s: %s, want %s", out, got, c.want)
			}
		}
	}
}

func TestProfileSurvivesPNGToJPEGAndBack(t *testing.T) {
	scratch(t, "a.png")
	profile := imagetest.Profile("RGB ", 70000) // more than one JPEG segment holds
	imagetest.WriteFile(t, profile, "wide.icc")
	imagetest.Convert(t, nil, "a.png -profile wide.icc wide.png")
	expect(t, exitOK, "wide.png b.jpg")
	expect(t, exitOK, "b.jpg c.png")
	if !bytes.Equal(imagetest.Convert(t, nil, "c.png icc:-"), profile) {
		t.Error("the profile changed")
	}
}

func TestAnimationKeepsItsFrames(t *testing.T) {
	scratch(t)
	imagetest.Convert(t, nil, "-size 6x4 -delay 7 xc:red -delay 30 xc:blue a.gif")
	expect(t, exitOK, "a.gif b.png")
	expect(t, exitOK, "b.png c.gif")
	got := string(imagetest.Convert(t, nil, "c.gif -format %wx%h_%T_%[hex:p{3,3}], info:"))
	if got != "24x16_7_FF0000FF,24x16_30_0000FFFF," {
		t.Errorf("size, delay and colour of the frames: %s", got)
	}
	expect(t, exitFailure, "a.gif b.jpg", "a.gif: JPEG cannot hold the 2 frames")
}

// TestPublicSamples holds every result, reduced again, against its input, whose
// reading imagefile's tests hold against ImageMagick's. Among them is one photo in all eight orientations.
func TestPublicSamples(t *testing.T) {
	folder, valid, corrupt := imagetest.Formats(t)
	scratch(t)
	got := piped(t, nil, append(strings.Fields(plain), "--json", "--", folder, "out")...)
	got.check(t, exitFailure, corrupt...)
	if s := decodeJSON[summary](t, got.stdout); s.Written != len(valid) || len(s.Failures) != len(corrupt) {
		t.Fatalf("%d written and %d refused: %s", s.Written, len(s.Failures), got.stderr)
	}
	for _, name := range valid {
		written, _ := filepath.Glob(filepath.Join("out", name+".png"))
		written = append(written, filepath.Join("out", strings.TrimSuffix(name, filepath.Ext(name))+".png"))
		in, out := load(t, filepath.Join(folder, name)), load(t, written[0])
		allowed := 2.5
		if in.Bounds().Dx() <= 40 {
			allowed = 13 // PngSuite's icons are all edges, which two resamplings soften
		}
		if out.Bounds().Size() != in.Bounds().Size().Mul(2) || fmt.Sprintf("%T", in) != fmt.Sprintf("%T", out) {
			t.Errorf("%s: a %T of %v became a %T of %v", name, in, in.Bounds(), out, out.Bounds())
		} else if d := reducedDifference(in, out); d > allowed {
			t.Errorf("%s: differs by %.1f levels on average", name, d)
		}
	}
}

// reducedDifference returns the mean difference, in 8-bit levels, between rows
// of a picture and the means of 2x2 pixels of another.
func reducedDifference(small, large image.Image) float64 {
	size, total, count := small.Bounds().Size(), 0.0, 0.0
	for y := 0; y < size.Y; y += 1 + size.Y/100 {
		for x := range size.X {
			var sums [4]float64
			add := func(c color.Color, weight float64) {
				r, g, b, a := c.RGBA()
				for i, v := range [4]uint32{r, g, b, a} {
					sums[i] += weight * float64(v) / 257
				}
			}
			add(small.At(x, y), -1)
			for i := range 4 {
				add(large.At(2*x+i%2, 2*y+i/2), 0.25)
			}
			total += math.Abs(sums[0]) + math.Abs(sums[1]) + math.Abs(sums[2]) + math.Abs(sums[3])
			count += 4
		}
	}
	return total / count
}
