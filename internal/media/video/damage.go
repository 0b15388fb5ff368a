package video

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/ffmpeg"
)

// DamageError means that the output was written, with all that could be had, but that the input was damaged.
type DamageError struct{ text string }

func (e DamageError) Error() string { return e.text + "; all that could be read was written" }

// damage collects where an input is damaged. A nil one collects nothing.
type damage struct {
	Faults []fault
	Cut    *fault
	Count  int // of reports, of which several may make one fault
}

type fault struct {
	At     time.Duration
	Reason string
}

// sameFault is the time within which complaints count as one.
const sameFault = 2 * time.Second

func (d *damage) add(at time.Duration, reason string) {
	if d == nil {
		return
	}
	d.Count++
	if n := len(d.Faults); n == 0 || (at-d.Faults[n-1].At).Abs() > sameFault {
		d.Faults = append(d.Faults, fault{at, reason})
	}
}

func (d *damage) cutOff(at time.Duration, reason string) {
	if d != nil {
		d.Cut = &fault{at, reason}
	}
}

var (
	// concealingCodecs count the blocks that they have lost, so what else they say needs no guessing at.
	concealingCodecs = regexp.MustCompile(`^(h26[134]|mpeg[124]|msmpeg4|wmv|vc1|flv1|rv[1-4]0)`)
	// sideMatter matches complaints about what lies beside the pixels.
	sideMatter = regexp.MustCompile(`SEI|VUI|APP fields|EXIF|ICC|RPU|SAR|(?i:(meta|user ?|side ?)data|time ?code)`)
)

// lostReference matches what the decoder of H.264 says when whole frames are missing. It then conceals nothing.
var lostReference = regexp.MustCompile(
	`co located POCs unavailable|Missing reference picture|reference picture missing`)

// tellsOfDamage reports whether a decoder's message means that pixels were lost.
func tellsOfDamage(line ffmpeg.Line, codec string) bool {
	isDecoder := line.Source == codec || strings.HasPrefix(line.Source, "lib")
	return line.ReportsLoss() ||
		line.IsError() && isDecoder && !concealingCodecs.MatchString(codec) && !sideMatter.MatchString(line.Text)
}

// addComplaints takes the messages that came before a frame. sinceStart is the time from the first frame: a stream
// that was cut at a key frame still lists the frames before the cut.
func (d *damage) addComplaints(at, sinceStart time.Duration, complaints []ffmpeg.Line) {
	for _, line := range complaints {
		switch {
		case line.ReportsLoss():
			d.add(at, "part of the picture could not be decoded")
		case strings.Contains(line.Text, "Could not find ref") && sinceStart == 0: // HEVC says it at once
		case lostReference.MatchString(line.Text):
			if sinceStart > time.Second {
				d.add(at, "frames are missing")
			}
		default:
			d.add(at, line.Text)
		}
	}
}

// within describes the damage in a span, or returns nil if there is none.
func (d *damage) within(span clock.Span) error {
	const listed = 5
	isCut := d.Cut != nil && d.Cut.At <= span.To
	faults := slices.DeleteFunc(slices.Clone(d.Faults), func(f fault) bool {
		return !span.Contains(f.At) || isCut && d.Cut.At-f.At < sameFault
	})
	slices.SortStableFunc(faults, func(a, b fault) int { return cmp.Compare(a.At, b.At) })
	faults = slices.CompactFunc(faults, func(a, b fault) bool { return (a.At - b.At).Abs() <= sameFault })

	var findings, places []string
	for _, f := range faults[:min(len(faults), listed)] {
		places = append(places, FormatTime(f.At))
	}
	if more := len(faults) - listed; more > 0 {
		places = append(places, fmt.Sprintf("and %d more", more))
	}
	if len(faults) > 0 {
		findings = append(findings, fmt.Sprintf("damaged near %s (%s)", strings.Join(places, ", "), faults[0].Reason))
	}
	if isCut {
		findings = append(findings, fmt.Sprintf("cut off at %s (%s)", FormatTime(d.Cut.At), d.Cut.Reason))
	}
	if findings == nil {
		return nil
	}
	return DamageError{"it is " + strings.Join(findings, " and ")}
}

// FormatTime spells a time as --start takes it, to a tenth of a second.
func FormatTime(t time.Duration) string {
	tenths := int64(max(t, 0) / (time.Second / 10))
	return fmt.Sprintf("%d:%02d:%02d.%d", tenths/36000, tenths/600%60, tenths/10%60, tenths%10)
}
