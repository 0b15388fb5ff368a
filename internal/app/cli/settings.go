package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"twofold/internal/mpv"
	"twofold/rr"
)

// settings is the command line, parsed and checked.
type settings struct {
	flags  *pflag.FlagSet // tells which ones were given
	inputs []string
	output string

	size     sizing
	model    string
	strength *int // nil for the model's own
	source   rr.Source
	edge     rr.Edge
	alpha    rr.Alpha

	format   string // in lower case
	quality  int
	metadata metadataRule
	force    bool
	shard    struct{ k, n int }
	encode   string
	video    videoSettings

	device, kernel string
	tile           int

	shaderTo   string
	shaderForm mpv.Form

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
	input            string
	scale, size, fit string
	strength, shard  string
	tiles            []int
	maxPixels        int64
}

func parse(args []string) (*settings, error) {
	s, raw := &settings{}, &spelled{}
	s.flags = define(s, raw)
	if err := checkDashes(s.flags, args); err != nil {
		return nil, err
	}
	if err := s.flags.Parse(args); err != nil {
		return nil, usageError{err}
	}
	if err := s.takeNames(raw.input, s.flags.Args()); err != nil {
		return nil, err
	}
	if err := s.check(raw); err != nil {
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
		isForFFmpeg := i > 0 && args[i-1] == "--encode"
		if len(name) > 2 && name[0] == '-' && f.Lookup(name[1:]) != nil && !isForFFmpeg {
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
	if s.flags.Changed("export-shader") && (s.shaderTo == "" || s.output != "" || len(names) > 0) {
		return usagef("--export-shader takes the shader's file, and no other input or output")
	}
	return nil
}

func (s *settings) check(raw *spelled) error {
	given := s.flags.Changed
	switch {
	case given("scale") && given("size"):
		return usagef("give --scale or --size, not both")
	case given("fit") && (given("scale") || given("size")):
		return usagef("--fit decides the size: give it without --scale and --size")
	case !slices.Contains(choices["metadata"], string(s.metadata)):
		return usagef("--metadata %q: give safe, all or none", s.metadata)
	case !slices.Contains(choices["shader-form"], string(s.shaderForm)):
		return usagef("--shader-form %q: give plain, dot or dot-f32", s.shaderForm)
	case s.quality < 1 || s.quality > 100:
		return usagef("--quality %d: give 1 to 100", s.quality)
	case raw.maxPixels < 1:
		return usagef("--max-pixels %d: give 1 or more", raw.maxPixels)
	case len(raw.tiles) > 0 && slices.Min(raw.tiles) < 0:
		return usagef("--tile %d: give 0 or more", slices.Min(raw.tiles))
	}
	return s.video.check(s.flags)
}

// complete turns checked text into values.
func (s *settings) complete(raw *spelled) (err error) {
	s.format = strings.ToLower(s.format)
	if s.device == "-1" { // realesrgan-ncnn-vulkan's word for it
		s.device = "cpu"
	}
	for _, tile := range raw.tiles { // it also takes one for each device; the smallest suits them all
		if s.tile == 0 || tile > 0 && tile < s.tile {
			s.tile = tile
		}
	}
	if s.flags.Changed("strength") {
		strength, err := strconv.Atoi(raw.strength)
		if err != nil || strength < 0 || strength > rr.MaxStrength {
			return usagef("--strength %q: give 0 to %d", raw.strength, rr.MaxStrength)
		}
		s.strength = &strength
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
