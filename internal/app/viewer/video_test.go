//go:build cgo

package viewer

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"twofold/internal/app/viewer/media"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/replay"
	"twofold/rr"
)

func clipFrame(i int) *image.NRGBA { return noise(byte(i%5), 12, 8, true) }

// clip plays without end, in place of any name.
func clip(interval time.Duration) func(*session) {
	return func(s *session) {
		s.app.play = func(_ context.Context, _ string, _ media.Options, emit func(media.Frame) error) (err error) {
			for i := 0; err == nil; i++ {
				pixels := frame.Packed(frame.RGBA8, image.Pt(12, 8), clipFrame(i).Pix)
				err = emit(media.Frame{Pixels: pixels, Moving: true, Index: i, Time: time.Duration(i) * interval})
			}
			return err
		}
	}
}

func shownIndex(a *app) int {
	if a.shown == nil {
		return -1
	}
	return a.shown.Frame.Index
}

func TestPausingAndStepping(t *testing.T) {
	s := start(t, Options{Model: "fast", EveryFrame: true}, clip(0))
	s.until("it plays", func() bool { return ask(s, shownIndex) > 5 })
	s.send(Key(" "))
	at := ask(s, shownIndex)
	for _, step := range []int{1, 1, -1, -1, -1} {
		s.send(map[int]Key{1: "right", -1: "left"}[step])
		at += step
		s.shows(fmt.Sprint("frame ", at), upscaled(t, "fast", rr.SourceAuto, clipFrame(at)))
	}
	got := ask(s, (*app).status)
	if got.Headline != "Paused" || got.Aside != fmt.Sprint("frame ", at+1) || len(got.Stages) != 3 {
		t.Errorf("at frame %d the overlay says %+v", at, got)
	}
	s.send(Key(" "))
	s.until("it plays on", func() bool { return ask(s, shownIndex) > at+5 })
	if dropped := ask(s, func(a *app) int { return a.player.Dropped }); dropped != 0 {
		t.Errorf("%d frames were dropped", dropped)
	}
}

func TestTheModelFollowsTheFrameRate(t *testing.T) {
	const interval = 50 * time.Millisecond
	began := time.Now()
	slow := start(t, Options{Device: "cpu"}, clip(interval))
	slow.until("it climbs to best", func() bool {
		return ask(slow, func(a *app) bool { return a.shown != nil && a.shown.model.Name == "best" })
	})
	if at := ask(slow, shownIndex); time.Duration(at)*interval > time.Since(began) {
		t.Errorf("frame %d was shown early", at)
	}
	must(0, slow.quit())

	fast := start(t, Options{Device: "cpu"}, clip(time.Nanosecond))
	fast.until("it drops frames", func() bool {
		return ask(fast, func(a *app) bool { return a.player.Dropped > 500 && a.player.Meter.Rate() > 0 })
	})
	if level := ask(fast, func(a *app) int { return a.governor.Level() }); level != 0 {
		t.Errorf("a clip that no model can follow plays at level %d", level)
	}
}

// A flat colour is left alone by the network, so the screen must show what the standard says of it.
func TestVideoColours(t *testing.T) {
	for _, c := range []struct {
		header       string
		luma, chroma int // samples a plane
		y, cb, cr    []byte
		want         color.NRGBA
	}{
		{"W6 H4 C420mpeg2", 24, 6, []byte{65}, []byte{100}, []byte{212}, color.NRGBA{191, 0, 0, 255}},
		{"W6 H4 C444 XCOLORRANGE=FULL", 24, 24, []byte{150}, []byte{44}, []byte{21}, color.NRGBA{0, 255, 1, 255}},
		{"W1280 H1 C422p10", 1280, 640, []byte{111, 0}, []byte{80, 3}, []byte{225, 1}, color.NRGBA{0, 0, 191, 255}},
	} {
		y4m := fmt.Sprintf("YUV4MPEG2 %s F25:1\nFRAME\n%s%s%s", c.header,
			bytes.Repeat(c.y, c.luma), bytes.Repeat(c.cb, c.chroma), bytes.Repeat(c.cr, c.chroma))
		o := Options{Stdin: bytes.NewBufferString(y4m), Device: "cpu"}
		if c.chroma == 6 {
			o.Device = "" // one goes straight from the arena
		}
		s := start(t, o, nil, media.Stdin)
		s.until("a frame is up", func() bool { return ask(s, shownIndex) == 0 })
		s.send(Key("1"))
		want := &image.NRGBA{Pix: bytes.Repeat([]byte{c.want.R, c.want.G, c.want.B, 255}, 24)}
		s.until(c.header, func() bool { return distance(s.centre(image.Pt(12, 2)), want) <= 1 })
		must(0, s.quit())
	}
}

// An odd size leaves half a chroma sample at the end.
func TestVideoLooksTheSameFromEitherDevice(t *testing.T) {
	size := image.Pt(301, 5)
	samples := noise(1, size.X, size.Y, false).Pix[:size.X*size.Y+2*(size.X/2+1)*(size.Y/2+1)]
	y4m := fmt.Sprintf("YUV4MPEG2 W%d H%d F25:1 C420jpeg\nFRAME\n%s", size.X, size.Y, samples)
	screen := func(device string, split int) *image.NRGBA {
		o := Options{Stdin: bytes.NewBufferString(y4m), Device: device, Compare: compareBicubic}
		s := start(t, o, nil, media.Stdin)
		s.until("a frame is up", func() bool { return ask(s, shownIndex) == 0 })
		s.send(Resized{image.Pt(640, 20), 1}, Moved{To: image.Pt(split, 0)}, Resized{image.Pt(640, 22), 1})
		s.until("it is drawn", func() bool { return s.screen.Load() != nil && s.screen.Load().Rect.Dy() == 22 })
		must(0, s.quit())
		return s.centre(size.Mul(2))
	}
	for side, split := range map[string]int{"ours": 0, "bicubic": 639} {
		if far := distance(screen("", split), screen("cpu", split)); far != 0 {
			t.Errorf("%s: what stayed on the device is %d levels from what the CPU made", side, far)
		}
	}
}

