package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"twofold/bench/internal/figure"
	"twofold/bench/internal/quality"
	"twofold/bench/internal/speed"
	"twofold/bench/internal/table"
	"twofold/internal/media/atomicfile"
	"twofold/internal/media/imagefile"
)

// brand goes before our models' names in a figure, which may be seen apart from its page.
const brand = "Twofold "

func beforeAfterCommand(flags *pflag.FlagSet) action {
	subjects := defineSubjects(flags, []string{"default"})
	wornModels := flags.StringSlice("worn-model", nil, "`MODELS` for the row with a worn source; by default, those of --model")
	path := flags.StringP("output", "o", "docs/images/before-after.png", "the picture's `FILE`")
	return func(ctx context.Context, _ []string, _ io.Writer) error {
		forWorn := *subjects
		if *wornModels != nil {
			forWorn.models = *wornModels
		}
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
			methods[i].Name = brand + methods[i].Name
		}
		row, err = draw(ctx, append([]quality.Method{quality.Lanczos}, methods...))
		return err
	})
	return row, err
}

func plotCommand(flags *pflag.FlagSet) action {
	set := flags.String("set", "Urban100", "the `FOLDER` name of the pictures")
	input := flags.String("input", "bicubic", "the `INPUT`, as for quality")
	height := flags.Int("height", 720, "the timed input's `HEIGHT`")
	path := flags.StringP("output", "o", "docs/images/quality-time.svg", "the SVG `FILE`")
	return func(_ context.Context, paths []string, _ io.Writer) error {
		r, err := readComparable(paths)
		if err != nil {
			return err
		}
		_, scores := table.Group(r.Quality, func(q quality.Result) [3]string { return [3]string{q.Set, q.Input, q.Method} })
		var points []figure.Point
		var device string
		for _, timed := range fastest(r.Speed, *height) {
			if scored := scores[[3]string{*set, *input, timed.Method}]; scored != nil {
				if device != "" && device != timed.Device {
					return fmt.Errorf("times on %s and on %s cannot share a plot", device, timed.Device)
				}
				device = timed.Device
				name := timed.Method
				if timed.Ours {
					name = brand + name
				}
				points = append(points, figure.Point{Name: name, Milliseconds: timed.Frame.Median, Decibels: quality.Mean(scored).Luma, Ours: timed.Ours})
			}
		}
		if len(points) == 0 {
			return fmt.Errorf("no method has both a time at %dp and a score on %s with %s input", *height, *set, *input)
		}
		svg := figure.Plot(points, fmt.Sprintf("Milliseconds a frame, %dp to %dp, %s", *height, 2**height, device),
			fmt.Sprintf("Luma PSNR in dB on %s, %s input", *set, *input))
		return atomicfile.Write(*path, func(w io.Writer) error {
			_, err := w.Write(svg)
			return err
		})
	}
}

// fastest returns each method's best result at one height, the quickest first.
func fastest(results []speed.Result, height int) []speed.Result {
	best := map[string]speed.Result{}
	for _, r := range results {
		if known, ok := best[r.Method]; r.Height == height && r.Frame.Median > 0 && (!ok || r.Frame.Median < known.Frame.Median) {
			best[r.Method] = r
		}
	}
	return slices.SortedFunc(maps.Values(best), func(a, b speed.Result) int { return cmp.Compare(a.Frame.Median, b.Frame.Median) })
}
