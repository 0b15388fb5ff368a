package scene

import (
	"bytes"
	"flag"
	"image"
	"image/draw"
	"image/png"
	"math"
	"os"
	"testing"
	"time"
)

var update = flag.Bool("update", false, "draw the pictures in samples/ again")

// The samples were drawn on one machine, so this also shows that others draw the same bytes.
func TestSamplesAreWhatTheSceneDraws(t *testing.T) {
	for path, want := range map[string]*image.NRGBA{
		"../../../samples/scene.png": Render(1280, 720, 0),
		"../../../samples/small.png": Render(96, 64, 9*time.Second),
	} {
		if *update {
			var file bytes.Buffer
			if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, want); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, file.Bytes(), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sample, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		got := image.NewNRGBA(sample.Bounds())
		draw.Draw(got, got.Rect, sample, image.Point{}, draw.Src)
		if !bytes.Equal(got.Pix, want.Pix) {
			t.Errorf("%s is not what the scene draws; go test ./internal/dev/scene -update draws it again", path)
		}
	}
}

func TestEverySizeIsOpaque(t *testing.T) {
	for i, size := range []image.Point{{0, 0}, {1, 1}, {7, 9}, {300, 2}, {2, 300}, {33, 17}} {
		if !Render(size.X, size.Y, time.Duration(i-2)*5*time.Second).Opaque() {
			t.Errorf("%v is not opaque", size)
		}
	}
}

func TestSceneMovesAndRepeats(t *testing.T) {
	first := Render(64, 48, time.Second)
	if bytes.Equal(first.Pix, Render(64, 48, time.Second+time.Second/60).Pix) {
		t.Error("two frames in a row are the same")
	}
	if !bytes.Equal(first.Pix, Render(64, 48, time.Second-Period).Pix) {
		t.Error("frames a period apart differ")
	}
}

func TestDrawReplacesOnlyItsRectangle(t *testing.T) {
	const guard = 7
	whole := image.NewNRGBA(image.Rect(0, 0, 40, 30))
	copy(whole.Pix, bytes.Repeat([]byte{guard}, len(whole.Pix)))
	want := &image.NRGBA{Pix: bytes.Clone(whole.Pix), Stride: whole.Stride, Rect: whole.Rect}
	part := image.Rect(3, 5, 36, 25)
	draw.Draw(want, part, Render(part.Dx(), part.Dy(), 0), image.Point{}, draw.Src)
	Draw(whole.SubImage(part).(*image.NRGBA), 0)
	if !bytes.Equal(whole.Pix, want.Pix) {
		t.Error("drawing into part of a picture differs from rendering at that size")
	}
}

func TestSmallRenderingIsNearlyABoxReduction(t *testing.T) {
	small, large := Render(320, 180, 0), Render(640, 360, 0)
	var squares float64
	for i, level := range small.Pix {
		at := i/small.Stride*2*large.Stride + i%small.Stride/4*8 + i%4
		below := at + large.Stride
		sum := int(large.Pix[at]) + int(large.Pix[at+4]) + int(large.Pix[below]) + int(large.Pix[below+4])
		squares += math.Pow(float64(sum)/4-float64(level), 2)
	}
	if rms := math.Sqrt(squares / float64(len(small.Pix))); rms > 4 {
		t.Errorf("they differ by %.1f levels rms", rms)
	}
}

func BenchmarkDraw720p(b *testing.B) {
	dst := Render(1280, 720, 0)
	for b.Loop() {
		Draw(dst, 0)
	}
}
