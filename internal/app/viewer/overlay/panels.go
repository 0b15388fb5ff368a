package overlay

import (
	"fmt"
	"image"
	"strings"
	"time"
)

const (
	padding    = 14
	lineHeight = 20
	rounding   = 10
)

// Row is a name and its value.
type Row struct{ Name, Value string }

// Stage is one bar of the status panel.
type Stage struct {
	Name string
	Time time.Duration
}

// Total returns the time of all stages.
func Total(stages []Stage) (total time.Duration) {
	for _, stage := range stages {
		total += stage.Time
	}
	return total
}

// folded shortens a list that would outgrow the window: block1 to block6 become one bar, block1–6.
func folded(stages []Stage) (bars []Stage) {
	const maxBars = 16
	if len(stages) <= maxBars {
		return stages
	}
	kind := func(s Stage) string { return strings.TrimRight(s.Name, "0123456789") }
	for len(stages) > 0 {
		name, n := stages[0].Name, 1
		for n < len(stages) && kind(stages[n]) == kind(stages[0]) {
			n++
		}
		if n > 1 {
			name += "–" + strings.TrimPrefix(stages[n-1].Name, kind(stages[0]))
		}
		bars, stages = append(bars, Stage{name, Total(stages[:n])}), stages[n:]
	}
	return bars
}

// Status is what the main panel says.
type Status struct {
	Headline string // the frame rate, or what stands in for it
	Aside    string
	Alarm    bool // the aside is bad news
	Rows     []Row
	Stages   []Stage
}

// Status draws the main panel.
func (p *Painter) Status(status Status) *image.RGBA {
	const width, valueX, right, stageHeight = 304, padding + 62, 304 - padding, 17
	status.Stages = folded(status.Stages)
	height := 52 + lineHeight*len(status.Rows)
	if len(status.Stages) > 0 {
		height += 33 + stageHeight*len(status.Stages)
	}
	s := p.panel(width, float64(height), rounding)
	y := 35.0
	s.text(p.large, bright, padding, y, status.Headline)
	aside := muted
	if status.Alarm {
		aside = alarm
	}
	s.textRight(p.body, aside, right, y, status.Aside)
	y += 3
	for _, row := range status.Rows {
		y += lineHeight
		s.text(p.body, muted, padding, y, row.Name)
		s.text(p.body, bright, valueX, y, p.shorten(p.body, row.Value, right-valueX))
	}
	if len(status.Stages) > 0 {
		s.box(padding, y+11, right-padding, 1, 0, trackColour)
		s.bars(status.Stages, y+30, right, stageHeight)
	}
	return s.RGBA
}

func (s sheet) bars(stages []Stage, y, right, step float64) {
	const barX, numberWidth = padding + 104, 52
	longest := time.Duration(1)
	for _, stage := range stages {
		longest = max(longest, stage.Time)
	}
	s.text(s.strong, bright, padding, y, "Network")
	s.textRight(s.strong, bright, right, y, milliseconds(Total(stages))+" ms")
	y += 3
	track := right - numberWidth - barX
	for _, stage := range stages {
		y += step
		s.text(s.body, muted, padding, y, s.shorten(s.body, stage.Name, barX-padding-6))
		s.box(barX, y-8, track, 6, 3, trackColour)
		s.box(barX, y-8, max(track*float64(stage.Time)/float64(longest), 2), 6, 3, accent)
		s.textRight(s.body, bright, right, y, milliseconds(stage.Time))
	}
}

func milliseconds(d time.Duration) string {
	decimals := 3
	for limit := time.Millisecond; d >= limit && decimals > 0; limit *= 10 {
		decimals--
	}
	return fmt.Sprintf("%.*f", decimals, d.Seconds()*1000)
}

// Help draws the table of keys.
func (p *Painter) Help(rows []Row) *image.RGBA {
	const margin, gap, step = 22, 22, 23
	var names, values float64
	for _, row := range rows {
		names, values = max(names, p.width(p.strong, row.Name)), max(values, p.width(p.body, row.Value))
	}
	s := p.panel(2*margin+names+gap+values, float64(72+step*len(rows)), rounding)
	s.text(p.large, bright, margin, 42, "Keys")
	for i, row := range rows {
		y := float64(73 + step*i)
		s.text(p.strong, accent, margin, y, row.Name)
		s.text(p.body, bright, margin+names+gap, y, row.Value)
	}
	return s.RGBA
}

// Label draws a short name in a pill.
func (p *Painter) Label(text string) *image.RGBA {
	text = p.shorten(p.strong, text, 240)
	s := p.panel(p.width(p.strong, text)+24, 26, 13)
	s.text(p.strong, bright, 12, 17.5, text)
	return s.RGBA
}

// Message draws a notice, or a failure, wrapped to at most maxWidth pixels.
func (p *Painter) Message(text string, failure bool, maxWidth int) *image.RGBA {
	const maxLines = 6
	lines := p.wrap(text, min(max(float64(maxWidth)/p.Scale-2*padding, 100), 640))
	lines = lines[:min(len(lines), maxLines)]
	widest := 0.0
	for _, line := range lines {
		widest = max(widest, p.width(p.body, line))
	}
	s := p.panel(widest+2*padding, float64(14+lineHeight*len(lines)), rounding)
	ink := bright
	if failure {
		ink = alarm
	}
	for i, line := range lines {
		s.text(p.body, ink, padding, float64(22+lineHeight*i), line)
	}
	return s.RGBA
}

// wrap breaks lines at spaces, and inside a word, such as a path, that is too long for a line of its own.
func (p *Painter) wrap(text string, width float64) []string {
	var lines []string
	line := ""
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if line != "" && p.width(p.body, line+string(r)) > width {
			whole, rest := line, ""
			if space := strings.LastIndexByte(line, ' '); space > 0 {
				whole, rest = line[:space], line[space+1:]
			}
			lines, line = append(lines, whole), rest
		}
		line += string(r)
	}
	return append(lines, line)
}
