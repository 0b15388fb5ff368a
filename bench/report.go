package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"twofold/bench/internal/quality"
	"twofold/bench/internal/speed"
	"twofold/bench/internal/table"
	"twofold/internal/dev/drivers"
	"twofold/internal/media/atomicfile"
)

// report is the JSON that the commands write, and that table, summary and plot read.
type report struct {
	Speed   []speed.Result   `json:"speed,omitempty"`
	Quality []quality.Result `json:"quality,omitempty"`
	Faults  []quality.Faults `json:"faults,omitempty"`
	Builds  []drivers.Build  `json:"builds,omitempty"`
}

// readReports returns the results of several files together. Where two measure the same thing, the later one counts.
func readReports(paths []string) (report, error) {
	var all report
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return all, err
		}
		var r report
		if err := json.Unmarshal(text, &r); err != nil {
			return all, fmt.Errorf("%s: %w", path, err)
		}
		if len(r.Speed)+len(r.Quality)+len(r.Faults)+len(r.Builds) == 0 {
			return all, fmt.Errorf("%s: holds no results", path)
		}
		all = report{append(all.Speed, r.Speed...), append(all.Quality, r.Quality...), append(all.Faults, r.Faults...), append(all.Builds, r.Builds...)}
	}
	return report{
		table.Latest(all.Speed, func(r speed.Result) any { return [4]any{r.Device, r.Method, r.Kernel, r.Height} }),
		table.Latest(all.Quality, func(r quality.Result) any { return [4]any{r.Set, r.Name, r.Input, r.Method} }),
		table.Latest(all.Faults, func(f quality.Faults) any { return [2]any{f.Input, f.Method} }),
		table.Latest(all.Builds, func(b drivers.Build) any { return [2]any{b.Device, b.Kernel} }),
	}, nil
}

// readComparable is readReports for a command that puts methods' means side by side.
func readComparable(paths []string) (report, error) {
	r, err := readReports(paths)
	if err != nil {
		return r, err
	}
	return r, quality.Comparable(r.Quality)
}

// output is where and how a report goes.
type output struct {
	json     string
	grouping func(quality.Picture) string
}

func defineOutput(flags *pflag.FlagSet) *output {
	o := &output{grouping: quality.Groupings["set"]}
	flags.StringVar(&o.json, "json", "", "also save the results to `FILE`; - prints them in place of the tables")
	return o
}

func (o *output) defineGrouping(flags *pflag.FlagSet) {
	flags.Func("by", "print a table for each `GROUP`: set (the default), class or picture", func(name string) error {
		if o.grouping = quality.Groupings[name]; o.grouping == nil {
			return fmt.Errorf("give set, class or picture, not %q", name)
		}
		return nil
	})
}

// write prints before it saves, so that a file that cannot be written does not cost a long run's results.
func (o *output) write(stdout io.Writer, r report) error {
	encode := func(w io.Writer) error { return json.NewEncoder(w).Encode(r) }
	if o.json == "-" {
		return encode(stdout)
	}
	_, err := io.WriteString(stdout, speed.Tables(r.Speed)+quality.Tables(r.Quality, o.grouping)+quality.FaultTable(r.Faults)+buildTables(r.Builds))
	if err != nil || o.json == "" {
		return err
	}
	return atomicfile.Write(o.json, encode)
}

func summaryCommand(*pflag.FlagSet) action {
	return func(_ context.Context, paths []string, stdout io.Writer) error {
		r, err := readComparable(paths)
		if err != nil {
			return err
		}
		_, err = io.WriteString(stdout, speed.Summary(r.Speed)+quality.Summary(r.Quality)+quality.FaultTable(r.Faults)+buildSummary(r.Builds).String())
		return err
	}
}

func tableCommand(flags *pflag.FlagSet) action {
	out := defineOutput(flags)
	out.defineGrouping(flags)
	return func(_ context.Context, paths []string, stdout io.Writer) error {
		r, err := readReports(paths)
		if err != nil {
			return err
		}
		return out.write(stdout, r)
	}
}
