//go:build cgo

package viewer

import (
	"bytes"
	"image"
	"image/draw"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	xdraw "golang.org/x/image/draw"

	"twofold/internal/app/viewer/media"
	"twofold/internal/media/imagefile"
	"twofold/internal/vulkan/vk"
	"twofold/replay"
	"twofold/rr"
	"twofold/rr/weights"
)

func distance(a, b *image.NRGBA) (most int) {
	for i := range a.Pix {
		most = max(most, int(a.Pix[i])-int(b.Pix[i]), int(b.Pix[i])-int(a.Pix[i]))
	}
	return most
}

func TestPicturesShowTheLibrarysBytes(t *testing.T) {
	folder := t.TempDir()
	colour, tiled := noise(1, 20, 14, true), noise(2, 300, 9, true)
	grey, deep := image.NewGray(colour.Rect), image.NewNRGBA64(colour.Rect)
	draw.Draw(grey, grey.Rect, colour, image.Point{}, draw.Src)
	draw.Draw(deep, deep.Rect, noise(3, 20, 14, true), image.Point{}, draw.Src)
	for name, img := range map[string]image.Image{"1.png": tiled, "2.png": colour, "3.png": grey, "10.png": deep} {
		saved(folder, name, img)
	}
	must(0, os.WriteFile(filepath.Join(folder, "Thumbs.db"), []byte("no picture"), 0o600))
	s := start(t, Options{}, nil, folder)
	s.send(Resized{image.Pt(640, 200), 1})
	s.shows("a wide picture", upscaled(t, "default", rr.SourceAuto, tiled))

	var compiles atomic.Int32
	count := func(call string) vk.Result {
		if call == "vkCreateComputePipelines" {
			compiles.Add(1)
		}
		return vk.Success
	}
	s.fail.Store(&count)
	s.send(Key("right"))
	s.shows("the next file", upscaled(t, "default", rr.SourceAuto, colour))
	s.send(Key("m"))
	s.shows("the next model", upscaled(t, "best", rr.SourceAuto, colour))
	s.send(Key("t"))
	s.shows("the next hint", upscaled(t, "best", rr.SourcePhoto, colour))
	s.send(Key("a"), Key("down"))
	s.shows("grey", upscaled(t, "default", rr.SourcePhoto, grey))
	if title := s.window.title.Load(); compiles.Load() != 0 || title != "3.png (3 of 4) – Twofold" {
		t.Errorf("%d compiles for a new size, and the title %q", compiles.Load(), title)
	}
	s.send(Key("right"))
	want := upscaled(t, "default", rr.SourcePhoto, deep)
	s.until("it shows 16 bits, rounded", func() bool { return distance(s.centre(want.Rect.Max), want) <= 1 })
}

func TestTheLeftOfTheSplit(t *testing.T) {
	img := noise(1, 20, 14, true)
	s := start(t, Options{Compare: compareBicubic}, nil, saved(t.TempDir(), "in.png", img))
	ours := upscaled(t, "default", rr.SourceAuto, img)
	s.send(Moved{To: image.Pt(0, 0)})
	s.shows("ours", ours)

	s.send(Moved{To: image.Pt(windowSize.X-1, 0)})
	// The peer clamps to alpha and treats edges in its own way.
	bicubic, inner := image.NewNRGBA(ours.Rect), ours.Rect.Inset(4)
	xdraw.CatmullRom.Scale(bicubic, bicubic.Rect, img, img.Rect, draw.Src, nil)
	s.until("it shows bicubic", func() bool { return distance(s.centre(inner.Size()), crop(bicubic, inner)) <= 1 })
	nearest := image.NewNRGBA(ours.Rect)
	xdraw.NearestNeighbor.Scale(nearest, nearest.Rect, img, img.Rect, draw.Src, nil)
	s.send(Key("c"))
	s.shows("nearest", nearest)
	s.send(Key("c"))
	rival := upscaled(t, "fast", rr.SourceAuto, img)
	s.shows("another model", rival)

	s.send(Moved{To: windowSize.Div(2)})
	left, right := image.Rect(0, 0, 18, 28), image.Rect(20, 0, 40, 28) // the line takes two columns
	s.until("it shows half of each", func() bool {
		got := s.centre(ours.Rect.Max)
		return distance(crop(got, left), crop(rival, left)) == 0 && distance(crop(got, right), crop(ours, right)) == 0
	})
	for range weights.Names() { // past the other models
		s.send(Key("c"))
	}
	if compare := ask(s, func(a *app) string { return a.compare }); compare != compareNothing {
		t.Fatalf("after the models comes %q", compare)
	}
	s.shows("ours alone", ours)

	doubled := image.NewNRGBA(image.Rect(0, 0, 80, 56))
	xdraw.NearestNeighbor.Scale(doubled, doubled.Rect, ours, ours.Rect, draw.Src, nil)
	s.send(Scrolled(4))
	s.shows("sharp squares", doubled)
}

