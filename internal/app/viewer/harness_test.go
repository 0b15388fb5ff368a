//go:build cgo

package viewer

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"twofold/internal/app/viewer/media"
	"twofold/internal/media/imagefile"
	"twofold/internal/network/model"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/vk"
	"twofold/rr"
	"twofold/rr/weights"
)

// patience is only ever used up by a failing test.
const patience = 3 * time.Minute

// tinyModel stands in for a built-in model.
func tinyModel(name string) ([]byte, error) {
	return model.Random(uint64(slices.Index(weights.Names(), name)+1), 1, "").Marshal()
}

func noise(seed byte, width, height int, opaque bool) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(img.Pix)
	for i := 3; opaque && i < len(img.Pix); i += 4 {
		img.Pix[i] = 255
	}
	return img
}

func saved(folder, name string, img image.Image) string {
	path := filepath.Join(folder, name)
	must(0, imagefile.Save(path, img))
	return path
}

func upscaler(t *testing.T, name string, source rr.Source) *rr.Upscaler {
	u := must(rr.New(t.Context(), rr.Options{ModelData: must(tinyModel(name)), Source: source, Device: "cpu"}))
	t.Cleanup(u.Close)
	return u
}

// upscaled is what the library makes of a picture.
func upscaled(t *testing.T, name string, source rr.Source, img image.Image) *image.NRGBA {
	large := must(upscaler(t, name, source).Upscale(t.Context(), img))
	return crop(large, large.Bounds())
}

func crop(img image.Image, r image.Rectangle) *image.NRGBA {
	out := image.NewNRGBA(image.Rectangle{Max: r.Size()})
	draw.Draw(out, out.Rect, img, r.Min, draw.Src)
	return out
}

// session is a viewer on lavapipe under validation, with the overlay hidden and a window that is read back.
type session struct {
	*testing.T
	app    *app
	window *fakeWindow
	ended  chan struct{}
	result error

	screen   atomic.Pointer[image.NRGBA]
	refusals chan error                                  // for the next presents
	fail     atomic.Pointer[func(call string) vk.Result] // see vk.Options

	mu       sync.Mutex
	messages []string
}

// windowSize leaves room for messages below a picture in the centre.
var windowSize = image.Pt(300, 260)

func start(t *testing.T, o Options, prepare func(*session), names ...string) *session {
	t.Helper()
	s := &session{T: t, ended: make(chan struct{}), refusals: make(chan error, 4)}
	fail := func(call string) vk.Result {
		if fail := s.fail.Load(); fail != nil {
			return (*fail)(call)
		}
		return vk.Success
	}
	validate := func(message string) { t.Error(message) }
	driver := must(program.Load(program.Options{Options: vk.Options{Validate: validate, Fail: fail}}))
	s.window = newFakeWindow(windowSize, s.present)
	o.Playlist, o.Notify = must(media.NewPlaylist(names...)), s.note
	if o.Device == "" {
		o.Device, o.Kernel = "0", "portable-f32"
	}
	if o.Compare == "" {
		o.Compare = compareNothing
	}
	s.app = newApp(t.Context(), driver, s.window, o)
	s.app.readModel, s.app.hud.hidden = tinyModel, true
	if prepare != nil {
		prepare(s)
	}
	go func() {
		s.result = s.app.run()
		close(s.ended)
	}()
	t.Cleanup(func() {
		<-s.ended
		if driver.Close(); driver.Objects() != 0 {
			t.Errorf("%d objects leaked", driver.Objects())
		}
	})
	return s
}

func (s *session) present(device vk.Device, pixels vk.Buffer, size image.Point) error {
	select {
	case err := <-s.refusals:
		return err
	default:
	}
	read, err := vk.Read(context.Background(), device, pixels, 0, 4*size.X*size.Y)
	if err == nil {
		s.screen.Store(&image.NRGBA{Pix: read, Stride: 4 * size.X, Rect: image.Rectangle{Max: size}})
	}
	return err
}

func (s *session) note(message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.messages = append(s.messages, message)
}

func (s *session) send(events ...Event) {
	for _, e := range events {
		s.window.events <- e
	}
}

func (s *session) over() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

func (s *session) until(what string, met func() bool) {
	s.Helper()
	for deadline := time.Now().Add(patience); !met(); time.Sleep(5 * time.Millisecond) {
		if s.over() && !met() {
			s.Fatalf("the viewer ended with %v before: %s", s.result, what)
		}
		if time.Now().After(deadline) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.Fatalf("never: %s; it said %q", what, s.messages)
		}
	}
}

// centre returns the middle of the screen.
func (s *session) centre(size image.Point) *image.NRGBA {
	screen := s.screen.Load()
	if screen == nil {
		return image.NewNRGBA(image.Rectangle{Max: size})
	}
	return crop(screen, image.Rectangle{Max: size}.Add(screen.Rect.Max.Sub(size).Div(2)))
}

func (s *session) shows(what string, want *image.NRGBA) {
	s.Helper()
	s.until("it shows "+what, func() bool { return bytes.Equal(s.centre(want.Rect.Max).Pix, want.Pix) })
}

func (s *session) says(text string) {
	s.Helper()
	s.until("it says "+text, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.ContainsFunc(s.messages, func(message string) bool { return strings.Contains(message, text) })
	})
}

// probe is an event that looks at the viewer's state, after the events before it.
type probe func(*app)

func (p probe) apply(a *app) { p(a) }

func ask[T any](s *session, question func(*app) T) (answer T) {
	answers := make(chan T, 1)
	s.send(probe(func(a *app) { answers <- question(a) }))
	select {
	case answer = <-answers:
	case <-s.ended:
	}
	return answer
}

func (s *session) quit() error {
	s.send(Key("q"))
	<-s.ended
	return s.result
}
