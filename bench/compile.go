package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"twofold/bench/internal/report"
	"twofold/internal/dev/drivers"
	"twofold/internal/engine"
)

func compileCommand(flags *pflag.FlagSet) action {
	var paths []string
	defineModels(flags, &paths, builtIn())
	index := flags.IntP("device", "g", 0, "the Vulkan device's `NUMBER`")
	named := flags.StringSlice("kernel", nil, "`KERNELS` as for upscale; by default, all that the device can run")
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
		var r report.Report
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
	device, err := vulkanDevice(index)
	if err != nil {
		return nil, err
	}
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
