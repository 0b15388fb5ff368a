// Package tracks brings all that is not the picture from an input to the output: sound, subtitles, attachments,
// chapters and tags. What a container can hold is not listed here, but found out by trying it on the user's ffmpeg.
package tracks

import (
	"fmt"
	"slices"
	"strconv"

	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/ffmpeg"
)

// Container is what cannot be found out about a kind of output.
type Container struct {
	TrialMuxer  string // takes just what the output should hold
	Audio, Text string // the encoders for sound and for subtitles that cannot be copied
	Attachments bool
	// Unplayable lists the beginnings of the names of sound codecs that ffmpeg would put in, but players not play.
	Unplayable []string
}

// Request describes an input and an output.
type Request struct {
	Session *ffmpeg.Session
	Folder  string // for scratch files

	File   *ffmpeg.File
	Clock  *clock.Clock
	Sounds map[int]Sound // by stream
	Span   clock.Span

	Container Container
	Options   ffmpeg.Options // the user's; only those that do not concern the picture
	Metadata  Metadata
	// ConvertSound forbids copies. It is for when one has failed further on than its trial went.
	ConvertSound bool
}

// Plan is the arguments for an ffmpeg whose first input, and first output stream, is the picture.
type Plan struct {
	Inputs, Outputs []string
	Options         ffmpeg.Options // what is left of the user's, to follow Outputs
	Notes           []string
	CopiesSound     bool
}

// track is a stream, in the input or in a scratch file.
type track struct {
	file *ffmpeg.File
	ffmpeg.Stream
	original ffmpeg.Stream
}

// planner is a Plan in the making.
type planner struct {
	Request
	Plan
	inputs, outputs int // how many there are so far
	subtitleInput   int // zero until there is one
	soundFilters    string
	trials          map[string]trial
}

// original is the number of the input that gives the tags and the chapters.
const original = 1

// Choose decides what becomes of each stream.
func Choose(r Request) (Plan, error) {
	p := &planner{Request: r, inputs: 1, outputs: 1, trials: map[string]trial{}}
	p.soundFilters, p.Plan.Options = r.Options.TakeFilters("a")
	p.addOriginal()
	for _, s := range r.File.Streams {
		if s.Index == r.Clock.Video {
			continue
		}
		if err := p.carry(s); err != nil {
			return Plan{}, fmt.Errorf("%s: %w", s, err)
		}
	}
	p.carryTags()
	if r.Span.To != clock.Forever {
		p.Outputs = append(p.Outputs, "-t", ffmpeg.Seconds(r.Span.To-r.Span.From))
	}
	return p.Plan, nil
}

func (p *planner) addOriginal() int {
	seek := p.Clock.SeekOptions(p.Span.From - clock.Preroll)
	return p.addInput(p.File.ShiftedInput(-p.Clock.Stamp(p.Span.From), seek...))
}

func (p *planner) addInput(args []string) int {
	p.Inputs = append(p.Inputs, args...)
	p.inputs++
	return p.inputs - 1
}

func (p *planner) notef(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *planner) carry(s ffmpeg.Stream) error {
	isEmpty := p.Clock.Tracks[s.Index] == nil
	switch {
	case isBookkeeping(s), p.Request.Options.Has(letterOf(s)+"n", ""):
	case s.Type == "attachment" && p.Container.Attachments:
		p.addOutput(track{p.File, s, s}, treatment{codec: "copy"})
	case s.Type == "data" && p.Metadata != AllMetadata:
		p.notef("%s is left out, since it may tell where the video was taken%s", s, keepingHint)
	case s.Type == "video" || s.Type == "attachment" || letterOf(s) == "":
		p.notef("%s is left out", s)
	case !p.File.BelongTogether(s.Index, p.Clock.Video):
		p.notef("%s is of another programme, and is left out", s)
	case isEmpty:
		p.notef("%s is empty, and is left out", s)
	case s.Type == "audio" && !p.Sounds[s.Index].Decodes:
		p.notef("%s cannot be decoded, and is left out", s)
	default:
		return p.fit(s)
	}
	return nil
}

// letterOf returns the letter by which ffmpeg's options choose a type of stream.
func letterOf(s ffmpeg.Stream) string {
	return map[string]string{"audio": "a", "subtitle": "s", "data": "d", "attachment": "t"}[s.Type]
}

// isBookkeeping reports whether a stream only serves its container. Muxers make chapter tracks anew.
func isBookkeeping(s ffmpeg.Stream) bool {
	return s.Type == "data" && (slices.Contains([]string{"tmcd", "text"}, s.CodecTag) || s.Codec == "dvd_nav_packet")
}

// fit carries a stream in the first way that works.
func (p *planner) fit(s ffmpeg.Stream) (err error) {
	t := track{p.File, s, s}
	if p.Clock.Jumps() {
		t, err = p.straighten(s)
	}
	var result trial
	if err == nil {
		result = p.firstThatWorks(t)
		err = result.err
	}
	switch {
	case err != nil && (s.Type == "audio" || p.Session.Context().Err() != nil):
		return err
	case err != nil:
		p.notef("%s does not fit this container, and is left out", s)
	case result.tellsPlace && p.Metadata != AllMetadata:
		p.notef("%s is left out, since it tells where the video was taken%s", s, keepingHint)
	default:
		if result.codec != "copy" && !p.Request.Options.Has("c", letterOf(s)) {
			p.notef("%s %s, and is converted with %s", s, result.reason, result.codec)
		}
		p.addOutput(t, result.treatment)
	}
	return nil
}

func (p *planner) addOutput(t track, how treatment) {
	input := original
	switch {
	case t.file != p.File:
		input = p.addInput(t.file.ShiftedInput(-p.Span.From))
	case t.Type == "subtitle":
		// They have an input of their own: ffmpeg reads on to the next one, which would put the sound far ahead.
		if p.subtitleInput == 0 {
			p.subtitleInput = p.addOriginal()
		}
		input = p.subtitleInput
	}
	number := strconv.Itoa(p.outputs)
	p.outputs++
	p.CopiesSound = p.CopiesSound || t.Type == "audio" && how.codec == "copy"

	startsLate := p.Span.From > 0 && t.Type != "attachment"
	if startsLate && t.Type == "audio" && how.codec != "copy" && !p.userCopiesSound() {
		how.filters = ffmpeg.Chain(how.filters, "atrim=start=0")
	} else if startsLate { // despite its name, this filter only drops packets
		p.Outputs = append(p.Outputs, "-bsf:"+number, `noise=amount=0:drop=lt(pts\,0)`)
	}
	p.Outputs = append(p.Outputs, "-map", fmt.Sprintf("%d:%d", input, t.Index))
	p.Outputs = append(p.Outputs, how.args(number)...)
	p.carryStreamTags(t.original, number)
}

func (p *planner) userCopiesSound() bool {
	return slices.ContainsFunc(p.Request.Options, func(o ffmpeg.Option) bool {
		return o.Name() == "c" && o.Streams() == "a" && slices.Contains(o, "copy")
	})
}
