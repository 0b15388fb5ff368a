package main

import (
	"context"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"twofold/bench/internal/figure"
	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/bench/internal/report"
	"twofold/bench/internal/table"
	"twofold/internal/media/imagefile"
	"twofold/rr/weights"
)

// material is the pictures that a command scores on, and the inputs that it makes from them.
type material struct {
	match      *regexp.Regexp
	inputNames []string
}

func defineMaterial(flags *pflag.FlagSet, usualInputs ...string) *material {
	m := &material{match: regexp.MustCompile("")}
	flags.Func("match", "only pictures whose file name matches `REGEXP`", func(pattern string) (err error) {
		m.match, err = regexp.Compile(pattern)
		return err
	})
	help := "`INPUTS`: all, worn, or any of " + strings.Join(protocol.InputNames(), ", ")
	flags.StringSliceVar(&m.inputNames, "input", usualInputs, help)
	return m
}

func (m *material) find(folders []string) ([]quality.Picture, []protocol.Input, error) {
	pictures, err := quality.List(folders, m.match)
	if err != nil {
		return nil, nil, err
	}
	inputs, err := inputsNamed(m.inputNames)
	return pictures, inputs, err
}

func inputsNamed(names []string) ([]protocol.Input, error) {
	if len(names) == 0 {
		return nil, errors.New("no input is named")
	}
	var inputs []protocol.Input
	for _, name := range names {
		switch name {
		case "all":
			inputs = append(inputs, protocol.Inputs...)
		case "worn":
			inputs = append(inputs, protocol.Worn...)
		default:
			input, err := protocol.InputNamed(name)
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, input)
		}
	}
	return table.Latest(inputs, func(in protocol.Input) string { return in.Name }), nil
}

func qualityCommand(flags *pflag.FlagSet) action {
	subjects := defineSubjects(flags, weights.Names())
	material := defineMaterial(flags, "bicubic", "box", "jpeg75")
	told := defineSettings(flags, hinted, "auto")
	sheet := flags.String("sheet", "", "draw enlarged crops of every picture and input to `FILE`")
	out := defineOutput(flags)
	out.defineGrouping(flags)
	return func(ctx context.Context, folders []string, stdout io.Writer) error {
		pictures, inputs, err := material.find(folders)
		if err != nil {
			return err
		}
		return subjects.withMethods(ctx, told, func(methods []quality.Method) error {
			methods = append([]quality.Method{quality.Bicubic, quality.Lanczos}, methods...)
			results, err := quality.Score(ctx, pictures, inputs, methods)
			if err != nil {
				return err
			}
			if err := out.write(stdout, report.Report{Quality: results}); err != nil || *sheet == "" {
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
	subjects := defineSubjects(flags, weights.Names())
	material := defineMaterial(flags, "bicubic")
	told := defineSettings(flags, "auto")
	noGrid := flags.Bool("no-grid", false, "do not look for a window grid, which takes nearly all of the time")
	out := defineOutput(flags)
	return func(ctx context.Context, folders []string, stdout io.Writer) error {
		pictures, inputs, err := material.find(folders)
		if err != nil {
			return err
		}
		return subjects.withMethods(ctx, told, func(methods []quality.Method) error {
			var r report.Report
			for _, input := range inputs {
				for _, m := range append([]quality.Method{quality.Lanczos}, methods...) {
					if *noGrid {
						m.Grid = 0
					}
					faults, err := quality.FindFaults(ctx, pictures, input, m)
					if err != nil {
						return err
					}
					r.Faults = append(r.Faults, faults)
				}
			}
			return out.write(stdout, r)
		})
	}
}
