package cli

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"twofold/internal/media/imagefile"
	"twofold/rr"
)

// Synopsis and Description open the help text and the man page.
const (
	Synopsis    = "upscale [flags] IN OUT"
	Description = "Enlarges a picture, a folder of pictures or a video with a neural network, to the\n" +
		"same bytes on every device. - is standard input or output. Flags may follow the\n" +
		"names, and -- ends them."
)

// settings is the command line.
type settings struct {
	inputs []string
	output string

	model, device, kernel string
	source                rr.Source
	edge                  rr.Edge
	alpha                 rr.Alpha
	tile                  int
	size                  sizing

	format   string // in lower case
	quality  int
	encode   string
	metadata metadataRule
	video    videoSettings

	flags *pflag.FlagSet // tells which ones were given

	force bool
	shard struct{ k, n int }

	recordTo, replay                      string
	timings, json, quiet                  bool
	listDevices, selfCheck, version, help bool
}

// metadataRule is --metadata: how much of what an input says about itself is carried over.
type metadataRule string

const (
	metadataSafe metadataRule = "safe" // all but the place where it was taken
	metadataAll  metadataRule = "all"
	metadataNone metadataRule = "none"
)

// spelled holds the flags that need more parsing than pflag gives.
type spelled struct {
	input, scale, size, fit, shard string
	tiles                          []int
	maxPixels                      int64
}

// Flags returns the command's flags, for the man page and shell completions. A
// flag's annotation "choices" lists values to offer, and "file" marks a path.
func Flags() *pflag.FlagSet { return define(&settings{}, &spelled{}) }

func define(s *settings, raw *spelled) *pflag.FlagSet {
	f := pflag.NewFlagSet("upscale", pflag.ContinueOnError)
	f.SortFlags = false
	f.SetOutput(io.Discard)

	f.StringVarP(&raw.input, "input", "i", "", "the input `PATH`, in place of IN")
	f.StringVarP(&s.output, "output", "o", "", "the output `PATH`, in place of OUT")
	f.StringVarP(&raw.scale, "scale", "s", "2", "enlarge `N` times, from 1 to 8; 1.5 and 4/3 work too")
	f.StringVar(&raw.size, "size", "", "enlarge to `WxH`; Wx and xH keep the shape")
	f.StringVar(&raw.fit, "fit", "", "make the result as large as fits inside `WxH`")
	f.StringVarP(&s.model, "model", "n", "default", "the network: fast, default, best or a model `FILE`")
	f.TextVar(&s.source, "source", rr.SourceAuto, "the `KIND` of input: auto, photo, render (games, UI) or compressed")
	f.TextVar(&s.edge, "edge", rr.EdgeMirror, "the `RULE` at the picture's edge: mirror, or wrap for tileable textures")
	f.TextVar(&s.alpha, "alpha", rr.AlphaOpacity, "the fourth channel's `MEANING`: opacity, or separate for other data")

	f.StringVarP(&s.format, "format", "f", "", "the output `FORMAT`: png, jpg, webp, avif, mp4, mkv and more, or same")
	f.IntVar(&s.quality, "quality", imagefile.DefaultQuality, "the quality `Q` of a lossy picture, from 1 to 100")
	f.StringVar(&s.encode, "encode", "", "ffmpeg's output `OPTIONS` for video, in place of ours")
	f.StringVar((*string)(&s.metadata), "metadata", "safe", "`WHICH` metadata to keep: safe (without the place), all or none")
	f.AddFlagSet(s.video.flags())
	f.Int64Var(&raw.maxPixels, "max-pixels", rr.DefaultMaxPixels, "refuse a result of more than `N` pixels")
	f.BoolVar(&s.force, "force", false, "replace files that Twofold did not make; redo finished ones")
	f.StringVar(&raw.shard, "shard", "", "do only share `K/N` of a folder, K from 1 to N")

	f.StringVarP(&s.device, "device", "g", "auto", "auto, cpu, or a `DEVICE` by number or name; 0,1 or all use several")
	f.StringVar(&s.kernel, "kernel", "auto", "the `KERNEL`: auto, coopmat, portable, fp8, simd or reference")
	f.IntSliceVarP(&raw.tiles, "tile", "t", nil, "work in tiles of `N` input pixels a side; 0 is automatic")

	f.BoolVar(&s.timings, "timings", false, "print the time of each stage")
	f.BoolVar(&s.json, "json", false, "print the result as JSON")
	f.BoolVarP(&s.quiet, "quiet", "q", false, "print errors only")
	f.StringVar(&s.recordTo, "record", "", "also write a recording of this run to `FILE`")
	f.StringVar(&s.replay, "replay", "", "check that this machine gives the bytes recorded in `FILE`")
	f.BoolVar(&s.listDevices, "list-devices", false, "list the devices and their kernels")
	f.BoolVar(&s.selfCheck, "self-check", false, "run the known-answer check on the devices")
	f.BoolVar(&s.version, "version", false, "print the version")
	f.BoolVarP(&s.help, "help", "h", false, "print this help")

	for name, values := range choices {
		_ = f.SetAnnotation(name, "choices", values) // fails only for an unknown flag
	}
	for _, name := range []string{"input", "output", "model", "record", "replay"} {
		_ = f.SetAnnotation(name, "file", []string{"true"})
	}
	return f
}

