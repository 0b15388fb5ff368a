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
	labels                map[string]*image.RGBA
	statusUntil           time.Time

	text      string
	failure   bool
	textUntil time.Time
}

func (h *hud) resize(size image.Point, scale float64) {
	h.size, h.message = size, nil
	if scale = min(max(scale, 1), 4); h.painter == nil || h.painter.Scale != scale {
		h.painter, h.labels = overlay.NewPainter(scale), map[string]*image.RGBA{}
		h.status, h.help = nil, nil
	}
}

func (h *hud) say(text string) {
	h.text, h.failure, h.textUntil, h.message = text, false, time.Now().Add(noticeFor), nil
}

func (h *hud) complain(err error) {
	h.text, h.failure, h.textUntil, h.message = err.Error(), true, time.Now().Add(failureFor), nil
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

// panels lays out the overlay. Left and right name the two sides of the split, unless left is empty.
func (h *hud) panels(now time.Time, status func() overlay.Status, split int, left, right string) []canvas.Panel {
	var panels []canvas.Panel
	put := func(panel *image.RGBA, x, y int) {
		panels = append(panels, canvas.Panel{Image: panel, At: image.Pt(x, y)})
	}
	margin := h.painter.Pixels(12)
	bottom := h.size.Y - margin
	if !h.hidden {
		if h.status == nil || h.outdated && !now.Before(h.statusUntil) {
			h.status, h.statusUntil, h.outdated = h.painter.Status(status()), now.Add(statusEvery), false
		}
		put(h.status, margin, margin)
	}
	if !h.hidden && left != "" {
		l, r := h.label(left), h.label(right)
		put(l, split-margin-l.Rect.Dx(), bottom-l.Rect.Dy())
		put(r, split+margin, bottom-r.Rect.Dy())
		bottom -= l.Rect.Dy() + margin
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
	} else {
		if h.message == nil {
			h.message = h.painter.Message(h.text, h.failure, h.size.X-2*margin)
		}
		put(h.message, (h.size.X-h.message.Rect.Dx())/2, bottom-h.message.Rect.Dy())
	}
	return panels
}

func (h *hud) label(text string) *image.RGBA {
	if h.labels[text] == nil {
		h.labels[text] = h.painter.Label(text)
	}
	return h.labels[text]
}
