//go:build cgo

package viewer

import (
	"context"
	"image"
	"sync/atomic"
	"testing"

	"twofold/internal/dev/testenv"
	"twofold/internal/vulkan/vk"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fakeWindow is a window and its swapchain without a display.
type fakeWindow struct {
	events  chan Event
	present func(device vk.Device, pixels vk.Buffer, size image.Point) error
	title   atomic.Value
	device  vk.Device
	size    image.Point
}

func newFakeWindow(size image.Point, present func(vk.Device, vk.Buffer, image.Point) error) *fakeWindow {
	w := &fakeWindow{events: make(chan Event, 64), present: present}
	w.events <- Resized{size, 1}
	return w
}

func (w *fakeWindow) Events() <-chan Event  { return w.events }
func (w *fakeWindow) Shows(vk.Adapter) bool { return true }
func (w *fakeWindow) SetTitle(title string) { w.title.Store(title) }
func (w *fakeWindow) ToggleFullScreen()     {}
func (w *fakeWindow) Hide()                 {}
func (w *fakeWindow) Close()                {}

func (w *fakeWindow) Swapchain(device vk.Device) vk.Swapchain {
	w.device = device
	return w
}

func (w *fakeWindow) Resize(want image.Point) (image.Point, bool, error) {
	w.size = want
	return want, false, nil
}

func (w *fakeWindow) Present(_ context.Context, pixels vk.Buffer) error {
	return w.present(w.device, pixels, w.size)
}

func TestMain(m *testing.M) { testenv.Main(m) }
