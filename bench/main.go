// Command bench measures Twofold's speed and quality beside its peers; docs/benchmarks.md has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"
)

// command defines its flags and returns what to do once they are parsed.
type command struct {
	name, operands, summary string
	define                  func(*pflag.FlagSet) action
}

type action func(ctx context.Context, operands []string, stdout io.Writer) error

var commands = []command{
	{"speed", "", "time models, kernels and mpv shaders", speedCommand},
	{"compile", "", "print what the driver's compiler makes of each kernel, running none", compileCommand},
	{"quality", "DIR...", "score them on folders of full-size pictures", qualityCommand},
	{"faults", "DIR...", "look for a window grid, flicker, shimmer, tints and bands", faultsCommand},
	{"sequences", "DIR...", "score them on folders of rendered sequences", sequencesCommand},
	{"table", "JSON...", "print saved results, taken together", tableCommand},
	{"summary", "JSON...", "print them with one row for each method", summaryCommand},
	{"plot", "JSON...", "draw quality against time from saved results", plotCommand},
	{"docs", "", "rewrite the manual's tables and plot from bench/results", docsCommand},
	{"before-after", "", "draw enlarged parts of our own scene", beforeAfterCommand},
}

func main() {
	// A run of speed that is stopped still saves what it has timed.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run returns 0, 1 for a failure or 2 for wrong usage.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	usage := "Usage: go run ./bench COMMAND [--help]\n\n"
	for _, c := range commands {
		if len(args) > 0 && args[0] == c.name {
			return c.run(ctx, args[1:], stdout, stderr)
		}
		usage += fmt.Sprintf("  %-18s%s\n", c.name+" "+c.operands, c.summary)
	}
	_, _ = io.WriteString(stderr, usage)
	return 2
}

func (c command) run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() {} // ours is printed below
	act := c.define(flags)
	usage := fmt.Sprintf("Usage: go run ./bench %s [flags] %s\n\n%s", c.name, c.operands, flags.FlagUsages())
	err := flags.Parse(args)
	hasOperands, needsOperands := flags.NArg() > 0, c.operands != ""
	if err == nil && hasOperands != needsOperands {
		err = errors.New("wrong number of names")
	}
	switch {
	case errors.Is(err, pflag.ErrHelp):
		_, _ = io.WriteString(stdout, usage)
		return 0
	case err != nil:
		_, _ = fmt.Fprintf(stderr, "bench: %v\n%s", err, usage)
		return 2
	}
	if err := act(ctx, flags.Args(), stdout); err != nil {
		_, _ = fmt.Fprintln(stderr, "bench:", err)
		return 1
	}
	return 0
}
