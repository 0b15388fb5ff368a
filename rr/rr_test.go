package rr

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/model"
)

func TestBadOptions(t *testing.T) {
	for _, c := range []struct {
		options Options
		kind    error
	}{
		{Options{Source: 4}, ErrOption},
		{Options{Edge: 2}, ErrOption},
		{Options{Tile: -1}, ErrOption},
		{Options{MaxPixels: -1}, ErrOption},
		{Options{Kernel: "fastest"}, ErrOption},
		{Options{Kernel: "portable"}, ErrUnavailable},
		{Options{Model: "sharpest"}, fs.ErrNotExist},
	} {
		c.options.Device = "cpu"
		if _, err := New(t.Context(), c.options); !errors.Is(err, c.kind) {
			t.Errorf("%+v gave %v", c.options, err)
		}
	}
	_, err := New(t.Context(), Options{ModelData: wild[:len(wild)-1]})
	if err == nil || !strings.Contains(err.Error(), "cut off") {
		t.Errorf("a model that is cut off gave %v", err)
	}
}

func TestOptionsAsText(t *testing.T) {
	var source Source
	for want := range SourceCompressed + 1 {
		if err := source.UnmarshalText(must(want.MarshalText())); err != nil || source != want {
			t.Errorf("%s came back as %s: %v", want, source, err)
		}
	}
	var edge Edge
	err := edge.UnmarshalText([]byte("clamp"))
	if !errors.Is(err, ErrOption) || !strings.Contains(err.Error(), "mirror, wrap") {
		t.Errorf("got %v", err)
	}
}

func TestBadImagesAreErrors(t *testing.T) {
	u, square := open(t, Options{MaxPixels: 400}), image.Rect(0, 0, 4, 4)
	for kind, images := range map[error][]image.Image{
		ErrTooLarge: {
			image.NewGray(image.Rect(0, 0, 11, 10)), image.White,
			&image.Gray{Rect: image.Rect(0, 0, math.MaxInt/4, math.MaxInt/4)},
		},
		ErrInvalid: {
			nil, (*image.NRGBA)(nil), &image.NRGBA{}, &image.Gray{Rect: image.Rectangle{Min: square.Max}},
			&image.NRGBA{Pix: make([]byte, 63), Stride: 16, Rect: square},
			&image.RGBA{Pix: make([]byte, 64), Rect: square},
			&image.Gray{Pix: make([]byte, 64), Stride: -4, Rect: square},
			&image.YCbCr{Rect: square}, &image.CMYK{Rect: square},
			image.NewPaletted(square, nil),
		},
	} {
		for i, img := range images {
			if out, err := u.Upscale(t.Context(), img); !errors.Is(err, kind) || out != nil {
				t.Errorf("image %d, a %T, gave %v and not %v", i, img, err, kind)
			}
		}
	}
	for _, size := range []image.Point{{0, 4}, {-4, -4}} {
		if _, err := u.Resize(t.Context(), image.NewGray(square), size.X, size.Y); !errors.Is(err, ErrInvalid) {
			t.Errorf("the size %v gave %v", size, err)
		}
	}
}

