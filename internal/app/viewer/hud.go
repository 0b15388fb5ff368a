package viewer

import (
	"image"
	"time"

	"twofold/internal/app/viewer/canvas"
	"twofold/internal/app/viewer/overlay"
)

// The figures change no faster than they can be read, and a failure stays up for longer than a notice.
const (
	statusEvery = 250 * time.Millisecond
	noticeFor   = 3 * time.Second
	failureFor  = 8 * time.Second
)

// hud lays the panels out, and repaints each only when it has changed.
type hud struct {
	hidden, helping bool
	outdated        bool // the status may have changed since it was painted

	painter *overlay.Painter
	size    image.Point

	status, help, message *image.RGBA
	bar                   *image.RGBA     // is repainted with the status
	barPlace              image.Rectangle // empty while none is shown
	labels                map[string]*image.RGBA
	statusUntil           time.Time

	text      string
	failure   bool
	textUntil time.Time
}

func (h *hud) resize(size image.Point, scale float64) {
	h.size = size
	h.message, h.bar = nil, nil
	scale = min(max(scale, 1), 4)
	if h.painter == nil || h.painter.Scale != scale {
		h.painter, h.labels = overlay.NewPainter(scale), map[string]*image.RGBA{}
		h.status, h.help = nil, nil
	}
}

func (h *hud) say(text string) { h.setMessage(text, false, noticeFor) }

func (h *hud) complain(err error) { h.setMessage(err.Error(), true, failureFor) }

func (h *hud) setMessage(text string, failure bool, stays time.Duration) {
	h.text, h.failure = text, failure
	h.textUntil = time.Now().Add(stays)
	h.message = nil
}

// idleFor returns how long the panels can stay as they are.
func (h *hud) idleFor(now time.Time) time.Duration {
	idle := time.Hour
	if h.text != "" && h.message == nil {
		return 0
	}
	if h.outdated && !h.hidden {
		idle = h.statusUntil.Sub(now)
	}
	if h.text != "" {
		idle = min(idle, h.textUntil.Sub(now))
	}
	return idle
}

// sides names what is left and right of the split, unless left is empty.
type sides struct {
	split       int
	left, right string
}

// panels lays out the overlay. The bar, the labels and the message stack up from the bottom.
func (h *hud) panels(now time.Time, status func() overlay.Status, timeline overlay.Timeline, s sides) []canvas.Panel {
	var panels []canvas.Panel
	put := func(panel *image.RGBA, x, y int) {
		panels = append(panels, canvas.Panel{Image: panel, At: image.Pt(x, y)})
	}
	margin := h.painter.Pixels(12)
	bottom := h.size.Y - margin
	if !h.hidden {
		if h.status == nil || h.outdated && !now.Before(h.statusUntil) {
			h.status, h.bar = h.painter.Status(status()), nil
			h.statusUntil, h.outdated = now.Add(statusEvery), false
		}
		put(h.status, margin, margin)
	}
	h.barPlace = image.Rectangle{}
	if !h.hidden && timeline.Length > 0 {
		if h.bar == nil {
			h.bar = h.painter.Bar(timeline, h.size.X-2*margin)
		}
		h.barPlace = h.bar.Rect.Add(image.Pt(margin, bottom-h.bar.Rect.Dy()))
		put(h.bar, h.barPlace.Min.X, h.barPlace.Min.Y)
		bottom = h.barPlace.Min.Y - margin
	}
	if !h.hidden && s.left != "" {
		left, right := h.label(s.left), h.label(s.right)
		put(left, s.split-margin-left.Rect.Dx(), bottom-left.Rect.Dy())
		put(right, s.split+margin, bottom-right.Rect.Dy())
		bottom -= left.Rect.Dy() + margin
	}
	if h.helping {
		if h.help == nil {
			h.help = h.painter.Help(helpRows())
		}
		at := h.size.Sub(h.help.Rect.Max).Div(2)
		put(h.help, max(at.X, 0), max(at.Y, 0))
	}
	if !now.Before(h.textUntil) {
		h.text = ""
		return panels
	}
	if h.message == nil {
		h.message = h.painter.Message(h.text, h.failure, h.size.X-2*margin)
	}
	put(h.message, (h.size.X-h.message.Rect.Dx())/2, bottom-h.message.Rect.Dy())
	return panels
}

// shareOfBar returns how far along the bar the pointer is, from 0 to 1.
func (h *hud) shareOfBar(pointer image.Point) float64 {
	return h.painter.ShareOfBar(h.barPlace.Dx(), pointer.X-h.barPlace.Min.X)
}

func (h *hud) label(text string) *image.RGBA {
	if h.labels[text] == nil {
		h.labels[text] = h.painter.Label(text)
	}
	return h.labels[text]
}
