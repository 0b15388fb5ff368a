package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"twofold/bench/internal/figure"
	"twofold/bench/internal/manual"
	"twofold/bench/internal/quality"
	"twofold/bench/internal/report"
	"twofold/internal/media/imagefile"
)

func beforeAfterCommand(flags *pflag.FlagSet) action {
	subjects := defineSubjects(flags, []string{"default"})
	wornModels := flags.StringSlice("worn-model", []string{"restore"}, "`MODELS` for the worn row")
	path := flags.StringP("output", "o", "docs/images/before-after.png", "the picture's `FILE`")
	return func(ctx context.Context, _ []string, _ io.Writer) error {
		forWorn := *subjects
		forWorn.models = *wornModels
		clean, err := subjects.sceneRow(ctx, figure.CleanRow)
		if err != nil {
			return err
		}
		worn, err := forWorn.sceneRow(ctx, figure.WornRow)
		if err != nil {
			return err
		}
		picture, err := figure.BeforeAfter(clean, worn)
		if err != nil {
			return err
		}
		return imagefile.Save(*path, picture)
	}
}

// rowDrawer draws one row of the before-after picture.
type rowDrawer func(context.Context, []quality.Method) (figure.Row, error)

// sceneRow draws a row with Lanczos and the subjects.
func (s *subjects) sceneRow(ctx context.Context, draw rowDrawer) (row figure.Row, err error) {
	err = s.withMethods(ctx, &settings{sources: []string{hinted}}, func(methods []quality.Method) error {
		for i := len(s.shaders); i < len(methods); i++ {
			methods[i].Name = figure.Brand + methods[i].Name
		}
		row, err = draw(ctx, append([]quality.Method{quality.Lanczos}, methods...))
		return err
	})
	return row, err
}

func plotCommand(flags *pflag.FlagSet) action {
	axes := manual.HeadlineAxes
	flags.StringVar(&axes.Set, "set", axes.Set, "the `FOLDER` name of the pictures")
	flags.StringVar(&axes.Input, "input", axes.Input, "the `INPUT`, as for quality")
	flags.IntVar(&axes.Height, "height", axes.Height, "the timed input's `HEIGHT`")
	path := flags.StringP("output", "o", "quality-time.svg", "the SVG `FILE`")
	return func(_ context.Context, paths []string, _ io.Writer) error {
		r, err := report.ReadComparable(paths)
		if err != nil {
			return err
		}
		svg, err := manual.Plot(r, axes)
		if err != nil {
			return err
		}
		return writeFile(*path, svg)
	}
}

func docsCommand(flags *pflag.FlagSet) action {
	root := flags.String("root", ".", "the repository's `FOLDER`")
	check := flags.Bool("check", false, "change nothing, and fail if anything is stale")
	return func(_ context.Context, _ []string, stdout io.Writer) error {
		stale, err := manual.Stale(*root, builtIn())
		if err != nil {
			return err
		}
		paths := slices.Sorted(maps.Keys(stale))
		if *check && len(paths) > 0 {
			return fmt.Errorf("stale figures in %s: run go run ./bench docs", strings.Join(paths, " and "))
		}
		for _, path := range paths {
			if err := writeFile(path, stale[path]); err != nil {
				return err
			}
			if _, err := fmt.Fprintln(stdout, "rewrote", path); err != nil {
				return err
			}
		}
		return nil
	}
}
