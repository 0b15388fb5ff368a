package manual

import (
	"cmp"
	"fmt"
	"slices"

	"twofold/bench/internal/figure"
	"twofold/bench/internal/report"
	"twofold/bench/internal/speed"
	"twofold/bench/internal/table"
)

// Axes says which scores are set against which times.
type Axes struct {
	Set, Input string
	Height     int
}

// HeadlineAxes are those of the README.
var HeadlineAxes = Axes{Set: "Urban100", Input: "bicubic", Height: 720}

// Plot draws each method's score in a brief report against its best time: on a GPU if there is one, or else on the CPU.
func Plot(brief report.Report, axes Axes) ([]byte, error) {
	r := results{Report: brief}
	timed := times(where(r.Speed, func(s speed.Result) bool { return s.Height == axes.Height }))
	if slices.ContainsFunc(timed, func(s speed.Result) bool { return !s.OnCPU }) {
		timed = where(timed, func(s speed.Result) bool { return !s.OnCPU })
	}
	var points []figure.Point
	var devices, notes []string
	for _, method := range r.scoredMethods() {
		took, mean := timed.quickest(method, anyKernel), r.mean(method, axes.Set, axes.Input)
		if took.Frame.Median <= 0 || mean.Pictures == 0 {
			continue
		}
		p := figure.Point{Name: method, Milliseconds: took.Frame.Median, Decibels: mean.Luma, Ours: took.Ours}
		if took.Ours {
			p.Name = figure.Brand + p.Name
		}
		if note := cmp.Or(took.Note, mean.Note); note != "" {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
			p.Name += " " + table.Mark(slices.Index(notes, note))
		}
		// A note says where a peer was timed.
		if (took.Ours || took.Note == "") && !slices.Contains(devices, took.Device) {
			devices = append(devices, took.Device)
		}
		points = append(points, p)
	}
	if len(devices) == 0 {
		const format = "no method has both a time at %dp and a score on %s with %s input"
		return nil, fmt.Errorf(format, axes.Height, axes.Set, axes.Input)
	}
	if len(devices) > 1 {
		return nil, fmt.Errorf("times on %s and on %s cannot share a plot", devices[0], devices[1])
	}

	slices.SortStableFunc(points, func(a, b figure.Point) int { return cmp.Compare(a.Milliseconds, b.Milliseconds) })
	labels := figure.Labels{
		Time:    fmt.Sprintf("Milliseconds a frame, %dp to %dp, %s", axes.Height, 2*axes.Height, devices[0]),
		Quality: fmt.Sprintf("Luma PSNR in dB on %s, %s input", axes.Set, axes.Input),
	}
	for i, note := range notes {
		labels.Notes = append(labels.Notes, table.Mark(i)+" "+note)
	}
	return figure.Plot(points, labels), nil
}
