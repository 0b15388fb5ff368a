package speed

import (
	"fmt"
	"slices"
	"strings"

	"twofold/bench/internal/table"
)

// Tables returns the frame times on each device, then our stages and streaming.
func Tables(results []Result) string {
	var frames, details []*table.Table
	stream := table.Table{Title: "Host memory to host memory", Header: []string{
		"Method", "Device", "Kernel", "Input", "Frames a second", "Latency, median ms", "p99 ms", "Interval, median ms", "p99 ms",
	}}
	for _, r := range results {
		if len(frames) == 0 || frames[len(frames)-1].Title != r.Device {
			frames = append(frames, &table.Table{Title: r.Device, Header: []string{
				"Method", "Kernel", "Input", "Median ms", "p99 ms", "GMAC", "TMAC/s", "Peak TMAC/s", "Of peak",
				"Floor ms, MACs", "Floor ms, bytes", "Arena MiB", "Times the reference", "Output hash", "Runs",
			}})
		}
		frames[len(frames)-1].Add(frameRow(r, results)...)
		details = append(details, stageTable(r))
		if s := r.Stream; s.FramesPerSecond > 0 {
			stream.Add(r.Method, r.Device, r.Kernel, fmt.Sprint(r.Height, "p"), fmt.Sprintf("%.1f", s.FramesPerSecond),
				fmt.Sprintf("%.3f", s.Latency.Median), fmt.Sprintf("%.3f", s.Latency.P99),
				fmt.Sprintf("%.3f", s.Interval.Median), fmt.Sprintf("%.3f", s.Interval.P99))
		}
	}
	var text strings.Builder
	for _, t := range append(append(details, &stream), frames...) {
		text.WriteString(t.String())
	}
	return text.String()
}

// Summary returns a table for each device, with a row for each method and kernel, and a column for each size.
func Summary(results []Result) string {
	var text strings.Builder
	devices, byDevice := table.Group(results, func(r Result) string { return r.Device })
	for _, device := range devices {
		t := table.Table{Title: "Median milliseconds a frame on " + device + ", by input size", Header: []string{"Method", "Kernel"}}
		slices.SortStableFunc(byDevice[device], func(a, b Result) int { return a.Height - b.Height })
		for _, r := range byDevice[device] {
			t.Set([]string{r.Method, r.Kernel}, fmt.Sprint(r.Height, "p"), fmt.Sprintf("%.3f", r.Frame.Median))
		}
		text.WriteString(t.String())
	}
	return text.String()
}

// quotient formats a/b, or nothing where either was not measured.
func quotient(format string, a, b float64) string {
	if a == 0 || b == 0 {
		return ""
	}
	return fmt.Sprintf(format, a/b)
}

func frameRow(r Result, all []Result) []string {
	var reference float64
	for _, other := range all {
		if other.Kernel == "reference" && other.Device == r.Device && other.Method == r.Method && other.Height == r.Height {
			reference = other.Frame.Median
		}
	}
	macs, ms := float64(r.MACs), r.Frame.Median
	return []string{
		r.Method, r.Kernel, fmt.Sprint(r.Height, "p"), fmt.Sprintf("%.3f", ms), fmt.Sprintf("%.3f", r.Frame.P99),
		quotient("%.1f", macs, 1e9), quotient("%.3g", macs, ms*1e9), quotient("%.3g", r.Peak.MACs, 1e12), shareOfPeak(r.MACs, r.Frame, r.Peak),
		quotient("%.3f", 1e3*macs, r.Peak.MACs), quotient("%.3f", 1e3*float64(r.Bytes), r.Peak.Bytes),
		quotient("%.1f", float64(r.Arena), 1<<20), quotient("%.1f", reference, ms), r.Hash, quotient("%.0f", float64(r.Runs), 1),
	}
}

func shareOfPeak(macs int64, took Spread, peak Peak) string {
	return quotient("%.0f%%", 100*float64(macs), took.Median/1e3*peak.MACs)
}

func stageTable(r Result) *table.Table {
	t := &table.Table{
		Title:  fmt.Sprintf("Stages of %s, %s, %dp", r.Method, r.Kernel, r.Height),
		Header: []string{"Stage", "Median ms", "p99 ms", "GMAC", "Of peak"},
	}
	for _, s := range r.Stages {
		t.Add(s.Name, fmt.Sprintf("%.3f", s.Time.Median), fmt.Sprintf("%.3f", s.Time.P99), quotient("%.2f", float64(s.MACs), 1e9), shareOfPeak(s.MACs, s.Time, r.Peak))
	}
	return t
}
