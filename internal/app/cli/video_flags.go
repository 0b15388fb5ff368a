package cli

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"twofold/internal/media/video/fields"
)

// videoSettings holds the flags that apply to video alone.
type videoSettings struct {
	fields          fields.Choice
	start, duration videoTime
	filter          string
}

// define adds those flags. A job without a video says that they have no effect.
func (v *videoSettings) define(f *pflag.FlagSet) {
	f.TextVar(&v.fields, "fields", fields.Auto, "a video's `SCAN`: auto, progressive, interlaced, tff, bff or telecine")
	f.Var(&v.start, "start", "begin a video at `TIME`, such as 90 or 1:30")
	f.Var(&v.duration, "duration", "do only so much `TIME` of a video")
	f.StringVar(&v.filter, "filter", "", "ffmpeg's `FILTERS` before the network, such as crop=704:480")

	var names []string
	for _, choice := range fields.Choices {
		names = append(names, string(choice))
	}
	_ = f.SetAnnotation("fields", "choices", names) // fails only for an unknown flag
}

// check runs once the command line is parsed, and returns a usage error for a value that makes no sense.
func (v *videoSettings) check(f *pflag.FlagSet) error {
	if f.Changed("duration") && v.duration == 0 {
		return usagef("--duration: give more than 0")
	}
	v.filter = strings.TrimSpace(v.filter)
	return nil
}

// videoTime is a flag's value in seconds, as on a player's clock, or with units.
type videoTime time.Duration

var clockPattern = regexp.MustCompile(`^(\d{1,4}:){0,2}\d{1,7}(\.\d+)?$|^\.\d+$`)

func (v *videoTime) Set(text string) error {
	const longest = 10000 * time.Hour
	if clockPattern.MatchString(text) {
		seconds := 0.0
		for part := range strings.SplitSeq(text, ":") {
			value, _ := strconv.ParseFloat(part, 64)
			seconds = 60*seconds + value
		}
		text = strconv.FormatFloat(seconds, 'f', 6, 64) + "s"
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 || parsed > longest {
		return errors.New("give a time such as 90, 1:30, 0:01:30.5 or 1m30s")
	}
	*v = videoTime(parsed)
	return nil
}

func (v *videoTime) String() string {
	return strconv.FormatFloat(time.Duration(*v).Seconds(), 'f', -1, 64)
}

func (v *videoTime) Type() string { return "time" }
