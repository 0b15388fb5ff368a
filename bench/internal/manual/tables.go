package manual

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/bench/internal/report"
	"twofold/bench/internal/sequence"
	"twofold/bench/internal/speed"
	"twofold/bench/internal/table"
)

// tables has what a page can ask for.
var tables = map[string]func(results) *table.Table{
	"headline":          results.headline,
	"temporal-headline": results.temporalHeadline,
	"gpu":               results.gpu,
	"gpu-details":       results.gpuDetails,
	"cpu":               results.cpu,
	"jobs":              func(r results) *table.Table { return report.JobTable(r.Jobs) },
	"compilers":         results.compilers,
	"quality":           results.quality,
	"worn":              results.worn,
	"worst":             results.worst,
	"faults":            results.faults,
	"sequences":         results.sequences,
}

// wornSet is the pictures that are scored with every kind of input.
const wornSet = "Mixed"

// milliseconds gives three significant digits, or nothing for what was not timed.
func milliseconds(ms float64) string {
	switch {
	case ms < 1:
		return table.Measured("%.3f", ms)
	case ms < 10:
		return fmt.Sprintf("%.2f", ms)
	case ms < 100:
		return fmt.Sprintf("%.1f", ms)
	default:
		return fmt.Sprintf("%.0f", ms)
	}
}

func decibels(m quality.Mean) string { return table.Measured("%.2f", m.Luma) }

// bicubicAndBox returns a method's two scores on a set, and the note that either has.
func (r results) bicubicAndBox(method, set string) (cell, note string) {
	bicubic, box := r.mean(method, set, "bicubic"), r.mean(method, set, "box")
	return decibels(bicubic) + table.Measured(" / %.2f", box.Luma), cmp.Or(bicubic.Note, box.Note)
}

func (r results) headlineTimes() times { return onGPU(r.Speed, HeadlineAxes.Height) }

func (ts times) title() string {
	s := ts.ours()
	return fmt.Sprintf("GPU time for one frame from %dp to %dp on an %s", s.Height, 2*s.Height, s.Device)
}

func (r results) headline() *table.Table {
	timed := r.headlineTimes()
	t := &table.Table{
		Title:  timed.title() + ", and luma PSNR on " + HeadlineAxes.Set + " with bicubic / box input",
		Header: []string{"Method", "GPU time, ms", "Without matrix units", "PSNR, dB"},
	}
	for _, method := range r.scoredMethods() {
		best := timed.quickest(method, anyKernel)
		scores, note := r.bicubicAndBox(method, HeadlineAxes.Set)
		if best.Method == "" || scores == "" {
			continue
		}
		t.Add(
			t.Noted(r.label(method), cmp.Or(best.Note, note)),
			milliseconds(best.Frame.Median),
			milliseconds(timed.quickest(method, withoutMatrices).Frame.Median),
			scores,
		)
	}
	return t
}

func (r results) temporalHeadline() *table.Table {
	timed := r.headlineTimes()
	t := &table.Table{
		Title:  timed.title() + ", and mean luma PSNR on rendered sequences",
		Header: []string{"Method", "GPU time, ms", "Without matrix units", "PSNR, dB"},
	}
	for _, method := range methodsOf(r, r.Sequences, func(s sequence.Result) string { return s.Method }) {
		best := timed.quickest(method, anyKernel)
		t.Add(
			t.Noted(r.label(method), best.Note),
			milliseconds(best.Frame.Median),
			milliseconds(timed.quickest(method, withoutMatrices).Frame.Median),
			table.Measured("%.2f", sequence.MeanLuma(r.Sequences, method)),
		)
	}
	return t
}

func (r results) gpu() *table.Table {
	const generic = "coopmat-int8"
	timed := r.headlineTimes()
	t := &table.Table{
		Title:  timed.title() + " (" + timed.ours().Driver + "), in median milliseconds",
		Header: []string{"Method", "Quickest", "Its kernel", code(generic), "Without matrix units"},
	}
	for _, method := range methodsOf(r, timed, func(s speed.Result) string { return s.Method }) {
		best := timed.quickest(method, anyKernel)
		kernel := best.Kernel
		if best.Ours {
			kernel = code(kernel)
		}
		t.Add(
			t.Noted(r.label(method), best.Note),
			milliseconds(best.Frame.Median),
			kernel,
			milliseconds(timed.quickest(method, func(kernel string) bool { return kernel == generic }).Frame.Median),
			milliseconds(timed.quickest(method, withoutMatrices).Frame.Median),
		)
	}
	return t
}

