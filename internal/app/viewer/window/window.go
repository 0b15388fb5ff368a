//go:build cgo

// Package window puts the viewer in a GLFW window. Nothing else imports GLFW, so the rest builds and runs without a
// windowing system.
package window

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"

	"github.com/go-gl/glfw/v3.3/glfw"

	"twofold/internal/app/viewer"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/vk"
)

// GLFW must be called from the process's first thread.
func init() { runtime.LockOSThread() }

var errNoDisplay = errors.New("cannot open a window: there is no display (is DISPLAY set?)")

type window struct {
	native   *glfw.Window
	events   chan viewer.Event
	requests chan func() // for the first thread
	finished chan struct{}
	restore  image.Rectangle // where the window was before it filled the screen
}

// Run opens a window and runs the viewer in it until either ends. A size of zero takes most of the screen. It must be
// called from the main goroutine, which does nothing but pump events, so that no slow frame can freeze the window.
func Run(ctx context.Context, size image.Point, options viewer.Options) error {
	w := &window{events: make(chan viewer.Event, 4096), requests: make(chan func(), 16), finished: make(chan struct{})}
	if err := w.open(size); err != nil {
		return err
	}
	defer glfw.Terminate()
	if !glfw.VulkanSupported() {
		return errors.New("the viewer needs a Vulkan driver; on a machine without a GPU, Mesa's lavapipe will do")
	}
	driver, err := program.Load(program.Options{
		Options: vk.Options{Extensions: w.native.GetRequiredInstanceExtensions(), Surface: w.createSurface},
	})
	if err != nil {
		return err
	}
	defer driver.Close()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w.native.SetCloseCallback(func(*glfw.Window) { cancel() })
	w.listen()
	result := make(chan error, 1)
	go func() {
		err := viewer.Run(ctx, driver, w, options)
		close(w.finished)
		glfw.PostEmptyEvent()
		result <- err
	}()
	w.pump()
	return <-result
}

func (w *window) open(size image.Point) (err error) {
	// Without a display Init only logs, and it is the next call that panics.
	defer func() {
		if recover() != nil {
			err = errNoDisplay
		}
	}()
	if err := glfw.Init(); err != nil {
		return fmt.Errorf("%w: %w", errNoDisplay, err)
	}
	glfw.WindowHint(glfw.ClientAPI, glfw.NoAPI)
	glfw.WindowHint(glfw.AutoIconify, glfw.False)
	if size == (image.Point{}) {
		size = image.Pt(1280, 720)
		if monitor := glfw.GetPrimaryMonitor(); monitor != nil {
			_, _, width, height := monitor.GetWorkarea()
			size = image.Pt(width, height).Mul(5).Div(6)
		}
	}
	w.native, err = glfw.CreateWindow(size.X, size.Y, "Twofold", nil, nil)
	return err
}

func (w *window) pump() {
	for {
		select {
		case <-w.finished:
			return
		case request := <-w.requests:
			request()
		default:
			glfw.WaitEvents()
		}
	}
}

func (w *window) request(do func()) {
	w.requests <- do
	glfw.PostEmptyEvent()
}

func (w *window) Events() <-chan viewer.Event { return w.events }

func (w *window) Shows(device vk.Adapter) bool { return device.Presents }

func (w *window) Swapchain(device vk.Device) vk.Swapchain { return device.NewSwapchain() }

func (w *window) SetTitle(title string) { w.request(func() { w.native.SetTitle(title) }) }

func (w *window) Hide() { w.request(w.native.Hide) }

func (w *window) ToggleFullScreen() {
	w.request(func() {
		if w.native.GetMonitor() != nil {
			w.native.SetMonitor(nil, w.restore.Min.X, w.restore.Min.Y, w.restore.Dx(), w.restore.Dy(), 0)
			return
		}
		w.restore = image.Rectangle{Max: image.Pt(w.native.GetSize())}.Add(image.Pt(w.native.GetPos()))
		if monitor := monitorUnder(w.restore.Min.Add(w.restore.Max).Div(2)); monitor != nil {
			mode := monitor.GetVideoMode()
			w.native.SetMonitor(monitor, 0, 0, mode.Width, mode.Height, mode.RefreshRate)
		}
	})
}

func monitorUnder(point image.Point) *glfw.Monitor {
	for _, monitor := range glfw.GetMonitors() {
		mode := monitor.GetVideoMode()
		if point.Sub(image.Pt(monitor.GetPos())).In(image.Rect(0, 0, mode.Width, mode.Height)) {
			return monitor
		}
	}
	return glfw.GetPrimaryMonitor()
}
