//go:build cgo

// Viewer upscales pictures and video live in a window, beside a plain enlargement or another model. Run it with --help
// for its flags, and press h in it for its keys.
package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"twofold/internal/app/viewer"
	"twofold/internal/app/viewer/media"
	"twofold/internal/app/viewer/window"
	"twofold/internal/media/video/fields"
	"twofold/internal/network/model"
	"twofold/rr"
)

const (
	usage       = "Usage: viewer [flags] [FILE | FOLDER | VIDEO | RECORDING | -]..."
	description = "Upscales live in a window. With no name it plays a built-in scene. h shows the keys."
	// maxWindowSide is the largest image that common devices can present.
	maxWindowSide = 16384
)

func main() {
	err := run(os.Args[1:])
	if err == nil {
		return
	}
	say(err.Error())
	if errors.Is(err, rr.ErrOption) {
		fmt.Fprintln(os.Stderr, usage, "(see --help)")
		os.Exit(2)
	}
	os.Exit(1)
}

func say(message string) { fmt.Fprintln(os.Stderr, "viewer:", message) }

func run(args []string) error {
	options, source := viewer.Options{Stdin: os.Stdin, Notify: say}, rr.SourceAuto
	f := pflag.NewFlagSet("viewer", pflag.ContinueOnError)
	f.SortFlags = false
	f.SetOutput(io.Discard)
	f.StringVarP(&options.Model, "model", "n", "",
		"a built-in model or a model `FILE`; without it, video gets the best that keeps up")
	f.TextVar(&source, "source", source, "the `KIND` of input: auto, photo, render (games, UI) or compressed")
	strength := f.Int("strength", 0,
		"how much a model that restores cleans, `N` from 0 to 100; without it, its own default")
	f.TextVar(&options.Fields, "fields", fields.Auto,
		"a video's `SCAN`: auto, progressive, interlaced, tff, bff or telecine")
	f.StringVar(&options.Compare, "compare", "bicubic",
		"`WHAT` is left of the split: bicubic, nearest, a model or nothing")
	f.StringVarP(&options.Device, "device", "g", "auto", "auto, cpu, or a `DEVICE` by number or name")
	f.StringVar(&options.Kernel, "kernel", "auto", "the `KERNEL`: auto, coopmat, portable, fp8, simd or reference")
	f.BoolVar(&options.EveryFrame, "every-frame", false, "ignore timestamps: show every frame, as fast as possible")
	f.StringVar(&options.SaveTo, "save-to", ".", "the `FOLDER` for saved frames and recordings")
	windowSize := f.String("window", "", "the window's size as `WxH`; without it, most of the screen")
	help := f.BoolP("help", "h", false, "print this help")
	if err := f.Parse(args); err != nil {
		return fmt.Errorf("%w: %w", rr.ErrOption, err)
	}
	if *help {
		_, err := fmt.Printf("%s\n\n%s\n\n%s", usage, description, f.FlagUsagesWrapped(100))
		return err
	}
	size, err := parseSize(*windowSize)
	if err != nil {
		return err
	}
	options.Source = model.Source(source)
	if *strength < 0 || *strength > rr.MaxStrength {
		return fmt.Errorf("%w: --strength %d: give 0 to %d", rr.ErrOption, *strength, rr.MaxStrength)
	}
	if f.Changed("strength") {
		options.Strength = strength
	}
	if options.Playlist, err = media.NewPlaylist(f.Args()...); err != nil {
		return err
	}
	if options.Playlist.Name() == media.Stdin && term.IsTerminal(int(os.Stdin.Fd())) {
		return fmt.Errorf("%w: standard input is a terminal: pipe a picture or a video in", rr.ErrOption)
	}

	// The first signal quits as q does, so that a recording is finished. A second ends the process at once.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(signalled, func() {
		stop()
		cancel()
	})
	return window.Run(ctx, size, options)
}

func parseSize(text string) (size image.Point, err error) {
	if text == "" {
		return size, nil
	}
	_, _ = fmt.Sscanf(text, "%dx%d", &size.X, &size.Y) // judged by printing it again
	if fmt.Sprintf("%dx%d", size.X, size.Y) != text || min(size.X, size.Y) < 1 || max(size.X, size.Y) > maxWindowSide {
		return size, fmt.Errorf("%w: --window %q: give WxH, each from 1 to %d", rr.ErrOption, text, maxWindowSide)
	}
	return size, nil
}
