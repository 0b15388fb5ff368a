package quality

import (
	"fmt"
	"slices"
	"strings"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/table"
)

// Grouping names the group that a picture belongs to.
type Grouping func(Picture) string

// BySet takes each folder's pictures together.
func BySet(p Picture) string { return p.Set }

// Groupings are the ways in which results can be taken together.
var Groupings = map[string]Grouping{
	"set":     BySet,
	"class":   func(p Picture) string { return strings.TrimSuffix(p.Set+"/"+p.Class, "/") },
	"picture": func(p Picture) string { return p.Set + "/" + p.Name },
}

// Mean sums up one method on one kind of input, over a group of pictures.
type Mean struct {
	Group    string `json:"group"`
	Input    string `json:"input"`
	Method   string `json:"method"`
	Pictures int    `json:"pictures"`
	protocol.Score
	// The method's least lead on Lanczos, if that was scored beside it.
	LumaLead Lead `json:"least_luma_lead,omitzero"`
	RGBLead  Lead `json:"least_rgb_lead,omitzero"`
	// ColourShift is the most on any picture.
	ColourShift float64 `json:"colour_shift,omitempty"`
	// Note says where a saved result comes from, if the present code did not give it.
	Note string `json:"note,omitempty"`
}

// Covers reports whether a result is one of those that the mean of a set stands for.
func (m Mean) Covers(r Result) bool {
	return m.Group == r.Set && m.Input == r.Input && m.Method == r.Method
}

// Lead is how far a method is ahead on one picture.
type Lead struct {
	Decibels float64 `json:"db"`
	Picture  string  `json:"picture"`
}

func (l Lead) String() string {
	if l.Picture == "" {
		return ""
	}
	return fmt.Sprintf("%+.2f %s", l.Decibels, l.Picture)
}

// Least returns the smaller of two leads. The zero Lead stands for none.
func (l Lead) Least(other Lead) Lead {
	if l.Picture == "" || other.Picture != "" && other.Decibels < l.Decibels {
		return other
	}
	return l
}

// MeanScore returns the mean of each score, as the literature takes it: decibels are averaged.
func MeanScore(results []Result) protocol.Score {
	var mean protocol.Score
	for _, r := range results {
		mean.Luma += r.Luma / float64(len(results))
		mean.RGB += r.RGB / float64(len(results))
		mean.SSIM += r.SSIM / float64(len(results))
	}
	return mean
}

// Means returns one for each group, input and method.
func Means(results []Result, grouping Grouping) []Mean {
	type source struct{ set, picture, input string }
	lanczos := map[source]protocol.Score{}
	for _, r := range results {
		if r.Method == Lanczos.Name {
			lanczos[source{r.Set, r.Name, r.Input}] = r.Score
		}
	}
	var means []Mean
	keys, groups := table.Group(results, func(r Result) Mean {
		return Mean{Group: grouping(r.Picture), Input: r.Input, Method: r.Method}
	})
	for _, key := range keys {
		mean := key
		mean.Pictures = len(groups[key])
		mean.Score = MeanScore(groups[key])
		for _, r := range groups[key] {
			mean.ColourShift = max(mean.ColourShift, r.ColourShift)
			plain, scored := lanczos[source{r.Set, r.Name, r.Input}]
			if scored && r.Method != Lanczos.Name {
				mean.LumaLead = mean.LumaLead.Least(Lead{r.Luma - plain.Luma, r.Name})
				mean.RGBLead = mean.RGBLead.Least(Lead{r.RGB - plain.RGB, r.Name})
			}
		}
		means = append(means, mean)
	}
	return means
}

// Comparable returns an error if methods were scored on different pictures of a set, with the same input. Their means
// could not stand side by side. Of means whose single results are gone, only the counts can be compared.
func Comparable(results []Result, means []Mean) error {
	type trial struct{ set, input string }
	pictures := map[trial]int{}
	_, byTrial := table.Group(results, func(r Result) trial { return trial{r.Set, r.Input} })
	for key, scored := range byTrial {
		names, _ := table.Group(scored, func(r Result) string { return r.Name })
		pictures[key] = len(names)
	}
	for _, m := range means {
		key := trial{m.Group, m.Input}
		pictures[key] = max(pictures[key], m.Pictures)
	}
	for _, m := range slices.Concat(Means(results, BySet), means) {
		if all := pictures[trial{m.Group, m.Input}]; m.Pictures != all {
			const format = "%s has scores for %d of the %d pictures of %s with %s input"
			return fmt.Errorf(format, m.Method, m.Pictures, all, m.Group, m.Input)
		}
	}
	return nil
}
