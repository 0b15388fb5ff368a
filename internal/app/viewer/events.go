package viewer

import (
	"image"

	"twofold/internal/vulkan/vk"
)

// Window is what the viewer needs of a windowing system.
type Window interface {
	// Events must begin with a Resized.
	Events() <-chan Event
	// Shows reports whether a device can draw in the window, and Swapchain lets it.
	Shows(vk.Adapter) bool
	Swapchain(vk.Device) vk.Swapchain
	SetTitle(string)
	ToggleFullScreen()
	// Hide is called at the end, which may have to wait for a compile or a file.
	Hide()
}

// Event is one of the types below. Positions and sizes are in the screen's real pixels.
type Event interface{ apply(*app) }

// Resized gives the window's size, zero while it is minimised, and its pixels a point. It also asks for a redraw.
type Resized struct {
	Size  image.Point
	Scale float64
}

// Moved gives the pointer's position.
type Moved struct {
	To       image.Point
	Dragging bool
}

// Pressed says that the button has gone down, where the pointer last moved to.
type Pressed struct{}

// Scrolled gives the steps of the wheel; positive is away from the user.
type Scrolled float64

// Dropped gives the paths dropped on the window.
type Dropped []string

// Key is a character in lower case, or "left", "right", "up", "down", "home" or "escape".
type Key string

func (e Resized) apply(a *app) {
	a.size = e.Size
	a.view.SetWindow(e.Size)
	a.hud.resize(e.Size, e.Scale)
}

func (e Moved) apply(a *app) {
	from := a.pointer
	a.pointer = e.To
	switch {
	case e.Dragging && a.scrubbing:
		a.scrub()
	case e.Dragging:
		a.view.Pan(e.To.Sub(from))
	case a.size.X > 1:
		a.view.SetSplit(float64(e.To.X) / float64(a.size.X))
	}
}

func (Pressed) apply(a *app) {
	a.scrubbing = a.pointer.In(a.hud.barPlace)
	if a.scrubbing {
		a.scrub()
	}
}

func (e Scrolled) apply(a *app) { a.view.Wheel(float64(e), a.pointer) }

func (e Dropped) apply(a *app) { a.openNames(e) }

func (e Key) apply(a *app) {
	for _, b := range bindings {
		if act := b.keys[e]; act != nil {
			act(a)
		}
	}
}
