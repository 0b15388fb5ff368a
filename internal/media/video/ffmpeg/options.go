package ffmpeg

import (
	"regexp"
	"slices"
	"strings"
)

// Options is output options that the user gave.
type Options []Option

// Option is one of them, such as "-c:v" and "ffv1".
type Option []string

// switches are the output options that take no value.
var switches = strings.Fields("an vn sn dn y n shortest bitexact copyts start_at_zero copyinkf stats nostats nostdin " +
	"hide_banner autoscale noautoscale xerror report benchmark psnr vstats ignore_unknown copy_unknown")

// ParseOptions pairs names with their values.
func ParseOptions(words []string) (options Options) {
	for len(words) > 0 {
		length := min(2, len(words))
		if !strings.HasPrefix(words[0], "-") || slices.Contains(switches, Option(words).Name()) {
			length = 1
		}
		options, words = append(options, Option(words[:length])), words[length:]
	}
	return options
}

var optionName = regexp.MustCompile(`^-[a-z]`)

// Stray returns the first word that is neither an option nor its value, or "". ffmpeg would write a file of that name.
func (options Options) Stray() string {
	previous := Option{""}
	for _, o := range options {
		// A switch that is not among ours has taken the next option's name for its value, and left that one's over.
		isLeftOver := len(previous) == 2 && optionName.MatchString(previous[1])
		if !strings.HasPrefix(o[0], "-") && !isLeftOver {
			return o[0]
		}
		previous = o
	}
	return ""
}

// aliases gives the full spelling of the options that have a short one for one type of stream.
var aliases = map[string]string{
	"vcodec": "c:v", "acodec": "c:a", "scodec": "c:s", "vf": "filter:v", "af": "filter:a", "vframes": "frames:v",
}

func (o Option) parts() []string {
	spelled := strings.TrimPrefix(o[0], "-")
	if full, ok := aliases[spelled]; ok {
		spelled = full
	}
	return append(strings.Split(spelled, ":"), "")
}

// Name returns the name without its dash and its choice of streams.
func (o Option) Name() string {
	if name := o.parts()[0]; name != "codec" {
		return name
	}
	return "c"
}

// Streams returns the letter of the type of stream that the option is for, such as "v", or "" if it is for all.
func (o Option) Streams() string { return o.parts()[1] }

// Has reports whether there is an option of this name that applies to a type of stream.
func (options Options) Has(name, streams string) bool {
	return slices.ContainsFunc(options, func(o Option) bool {
		return o.Name() == name && (o.Streams() == streams || o.Streams() == "")
	})
}

// Without returns the options that drop does not choose.
func (options Options) Without(drop func(Option) bool) Options {
	return slices.DeleteFunc(slices.Clone(options), drop)
}

// TakeFilters returns the chain of filters for a type of stream, and the other options. ffmpeg obeys only the last
// chain that it is given, so the user's must be joined with ours.
func (options Options) TakeFilters(streams string) (chain string, rest Options) {
	for _, o := range options {
		if o.Name() == "filter" && o.Streams() == streams && len(o) > 1 {
			chain = o[1]
		} else {
			rest = append(rest, o)
		}
	}
	return chain, rest
}

// Args returns the options as arguments.
func (options Options) Args() []string { return slices.Concat(options...) }

// Chain joins chains of filters, of which any may be empty.
func Chain(chains ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(chains), func(c string) bool { return c == "" }), ",")
}

var (
	framewiseFilter = regexp.MustCompile(`^\s*(crop|pad|scale|zscale|format|setsar|setdar|setparams|` +
		`hflip|vflip|transpose|hwupload|hwupload_cuda|colorspace|eq|unsharp|gblur|cas|deblock|null)` +
		`\s*(=[-+*/.:=\w ]*)?$`)
	countingVariable = regexp.MustCompile(`\b(n|t|pos|random)\b`)
)

// IsFramewise reports whether a chain is known to treat each frame by itself, so that it may begin at any frame.
func IsFramewise(chain string) bool {
	return chain == "" || !slices.ContainsFunc(strings.Split(chain, ","), func(filter string) bool {
		return !framewiseFilter.MatchString(filter) || countingVariable.MatchString(filter)
	})
}
