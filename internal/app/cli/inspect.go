package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"

	"twofold/rr"
)

// version is set by the release build's linker flags.
var version string

func (c *command) printHelp() error {
	var rows [][]string
	Flags().VisitAll(func(flag *pflag.Flag) {
		short := "    "
		if flag.Shorthand != "" {
			short = "-" + flag.Shorthand + ", "
		}
		value, usage := pflag.UnquoteUsage(flag)
		if flag.NoOptDefVal != "" {
			value = ""
		} else if flag.DefValue != "" && flag.DefValue != "[]" {
			usage += " [" + flag.DefValue + "]"
		}
		rows = append(rows, []string{"  " + short + "--" + flag.Name + " " + value, usage})
	})
	return printTable(c.stdout, []string{"Usage: " + Synopsis + "\n\n" + Description + "\n"}, rows)
}

func (c *command) printVersion() error {
	name := version
	if build, ok := debug.ReadBuildInfo(); ok {
		name = cmp.Or(name, build.Main.Version)
	}
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if c.json {
		return printJSON(c.stdout, map[string]string{"version": name, "go": runtime.Version(), "platform": platform})
	}
	_, err := fmt.Fprintf(c.stdout, "upscale %s (Twofold, %s, %s)\n", name, runtime.Version(), platform)
	return err
}

// device is rr.Device as --json spells it.
type device struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Kind    string   `json:"kind"`
	Driver  string   `json:"driver,omitempty"`
	Memory  int64    `json:"memory_bytes,omitempty"`
	Kernels []string `json:"kernels"`
}

func (c *command) printDevices() error {
	found, err := rr.Devices()
	if err != nil {
		c.console.notef("%v", err) // the list still holds the CPU
	}
	var devices []device
	var rows [][]string
	for _, d := range found {
		memory := "-"
		if d.Memory > 0 {
			memory = fmt.Sprintf("%.1f GiB", float64(d.Memory)/(1<<30))
		}
		devices = append(devices, device(d))
		rows = append(rows, []string{d.ID, d.Name, d.Kind, memory, cmp.Or(d.Driver, "-"), strings.Join(d.Kernels, " ")})
	}
	if c.json {
		return printJSON(c.stdout, devices)
	}
	return printTable(c.stdout, []string{"DEVICE", "NAME", "KIND", "MEMORY", "DRIVER", "KERNELS"}, rows)
}

type verdict struct {
	Device string `json:"device"`
	Name   string `json:"name"`
	Kernel string `json:"kernel"`
	Passed bool   `json:"passed"`
	Error  string `json:"error,omitempty"`
}

func (c *command) runSelfCheck(ctx context.Context) error {
	checks, err := rr.SelfCheck(ctx, c.options())
	if err != nil {
		return err
	}
	verdicts, failed := []verdict{}, 0
	var rows [][]string
	for _, check := range checks {
		v := verdict{Device: check.Device.ID, Name: check.Device.Name, Kernel: check.Kernel, Passed: check.Err == nil}
		text := "passed"
		if !v.Passed {
			v.Error = check.Err.Error()
			text = "FAILED: " + v.Error
			failed++
		}
		verdicts = append(verdicts, v)
		rows = append(rows, []string{v.Device, v.Name, v.Kernel, text})
	}
	if c.json {
		err = printJSON(c.stdout, verdicts)
	} else {
		err = printTable(c.stdout, []string{"DEVICE", "NAME", "KERNEL", "RESULT"}, rows)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d kernels failed the self-check, and will not be used", failed, len(checks))
	}
	return err
}
