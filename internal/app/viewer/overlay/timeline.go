package overlay

import (
	"fmt"
	"image"
	"time"
)

// Timeline is where playback is in a video.
type Timeline struct{ Position, Length time.Duration }

// The bar has the position on its left, the length on its right, and a track between them.
const (
	barHeight  = 28
	clockWidth = 68
)

// Bar draws a timeline, so many pixels wide.
func (p *Painter) Bar(t Timeline, pixels int) *image.RGBA {
	const baseline, trackHeight, knob = 18.5, 4, 12
	width := max(float64(pixels)/p.Scale, 2*clockWidth+knob)
	s := p.panel(width, barHeight, barHeight/2)
	s.text(p.body, bright, 12, baseline, clockText(t.Position))
	s.textRight(p.body, muted, width-12, baseline, clockText(t.Length))

	track := width - 2*clockWidth
	played := track * min(t.Position.Seconds()/t.Length.Seconds(), 1)
	s.box(clockWidth, (barHeight-trackHeight)/2, track, trackHeight, trackHeight/2, trackColour)
	s.box(clockWidth, (barHeight-trackHeight)/2, played, trackHeight, trackHeight/2, accent)
	s.box(clockWidth+played-knob/2, (barHeight-knob)/2, knob, knob, knob/2, bright)
	return s.RGBA
}

// ShareOfBar returns how far along the track column x of a bar is, from 0 to 1.
func (p *Painter) ShareOfBar(width, x int) float64 {
	track := max(width-2*p.Pixels(clockWidth), 1)
	return min(max(float64(x-p.Pixels(clockWidth))/float64(track), 0), 1)
}

func clockText(t time.Duration) string {
	seconds := int(t.Seconds())
	if seconds < 3600 {
		return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}
