package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"twofold/internal/media/imagefile"
	"twofold/internal/mpv"
	"twofold/rr"
	"twofold/rr/weights"
)

// Synopsis and Description open the help text and the man page.
const (
	Synopsis    = "upscale [flags] IN... OUT"
	Description = "Enlarges pictures, videos and folders of them with a neural network, to the same\n" +
		"bytes on every device. After several inputs, OUT is a folder. - is standard input\n" +
		"or output. Flags may follow the names, and -- ends them."
)

// Flags returns the command's flags, for the man page and shell completions. A flag's annotation "choices" lists values
// to offer, and "file" marks a path.
func Flags() *pflag.FlagSet { return define(&settings{}, &spelled{}) }

var choices = map[string][]string{
	"model":    weights.Names(),
	"source":   {"auto", "photo", "render", "compressed"},
	"edge":     {"mirror", "wrap"},
	"alpha":    {"opacity", "separate"},
	"format":   append(imagefile.WritableFormats(), sameFormat, "mp4", "mkv", "y4m"),
	"metadata": {string(metadataSafe), string(metadataAll), string(metadataNone)},
	"device":   {"auto", "cpu", "all"},
	"kernel":   {"auto", "coopmat", "portable", "fp8", "simd", "reference"},

	"shader-form": {string(mpv.Plain), string(mpv.Dot), string(mpv.DotFloats)},
}

// define adds the flags in the order of the help text.
func define(s *settings, raw *spelled) *pflag.FlagSet {
	f := newFlagSet()
	f.StringVarP(&raw.input, "input", "i", "", "the input `PATH`, in place of IN")
	f.StringVarP(&s.output, "output", "o", "", "the output `PATH`, in place of OUT")
	defineResult(f, s, raw)
	defineFiles(f, s, raw)
	f.AddFlagSet(s.video.flags())
	defineDevice(f, s, raw)
	defineShader(f, s)
	defineReports(f, s)

	for name, values := range choices {
		_ = f.SetAnnotation(name, "choices", values) // fails only for an unknown flag
	}
	for _, name := range []string{"input", "output", "model", "record", "replay", "export-shader"} {
		_ = f.SetAnnotation(name, "file", []string{"true"})
	}
	return f
}

func newFlagSet() *pflag.FlagSet {
	f := pflag.NewFlagSet("upscale", pflag.ContinueOnError)
	f.SortFlags = false
	f.SetOutput(io.Discard)
	return f
}

// defineResult adds the flags that decide the pixels.
func defineResult(f *pflag.FlagSet, s *settings, raw *spelled) {
	models := strings.Join(weights.Names(), ", ")
	f.StringVarP(&raw.scale, "scale", "s", "2", "enlarge `N` times, from 1 to 8; 1.5 and 4/3 work too")
	f.StringVar(&raw.size, "size", "", "enlarge to `WxH`; Wx and xH keep the shape")
	f.StringVar(&raw.fit, "fit", "", "make the result as large as fits inside `WxH`")
	f.StringVarP(&s.model, "model", "n", "default", fmt.Sprintf("the network: %s or a model `FILE`", models))
	f.StringVar(&raw.strength, "strength", "", "remove faults by `N` from 0 to 100, with a model that can")
	f.TextVar(&s.source, "source", rr.SourceAuto, "the `KIND` of input: auto, photo, render (games, UI) or compressed")
	f.TextVar(&s.edge, "edge", rr.EdgeMirror, "the `RULE` at the picture's edge: mirror, or wrap for tileable textures")
	f.TextVar(&s.alpha, "alpha", rr.AlphaOpacity, "the fourth channel's `MEANING`: opacity, or separate for other data")
}

func defineFiles(f *pflag.FlagSet, s *settings, raw *spelled) {
	f.StringVarP(&s.format, "format", "f", "", "the output `FORMAT`: png, jpg, webp, avif, mp4, mkv and more, or same")
	f.IntVar(&s.quality, "quality", imagefile.DefaultQuality, "the quality `Q` of a lossy picture, from 1 to 100")
	f.StringVar((*string)(&s.metadata), "metadata", string(metadataSafe),
		"`WHICH` metadata to keep: safe (without the place), all or none")
	f.Int64Var(&raw.maxPixels, "max-pixels", rr.DefaultMaxPixels, "refuse a result of more than `N` pixels a frame")
	f.BoolVar(&s.force, "force", false, "replace files that Twofold did not make; redo finished ones")
	f.StringVar(&raw.shard, "shard", "", "do only share `K/N` of a folder, K from 1 to N")
	f.StringVar(&s.encode, "encode", "", "ffmpeg's output `OPTIONS` for video, in place of ours")
}

// flags returns the flags that apply to video alone.
func (v *videoSettings) flags() *pflag.FlagSet {
	f := newFlagSet()
	v.define(f)
	return f
}

func defineDevice(f *pflag.FlagSet, s *settings, raw *spelled) {
	f.StringVarP(&s.device, "device", "g", "auto", "auto, cpu, or a `DEVICE` by number or name; 0,1 or all use several")
	f.StringVar(&s.kernel, "kernel", "auto", "the `KERNEL`: auto, coopmat, portable, fp8, simd or reference")
	f.IntSliceVarP(&raw.tiles, "tile", "t", nil, "work in tiles of `N` input pixels a side; 0 is automatic")
}

func defineShader(f *pflag.FlagSet, s *settings) {
	f.StringVar(&s.shaderTo, "export-shader", "", "write the model to `FILE` as a user shader for mpv")
	f.StringVar((*string)(&s.shaderForm), "shader-form", string(mpv.Plain),
		"the shader's `FORM`: plain, or the quicker dot or dot-f32, which need Vulkan")
}

func defineReports(f *pflag.FlagSet, s *settings) {
	f.BoolVar(&s.timings, "timings", false, "print the time of each stage")
	f.BoolVar(&s.json, "json", false, "print the result as JSON")
	f.BoolVarP(&s.quiet, "quiet", "q", false, "print errors only")
	f.StringVar(&s.recordTo, "record", "", "also write a recording of this run to `FILE`")
	f.StringVar(&s.replay, "replay", "", "check that this machine gives the bytes recorded in `FILE`")
	f.BoolVar(&s.listDevices, "list-devices", false, "list the devices and their kernels")
	f.BoolVar(&s.selfCheck, "self-check", false, "run the known-answer check on the devices")
	f.BoolVar(&s.version, "version", false, "print the version")
	f.BoolVarP(&s.help, "help", "h", false, "print this help")
}
