//go:build cgo && linux

package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	xdraw "golang.org/x/image/draw"

	"twofold/internal/app/cli"
	"twofold/internal/dev/scene"
	"twofold/internal/media/imagefile"
	"twofold/internal/network/model"
)

// workspace enters a folder with a small model and two pictures in pictures/.
func workspace(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("model", must(model.Random(1, 1, "").Marshal()), 0o600))
	must(0, os.Mkdir("pictures", 0o700))
	must(0, imagefile.Save("pictures/a.png", scene.Render(48, 32, 0)))
	must(0, imagefile.Save("pictures/b.jpg", scene.Render(48, 32, 5*time.Second)))
}

// upscale runs the other command, on the CPU.
func upscale(t *testing.T, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	if cli.Run(t.Context(), append(args, "-g", "cpu", "-n", "model"), nil, &out, &out) != 0 {
		t.Fatalf("upscale %v: %s", args, &out)
	}
	return out.String()
}

func upscaled(t *testing.T, args ...string) image.Image {
	out := filepath.Join(t.TempDir(), "out.png")
	upscale(t, append(args, out)...)
	return must(imagefile.Load(out))
}

func TestTheWindowShowsUpscalesBytes(t *testing.T) {
	workspace(t)
	d := newDesktop(t)
	d.launch(nil, "-g", "0", "--kernel", "portable", "-n", "model", "--window", "400x300", "pictures")
	first, second := upscaled(t, "pictures/a.png"), upscaled(t, "pictures/b.jpg")
	centred := func(window image.Point) image.Point { return window.Sub(first.Bounds().Max).Div(2) }
	at := centred(image.Pt(400, 300))

	id := d.window("a.png .1 of 2.")
	d.xdotool("mousemove 2 200 windowfocus --sync " + id + " key i")
	d.shows("the first picture", first, at)
	d.xdotool("key h")
	d.until("the keys cover it", func() bool { return !d.has(first, at) })
	d.xdotool("key Escape Right")
	d.shows("the second picture", second, at)
	d.xdotool("key Left t")
	photo := upscaled(t, "--source", "photo", "pictures/a.png")
	d.shows("another hint", photo, at)

	nearest, small := image.NewNRGBA(first.Bounds()), must(imagefile.Load("pictures/a.png"))
	xdraw.NearestNeighbor.Scale(nearest, nearest.Rect, small, small.Bounds(), draw.Src, nil)
	d.xdotool("key c mousemove 390 150")
	d.shows("nearest, left of the pointer", nearest, at)
	d.xdotool("mousemove 20 150 mousedown 1 mousemove 40 140 mouseup 1")
	at = at.Add(image.Pt(20, -10))
	d.shows("the dragged picture", photo, at)

	doubled := image.NewNRGBA(image.Rectangle{Max: first.Bounds().Max.Mul(2)})
	xdraw.NearestNeighbor.Scale(doubled, doubled.Rect, photo, photo.Bounds(), draw.Src, nil)
	d.xdotool("mousemove 170 130 click --repeat 4 --delay 10 4 mousemove 2 200")
	d.shows("a zoom about the pointer", doubled, at.Mul(2).Sub(image.Pt(170, 130)))

	d.xdotool("key 0 1 windowsize " + id + " 500 380")
	at = centred(image.Pt(500, 380))
	d.shows("1:1 in a resized window", photo, at)
	d.xdotool("windowunmap --sync " + id + " key --window " + id + " t")
	d.xdotool("windowmap --sync " + id + " windowfocus --sync " + id + " key f")
	d.shows("the full screen", upscaled(t, "--source", "render", "pictures/a.png"), centred(screenSize))

	d.xdotool("key s r q")
	if status := d.exit(); status != 0 {
		t.Fatalf("exit %d: %s", status, d.said())
	}
	saved, want := must(imagefile.Load("twofold-001.png")), upscaled(t, "--source", "render", "pictures/a.png")
	if !bytes.Equal(pixelsOf(saved, saved.Bounds()), pixelsOf(want, want.Bounds())) {
		t.Error("the saved frame differs from upscale's")
	}
	if report := upscale(t, "--replay", "twofold-002.rec"); !strings.Contains(report, "frames: 1") {
		t.Error(report)
	}
}

func TestAPipeAndASignal(t *testing.T) {
	workspace(t)
	d := newDesktop(t)
	picture := must(os.ReadFile("pictures/a.png"))
	d.launch(picture, "-g", "cpu", "-n", "model", "--window", "640x480", "--compare", "nothing", "-")
	d.xdotool("windowfocus --sync " + d.window("standard input") + " key i")
	d.shows("the piped picture", upscaled(t, "pictures/a.png"), image.Pt(272, 208))
	must(0, d.viewer.Process.Signal(syscall.SIGTERM))
	if status := d.exit(); status != 0 {
		t.Errorf("exit %d: %s", status, d.said())
	}
}

// The clip is an hour long, and its second half is white.
func TestAClickOnTheBarSeeks(t *testing.T) {
	workspace(t)
	clip := []byte("YUV4MPEG2 W8 H8 F1:1 C444 XCOLORRANGE=FULL\n")
	for second := range 3600 {
		luma := bytes.Repeat([]byte{byte(second / 1800 * 255)}, 64)
		clip = append(clip, slices.Concat([]byte("FRAME\n"), luma, bytes.Repeat([]byte{128}, 128))...)
	}
	must(0, os.WriteFile("clip.y4m", clip, 0o600))
	flat := func(c color.Color) image.Image {
		img := image.NewNRGBA(image.Rect(0, 0, 4, 4))
		draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
		return img
	}
	d := newDesktop(t)
	d.launch(nil, "-g", "cpu", "-n", "model", "--window", "640x480", "--compare", "nothing", "clip.y4m")
	d.xdotool("windowfocus --sync " + d.window("clip.y4m"))
	middle := image.Pt(322, 238)
	d.shows("the start", flat(color.Black), middle)
	d.xdotool("mousemove 450 455 click 1")
	d.shows("the second half", flat(color.White), middle)
	d.xdotool("key Home")
	d.shows("the start again", flat(color.Black), middle)
	d.xdotool("key q")
	if status := d.exit(); status != 0 {
		t.Errorf("exit %d: %s", status, d.said())
	}
}

func TestItSaysWhyItCannotStart(t *testing.T) {
	workspace(t)
	display := newDesktop(t).display
	for _, c := range []struct {
		display, args string
		status        int
		message       string
	}{
		{"", "--help", 0, "--compare"},
		{"", "pictures", 1, "there is no display"},
		{"", "--window 5x", 2, "give WxH"},
		{"", "--strength 101", 2, "give 0 to 100"},
		{"", "--sauce photo", 2, "unknown flag"},
		{display, "-g cpu absent.png", 1, "absent.png: no such file"},
		{display, "-g cpu model", 1, "model: not a picture, a video or a recording"},
		{display, "--compare lanczos pictures", 1, `"lanczos" is not one of`},
		{display, "-g 99 pictures", 1, `device "99"`},
	} {
		cmd := viewerCommand(t, c.display, strings.Fields(c.args)...)
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != c.status || !strings.Contains(string(out), c.message) {
			t.Errorf("%s: %v: %s", c.args, cmd.ProcessState, out)
		}
	}
}
