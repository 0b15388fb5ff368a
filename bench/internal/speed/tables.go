package speed

import (
	"fmt"
	"slices"

	"twofold/bench/internal/table"
)

// Tables returns our stages and streaming, and then the frame times on each device.
func Tables(results []Result) []*table.Table {
	var tables []*table.Table
	for _, r := range results {
		tables = append(tables, stageTable(r))
	}
	tables = append(tables, streamTable(results))
	devices, byDevice := table.Group(results, func(r Result) string { return r.Device })
	for _, device := range devices {
		tables = append(tables, frameTable(device, byDevice[device]))
	}
	return tables
}

// Summary returns a table for each device, with a row for each method and kernel, and a column for each size.
func Summary(results []Result) []*table.Table {
	var tables []*table.Table
	devices, byDevice := table.Group(results, func(r Result) string { return r.Device })
	for _, device := range devices {
		t := &table.Table{
			Title:  "Median milliseconds a frame on " + device + ", by input size",
			Header: []string{"Method", "Kernel"},
		}
		slices.SortStableFunc(byDevice[device], func(a, b Result) int { return a.Height - b.Height })
		for _, r := range byDevice[device] {
			t.Set([]string{r.Method, r.Kernel}, r.Input(), t.Noted(milliseconds(r.Frame.Median), r.Note))
		}
		tables = append(tables, t)
	}
	return tables
}

func milliseconds(ms float64) string { return table.Measured("%.3f", ms) }

// quotient formats a/b, or nothing where either was not measured.
func quotient(format string, a, b float64) string {
	if b == 0 {
		return ""
	}
	return table.Measured(format, a/b)
}

// ShareOfPeak formats how much of a device's peak it takes to do some multiply-adds in a time.
func ShareOfPeak(macs int64, took Spread, peak Peak) string {
	return quotient("%.0f%%", 100*float64(macs), took.Median/1e3*peak.MACs)
}

func frameTable(device string, results []Result) *table.Table {
	t := &table.Table{Title: device, Header: []string{
		"Method", "Kernel", "Input", "Median ms", "p99 ms", "GMAC", "TMAC/s", "Peak TMAC/s", "Of peak",
		"Floor ms, MACs", "Floor ms, bytes", "Arena MiB", "Times the reference", "Output hash", "Runs",
	}}
	for _, r := range results {
		var reference float64
		for _, other := range results {
			if other.Kernel == "reference" && other.Method == r.Method && other.Height == r.Height {
				reference = other.Frame.Median
			}
		}
		macs := float64(r.MACs)
		t.Add(
			t.Noted(r.Method, r.Note),
			r.Kernel,
			r.Input(),
			milliseconds(r.Frame.Median),
			milliseconds(r.Frame.P99),
			quotient("%.1f", macs, 1e9),
			quotient("%.3g", macs, r.Frame.Median*1e9),
			quotient("%.3g", r.Peak.MACs, 1e12),
			ShareOfPeak(r.MACs, r.Frame, r.Peak),
			quotient("%.3f", 1e3*macs, r.Peak.MACs),
			quotient("%.3f", 1e3*float64(r.Bytes), r.Peak.Bytes),
			quotient("%.1f", float64(r.Arena), 1<<20),
			quotient("%.1f", reference, r.Frame.Median),
			r.Hash,
			table.Measured("%.0f", float64(r.Runs)),
		)
	}
	return t
}

func streamTable(results []Result) *table.Table {
	t := &table.Table{Title: "Host memory to host memory", Header: []string{
		"Method", "Device", "Kernel", "Input", "Frames a second",
		"Latency, median ms", "p99 ms", "Interval, median ms", "p99 ms",
	}}
	for _, r := range results {
		if r.Stream == (Stream{}) {
			continue
		}
		t.Add(
			t.Noted(r.Method, r.Note),
			r.Device,
			r.Kernel,
			r.Input(),
			fmt.Sprintf("%.1f", r.Stream.FramesPerSecond),
			milliseconds(r.Stream.Latency.Median),
			milliseconds(r.Stream.Latency.P99),
			milliseconds(r.Stream.Interval.Median),
			milliseconds(r.Stream.Interval.P99),
		)
	}
	return t
}

func stageTable(r Result) *table.Table {
	t := &table.Table{
		Title:  fmt.Sprintf("Stages of %s, %s, %s", r.Method, r.Kernel, r.Input()),
		Header: []string{"Stage", "Median ms", "p99 ms", "GMAC", "Of peak"},
	}
	for _, s := range r.Stages {
		t.Add(
			s.Name,
			milliseconds(s.Time.Median),
			milliseconds(s.Time.P99),
			quotient("%.2f", float64(s.MACs), 1e9),
			ShareOfPeak(s.MACs, s.Time, r.Peak),
		)
	}
	return t
}
