package main

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strconv"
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

func defineModels(flags *pflag.FlagSet, models *[]string, usual []string) {
	flags.StringSliceVarP(models, "model", "n", usual, "`MODELS` by name or file; '' for none")
}

func defineSubjects(flags *pflag.FlagSet, models []string) *subjects {
	s := &subjects{}
	defineModels(flags, &s.models, models)
	flags.StringSliceVar(&s.shaders, "shader", nil, "mpv user shader `FILES`, in a build with -tags placebo")
	flags.StringVarP(&s.device, "device", "g", "auto", "the `DEVICE`, as for upscale")
	return s
}

// builtIn lists all the built-in models, the temporal ones too.
func builtIn() []string { return append(weights.Names(), weights.TemporalNames()...) }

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
	// Opening a GPU compiles and times its kernels, which a device that is given by its number can be spared.
	if number, err := strconv.Atoi(s.device); err == nil {
		return vulkanDevice(number)
	}
	e, err := engine.Open(engine.Options{Device: s.device, Notify: notify}, model.Random(1, 1, ""))
	if err != nil {
		return engine.Device{}, err
	}
	defer e.Close()
	return e.Choice().Device, nil
}

// vulkanDevice describes a device without opening it.
func vulkanDevice(number int) (engine.Device, error) {
	devices, err := engine.Devices()
	if err != nil {
		return engine.Device{}, err
	}
	gpus := devices[:len(devices)-1] // the CPU comes last
	if number < 0 || number >= len(gpus) {
		return engine.Device{}, fmt.Errorf("there is no Vulkan device %d: see upscale --list-devices", number)
	}
	return gpus[number], nil
}

// settings is what the models are told. Each model appears once for each source and each strength that it heeds.
type settings struct {
	sources   []string // as for upscale, or hinted
	strengths []int    // none for the model's own default
}

// hinted stands for the source that suits each input. A model that is given it appears under its plain name.
const hinted = "hinted"

func defineSettings(flags *pflag.FlagSet, sources ...string) *settings {
	s := &settings{}
	flags.StringSliceVar(&s.sources, "source", sources,
		"`SOURCES` as for upscale; hinted is the one that suits each input")
	flags.IntSliceVar(&s.strengths, "strength", nil,
		"`STRENGTHS` from 0 to 100 for the models that restore; by default, their own")
	return s
}

func (s *settings) check() error {
	for _, strength := range s.strengths {
		if strength < 0 || strength > rr.MaxStrength {
			return fmt.Errorf("--strength must be from 0 to %d, not %d", rr.MaxStrength, strength)
		}
	}
	return nil
}

// withMethods opens the subjects for the length of a call: the shaders, and then the models.
func (s *subjects) withMethods(ctx context.Context, told *settings, use func([]quality.Method) error) error {
	if err := told.check(); err != nil {
		return err
	}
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
		methods = append(methods, quality.Untold(nameOf(path), shader.Upscale))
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
		methods = append(methods, told.methods(u, nameOf(path), plan.Grid(m))...)
	}
	return use(methods)
}

// methods returns one model under each of the settings.
func (s *settings) methods(u *rr.Upscaler, model string, grid int) []quality.Method {
	var methods []quality.Method
	for _, source := range s.sources {
		name := model
		if source != hinted {
			name += ", " + source
		}
		if len(s.strengths) == 0 || !u.HasStrength() {
			methods = append(methods, ourMethod(u, name, source, grid))
			continue
		}
		for _, strength := range s.strengths {
			fullName := fmt.Sprintf("%s, strength %d", name, strength)
			methods = append(methods, ourMethod(u.WithStrength(strength), fullName, source, grid))
		}
	}
	return methods
}

func ourMethod(u *rr.Upscaler, name, fixedSource string, grid int) quality.Method {
	upscale := func(ctx context.Context, low *image.NRGBA, hint string) (*image.NRGBA, error) {
		if fixedSource != hinted {
			hint = fixedSource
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
	}
	return quality.Method{Name: name, Grid: grid, Upscale: upscale}
}
