package raster

import (
	"bytes"
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"twofold/internal/pixels/frame"
)

func noise(planes ...[]byte) {
	random := rand.NewChaCha8([32]byte{})
	for _, plane := range planes {
		_, _ = random.Read(plane)
	}
}

// foreign hides an image's type.
type foreign struct{ image.Image }

func TestEveryKindOfImageKeepsItsColours(t *testing.T) {
	whole, part := image.Rect(0, 0, 12, 9), image.Rect(3, 1, 10, 8)
	palette := color.Palette{color.NRGBA{250, 120, 7, 1}, color.Gray{77}, color.Transparent}
	paletted := image.NewPaletted(whole, palette)
	cmyk := image.NewCMYK(whole)
	grey16 := image.NewGray16(whole)
	nrgba := image.NewNRGBA(whole)
	nrgba64 := image.NewNRGBA64(whole)
	lossy := image.NewNYCbCrA(whole, image.YCbCrSubsampleRatio420)
	noise(paletted.Pix, cmyk.Pix, grey16.Pix, nrgba.Pix, nrgba64.Pix, lossy.Y, lossy.Cb, lossy.Cr, lossy.A)
	for i := range paletted.Pix {
		paletted.Pix[i] %= byte(len(palette))
	}
	for _, c := range []struct {
		img    image.Image
		model  color.Model
		shared bool
	}{
		{paletted.SubImage(part), color.NRGBAModel, false},
		{cmyk.SubImage(part), color.NRGBAModel, false},
		{lossy.SubImage(part), color.NRGBAModel, false},
		{lossy.YCbCr.SubImage(part), color.NRGBAModel, false},
		{nrgba.SubImage(part), color.NRGBAModel, true},
		{grey16.SubImage(part), color.Gray16Model, true},
		{foreign{nrgba.SubImage(part)}, color.NRGBAModel, false},
		{foreign{nrgba64.SubImage(part)}, color.NRGBA64Model, false},
		{foreign{grey16.SubImage(part)}, color.Gray16Model, false},
	} {
		r, shared, err := Of(c.img)
		if err != nil || shared != c.shared || r.Size != part.Size() || r.Image().ColorModel() != c.model {
			t.Fatalf("%T gave %T of %v, shared %v, %v", c.img, r.Image(), r.Size, shared, err)
		}
		for i := range r.Size.X * r.Size.Y {
			x, y := i%r.Size.X, i/r.Size.X
			given := c.img.At(part.Min.X+x, part.Min.Y+y)
			want := c.model.Convert(given)
			if faint, ok := given.(color.NYCbCrA); ok { // its own conversion premultiplies
				red, green, blue := color.YCbCrToRGB(faint.Y, faint.Cb, faint.Cr)
				want = color.NRGBA{red, green, blue, faint.A}
			}
			if got := r.Image().At(x, y); got != want {
				t.Fatalf("%T at %d,%d: %v, want %v", c.img, x, y, got, want)
			}
		}
	}
}

func TestPremultipliedPixelsAreSharedOnlyIfOpaque(t *testing.T) {
	img := image.NewRGBA(image.Rect(0, 0, 1, 1))
	for alpha, want := range map[byte][]byte{255: {17, 34, 51, 255}, 85: {51, 102, 153, 85}} {
		img.Pix = []byte{17, 34, 51, alpha}
		if r, shared, err := Of(img); err != nil || shared != (alpha == 255) || !bytes.Equal(r.Pix, want) {
			t.Errorf("alpha %d gave %v, shared %v, %v", alpha, r.Pix, shared, err)
		}
	}
}

func TestVisibleCarriesColourUnderClearPixels(t *testing.T) {
	const width = 3 * bleedRings
	for _, wrap := range []bool{false, true} {
		for _, depth := range []int{1, 2} {
			src := Raster{Channels: 4, Bytes: depth}.Blank(image.Pt(width, 2))
			noise(src.Pix)
			for i := range 2 * width {
				Set(src.Pix, 4*i+Alpha, depth, 0)
			}
			src.setSample(image.Point{}, Alpha, 1)
			before, colour := slices.Clone(src.Pix), src.Pix[:3*depth]
			got := src.Visible(true, wrap)
			for x := range width {
				want := make([]byte, 4*depth)
				if x <= bleedRings || wrap && x >= width-bleedRings {
					copy(want, colour)
				}
				if pixel := got.Row(1)[4*depth*x:][:4*depth]; !bytes.Equal(pixel, want) {
					t.Fatalf("wrap %v, %d bytes: column %d is %v, want %v", wrap, depth, x, pixel, want)
				}
			}
			if !bytes.Equal(src.Pix, before) || !bytes.HasPrefix(got.Pix, before[:4*depth]) {
				t.Errorf("wrap %v, %d bytes: the shared input or its visible pixel changed", wrap, depth)
			}
		}
	}
}

func TestSettleTouchesOnlyLevelSurroundings(t *testing.T) {
	alphas := []int{0, 0, 0, 255, 255, 255, 90, 90, 90, 255}
	src := Raster{Channels: 4, Bytes: 1}.Blank(image.Pt(len(alphas), 1))
	for x, alpha := range alphas {
		src.setSample(image.Pt(x, 0), Alpha, alpha)
	}
	for wrap, want := range map[bool][]int{
		false: {0, 0, 7, 7, 255, 7, 7, 7, 7, 7},
		true:  {7, 0, 7, 7, 255, 7, 7, 7, 7, 7},
	} {
		dst := src.Blank(src.Size.Mul(2))
		copy(dst.Pix, bytes.Repeat([]byte{7}, len(dst.Pix)))
		dst.Settle(src, wrap)
		for x := range dst.Size.X {
			if got := dst.sample(image.Pt(x, 1), Alpha); got != want[x/2] || dst.sample(image.Pt(x, 1), 0) != 7 {
				t.Errorf("wrap %v: alpha at %d is %d, want %d, or the colour changed", wrap, x, got, want[x/2])
			}
		}
	}
}

func TestAChannelGoesThroughTilesAndBack(t *testing.T) {
	src := Raster{Channels: 4, Bytes: 2}.Blank(image.Pt(5, 4))
	noise(src.Pix)
	c := Channel{Src: src, Dst: src.Blank(src.Size), Index: Alpha}
	area := image.Rect(1, 2, 4, 4)
	tile := frame.New(frame.RGBA16, area.Size())
	c.Load(tile, area.Min)
	if pixel := tile.Row(0, 0)[:6]; !bytes.Equal(pixel, bytes.Repeat(src.Row(2)[14:16], 3)) {
		t.Errorf("the tile starts with %v", pixel)
	}
	c.Store(tile, area.Min)
	for i := range 5 * 4 * 4 {
		p, want := image.Pt(i/4%5, i/4/5), 0
		if i%4 == Alpha && p.In(area) {
			want = src.sample(p, Alpha)
		}
		if got := c.Dst.sample(p, i%4); got != want {
			t.Fatalf("channel %d at %v is %d, want %d", i%4, p, got, want)
		}
	}
}

func TestBandsCoverEachRowOnce(t *testing.T) {
	for _, rows := range []int{1, 2, 101} {
		visits := make([]atomic.Int32, rows)
		Bands(rows, func(top, bottom int) {
			for y := top; y < bottom; y++ {
				visits[y].Add(1)
			}
		})
		for y := range visits {
			if n := visits[y].Load(); n != 1 {
				t.Errorf("row %d of %d was visited %d times", y, rows, n)
			}
		}
	}
}
