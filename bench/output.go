package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"twofold/bench/internal/quality"
	"twofold/bench/internal/report"
	"twofold/internal/media/atomicfile"
)

// output is where and how a report goes.
type output struct {
	json     string
	brief    bool
	grouping quality.Grouping
}

func defineOutput(flags *pflag.FlagSet) *output {
	o := &output{grouping: quality.BySet}
	flags.StringVar(&o.json, "json", "", "also save the results to `FILE`; - prints them in place of the tables")
	flags.BoolVar(&o.brief, "brief", false, "leave out single pictures, stages and drivers' own figures")
	return o
}

func (o *output) defineGrouping(flags *pflag.FlagSet) {
	flags.Func("by", "print a table for each `GROUP`: set (the default), class or picture", func(name string) error {
		o.grouping = quality.Groupings[name]
		if o.grouping == nil {
			return fmt.Errorf("give set, class or picture, not %q", name)
		}
		return nil
	})
}

// write prints before it saves, so that a file that cannot be written does not cost a long run's results.
func (o *output) write(stdout io.Writer, r report.Report) error {
	if o.brief {
		r = r.Brief()
	}
	if o.json == "-" {
		return r.WriteJSON(stdout)
	}
	if _, err := io.WriteString(stdout, r.Tables(o.grouping)); err != nil || o.json == "" {
		return err
	}
	return atomicfile.Write(o.json, r.WriteJSON)
}

func summaryCommand(*pflag.FlagSet) action {
	return func(_ context.Context, paths []string, stdout io.Writer) error {
		r, err := report.ReadComparable(paths)
		if err != nil {
			return err
		}
		_, err = io.WriteString(stdout, r.Summary())
		return err
	}
}

func tableCommand(flags *pflag.FlagSet) action {
	out := defineOutput(flags)
	out.defineGrouping(flags)
	return func(_ context.Context, paths []string, stdout io.Writer) error {
		r, err := report.Read(paths)
		if err != nil {
			return err
		}
		return out.write(stdout, r)
	}
}

func writeFile(path string, contents []byte) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	})
}
