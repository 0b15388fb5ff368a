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

// Group splits results by a key, and returns the keys in order of appearance.
func Group[K comparable](results []Result, key func(Result) K) ([]K, map[K][]Result) {
	var keys []K
	groups := map[K][]Result{}
	for _, r := range results {
		k := key(r)
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], r)
	}
	return keys, groups
}

// Tables returns one table for each group of pictures, with a row for each input and method.
func Tables(results []Result, grouping func(Picture) string) string {
	type trial struct{ set, picture, input string }
	lanczos := map[trial]protocol.Score{}
	for _, r := range results {
		if r.Method == Lanczos.Name {
			lanczos[trial{r.Set, r.Name, r.Input}] = r.Score
		}
	}
	leastLead := func(results []Result, of func(protocol.Score) float64) string {
		lead := func(r Result) float64 { return of(r.Score) - of(lanczos[trial{r.Set, r.Name, r.Input}]) }
		worst := slices.MinFunc(results, func(a, b Result) int { return cmp.Compare(lead(a), lead(b)) })
		if worst.Method == Lanczos.Name {
			return ""
		}
		return fmt.Sprintf("%+.2f %s", lead(worst), worst.Name)
	}

	var text strings.Builder
	names, groups := Group(results, func(r Result) string { return grouping(r.Picture) })
	for _, name := range names {
		t := table.Table{Title: name, Header: []string{
			"Input", "Method", "Pictures", "Luma dB", "RGB dB", "SSIM", "Least lead on Lanczos, luma", "In RGB", "Most colour shift",
		}}
		keys, rows := Group(groups[name], func(r Result) [2]string { return [2]string{r.Input, r.Method} })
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
