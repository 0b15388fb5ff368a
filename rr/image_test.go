package rr

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"math"
	"reflect"
	"slices"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/rr/weights"
)

func TestFlatColoursStayThemselves(t *testing.T) {
	var colours []color.NRGBA
	for v := range 256 {
		colours = append(colours, color.NRGBA{byte(v), byte(v), byte(v), 255})
	}
	for i := 1; i < 7; i++ {
		colours = append(colours, color.NRGBA{byte(i & 1 * 255), byte(i >> 1 & 1 * 255), byte(i >> 2 * 255), 255})
	}
	// A patch of 5x5 is the smallest whose middle sees no other, and the strip's middle row lies on both of its edges.
	strip := imagetest.Paint(5*len(colours), 1, func(x, _ int) color.NRGBA { return colours[x/5] })
	for _, name := range weights.Names() {
		u := open(t, Options{Model: name})
		for source := range SourceCompressed + 1 {
			out := upscaled(u.WithSource(source), strip)
			for i, want := range colours {
				for p := range 4 {
					if got := out.NRGBAAt(10*i+4+p%2, p/2); got != want {
						t.Fatalf("%s with %s turned %v into %v", name, source, want, got)
					}
				}
			}
		}
	}
}

// A network that has seen only photographs overshoots into blue here, by 40 to 70 levels.
func TestInkInASaturatedSpriteDoesNotTurnNavy(t *testing.T) {
	ink := color.NRGBA{10, 10, 10, 255}
	paints := []color.NRGBA{{255, 220, 0, 255}, {230, 20, 20, 255}, {255, 140, 0, 255}, {20, 220, 40, 255}}
	// Dots and lines, of one pixel in the upper half and of two in the lower.
	sprite := imagetest.Paint(64, 32, func(x, y int) color.NRGBA {
		zoom := 1 + y/16
		if x, y := x/zoom, y/zoom; x%4 == 1 && y%4 == 1 || y%8 == 7 {
			return ink
		}
		return paints[x/16]
	})
	for _, name := range weights.Names() {
		u := open(t, Options{Model: name})
		for source := range SourceCompressed + 1 {
			out := upscaled(u.WithSource(source), sprite)
			bluest := 0
			for i := range len(out.Pix) / 4 {
				x, y := i%out.Rect.Dx(), i/out.Rect.Dx()
				if c := out.NRGBAAt(x, y); sprite.NRGBAAt(x/2, y/2) == ink {
					bluest = max(bluest, int(c.B)-int(max(c.R, c.G)))
				}
			}
			if bluest > 25 {
				t.Errorf("%s with %s: ink has %d levels more blue than red or green", name, source, bluest)
			}
		}
	}
}

func TestEachKindOfImageKeepsItsKindAndGivesTheSamePixels(t *testing.T) {
	u, bounds := open(t, Options{}), image.Rect(-3, 5, 10, 14)
	palette := color.Palette{
		color.NRGBA{200, 10, 90, 255}, color.NRGBA{1, 2, 3, 0}, color.NRGBA{250, 120, 7, 3}, color.Gray{77},
	}
	paletted := image.NewPaletted(bounds, palette)
	ycbcr := image.NewYCbCr(image.Rect(1, 1, 14, 10), image.YCbCrSubsampleRatio420)
	grey, grey16, cmyk := image.NewGray(bounds), image.NewGray16(bounds), image.NewCMYK(bounds)
	nrgba, nrgba64 := image.NewNRGBA(bounds.Inset(-2)), image.NewNRGBA64(bounds)
	for i, pix := range [][]byte{
		paletted.Pix, ycbcr.Y, ycbcr.Cb, ycbcr.Cr, grey.Pix, grey16.Pix, cmyk.Pix, nrgba.Pix, nrgba64.Pix,
	} {
		noise(pix, i)
	}
	for i := range paletted.Pix {
		paletted.Pix[i] %= byte(len(palette))
	}
	rgba, rgba64 := image.NewRGBA(bounds), image.NewRGBA64(bounds)
	draw.Draw(rgba, bounds, nrgba, bounds.Min, draw.Src)
	draw.Draw(rgba64, bounds, nrgba64, bounds.Min, draw.Src)

	for want, images := range map[color.Model][]image.Image{
		color.GrayModel: {grey}, color.Gray16Model: {grey16}, color.NRGBA64Model: {nrgba64, rgba64},
		color.NRGBAModel: {paletted, ycbcr, cmyk, nrgba.SubImage(bounds), rgba},
	} {
		for _, img := range images {
			var plain draw.Image = image.NewNRGBA(image.Rectangle{Max: bounds.Size()})
			if want == color.Gray16Model || want == color.NRGBA64Model {
				plain = image.NewNRGBA64(plain.Bounds())
			}
			for i := range bounds.Dx() * bounds.Dy() {
				x, y := i%bounds.Dx(), i/bounds.Dx()
				plain.Set(x, y, img.At(img.Bounds().Min.X+x, img.Bounds().Min.Y+y))
			}
			got, same := must(u.Upscale(t.Context(), img)), must(u.Upscale(t.Context(), plain))
			if got.ColorModel() != want || got.Bounds() != same.Bounds() {
				t.Fatalf("%T gave %T in %v", img, got, got.Bounds())
			}
			for i := range 4 * bounds.Dx() * bounds.Dy() {
				x, y := i%(2*bounds.Dx()), i/(2*bounds.Dx())
				if plain.ColorModel().Convert(got.At(x, y)) != same.At(x, y) {
					t.Fatalf("%T at %d,%d: %v, and as %T: %v", img, x, y, got.At(x, y), plain, same.At(x, y))
				}
			}
		}
	}
}

