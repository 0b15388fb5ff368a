package rr_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"testing"

	"twofold/internal/dev/pan"
	"twofold/rr"
	"twofold/rr/weights"
)

var (
	still  = pan.View{Size: image.Pt(40, 32), Start: image.Pt(150, 250)}
	moving = pan.View{Size: still.Size, Start: image.Pt(900, 300), Speed: image.Pt(7, -5)}
)

// player runs a sequence on the CPU.
type player struct {
	*rr.Sequence
	t *testing.T
}

func newPlayer(t *testing.T, model string) player {
	t.Helper()
	s, err := rr.NewSequence(t.Context(), rr.Options{Model: model, Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return player{s, t}
}

func (p player) show(f rr.Rendered) rr.Frame {
	p.t.Helper()
	dst := rr.NewFrame(f.Colour.Format, f.Colour.Size.Mul(2))
	if err := p.Upscale(p.t.Context(), dst, f); err != nil {
		p.t.Fatal(err)
	}
	return dst
}

// play runs the frames from first to last, each after the changes, and returns the last output.
func (p player) play(view pan.View, first, last int, changes ...func(*rr.Rendered)) (output rr.Frame) {
	p.t.Helper()
	for i := first; i <= last; i++ {
		f := view.Frame(i)
		for _, change := range changes {
			change(&f)
		}
		output = p.show(f)
	}
	return output
}

func eachTemporalModel(t *testing.T, test func(t *testing.T, model string)) {
	t.Helper()
	for _, model := range weights.TemporalNames() {
		t.Run(model, func(t *testing.T) { test(t, model) })
	}
}

func same(a, b rr.Frame) bool { return bytes.Equal(a.Planes[0].Pix, b.Planes[0].Pix) }

// onOneFrame returns what fast makes of a frame that has no jitter.
func onOneFrame(t *testing.T, view pan.View, frame int) float64 {
	t.Helper()
	u, err := rr.New(t.Context(), rr.Options{Model: "fast", Source: rr.SourceRender, Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	defer u.Close()
	src := view.Jittered(frame, [2]float32{}).Colour
	dst := rr.NewFrame(src.Format, src.Size.Mul(2))
	if err := u.UpscaleFrame(t.Context(), dst, src); err != nil {
		t.Fatal(err)
	}
	return view.PSNR(frame, dst)
}

func TestHistoryAddsDetail(t *testing.T) {
	eachTemporalModel(t, func(t *testing.T, model string) {
		for _, view := range []pan.View{still, moving} {
			got := view.PSNR(20, newPlayer(t, model).play(view, 0, 20))
			if single := onOneFrame(t, view, 20); got < single+3 {
				t.Errorf("%.2f dB at the speed %v, and %.2f from one frame", got, view.Speed, single)
			}
		}
	})
}

func TestAStillSceneIsNoWorseAtFrame1000(t *testing.T) {
	eachTemporalModel(t, func(t *testing.T, model string) {
		p := newPlayer(t, model)
		early := still.PSNR(0, p.play(still, 0, 39))
		if late := still.PSNR(0, p.play(still, 40, 999)); late < early {
			t.Errorf("%.2f dB, and %.2f at frame 40", late, early)
		}
	})
}

// The two views have the same depth, so without a reset only the colours give the cut away.
func TestACutIsOverAfterFourFrames(t *testing.T) {
	eachTemporalModel(t, func(t *testing.T, model string) {
		other := pan.View{Size: still.Size, Start: moving.Start}
		fresh := newPlayer(t, model).play(other, 40, 43)
		for _, reset := range []bool{true, false} {
			p := newPlayer(t, model)
			old := p.play(still, 0, 39)
			p.play(other, 40, 40, func(f *rr.Rendered) { f.Reset = reset })
			got := p.play(other, 41, 43)
			if reset && !same(got, fresh) {
				t.Error("a reset left something behind")
			}
			if psnr, single := other.PSNR(43, got), onOneFrame(t, other, 43); psnr < single {
				t.Errorf("with reset %v: %.2f dB, and %.2f from one frame", reset, psnr, single)
			}
			if trace := shareOf(old, got, fresh); trace > 0.02 {
				t.Errorf("with reset %v, %.1f%% of the old scene is left", reset, 100*trace)
			}
		}
	})
}

// shareOf returns how much of the way from clean to old a picture lies.
func shareOf(old, got, clean rr.Frame) float64 {
	var along, whole float64
	for i, c := range clean.Planes[0].Pix {
		way := float64(old.Planes[0].Pix[i]) - float64(c)
		along += way * (float64(got.Planes[0].Pix[i]) - float64(c))
		whole += way * way
	}
	return along / whole
}

func TestWildMotionAndDepthLeaveNoLastingMark(t *testing.T) {
	eachTemporalModel(t, func(t *testing.T, model string) {
		clean := still.PSNR(0, newPlayer(t, model).play(still, 0, 39))
		for _, wild := range []float64{math.NaN(), math.Inf(-1), 1e30, 9} {
			p := newPlayer(t, model)
			p.play(still, 0, 22)
			p.play(still, 23, 23, func(f *rr.Rendered) {
				for i := range len(f.Depth) / 2 {
					f.Motion[3*i] = float32(wild)
					f.Depth[i] = float32(wild)
				}
			})
			if got := still.PSNR(0, p.play(still, 24, 71)); got < clean-0.3 {
				t.Errorf("48 frames after %v: %.2f dB, and %.2f after 40 clean ones", wild, got, clean)
			}
		}
	})
}

func TestAnotherSizeResets(t *testing.T) {
	turned := pan.View{Size: image.Pt(still.Size.Y, still.Size.X), Start: still.Start}
	p := newPlayer(t, "temporal-fast")
	p.play(still, 0, 2)
	if !same(p.play(turned, 3, 4), newPlayer(t, "temporal-fast").play(turned, 3, 4)) {
		t.Error("the old history shows")
	}
}

func TestDeepColourGivesTheSamePicture(t *testing.T) {
	narrow := newPlayer(t, "temporal-fast").play(moving, 0, 3)
	deep := newPlayer(t, "temporal-fast").play(moving, 0, 3, func(f *rr.Rendered) {
		bytes := f.Colour.Planes[0].Pix
		f.Colour = rr.NewFrame(rr.Format{Depth: 16}, f.Colour.Size)
		for i := range f.Colour.Planes[0].Pix {
			f.Colour.Planes[0].Pix[i] = bytes[i/2]
		}
	})
	for i, want := range narrow.Planes[0].Pix {
		got := float64(int(deep.Planes[0].Pix[2*i])<<8|int(deep.Planes[0].Pix[2*i+1])) / 257
		if math.Abs(got-float64(want)) > 0.52 {
			t.Fatalf("sample %d is %.2f, and %d in 8 bits", i, got, want)
		}
	}
}

func TestTheDebugViewNamesAWrongSign(t *testing.T) {
	flipMotion := func(axis int) func(*rr.Rendered) {
		return func(f *rr.Rendered) {
			for i := axis; i < len(f.Motion); i += 2 {
				f.Motion[i] *= -1
			}
		}
	}
	// Each tint is known by which of red, green and blue stand out.
	for _, c := range []struct {
		name  string
		view  pan.View
		fault func(*rr.Rendered)
		tint  [3]bool
	}{
		{"none", still, func(*rr.Rendered) {}, [3]bool{}},
		{"none", moving, func(*rr.Rendered) {}, [3]bool{}},
		{"jitter x", still, func(f *rr.Rendered) { f.Jitter[0] *= -1 }, [3]bool{true, false, false}},
		{"jitter y", still, func(f *rr.Rendered) { f.Jitter[1] *= -1 }, [3]bool{true, true, false}},
		{"motion x", moving, flipMotion(0), [3]bool{false, false, true}},
		{"motion y", moving, flipMotion(1), [3]bool{false, true, true}},
	} {
		p := newPlayer(t, "temporal")
		counts := map[[3]bool]int{}
		const frames = 16
		for i := range frames {
			output := p.play(c.view, i, i, c.fault, func(f *rr.Rendered) { f.Debug = true })
			for rgba := range slices.Chunk(output.Planes[0].Pix, 4) {
				grey := slices.Min(rgba[:3])
				counts[[3]bool{rgba[0] > grey, rgba[1] > grey, rgba[2] > grey}]++
			}
		}
		all := frames * 4 * moving.Size.X * moving.Size.Y
		others := all - counts[c.tint]
		if c.name != "none" {
			others -= counts[[3]bool{}]
		}
		if counts[c.tint] < all/10 || others > counts[c.tint]/2 || c.name == "none" && others > all/25 {
			t.Errorf("fault %s: of %d pixels, the tints are %v", c.name, all, counts)
		}
	}
}

func TestTheDebugViewLeavesHistoryAlone(t *testing.T) {
	p := newPlayer(t, "temporal-fast")
	p.play(moving, 0, 2, func(f *rr.Rendered) { f.Debug = true })
	if !same(p.play(moving, 3, 3), newPlayer(t, "temporal-fast").play(moving, 0, 3)) {
		t.Error("it changed a later frame")
	}
}

func TestARefusedFrameLeavesTheSequenceAsItWas(t *testing.T) {
	p := newPlayer(t, "temporal-fast")
	p.play(moving, 0, 1)
	for name, fault := range map[string]func(*rr.Rendered){
		"short motion":  func(f *rr.Rendered) { f.Motion = f.Motion[1:] },
		"no depth":      func(f *rr.Rendered) { f.Depth = nil },
		"wide jitter":   func(f *rr.Rendered) { f.Jitter[1] = -0.6 },
		"jitter of NaN": func(f *rr.Rendered) { f.Jitter[0] = float32(math.NaN()) },
		"no pixels":     func(f *rr.Rendered) { f.Colour.Planes[0].Pix = nil },
		"YCbCr": func(f *rr.Rendered) {
			f.Colour = rr.NewFrame(rr.Format{Layout: rr.YCbCr444, Depth: 8}, moving.Size)
		},
	} {
		f := moving.Frame(9)
		fault(&f)
		dst := rr.NewFrame(f.Colour.Format, moving.Size.Mul(2))
		if err := p.Upscale(t.Context(), dst, f); !errors.Is(err, rr.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := p.Upscale(cancelled, rr.NewFrame(rr.Format{Depth: 8}, still.Size.Mul(2)), still.Frame(0)); err == nil {
		t.Error("a cancelled frame ran")
	}
	huge := rr.Frame{Format: rr.Format{Depth: 8}, Size: image.Pt(2049, 2048)}
	if err := p.Upscale(t.Context(), huge, rr.Rendered{Colour: huge}); !errors.Is(err, rr.ErrTooLarge) {
		t.Errorf("a huge frame: %v", err)
	}
	if !same(p.play(moving, 2, 2), newPlayer(t, "temporal-fast").play(moving, 0, 2)) {
		t.Error("the sequence changed")
	}
}

func TestAModelTakesOnlyItsOwnKindOfInput(t *testing.T) {
	_, single := rr.New(t.Context(), rr.Options{Model: "temporal", Device: "cpu"})
	_, sequence := rr.NewSequence(t.Context(), rr.Options{Model: "fast", Device: "cpu"})
	if !errors.Is(single, rr.ErrModel) || !errors.Is(sequence, rr.ErrModel) {
		t.Errorf("got %v, and %v", single, sequence)
	}
}

func TestASequenceAllocatesNothing(t *testing.T) {
	p := newPlayer(t, "temporal-fast")
	f := moving.Frame(0)
	dst := p.show(f)
	if count := testing.AllocsPerRun(5, func() { _ = p.Upscale(t.Context(), dst, f) }); count > 0 {
		t.Errorf("%v allocations a frame", count)
	}
}

func TestJitterIsHaltonsSequence(t *testing.T) {
	for frame, want := range map[int][2]float32{
		0: {0, -1.0 / 6}, 1: {-0.25, 1.0 / 6}, 2: {0.25, -7.0 / 18}, 32: {0, -1.0 / 6}, -1: {-31.0 / 64, 47.0 / 162},
	} {
		if got := rr.Jitter(frame); got != want {
			t.Errorf("frame %d has %v, not %v", frame, got, want)
		}
	}
}
