// Package report is the results that the commands save as JSON, and that others read and print.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"

	"twofold/bench/internal/quality"
	"twofold/bench/internal/sequence"
	"twofold/bench/internal/speed"
	"twofold/bench/internal/table"
	"twofold/internal/dev/drivers"
)

// Report is results of any kinds.
type Report struct {
	Speed     []speed.Result    `json:"speed,omitempty"`
	Builds    []drivers.Build   `json:"builds,omitempty"`
	Quality   []quality.Result  `json:"quality,omitempty"`
	Means     []quality.Mean    `json:"means,omitempty"` // by set, of results that Quality no longer holds
	Faults    []quality.Faults  `json:"faults,omitempty"`
	Sequences []sequence.Result `json:"sequences,omitempty"`
	Jobs      []Job             `json:"jobs,omitempty"`
}

// Job is what a whole run of one of our programs took. No command measures these: they are saved as text.
type Job struct {
	Job    string `json:"job"`
	Result string `json:"result"`
	Note   string `json:"note,omitempty"`
}

// Read returns the results of several files together. Where two measure the same thing, the later one counts.
func Read(paths []string) (Report, error) {
	var all Report
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return all, err
		}
		var r Report
		if err := json.Unmarshal(text, &r); err != nil {
			return all, fmt.Errorf("%s: %w", path, err)
		}
		if reflect.ValueOf(r).IsZero() {
			return all, fmt.Errorf("%s: holds no results", path)
		}
		all.Add(r)
	}
	return all, nil
}

// key says what was measured. Results of one kind with equal keys replace each other.
type key [4]any

func merge[T any](to *[]T, later []T, keyOf func(T) key) {
	*to = table.Latest(slices.Concat(*to, later), keyOf)
}

// Add takes in the results of a later run.
func (r *Report) Add(later Report) {
	// A set's mean stands for all of its pictures, so either form replaces the other.
	r.Quality = slices.DeleteFunc(r.Quality, func(q quality.Result) bool {
		return slices.ContainsFunc(later.Means, func(m quality.Mean) bool { return m.Covers(q) })
	})
	r.Means = slices.DeleteFunc(r.Means, func(m quality.Mean) bool {
		return slices.ContainsFunc(later.Quality, m.Covers)
	})
	merge(&r.Speed, later.Speed, func(s speed.Result) key { return key{s.Device, s.Method, s.Kernel, s.Height} })
	merge(&r.Builds, later.Builds, func(b drivers.Build) key { return key{b.Device, b.Kernel} })
	merge(&r.Quality, later.Quality, func(q quality.Result) key { return key{q.Set, q.Name, q.Input, q.Method} })
	merge(&r.Means, later.Means, func(m quality.Mean) key { return key{m.Group, m.Input, m.Method} })
	merge(&r.Faults, later.Faults, func(f quality.Faults) key { return key{f.Input, f.Method} })
	merge(&r.Sequences, later.Sequences, func(s sequence.Result) key { return key{s.Sequence, s.Method} })
	merge(&r.Jobs, later.Jobs, func(j Job) key { return key{j.Job} })
}

// ReadComparable is Read for a caller that puts methods' means side by side. It returns the brief form.
func ReadComparable(paths []string) (Report, error) {
	r, err := Read(paths)
	if err != nil {
		return r, err
	}
	return r.Brief(), quality.Comparable(r.Quality, r.Means)
}

// Brief returns the report without its bulk: single pictures' scores, stages, and drivers' own figures.
func (r Report) Brief() Report {
	r.Means = slices.Concat(quality.Means(r.Quality, quality.BySet), r.Means)
	r.Quality = nil
	r.Speed = slices.Clone(r.Speed)
	for i := range r.Speed {
		r.Speed[i].Stages = nil
	}
	r.Builds = slices.Clone(r.Builds)
	for i, build := range r.Builds {
		r.Builds[i].Pipelines = nil
		for _, p := range build.Pipelines {
			r.Builds[i].Pipelines = append(r.Builds[i].Pipelines, drivers.Pipeline{Name: p.Name, Cost: p.Cost})
		}
	}
	return r
}

// WriteJSON puts each result on a line of its own, so that a change to a saved file is easy to read.
func (r Report) WriteJSON(w io.Writer) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var kinds map[string][]json.RawMessage
	if err := json.Unmarshal(text, &kinds); err != nil {
		return err
	}
	var lists [][]byte
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		var lines [][]byte
		for _, result := range kinds[kind] {
			lines = append(lines, result)
		}
		lists = append(lists, fmt.Appendf(nil, "%q: [\n%s\n]", kind, bytes.Join(lines, []byte(",\n"))))
	}
	_, err = fmt.Fprintf(w, "{%s}\n", bytes.Join(lists, []byte(", ")))
	return err
}