// disc has a soft edge, and hides a colour under its clear surround.
func disc(hidden color.NRGBA) *image.NRGBA {
	return imagetest.Paint(48, 40, func(x, y int) color.NRGBA {
		if alpha := byte(255 * min(max(11-math.Hypot(float64(x-23), float64(y-19)), 0), 1)); alpha > 0 {
			return color.NRGBA{255, 255, 255, alpha}
		}
		return hidden
	})
}

func TestWhatHidesUnderClearPixelsNeverShows(t *testing.T) {
	u, black, magenta := open(t, Options{}), disc(color.NRGBA{}), disc(color.NRGBA{255, 0, 255, 0})
	before := slices.Clone(magenta.Pix)
	for _, width := range []int{30, 48, 72, 96, 192} {
		a := must(u.Resize(t.Context(), black, width, width*5/6)).(*image.NRGBA)
		b := must(u.Resize(t.Context(), magenta, width, width*5/6)).(*image.NRGBA)
		for i := 0; i < len(a.Pix); i += 4 {
			overBlack, overMagenta := a.Pix[i:i+4], b.Pix[i:i+4]
			white := []byte{255, 255, 255, overBlack[3]}
			shows := overBlack[3] > 0 || overMagenta[3] > 0
			if shows && (!bytes.Equal(overBlack, white) || !bytes.Equal(overMagenta, white)) {
				t.Fatalf("at width %d, pixel %d is %v over black, %v over magenta", width, i/4, overBlack, overMagenta)
			}
		}
	}
	if !bytes.Equal(magenta.Pix, before) {
		t.Error("the input was changed")
	}
}

// packed returns a texture with unrelated noise in all channels, of which the left half is clear.
func packed() *image.NRGBA {
	texture := image.NewNRGBA(image.Rect(0, 0, 40, 12))
	noise(texture.Pix, 2)
	for i := range 20 * 12 {
		texture.Pix[texture.PixOffset(i%20, i/20)+3] = 0
	}
	return texture
}

func withoutAlpha(img *image.NRGBA) *image.NRGBA {
	return imagetest.Paint(img.Rect.Dx(), img.Rect.Dy(), func(x, y int) color.NRGBA {
		c := img.NRGBAAt(x, y)
		return color.NRGBA{c.R, c.G, c.B, 255}
	})
}

func TestColourUnderClearPixelsIsUpscaled(t *testing.T) {
	texture, blackened := packed(), packed()
	draw.Draw(blackened, image.Rect(0, 0, 20, 12), image.Transparent, image.Point{}, draw.Src)
	for _, o := range []Options{{}, {Tile: 16, Edge: EdgeWrap}} {
		u := open(t, o)
		for _, size := range []image.Point{{80, 24}, {20, 6}} {
			resized := func(img *image.NRGBA) *image.NRGBA {
				return must(u.Resize(t.Context(), img, size.X, size.Y)).(*image.NRGBA)
			}
			got, opaque, visible := resized(texture), resized(withoutAlpha(texture)), resized(blackened)
			for i := range size.X * size.Y {
				x, y := i%size.X, i/size.X
				want := visible.NRGBAAt(x, y)
				if want.A == 0 {
					want = opaque.NRGBAAt(x, y)
					want.A = 0
				}
				if got.NRGBAAt(x, y) != want {
					t.Fatalf("%+v at %v: pixel %d,%d is %v, want %v", o, size, x, y, got.NRGBAAt(x, y), want)
				}
			}
		}
	}
}