func TestBadFramesAreErrors(t *testing.T) {
	u, video := open(t, Options{Edge: EdgeWrap}), Format{Layout: YCbCr420, Depth: 10}
	for name, spoil := range map[string]func(dst, src *Frame){
		"no layout":      func(dst, src *Frame) { dst.Format.Layout, src.Format.Layout = 9, 9 },
		"no depth":       func(dst, src *Frame) { dst.Format.Depth, src.Format.Depth = 0, 0 },
		"no matrix":      func(dst, src *Frame) { dst.Format.Matrix, src.Format.Matrix = 3, 3 },
		"two formats":    func(dst, _ *Frame) { dst.Format.FullRange = true },
		"another size":   func(dst, _ *Frame) { dst.Size.X-- },
		"empty":          func(dst, src *Frame) { *dst, *src = Frame{}, Frame{} },
		"a short input":  func(_, src *Frame) { src.Planes[2].Pix = src.Planes[2].Pix[1:] },
		"a short output": func(dst, _ *Frame) { dst.Planes[0].Stride++ },
		"a huge stride":  func(_, src *Frame) { src.Planes[1].Stride = math.MaxInt },
		"an odd join":    func(dst, src *Frame) { dst.Size.X, src.Size.X = 10, 5 },
	} {
		dst, src := NewFrame(video, image.Pt(12, 8)), NewFrame(video, image.Pt(6, 4))
		must(0, u.UpscaleFrame(t.Context(), dst, src))
		spoil(&dst, &src)
		if err := u.UpscaleFrame(t.Context(), dst, src); !errors.Is(err, ErrInvalid) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestAFrameWritesNothingBesideItsRows(t *testing.T) {
	u, src := open(t, Options{Tile: 16}), NewFrame(rgba8, image.Pt(21, 5))
	noise(src.Planes[0].Pix, 1)
	tight, wide := NewFrame(rgba8, image.Pt(42, 10)), NewFrame(rgba8, image.Pt(45, 10))
	wide.Size = tight.Size
	must(0, errors.Join(u.UpscaleFrame(t.Context(), tight, src), u.UpscaleFrame(t.Context(), wide, src)))
	for y := range 10 {
		want := append(bytes.Clone(tight.Planes[0].Pix[y*42*4:][:42*4]), make([]byte, 3*4)...)
		if !bytes.Equal(wide.Planes[0].Pix[y*45*4:][:45*4], want) {
			t.Fatalf("row %d differs", y)
		}
	}
}

func TestCancelling(t *testing.T) {
	u := open(t, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, opening := New(ctx, Options{Device: "cpu"})
	_, doubling := u.Upscale(ctx, image.NewGray(image.Rect(0, 0, 9, 9)))
	_, reducing := u.Resize(ctx, image.NewGray(image.Rect(0, 0, 9, 9)), 4, 4)
	_, checking := SelfCheck(ctx, Options{Device: "cpu"})
	for i, err := range []error{opening, doubling, reducing, checking} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

func TestAClosedUpscalerRefusesEvenWhatNeedsNoDevice(t *testing.T) {
	u := open(t, Options{ModelData: tame})
	u.Close()
	_, reducing := u.Resize(t.Context(), image.NewGray(image.Rect(0, 0, 9, 9)), 4, 4)
	read, count := frames(3, io.EOF)
	streaming := u.Stream(t.Context(), rgba8, image.Pt(4, 4), read, nil)
	if !errors.Is(reducing, ErrClosed) || !errors.Is(streaming, ErrClosed) || count.Load() != 0 {
		t.Errorf("got %v and %v, after %d frames", reducing, streaming, count.Load())
	}
}

func TestEveryMethodMayBeCalledAtOnce(t *testing.T) {
	u, img := open(t, Options{Tile: 16}), image.NewNRGBA(image.Rect(0, 0, 20, 9))
	noise(img.Pix, 1)
	var callers, warm sync.WaitGroup
	for source := range SourceCompressed + 1 {
		view := u.WithSource(source)
		want, started := upscaled(view, img), sync.OnceFunc(warm.Done)
		warm.Add(1)
		callers.Go(func() {
			for ; ; started() {
				got, err := view.Upscale(t.Context(), img)
				if errors.Is(err, ErrClosed) {
					return
				}
				if err != nil || !bytes.Equal(got.(*image.NRGBA).Pix, want.Pix) {
					t.Errorf("with %s: other bytes, or %v", source, err)
				}
				if view.Timings().Tiles != 2 || view.Device().ID != "cpu" || view.Kernel() == "" {
					t.Errorf("%+v on %+v", view.Timings(), view.Device())
				}
			}
		})
	}
	warm.Wait()
	callers.Go(u.Close)
	callers.Go(u.Close)
	callers.Wait()
}

func TestTimingsCoverEveryStage(t *testing.T) {
	u := open(t, Options{})
	upscaled(u, image.NewRGBA(image.Rect(0, 0, 32, 16)))
	got := u.Timings()
	left := got.Total
	for i, name := range []string{"gather", "block1", "head"} {
		if s := got.Stages[i]; s.Name != name || s.MACs <= 0 {
			t.Errorf("stage %d is %+v", i, s)
		}
		left -= got.Stages[i].Time
	}
	if got.Total <= 0 || left != 0 || got.Tiles != 1 || got.Arena < 64*32*4 {
		t.Errorf("got %+v", got)
	}
}

func TestSelfCheckCoversEveryKernelButTheReference(t *testing.T) {
	devices := must(Devices())
	kernels := devices[len(devices)-1].Kernels
	checks := must(SelfCheck(t.Context(), Options{Device: "cpu", ModelData: tame}))
	if len(checks) != len(kernels)-1 {
		t.Fatalf("%+v for %v", checks, kernels)
	}
	for i, c := range checks {
		if c.Kernel != kernels[i] || c.Err != nil {
			t.Errorf("got %+v for %s", c, kernels[i])
		}
	}
}

func TestStrengthChangesTheResultAndDefaultsToTheModels(t *testing.T) {
	m := model.Random(1, 1, "")
	m.DefaultStrength = 40
	m.Layers[0].Strength = slices.Repeat([]float32{1.0 / 128}, model.Channels)
	options := Options{ModelData: must(m.Marshal()), Device: "cpu"}
	u := must(New(t.Context(), options))
	defer u.Close()
	options.Strength = new(0)
	weak := must(New(t.Context(), options))
	defer weak.Close()

	src := selfcheck.StressFrame(Format{Depth: 8}, image.Pt(9, 5))
	result := func(u *Upscaler) string {
		dst := NewFrame(src.Format, src.Size.Mul(2))
		must(0, u.UpscaleFrame(t.Context(), dst, src))
		return string(dst.Planes[0].Pix)
	}
	if !u.HasStrength() || result(u) != result(weak.WithStrength(40)) || result(u) == result(weak) {
		t.Error("the default strength is not the model's, or strength changes nothing")
	}
	options.Strength = new(MaxStrength + 1)
	if _, err := New(t.Context(), options); !errors.Is(err, ErrOption) {
		t.Errorf("too high a strength gave %v", err)
	}
}