// flags returns the flags that apply to video alone.
func (v *videoSettings) flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("video", pflag.ContinueOnError)
	f.SortFlags = false
	v.define(f)
	return f
}

var choices = map[string][]string{
	"model":    {"default", "fast", "best"},
	"source":   {"auto", "photo", "render", "compressed"},
	"edge":     {"mirror", "wrap"},
	"alpha":    {"opacity", "separate"},
	"format":   {"png", "jpg", "webp", "tiff", "gif", "avif", "heic", "jxl", "same", "y4m", "mp4", "mkv"},
	"metadata": {"safe", "all", "none"},
	"device":   {"auto", "cpu", "all"},
	"kernel":   {"auto", "coopmat", "portable", "fp8", "simd", "reference"},
}

func parse(args []string) (*settings, error) {
	s, raw := &settings{}, &spelled{}
	f := define(s, raw)
	s.flags = f
	if err := checkDashes(f, args); err != nil {
		return nil, err
	}
	if err := f.Parse(args); err != nil {
		return nil, usageError{err}
	}
	if err := s.takeNames(raw.input, f.Args()); err != nil {
		return nil, err
	}
	if err := s.check(f, raw); err != nil {
		return nil, err
	}
	return s, s.complete(raw)
}

// checkDashes catches -output, which pflag would read as -o utput.
func checkDashes(f *pflag.FlagSet, args []string) error {
	for i, arg := range args {
		if arg == "--" {
			break
		}
		name, _, _ := strings.Cut(arg, "=")
		if len(name) > 2 && name[0] == '-' && f.Lookup(name[1:]) != nil && (i == 0 || args[i-1] != "--encode") {
			return usagef("write -%s with two dashes", name)
		}
	}
	return nil
}

// takeNames fills in what -i and -o have not. The last of several names is the output.
func (s *settings) takeNames(input string, names []string) error {
	if input != "" {
		names = slices.Insert(names, 0, input)
	}
	if last := len(names) - 1; s.output == "" && last > 0 {
		s.output, names = names[last], names[:last]
	}
	s.inputs = names
	if len(names) > 0 && (s.listDevices || s.selfCheck || s.replay != "") {
		return usagef("--list-devices, --self-check and --replay take no input or output")
	}
	return nil
}

func (s *settings) check(f *pflag.FlagSet, raw *spelled) error {
	switch {
	case f.Changed("scale") && f.Changed("size"):
		return usagef("give --scale or --size, not both")
	case f.Changed("fit") && (f.Changed("scale") || f.Changed("size")):
		return usagef("--fit decides the size: give it without --scale and --size")
	case !slices.Contains(choices["metadata"], string(s.metadata)):
		return usagef("--metadata %q: give safe, all or none", s.metadata)
	case s.quality < 1 || s.quality > 100:
		return usagef("--quality %d: give 1 to 100", s.quality)
	case raw.maxPixels < 1:
		return usagef("--max-pixels %d: give 1 or more", raw.maxPixels)
	case len(raw.tiles) > 0 && slices.Min(raw.tiles) < 0:
		return usagef("--tile %d: give 0 or more", slices.Min(raw.tiles))
	}
	return s.video.check(f)
}

// complete turns checked text into values.
func (s *settings) complete(raw *spelled) (err error) {
	s.format = strings.ToLower(s.format)
	if s.device == "-1" { // realesrgan-ncnn-vulkan's word for it
		s.device = "cpu"
	}
	for _, tile := range raw.tiles { // it also takes one a device; the smallest suits them all
		if s.tile == 0 || tile > 0 && tile < s.tile {
			s.tile = tile
		}
	}
	if s.shard.k, s.shard.n, err = parseShard(raw.shard); err != nil {
		return err
	}
	s.size, err = parseSizing(raw)
	return err
}

func parseShard(text string) (k, n int, err error) {
	if text == "" {
		return 1, 1, nil
	}
	first, second, _ := strings.Cut(text, "/")
	k, kErr := strconv.Atoi(first)
	n, nErr := strconv.Atoi(second)
	if kErr != nil || nErr != nil || k < 1 || k > n {
		return 0, 0, usagef("--shard %q: give K/N with K from 1 to N", text)
	}
	return k, n, nil
}
