//go:build cgo

package window

import (
	"image"
	"unicode"

	"github.com/go-gl/glfw/v3.3/glfw"

	"twofold/internal/app/viewer"
)

// namedKeys are the keys that type no character. The others are known by their character, whatever the layout.
var namedKeys = map[glfw.Key]viewer.Key{
	glfw.KeyLeft: "left", glfw.KeyRight: "right", glfw.KeyUp: "up", glfw.KeyDown: "down",
	glfw.KeyPageUp: "up", glfw.KeyPageDown: "down", glfw.KeyHome: "home",
	glfw.KeyEscape: "escape", glfw.KeyF11: "f",
}

// listen turns GLFW's callbacks into the viewer's events.
func (w *window) listen() {
	n := w.native
	n.SetFramebufferSizeCallback(func(*glfw.Window, int, int) { w.resized() })
	n.SetContentScaleCallback(func(*glfw.Window, float32, float32) { w.resized() })
	n.SetIconifyCallback(func(*glfw.Window, bool) { w.resized() })
	n.SetRefreshCallback(func(*glfw.Window) { w.resized() })
	n.SetCursorPosCallback(func(_ *glfw.Window, x, y float64) {
		// On some systems the pointer moves in points and not in pixels.
		pixels, _ := n.GetFramebufferSize()
		points, _ := n.GetSize()
		scale := float64(pixels) / float64(max(points, 1))
		dragging := n.GetMouseButton(glfw.MouseButtonLeft) == glfw.Press
		w.send(viewer.Moved{To: image.Pt(int(x*scale), int(y*scale)), Dragging: dragging})
	})
	n.SetMouseButtonCallback(func(_ *glfw.Window, button glfw.MouseButton, action glfw.Action, _ glfw.ModifierKey) {
		if button == glfw.MouseButtonLeft && action == glfw.Press {
			w.send(viewer.Pressed{})
		}
	})
	n.SetScrollCallback(func(_ *glfw.Window, _, steps float64) { w.send(viewer.Scrolled(steps)) })
	n.SetDropCallback(func(_ *glfw.Window, paths []string) { w.send(viewer.Dropped(paths)) })
	n.SetCharCallback(func(_ *glfw.Window, char rune) { w.send(viewer.Key(unicode.ToLower(char))) })
	n.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, _ int, action glfw.Action, _ glfw.ModifierKey) {
		if name, ok := namedKeys[key]; ok && action != glfw.Release {
			w.send(name)
		}
	})
	w.resized()
}

func (w *window) resized() {
	size := image.Pt(w.native.GetFramebufferSize())
	if w.native.GetAttrib(glfw.Iconified) == glfw.True {
		size = image.Point{}
	}
	scale, _ := w.native.GetContentScale()
	w.send(viewer.Resized{Size: size, Scale: float64(scale)})
}

func (w *window) send(event viewer.Event) {
	select {
	case w.events <- event:
	case <-w.finished:
	}
}
