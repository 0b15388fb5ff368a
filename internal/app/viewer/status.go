package viewer

import (
	"fmt"
	"path/filepath"
	"strings"

	"twofold/internal/app/viewer/media"
	"twofold/internal/app/viewer/overlay"
	"twofold/rr"
)

func modelTitle(m *media.Model) string {
	return strings.TrimSuffix(filepath.Base(m.Name), ".safetensors")
}

func modelLabel(m *media.Model) string { return "Twofold " + modelTitle(m) }

func (a *app) status() overlay.Status {
	s := overlay.Status{Headline: "Working…", Aside: "h shows the keys"}
	s.Rows = []overlay.Row{row("Device", a.choice.Device.Name), row("Kernel", a.choice.Variant.Name)}
	j := a.shown
	if j == nil {
		if a.opening == nil && a.running() == 0 {
			s.Headline = "No picture"
		}
		return s
	}
	model := modelTitle(j.model)
	if j.level >= 0 {
		model += " (automatic)"
	}
	if j.model.HasStrength() {
		model += fmt.Sprint(", strength ", j.strength)
	}
	size := j.Frame.Pixels.Size
	s.Rows = append(s.Rows, row("Model", model), row("Source", rr.Source(j.source).String()),
		row("Size", fmt.Sprintf("%d×%d → %d×%d at %.0f%%", size.X, size.Y, 2*size.X, 2*size.Y, 100*a.view.Zoom())))
	s.Stages = j.stages
	switch {
	case !j.Frame.Moving && a.running() > 0:
	case !j.Frame.Moving:
		s.Headline = "Picture"
	case a.player.Paused():
		s.Headline, s.Aside = "Paused", fmt.Sprintf("frame %d", j.Frame.Index+1)
	default:
		s.Headline = fmt.Sprintf("%.1f fps", a.player.Meter.Rate())
		s.Aside = fmt.Sprintf("%d dropped", a.player.Dropped)
	}
	if a.record != nil {
		s.Aside, s.Alarm = fmt.Sprintf("● recording, %d frames", a.record.frames), true
	}
	return s
}
