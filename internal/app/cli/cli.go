// Package cli is the upscale command: flags, messages and the choice between a
// picture, a folder and a video. The work itself is in the packages it imports.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"twofold/internal/media/imagefile"
	"twofold/rr"
	"twofold/rr/weights"
)

// The exit statuses.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
	exitDamaged = 3
)

// pipe is the name of standard input or output.
const pipe = "-"

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// damagedError means that the output was written, with all that could be had, but that the input was damaged.
type damagedError struct{ error }

func (e damagedError) Unwrap() error { return e.error }

func isDamaged(err error) bool { return errors.As(err, new(damagedError)) }

// command is one run of the program.
type command struct {
	*settings
	stdin   io.Reader
	stdout  io.Writer
	console *console

	modelFile []byte // read once a job needs it
}

// Run runs the command with the given arguments and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &command{stdin: stdin, stdout: stdout, console: &console{w: stderr}}
	var err error
	if c.settings, err = parse(args); err == nil {
		c.console.quiet = c.quiet
		err = c.run(ctx)
	}
	if err == nil {
		return exitOK
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	c.fail(err)
	if errors.As(err, new(usageError)) || errors.Is(err, rr.ErrOption) {
		c.console.print("Usage: " + Synopsis + " (see --help)\n")
		return exitUsage
	}
	if isDamaged(err) {
		return exitDamaged
	}
	return exitFailure
}

func (c *command) run(ctx context.Context) error {
	switch {
	case c.help:
		return c.printHelp()
	case c.version:
		return c.printVersion()
	case c.listDevices:
		c.noteFlagsBesides("list-devices")
		return c.printDevices()
	case c.selfCheck:
		c.noteFlagsBesides("self-check", "device", "kernel", "model")
		return c.runSelfCheck(ctx)
	case c.replay != "":
		c.noteFlagsBesides("replay", "device", "kernel", "tile", "max-pixels")
		return c.runReplay(ctx)
	case c.shaderTo != "":
		c.noteFlagsBesides("export-shader", "shader-form", "model", "source", "strength", "force")
		return c.exportShader(ctx)
	}
	return c.upscale(ctx)
}

// upscale does the main job.
func (c *command) upscale(ctx context.Context) (err error) {
	if err := c.checkNames(); err != nil {
		return err
	}
	if c.modelFile, err = weights.Read(c.model); err != nil {
		return err
	}
	j := newJob(ctx, c)
	defer j.close()
	err = j.run(ctx)
	if err == nil || isDamaged(err) {
		j.noteIdleFlags()
	}
	if reportErr := j.report(err); reportErr != nil && (err == nil || isDamaged(err)) {
		return reportErr
	}
	return err
}

func (c *command) checkNames() error {
	switch {
	case len(c.inputs) == 0 || slices.Contains(c.inputs, "") || c.output == "":
		return usagef("name an input and an output")
	case c.inputs[0] == pipe && isTerminal(c.stdin):
		return usagef("standard input is a terminal: pipe a picture or a video in")
	case c.output == pipe && isTerminal(c.stdout):
		return usagef("standard output is a terminal: name a file or pipe it on")
	}
	return nil
}

// fail prints an error, with the flag that gets past it if there is one.
func (c *command) fail(err error) {
	if errors.Is(err, imagefile.ErrTooLarge) || errors.Is(err, rr.ErrTooLarge) {
		err = fmt.Errorf("%w; --max-pixels limits the result to %d", err, c.size.maxPixels)
	}
	c.console.line(err.Error())
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
