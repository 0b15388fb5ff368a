package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"twofold/rr"
)

// summary is what --json prints after upscaling.
type summary struct {
	Input  string   `json:"input"`
	Inputs []string `json:"inputs,omitempty"`
	Output string   `json:"output"`
	result
	Written    int       `json:"written"`
	Skipped    int       `json:"skipped"`
	PassedOver int       `json:"passed_over"`
	Failures   []failure `json:"failures,omitempty"`
	Damaged    []failure `json:"damaged,omitempty"`
	Error      string    `json:"error,omitempty"`
	Model      string    `json:"model"`
	Device     string    `json:"device,omitempty"`
	Kernel     string    `json:"kernel,omitempty"`
	Seconds    float64   `json:"seconds"`
	Timings    *timings  `json:"timings,omitempty"`
}

type failure struct {
	Input string `json:"input"`
	Error string `json:"error"`
}

// timings is the device's time for the last pass of the network.
type timings struct {
	Milliseconds float64 `json:"ms"`
	Tiles        int     `json:"tiles"`
	ArenaBytes   int     `json:"arena_bytes"`
	Stages       []stage `json:"stages"`
}

type stage struct {
	Name         string  `json:"name"`
	Milliseconds float64 `json:"ms"`
}

func timingsOf(t rr.Timings) *timings {
	if len(t.Stages) == 0 {
		return nil
	}
	milliseconds := func(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
	converted := &timings{Milliseconds: milliseconds(t.Total), Tiles: t.Tiles, ArenaBytes: t.Arena}
	for _, s := range t.Stages {
		converted.Stages = append(converted.Stages, stage{s.Name, milliseconds(s.Time)})
	}
	return converted
}

// report prints what --json and --timings ask for, about a job that ended in outcome.
func (j *job) report(outcome error) error {
	s := &j.summary
	s.Seconds = time.Since(j.started).Seconds()
	if len(j.inputs) > 1 {
		s.Inputs = j.inputs
	}
	if outcome != nil {
		s.Error = outcome.Error()
	}
	if upscaler := j.opened(); upscaler != nil {
		s.Device = upscaler.Device().Name
		s.Kernel = upscaler.Kernel()
		s.Timings = timingsOf(upscaler.Timings())
	}
	switch {
	case j.json:
		return printJSON(j.jsonStream(), s)
	case j.timings && s.Timings != nil:
		return s.printTimings(j.console.w)
	}
	return nil
}

// jsonStream returns where --json goes: to standard output, unless the result does.
func (j *job) jsonStream() io.Writer {
	if j.output == pipe {
		return j.console.w
	}
	return j.stdout
}

func (s *summary) printTimings(w io.Writer) error {
	var rows [][]string
	row := func(name string, milliseconds float64) {
		rows = append(rows, []string{name, fmt.Sprintf("%10.3f ms", milliseconds)})
	}
	for _, stage := range s.Timings.Stages {
		row(stage.Name, stage.Milliseconds)
	}
	row("network", s.Timings.Milliseconds)
	row("whole run", 1000*s.Seconds)
	heading := fmt.Sprintf("%s, %s, model %s, tiles: %d, arena: %.1f MiB",
		s.Device, s.Kernel, s.Model, s.Timings.Tiles, float64(s.Timings.ArenaBytes)/(1<<20))
	return printTable(w, []string{heading}, rows)
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func printTable(w io.Writer, heading []string, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{heading}, rows...) {
		if _, err := io.WriteString(table, strings.Join(row, "\t")+"\n"); err != nil {
			return err
		}
	}
	return table.Flush()
}
