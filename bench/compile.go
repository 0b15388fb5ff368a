package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"twofold/bench/internal/table"
	"twofold/internal/dev/drivers"
	"twofold/internal/engine"
	"twofold/rr/weights"
)

func compileCommand(flags *pflag.FlagSet) action {
	var paths []string
	defineModels(flags, &paths, weights.Names())
	index := flags.IntP("device", "g", 0, "the Vulkan device's `NUMBER`")
	named := flags.StringSlice("kernel", nil, "`KERNELS` as for upscale; by default, every variant that the device can run")
	out := defineOutput(flags)
	return func(ctx context.Context, _ []string, stdout io.Writer) error {
		variants, err := variantsOn(*index, *named)
		if err != nil {
			return err
		}
		var models []drivers.NamedModel
		for _, path := range paths {
			m, err := loadModel(path)
			if err != nil {
				return err
			}
			models = append(models, drivers.NamedModel{Name: nameOf(path), Model: m})
		}
		var r report
		var failures error
		for _, v := range variants {
			build, err := drivers.Compile(ctx, *index, v.Variant, models)
			if err != nil {
				failures = errors.Join(failures, err)
				continue
			}
			r.Builds = append(r.Builds, build)
		}
		return errors.Join(failures, out.write(stdout, r))
	}
}

// variantsOn returns the variants of some kernels, or of all, that a Vulkan device can run. It makes no self-check.
func variantsOn(index int, kernels []string) ([]engine.Variant, error) {
	devices, err := engine.Devices()
	if err != nil {
		return nil, err
	}
	gpus := devices[:len(devices)-1] // the CPU comes last
	if index < 0 || index >= len(gpus) {
		return nil, fmt.Errorf("there is no Vulkan device %d: see upscale --list-devices", index)
	}
	device := gpus[index]
	if len(kernels) == 0 {
		return device.Variants, nil
	}
	var variants []engine.Variant
	for _, kernel := range kernels {
		isOther := func(v engine.Variant) bool { return v.Name != kernel && v.Kernel != kernel }
		found := slices.DeleteFunc(slices.Clone(device.Variants), isOther)
		if len(found) == 0 {
			return nil, fmt.Errorf("%s cannot run kernel %s", device.Name, kernel)
		}
		variants = append(variants, found...)
	}
	return variants, nil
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

// buildTables returns a table of each build's pipelines, and then buildSummary.
func buildTables(builds []drivers.Build) string {
	var text strings.Builder
	for _, b := range builds {
		t := table.Table{Title: b.Kernel + " on " + b.Device, Header: append([]string{"First needed by"}, costHeader...)}
		for _, p := range b.Pipelines {
			t.Add(append([]string{p.Name}, costCells(p)...)...)
		}
		text.WriteString(t.String())
	}
	return text.String() + buildSummary(builds).String()
}

// buildSummary returns a row for each build.
func buildSummary(builds []drivers.Build) *table.Table {
	t := &table.Table{
		Title:  "The most that any pipeline costs",
		Header: append([]string{"Device", "Kernel", "Pipelines"}, costHeader...),
	}
	for _, b := range builds {
		t.Add(append([]string{b.Device, b.Kernel, fmt.Sprint(len(b.Pipelines))}, costCells(b.Pipelines...)...)...)
	}
	return t
}