func TestSavingAndRecording(t *testing.T) {
	folder, translucent := t.TempDir(), noise(4, 9, 7, false)
	taken := saved(folder, "twofold-001.png", translucent)
	s := start(t, Options{SaveTo: folder, Device: "cpu"}, nil, taken)
	s.until("a picture is up", func() bool { return ask(s, func(a *app) bool { return a.shown != nil }) })
	opaque := noise(5, 8, 6, true)
	s.send(Key("s"), Key("r"), Dropped{saved(t.TempDir(), "other.png", opaque)})
	s.shows("the dropped file", upscaled(t, "default", rr.SourceAuto, opaque))
	must(0, s.quit()) // which ends the recording

	large := must(upscaler(t, "default", 0).Upscale(t.Context(), translucent))
	for name, want := range map[string]image.Image{"twofold-001.png": translucent, "twofold-002.png": large} {
		got, _ := must(imagefile.Load(filepath.Join(folder, name))).(*image.NRGBA)
		if !bytes.Equal(got.Pix, want.(*image.NRGBA).Pix) {
			t.Errorf("%s has other bytes", name)
		}
	}
	recording := filepath.Join(folder, "twofold-003.rec")
	report, err := replay.Verify(t.Context(), bytes.NewReader(must(os.ReadFile(recording))), rr.Options{Device: "cpu"})
	if err != nil || report.Frames != 2 {
		t.Errorf("the recording has %d frames: %v", report.Frames, err)
	}

	// The built-in models are others now, so these bytes can only come from the recording's own.
	again := start(t, Options{SaveTo: filepath.Join(folder, "absent")}, func(s *session) {
		s.app.readModel = func(string) ([]byte, error) { return tinyModel("best") }
	}, recording)
	again.shows("the recording", upscaled(t, "default", rr.SourceAuto, opaque))
	again.send(Key("s"))
	if again.says("absent"); again.quit() == nil {
		t.Error("a frame that could not be saved left a clean exit")
	}
}

func TestBadFiles(t *testing.T) {
	folder, img := t.TempDir(), noise(1, 20, 14, true)
	good, cut := saved(folder, "good.png", img), filepath.Join(folder, "cut.png")
	must(0, os.WriteFile(cut, must(os.ReadFile(good))[:200], 0o600))
	late, pipe := io.Pipe()
	s := start(t, Options{Device: "cpu", Stdin: late}, nil, media.Stdin)
	want := upscaled(t, "default", rr.SourceAuto, img)
	s.send(Dropped{folder + "/early.png"}) // before the first picture has come
	s.says("early.png: ")
	must(pipe.Write(must(os.ReadFile(good))))
	must(0, pipe.Close())
	for _, bad := range []string{cut, filepath.Join(folder, "absent.png"), t.TempDir()} {
		s.send(Dropped{bad})
		s.says(bad + ": ")
		s.screen.Store(nil)
		s.send(Resized{windowSize, 1})
		s.shows("the old picture", want)
	}
	alone := start(t, Options{Device: "cpu"}, nil, cut)
	if <-alone.ended; alone.result == nil || !strings.HasPrefix(alone.result.Error(), cut+": ") {
		t.Errorf("a bad file alone gave %v", alone.result)
	}
}

func TestItSurvivesItsWindowAndItsDevice(t *testing.T) {
	img := noise(1, 20, 14, true)
	s := start(t, Options{}, nil, saved(t.TempDir(), "in.png", img))
	want := upscaled(t, "default", rr.SourceAuto, img)
	s.shows("the picture", want)
	s.send(Resized{image.Point{}, 1})
	s.refusals <- vk.OutOfDate
	s.refusals <- vk.ErrHidden
	s.send(Resized{image.Pt(120, 100), 2})
	s.until("it is drawn at the new size", func() bool { return s.screen.Load().Rect.Dx() == 120 })
	s.shows("the picture", want)

	// A compile that does not end: the kernel's, on a new device after a loss. Only the canvas's two get through.
	var compiles atomic.Int32
	var lost atomic.Bool
	release := make(chan struct{})
	fail := func(call string) vk.Result {
		if call == "vkQueueSubmit" && !lost.Swap(true) {
			return vk.DeviceLost
		}
		if call == "vkCreateComputePipelines" && compiles.Add(1) > 2 {
			select {
			case <-release:
			case <-t.Context().Done():
			}
		}
		return vk.Success
	}
	s.fail.Store(&fail)
	s.send(Key("t"))
	s.says("VK_ERROR_DEVICE_LOST") // met by the draw or by the frame, whichever submits first
	s.says("; trying again in smaller steps")
	s.until("a compile is under way", func() bool { return compiles.Load() > 2 })
	s.send(Resized{windowSize, 1})
	s.until("it is drawn during the compile", func() bool { return s.screen.Load().Rect.Max == windowSize })
	close(release)
	s.shows("the picture again", upscaled(t, "default", rr.SourcePhoto, img))
}