func (r results) gpuDetails() *table.Table {
	t := &table.Table{Title: "Our models on that GPU", Header: []string{
		"Model", "Kernel", "Input", "Median ms", "p99 ms", "GMAC", "Of peak", "Arena MiB",
		"Host to host, frames a second", "Latency ms",
	}}
	device := r.headlineTimes().ours().Device
	for _, s := range where(r.Speed, func(s speed.Result) bool { return s.Ours && s.Device == device }) {
		t.Add(
			t.Noted(r.label(s.Method), s.Note),
			code(s.Kernel),
			s.Input(),
			milliseconds(s.Frame.Median),
			milliseconds(s.Frame.P99),
			table.Measured("%.1f", float64(s.MACs)/1e9),
			speed.ShareOfPeak(s.MACs, s.Frame, s.Peak),
			table.Measured("%.0f", float64(s.Arena)/(1<<20)),
			table.Measured("%.0f", s.Stream.FramesPerSecond),
			milliseconds(s.Stream.Latency.Median),
		)
	}
	return t
}

func (r results) cpu() *table.Table {
	t := &table.Table{Title: "Median seconds for one frame", Header: []string{"Model", "Device", "Input"}}
	for _, s := range where(r.Speed, func(s speed.Result) bool { return s.OnCPU }) {
		seconds := fmt.Sprintf("%.2f", s.Frame.Median/1e3)
		t.Set([]string{r.label(s.Method), s.Device, s.Input()}, code(s.Kernel), t.Noted(seconds, s.Note))
	}
	return t
}

func (r results) compilers() *table.Table {
	t := report.BuildTable(r.Builds)
	for _, row := range t.Rows {
		row[1] = code(row[1])
	}
	return t
}

func (r results) quality() *table.Table {
	sets, _ := table.Group(r.Means, func(m quality.Mean) string { return m.Group })
	t := &table.Table{Title: "Luma PSNR in dB, with bicubic / box input", Header: append([]string{"Method"}, sets...)}
	for _, method := range r.scoredMethods() {
		var cells, notes []string
		for _, set := range sets {
			cell, note := r.bicubicAndBox(method, set)
			cells = append(cells, cell)
			notes = append(notes, note)
		}
		if cmp.Or(cells...) != "" {
			t.Add(append([]string{t.Noted(r.label(method), cmp.Or(notes...))}, cells...)...)
		}
	}
	return t
}

func (r results) worn() *table.Table {
	t := &table.Table{Title: "Luma PSNR in dB on " + wornSet + ", clean and worn", Header: []string{"Method", "Clean"}}
	for _, input := range protocol.Worn {
		t.Header = append(t.Header, code(input.Name))
	}
	for _, method := range r.scoredMethods() {
		var cells []string
		for _, input := range protocol.Worn {
			cells = append(cells, decibels(r.mean(method, wornSet, input.Name)))
		}
		if cmp.Or(cells...) == "" || method == quality.Bicubic.Name {
			continue
		}
		clean := r.mean(method, wornSet, "bicubic")
		t.Add(append([]string{r.label(method), t.Noted(decibels(clean), clean.Note)}, cells...)...)
	}
	return t
}

// worst gives what means hide: the single picture on which each of our methods does worst.
func (r results) worst() *table.Table {
	t := &table.Table{Title: "The worst single picture of all that were scored", Header: []string{
		"Method", "Inputs", "Least lead on Lanczos in dB, luma", "In RGB", "Most colour shift, levels",
	}}
	// withInput names the input beside the picture.
	withInput := func(lead quality.Lead, m quality.Mean) quality.Lead {
		lead.Picture = fmt.Sprintf("(%s, %s)", strings.TrimSuffix(lead.Picture, ".png"), code(m.Input))
		return lead
	}
	for _, method := range r.scoredMethods() {
		var worst quality.Mean
		for _, m := range where(r.Means, func(m quality.Mean) bool { return m.Method == method }) {
			if m.LumaLead == (quality.Lead{}) {
				continue
			}
			worst.Pictures += m.Pictures
			worst.LumaLead = worst.LumaLead.Least(withInput(m.LumaLead, m))
			worst.RGBLead = worst.RGBLead.Least(withInput(m.RGBLead, m))
			worst.ColourShift = max(worst.ColourShift, m.ColourShift)
		}
		if worst.Pictures > 0 && r.model(method) >= 0 {
			shift := fmt.Sprintf("%.2f", worst.ColourShift)
			t.Add(r.label(method), fmt.Sprint(worst.Pictures), worst.LumaLead.String(), worst.RGBLead.String(), shift)
		}
	}
	return t
}

func (r results) faults() *table.Table {
	faults := slices.Clone(r.Faults)
	slices.SortStableFunc(faults, func(a, b quality.Faults) int {
		return cmp.Or(strings.Compare(a.Input, b.Input), r.compare(a.Method, b.Method))
	})
	for i, f := range faults {
		faults[i].Method = r.label(f.Method)
		faults[i].Input = code(f.Input)
	}
	return quality.FaultTable(faults)
}

func (r results) sequences() *table.Table {
	scores := slices.Clone(r.Sequences)
	slices.SortStableFunc(scores, func(a, b sequence.Result) int { return r.compare(a.Method, b.Method) })
	for i, s := range scores {
		scores[i].Method = r.label(s.Method)
	}
	return sequence.Table(scores)
}