func TestAlphaIsAsSharpAsColourAndExactAwayFromEdges(t *testing.T) {
	u, src := open(t, Options{}), disc(color.NRGBA{})
	got := upscaled(u, src)
	asColour := upscaled(u, imagetest.Paint(48, 40, func(x, y int) color.NRGBA {
		alpha := src.NRGBAAt(x, y).A
		return color.NRGBA{alpha, alpha, alpha, 255}
	}))
	for i := range 96 * 80 {
		x, y := i%96, i/96
		want, level := src.NRGBAAt(x/2, y/2).A, true
		for n := range 9 {
			level = level && src.NRGBAAt(x/2+n%3-1, y/2+n/3-1).A == want
		}
		if !level {
			want = asColour.NRGBAAt(x, y).R
		}
		if got := got.NRGBAAt(x, y).A; got != want {
			t.Fatalf("alpha at %d,%d is %d, want %d", x, y, got, want)
		}
	}
}

func TestResizingMovesNothing(t *testing.T) {
	u, marks := open(t, Options{ModelData: tame}), []image.Point{{6, 7}, {20, 13}, {33, 23}}
	const ground = 60 // leaves room for the filters' undershoot
	grid := image.NewGray(image.Rect(0, 0, 40, 30))
	draw.Draw(grid, grid.Rect, image.NewUniform(color.Gray{ground}), image.Point{}, draw.Src)
	for _, p := range marks {
		draw.Draw(grid, image.Rectangle{p, p}.Inset(-1), image.NewUniform(color.Gray{200}), image.Point{}, draw.Src)
	}
	for _, size := range []image.Point{
		{40, 30}, {60, 45}, {80, 60}, {120, 90}, {160, 120}, {320, 240}, {33, 77}, {317, 29},
	} {
		out := must(u.Resize(t.Context(), grid, size.X, size.Y)).(*image.Gray)
		if out.Rect != (image.Rectangle{Max: size}) || &out.Pix[0] == &grid.Pix[0] {
			t.Fatalf("asked for %v, got %v or the input itself", size, out.Rect)
		}
		sx, sy := float64(size.X)/40, float64(size.Y)/30
		for _, p := range marks {
			var mass, dx, dy float64
			for i, v := range out.Pix {
				x, y := float64(i%size.X)+0.5-float64(p.X)*sx, float64(i/size.X)+0.5-float64(p.Y)*sy
				if w := float64(v) - ground; math.Abs(x) < 5*sx && math.Abs(y) < 5*sy {
					mass, dx, dy = mass+w, dx+w*x, dy+w*y
				}
			}
			if moved := math.Hypot(dx/mass, dy/mass); !(moved < 0.1) {
				t.Errorf("at %v, the mark at %v moved by %.2f output pixels", size, p, moved)
			}
		}
	}
}

// Upscaling a texture must commute with moving it round, or its join would be a special place.
func TestAWrappedTextureHasNoJoin(t *testing.T) {
	u, texture := open(t, Options{Edge: EdgeWrap}), image.NewNRGBA(image.Rect(0, 0, 48, 32))
	noise(texture.Pix, 1)
	draw.Draw(texture, image.Rect(0, 0, 9, 20), image.Transparent, image.Point{}, draw.Src)
	rolled := func(img *image.NRGBA) *image.NRGBA {
		size := img.Rect.Size()
		return imagetest.Paint(size.X, size.Y, func(x, y int) color.NRGBA {
			return img.NRGBAAt((x+size.X/3)%size.X, (y+size.Y/2)%size.Y)
		})
	}
	for _, size := range []image.Point{{96, 64}, {72, 48}, {144, 96}} {
		resized := func(img *image.NRGBA) *image.NRGBA {
			return must(u.Resize(t.Context(), img, size.X, size.Y)).(*image.NRGBA)
		}
		if !reflect.DeepEqual(resized(rolled(texture)), rolled(resized(texture))) {
			t.Errorf("at %v, the join shows", size)
		}
	}
}
