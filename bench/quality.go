package main

import (
	"context"
	"errors"
	"io"
	"regexp"

	"github.com/spf13/pflag"

	"twofold/bench/internal/figure"
	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/internal/media/imagefile"
	"twofold/rr/weights"
)

// definePictures returns a function that lists the wanted pictures in some folders.
func definePictures(flags *pflag.FlagSet) func(folders []string) ([]quality.Picture, error) {
	match := regexp.MustCompile("")
	flags.Func("match", "only pictures whose file name matches `REGEXP`", func(pattern string) (err error) {
		match, err = regexp.Compile(pattern)
		return err
	})
	return func(folders []string) ([]quality.Picture, error) { return quality.List(folders, match) }
}

func inputsNamed(names []string) (inputs []protocol.Input, err error) {
	if len(names) == 0 {
		return nil, errors.New("no input is named")
	}
	if len(names) == 1 && names[0] == "all" {
		return protocol.Inputs, nil
	}
	inputs = make([]protocol.Input, len(names))
	for i, name := range names {
		if inputs[i], err = protocol.InputNamed(name); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

func qualityCommand(flags *pflag.FlagSet) action {
	subjects, list := defineSubjects(flags, weights.Names()), definePictures(flags)
	names := flags.StringSlice("input", []string{"bicubic", "box", "jpeg75"},
		"`INPUTS`: all, or any of bicubic, box, lanczos, bilinear, linear, point, grey, jpeg50, jpeg75, jpeg95, h264")
	hints := flags.StringSlice("source", []string{"hinted", "auto"}, "`SOURCES` as for upscale; hinted is the one that suits each input")
	sheet := flags.String("sheet", "", "draw enlarged crops of every picture and input to `FILE`")
	out := defineOutput(flags)
	out.defineGrouping(flags)
	return func(ctx context.Context, folders []string, stdout io.Writer) error {
		pictures, err := list(folders)
		if err != nil {
			return err
		}
		inputs, err := inputsNamed(*names)
		if err != nil {
			return err
		}
		return subjects.withMethods(ctx, *hints, func(methods []quality.Method) error {
			methods = append([]quality.Method{quality.Bicubic, quality.Lanczos}, methods...)
			results, err := quality.Score(ctx, pictures, inputs, methods)
			if err != nil {
				return err
			}
			if err := out.write(stdout, report{Quality: results}); err != nil || *sheet == "" {
				return err
			}
			crops, err := figure.Crops(ctx, pictures, inputs, methods)
			if err != nil {
				return err
			}
			return imagefile.Save(*sheet, crops)
		})
	}
}

func faultsCommand(flags *pflag.FlagSet) action {
	subjects, list := defineSubjects(flags, weights.Names()), definePictures(flags)
	name := flags.String("input", "bicubic", "the `INPUT`, as for quality")
	hint := flags.String("source", "auto", "the `SOURCE`, as for quality")
	out := defineOutput(flags)
	return func(ctx context.Context, folders []string, stdout io.Writer) error {
		pictures, err := list(folders)
		if err != nil {
			return err
		}
		input, err := protocol.InputNamed(*name)
		if err != nil {
			return err
		}
		return subjects.withMethods(ctx, []string{*hint}, func(methods []quality.Method) error {
			var r report
			for _, m := range append([]quality.Method{quality.Lanczos}, methods...) {
				faults, err := quality.FaultProbe{Input: input}.Measure(ctx, pictures, m)
				if err != nil {
					return err
				}
				r.Faults = append(r.Faults, faults)
			}
			return out.write(stdout, r)
		})
	}
}
