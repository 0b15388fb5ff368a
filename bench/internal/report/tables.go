package report

import (
	"fmt"
	"slices"

	"twofold/bench/internal/quality"
	"twofold/bench/internal/sequence"
	"twofold/bench/internal/speed"
	"twofold/bench/internal/table"
	"twofold/internal/dev/drivers"
)

// Tables prints all that the report holds, with its pictures in groups.
func (r Report) Tables(grouping quality.Grouping) string {
	means := slices.Concat(quality.Means(r.Quality, grouping), r.Means)
	long := slices.Concat(speed.Tables(r.Speed), quality.Tables(means), pipelineTables(r.Builds))
	return table.Join(append(long, r.short()...)...)
}

// Summary prints a brief report with one row for each method.
func (r Report) Summary() string {
	return table.Join(slices.Concat(speed.Summary(r.Speed), quality.Summary(r.Means), r.short())...)
}

// short returns the tables that need no summary.
func (r Report) short() []*table.Table {
	return []*table.Table{
		BuildTable(r.Builds),
		quality.FaultTable(r.Faults),
		sequence.Table(r.Sequences),
		JobTable(r.Jobs),
	}
}

// JobTable returns a row for each job.
func JobTable(jobs []Job) *table.Table {
	t := &table.Table{Title: "Whole jobs", Header: []string{"Job", "Result"}}
	for _, j := range jobs {
		t.Add(j.Job, t.Noted(j.Result, j.Note))
	}
	return t
}

// BuildTable returns a row for each build.
func BuildTable(builds []drivers.Build) *table.Table {
	t := &table.Table{
		Title:  "The most that any pipeline costs",
		Header: append([]string{"Device", "Kernel", "Pipelines"}, costHeader...),
	}
	for _, b := range builds {
		t.Add(append([]string{b.Device, b.Kernel, fmt.Sprint(len(b.Pipelines))}, costCells(b.Pipelines...)...)...)
	}
	return t
}

func pipelineTables(builds []drivers.Build) []*table.Table {
	var tables []*table.Table
	for _, b := range builds {
		t := &table.Table{
			Title:  b.Kernel + " on " + b.Device,
			Header: append([]string{"First needed by"}, costHeader...),
		}
		for _, p := range b.Pipelines {
			t.Add(append([]string{p.Name}, costCells(p)...)...)
		}
		tables = append(tables, t)
	}
	return tables
}

var costHeader = []string{"Registers", "Spills", "Code, bytes"}

// costCells returns the most that any of some pipelines costs, in each column of costHeader.
func costCells(pipelines ...drivers.Pipeline) []string {
	most := func(of func(drivers.Cost) *int) string {
		var given []int
		for _, p := range pipelines {
			if figure := of(p.Cost); figure != nil {
				given = append(given, *figure)
			}
		}
		if len(given) == 0 {
			return ""
		}
		return fmt.Sprint(slices.Max(given))
	}
	return []string{
		most(func(c drivers.Cost) *int { return c.Registers }),
		most(func(c drivers.Cost) *int { return c.Spills }),
		most(func(c drivers.Cost) *int { return c.CodeBytes }),
	}
}
