package quality

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/table"
)

// Groupings are the ways in which Tables can take results together.
var Groupings = map[string]func(Picture) string{
	"set":     func(p Picture) string { return p.Set },
	"class":   func(p Picture) string { return strings.TrimSuffix(p.Set+"/"+p.Class, "/") },
	"picture": func(p Picture) string { return p.Set + "/" + p.Name },
}

// Mean returns the mean of each score, as the literature takes it: decibels are averaged.
func Mean(results []Result) protocol.Score {
	var mean protocol.Score
	for _, r := range results {
		mean.Luma += r.Luma / float64(len(results))
		mean.RGB += r.RGB / float64(len(results))
		mean.SSIM += r.SSIM / float64(len(results))
	}
	return mean
}

// Comparable returns an error if a method lacks a picture on which another was scored with the same input.
// Their means could not stand side by side.
func Comparable(results []Result) error {
	keys, trials := table.Group(results, func(r Result) [2]string { return [2]string{r.Set, r.Input} })
	for _, key := range keys {
		pictures, _ := table.Group(trials[key], func(r Result) string { return r.Name })
		methods, scored := table.Group(trials[key], func(r Result) string { return r.Method })
		for _, method := range methods {
			if len(scored[method]) != len(pictures) {
				return fmt.Errorf("%s has scores for %d of the %d pictures of %s with %s input", method, len(scored[method]), len(pictures), key[0], key[1])
			}
		}
	}
	return nil
}

// Summary returns a table for each input, with a row for each method and a column for each set.
func Summary(results []Result) string {
	var text strings.Builder
	inputs, byInput := table.Group(results, func(r Result) string { return r.Input })
	for _, input := range inputs {
		t := table.Table{Title: "Luma PSNR in dB / SSIM, " + input + " input", Header: []string{"Method"}}
		keys, cells := table.Group(byInput[input], func(r Result) [2]string { return [2]string{r.Method, r.Set} })
		for _, key := range keys {
			mean := Mean(cells[key])
			t.Set(key[:1], key[1], fmt.Sprintf("%.2f / %.4f", mean.Luma, mean.SSIM))
		}
		text.WriteString(t.String())
	}
	return text.String()
}

// Tables returns one table for each group of pictures, with a row for each input and method.
func Tables(results []Result, grouping func(Picture) string) string {
	type subject struct{ set, picture, input string }
	lanczos := map[subject]protocol.Score{}
	for _, r := range results {
		if r.Method == Lanczos.Name {
			lanczos[subject{r.Set, r.Name, r.Input}] = r.Score
		}
	}
	leastLead := func(results []Result, of func(protocol.Score) float64) string {
		lead := func(r Result) float64 { return of(r.Score) - of(lanczos[subject{r.Set, r.Name, r.Input}]) }
		worst := slices.MinFunc(results, func(a, b Result) int { return cmp.Compare(lead(a), lead(b)) })
		if worst.Method == Lanczos.Name {
			return ""
		}
		return fmt.Sprintf("%+.2f %s", lead(worst), worst.Name)
	}

	var text strings.Builder
	names, groups := table.Group(results, func(r Result) string { return grouping(r.Picture) })
	for _, name := range names {
		t := table.Table{Title: name, Header: []string{
			"Input", "Method", "Pictures", "Luma dB", "RGB dB", "SSIM", "Least lead on Lanczos, luma", "In RGB", "Most colour shift",
		}}
		keys, rows := table.Group(groups[name], func(r Result) [2]string { return [2]string{r.Input, r.Method} })
		for _, key := range keys {
			row, mean := rows[key], Mean(rows[key])
			shifted := slices.MaxFunc(row, func(a, b Result) int { return cmp.Compare(a.ColourShift, b.ColourShift) })
			t.Add(key[0], key[1], fmt.Sprint(len(row)), fmt.Sprintf("%.2f", mean.Luma), fmt.Sprintf("%.2f", mean.RGB), fmt.Sprintf("%.4f", mean.SSIM),
				leastLead(row, func(s protocol.Score) float64 { return s.Luma }), leastLead(row, func(s protocol.Score) float64 { return s.RGB }),
				fmt.Sprintf("%.2f", shifted.ColourShift))
		}
		text.WriteString(t.String())
	}
	return text.String()
}

// FaultTable returns one row for each method and input.
func FaultTable(faults []Faults) string {
	t := table.Table{Title: "Faults, in 8-bit levels but for the grid", Header: []string{
		"Input", "Method", "Window grid", "Flicker on a pan", "Shimmer when still", "Tint on grey",
		"Gradient error, rms", "Gradient error, most",
	}}
	for _, f := range faults {
		t.Add(
			f.Input,
			f.Method,
			table.Measured("%.1f%%", 100*f.Grid),
			fmt.Sprintf("%.3f", f.Flicker),
			table.Measured("%.3f", f.Shimmer),
			fmt.Sprint(f.Tint),
			fmt.Sprintf("%.3f", f.GradientRMS),
			fmt.Sprintf("%.2f", f.GradientMax),
		)
	}
	return t.String()
}
