package main

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"twofold/bench/internal/peer"
	"twofold/bench/internal/quality"
	"twofold/internal/engine"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/rr"
	"twofold/rr/weights"
)

// subjects is what a command is asked to measure.
type subjects struct {
	models, shaders []string
	device          string
}

func defineSubjects(flags *pflag.FlagSet, models []string) *subjects {
	s := &subjects{}
	flags.StringSliceVarP(&s.models, "model", "n", models, "`MODELS` by name or file; '' for none")
	flags.StringSliceVar(&s.shaders, "shader", nil, "mpv user shader `FILES`, in a build with -tags placebo")
	flags.StringVarP(&s.device, "device", "g", "auto", "the `DEVICE`, as for upscale")
	return s
}

// nameOf returns what tables call a model or a shader.
func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func notify(message string) { fmt.Fprintln(os.Stderr, "bench:", message) }

func loadModel(path string) (*model.Model, error) {
	file, err := weights.Read(path)
	if err != nil {
		return nil, err
	}
	return model.Parse(file)
}

// findDevice returns the device that upscale would start on.
func (s *subjects) findDevice() (engine.Device, error) {
	e, err := engine.Open(engine.Options{Device: s.device, Notify: notify}, model.Random(1, 1, ""))
	if err != nil {
		return engine.Device{}, err
	}
	defer e.Close()
	return e.Choice().Device, nil
}

// withMethods opens the subjects for the length of a call. Each model appears once for each of hints: under its
// own name for "hinted", which tells it how the input was made, and otherwise with that source in its name.
func (s *subjects) withMethods(ctx context.Context, hints []string, use func([]quality.Method) error) error {
	device, err := s.findDevice()
	if err != nil {
		return err
	}
	peerDevice := device.Name
	if device.Index == engine.CPU {
		peerDevice = ""
	}
	var methods []quality.Method
	for _, path := range s.shaders {
		shader, err := peer.Open(path, peerDevice)
		if err != nil {
			return err
		}
		defer shader.Close()
		methods = append(methods, quality.Method{Name: nameOf(path), Upscale: func(_ context.Context, low *image.NRGBA, _ string) (*image.NRGBA, error) {
			return shader.Upscale(low)
		}})
	}
	for _, path := range s.models {
		m, err := loadModel(path)
		if err != nil {
			return err
		}
		u, err := rr.New(ctx, rr.Options{Model: path, Device: device.ID(), Notify: notify})
		if err != nil {
			return err
		}
		defer u.Close()
		for _, hint := range hints {
			methods = append(methods, ours(u, nameOf(path), hint, plan.Grid(m)))
		}
	}
	return use(methods)
}

func ours(u *rr.Upscaler, name, fixedHint string, grid int) quality.Method {
	if fixedHint != "hinted" {
		name += ", " + fixedHint
	}
	return quality.Method{Name: name, Grid: grid, Upscale: func(ctx context.Context, low *image.NRGBA, hint string) (*image.NRGBA, error) {
		if fixedHint != "hinted" {
			hint = fixedHint
		}
		var source rr.Source
		if err := source.UnmarshalText([]byte(hint)); err != nil {
			return nil, err
		}
		got, err := u.WithSource(source).Upscale(ctx, low)
		if err != nil {
			return nil, err
		}
		return got.(*image.NRGBA), nil
	}}
}