// The clip has a frame a second for five minutes. Its pixels are three times as wide as high, and it is brighter at
// the right.
func TestVideoSeeksAndHasItsTrueShape(t *testing.T) {
	path := filepath.Join(t.TempDir(), "clip.y4m")
	row := append(bytes.Repeat([]byte{0}, 8), bytes.Repeat([]byte{255}, 8)...)
	picture := "FRAME\n" + strings.Repeat(string(row), 8) + strings.Repeat("\x80", 2*16*8)
	stream := "YUV4MPEG2 W16 H8 F1:1 A3:1 C444 XCOLORRANGE=FULL\n" + strings.Repeat(picture, 300)
	must(0, os.WriteFile(path, []byte(stream), 0o600))
	s := start(t, Options{Model: "fast", Device: "cpu"}, nil, path)
	s.until("it is drawn 96 pixels wide", func() bool {
		shown := s.centre(image.Pt(98, 2))
		return shown.NRGBAAt(1, 0).R < 9 && shown.NRGBAAt(96, 0).R > 246 && shown.NRGBAAt(97, 0).R == 24
	})

	s.send(Key(" "))
	for _, c := range []struct {
		keys []Event
		want int
	}{
		{[]Event{Key("home"), Key("]"), Key("l"), Key("l")}, 80},
		{[]Event{Key("j")}, 70},
		{[]Event{Key("["), Key("[")}, 0},
		{slices.Repeat([]Event{Key("]")}, 9), 299},
	} {
		s.send(c.keys...)
		s.until(fmt.Sprint("it shows frame ", c.want), func() bool { return ask(s, shownIndex) == c.want })
	}

	s.send(Key("i"))
	barPlace := func(a *app) image.Rectangle { return a.hud.barPlace }
	s.until("the bar is up", func() bool { return !ask(s, barPlace).Empty() })
	bar := ask(s, barPlace)
	middle := bar.Min.Add(bar.Size().Div(2))
	s.send(Moved{To: middle}, Pressed{})
	s.until("a click seeks", func() bool { return ask(s, shownIndex) == 150 })
	s.send(Moved{To: image.Pt(0, 0), Dragging: true})
	s.until("a drag seeks", func() bool { return ask(s, shownIndex) == 0 })
	if !ask(s, func(a *app) bool { return a.player.Paused() }) {
		t.Error("seeking ended the pause")
	}
}

func TestATemporalRecordingShowsTheLibrarysBytes(t *testing.T) {
	const path = "../../../replay/testdata/temporal.rec"
	r := must(replay.NewReader(bytes.NewReader(must(os.ReadFile(path))), rr.DefaultMaxPixels))
	options := r.Options()
	options.Device = "cpu"
	sequence := must(rr.NewSequence(t.Context(), options))
	defer sequence.Close()
	var want []*image.NRGBA
	for pixels, _, err := r.Next(); err == nil && len(want) < 3; pixels, _, err = r.Next() {
		large := image.NewNRGBA(image.Rectangle{Max: pixels.Size.Mul(2)})
		must(0, sequence.Upscale(t.Context(), frame.Packed(frame.RGBA8, large.Rect.Max, large.Pix), r.Rendered()))
		want = append(want, large)
	}

	s := start(t, Options{Device: "cpu", EveryFrame: true}, nil, path)
	s.until("it plays", func() bool { return ask(s, shownIndex) >= 0 })
	s.send(Key(" "))
	s.until("it has stepped to the third frame", func() bool {
		at := ask(s, func(a *app) int {
			if len(a.jobs) == 0 && shownIndex(a) != 2 {
				a.step(1)
			}
			return shownIndex(a)
		})
		return at == 2
	})
	s.shows("the third frame", want[2])
	s.send(Key("left"))
	s.shows("the second frame", want[1])
}

func TestStrengthIsSetByFlagAndKeys(t *testing.T) {
	m := model.Random(7, 1, "")
	m.Layers[0].Strength = slices.Repeat([]float32{1.0 / 128}, model.Channels)
	file, small := must(m.Marshal()), noise(6, 12, 8, true)
	at := func(strength int) *image.NRGBA {
		u := must(rr.New(t.Context(), rr.Options{ModelData: file, Strength: &strength, Device: "cpu"}))
		defer u.Close()
		large := must(u.Upscale(t.Context(), small))
		return crop(large, large.Bounds())
	}
	if distance(at(85), at(100)) == 0 {
		t.Fatal("the strength changes nothing")
	}
	s := start(t, Options{Model: "fast", Strength: new(85), Device: "cpu"}, func(s *session) {
		s.app.readModel = func(string) ([]byte, error) { return file, nil }
	}, saved(t.TempDir(), "a.png", small))
	s.shows("strength 85", at(85))
	s.send(Key("."), Key("."))
	s.shows("strength 100", at(100))
}
