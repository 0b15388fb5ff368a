package figure

import (
	"fmt"
	"html"
	"image"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Point is one upscaler on the plot.
type Point struct {
	Name         string
	Milliseconds float64
	Decibels     float64
	Ours         bool
}

// The plot's size, and the edges of the area inside its axes.
const (
	plotWidth, plotHeight    = 760, 440
	left, right, top, bottom = 64.0, 740.0, 44.0, 384.0
	ourColour, peerColour    = "#c8372d", "#46607d"
)

// axis maps the values from low to high onto the coordinates from start to end.
type axis struct{ low, high, start, end float64 }

func (a axis) at(v float64) float64 { return a.start + (a.end-a.start)*(v-a.low)/(a.high-a.low) }

// Labels is the words round a plot.
type Labels struct {
	Time, Quality string
	Notes         []string // stand under it
}

// Plot returns an SVG of quality against time, on a logarithmic time axis. Our points are joined in the order given,
// unless one scores less than the one before.
func Plot(points []Point, labels Labels) []byte {
	x := axis{math.Inf(1), math.Inf(-1), left, right}
	y := axis{math.Inf(1), math.Inf(-1), bottom, top}
	for _, p := range points {
		// The margin is wider on the right, where the names go.
		x.low = min(x.low, math.Log10(p.Milliseconds)-0.15)
		x.high = max(x.high, math.Log10(p.Milliseconds)+0.35)
		y.low = min(y.low, p.Decibels-0.4)
		y.high = max(y.high, p.Decibels+0.4)
	}
	const (
		start = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d"` +
			` font-family="sans-serif" font-size="14">` + "\n" +
			`<rect width="100%%" height="100%%" fill="#fff"/>` + "\n"
		noteHeight = 20
	)
	var svg strings.Builder
	fmt.Fprintf(&svg, start, plotWidth, plotHeight+noteHeight*len(labels.Notes))
	drawGrid(&svg, x, y)
	text(&svg, (left+right)/2, bottom+44, "middle", "#222", labels.Time)
	text(&svg, left, top-16, "start", "#222", labels.Quality)
	for i, note := range labels.Notes {
		text(&svg, left, float64(plotHeight+noteHeight*i+10), "start", "#555", note)
	}
	drawPoints(&svg, x, y, points)
	svg.WriteString("</svg>\n")
	return []byte(svg.String())
}

func drawPoints(svg *strings.Builder, x, y axis, points []Point) {
	const radius = 5
	var centres []image.Point
	var taken []image.Rectangle
	for _, p := range points {
		centre := image.Pt(int(math.Round(x.at(math.Log10(p.Milliseconds)))), int(math.Round(y.at(p.Decibels))))
		centres = append(centres, centre)
		taken = append(taken, image.Rectangle{centre, centre}.Inset(-radius))
	}
	joined := -1 // the last of our points that the line has reached
	for i, p := range points {
		centre, colour := centres[i], peerColour
		if p.Ours {
			colour = ourColour
		}
		switch {
		case p.Ours && joined < 0:
			joined = i
		case p.Ours && p.Decibels > points[joined].Decibels:
			from := centres[joined]
			line(svg, float64(from.X), float64(from.Y), float64(centre.X), float64(centre.Y), ourColour)
			joined = i
		}
		fmt.Fprintf(svg, `<circle cx="%d" cy="%d" r="%d" fill="%s"/>`+"\n", centre.X, centre.Y, radius, colour)
		label := placeLabel(centre, p.Name, taken)
		taken = append(taken, label)
		text(svg, float64(label.Min.X+label.Max.X)/2, float64(label.Max.Y-3), "middle", colour, p.Name)
	}
}

// placeLabel returns a box at a corner of a point that is clear of those taken, or the lower right one if none is.
func placeLabel(centre image.Point, name string, taken []image.Rectangle) image.Rectangle {
	const letter, height, across, down = 9, 16, 6, 2
	width := letter * utf8.RuneCountInString(name)
	lowerRight := image.Rect(0, 0, width, height).Add(centre.Add(image.Pt(across, down)))
	leftwards, upwards := image.Pt(-width-2*across, 0), image.Pt(0, -height-2*down)
	for _, move := range []image.Point{{}, upwards, leftwards, leftwards.Add(upwards)} {
		box := lowerRight.Add(move)
		if box.In(image.Rect(0, 0, plotWidth, plotHeight)) && !slices.ContainsFunc(taken, box.Overlaps) {
			return box
		}
	}
	return lowerRight
}

func drawGrid(svg *strings.Builder, x, y axis) {
	const rule, ink = "#ddd", "#555"
	for decade := math.Floor(x.low); decade <= x.high; decade++ {
		for _, step := range []float64{1, 2, 5} {
			if at := x.at(decade + math.Log10(step)); at >= left && at <= right {
				line(svg, at, top, at, bottom, rule)
				text(svg, at, bottom+20, "middle", ink, fmt.Sprintf("%.6g", step*math.Pow(10, decade)))
			}
		}
	}
	for db := math.Ceil(y.low); db <= y.high; db++ {
		line(svg, left, y.at(db), right, y.at(db), rule)
		text(svg, left-8, y.at(db)+5, "end", ink, fmt.Sprint(db))
	}
}

func line(svg *strings.Builder, x1, y1, x2, y2 float64, colour string) {
	fmt.Fprintf(svg, `<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" stroke="%s"/>`+"\n", x1, y1, x2, y2, colour)
}

func text(svg *strings.Builder, x, y float64, anchor, colour, words string) {
	const format = `<text x="%.1f" y="%.1f" text-anchor="%s" fill="%s">%s</text>` + "\n"
	fmt.Fprintf(svg, format, x, y, anchor, colour, html.EscapeString(words))
}
