//go:build cgo

package viewer

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"io"
	"testing"
	"time"

	"twofold/internal/app/viewer/media"
	"twofold/internal/pixels/frame"
	"twofold/rr"
)

func clipFrame(i int) *image.NRGBA { return noise(byte(i%5), 12, 8, true) }

// clip plays without end, in place of any name.
func clip(interval time.Duration) func(*session) {
	return func(s *session) {
		s.app.play = func(_ context.Context, _ string, _ io.Reader, emit func(media.Frame) error) (err error) {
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
	if got := ask(s, (*app).status); got.Headline != "Paused" || got.Aside != fmt.Sprint("frame ", at+1) || len(got.Stages) != 3 {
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
		y4m := fmt.Sprintf("YUV4MPEG2 %s F25:1\nFRAME\n%s%s%s", c.header, bytes.Repeat(c.y, c.luma), bytes.Repeat(c.cb, c.chroma), bytes.Repeat(c.cr, c.chroma))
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
		s := start(t, Options{Stdin: bytes.NewBufferString(y4m), Device: device, Compare: compareBicubic}, nil, media.Stdin)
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
