package tracks

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"twofold/internal/media/video/ffmpeg"
)

// treatment is a way to carry a stream.
type treatment struct {
	codec    string // an encoder, or "copy"
	filters  string
	channels int    // zero leaves them as they are
	reason   string // why it is not a copy
}

// args returns the options for an output stream.
func (t treatment) args(number string) []string {
	args := []string{"-c:" + number, t.codec}
	if t.filters != "" {
		args = append(args, "-filter:"+number, t.filters)
	}
	if t.channels > 0 {
		args = append(args, "-ac:"+number, strconv.Itoa(t.channels))
	}
	return args
}

const (
	doesNotFit = "does not fit this container"
	// audibleSlip is how far sound may get out of step with the picture before people notice.
	audibleSlip = 45 * time.Millisecond
	// fillGaps makes the samples follow their timestamps, by adding silence or dropping some.
	fillGaps = "aresample=async=1:min_hard_comp=0.02"
)

// soundShapes is what an encoder is offered in turn: the sound as it is, its channels in one of the usual orders, and
// what any encoder takes.
var soundShapes = []string{
	"",
	"aformat=channel_layouts=7.1|6.1|5.1|5.0|quad|3.0|stereo|mono",
	"aformat=channel_layouts=stereo:sample_rates=48000",
}

// treatments lists the ways to carry a stream, the most faithful first.
func (p *planner) treatments(t track) []treatment {
	asItIs := treatment{codec: "copy"}
	switch {
	case t.Type == "subtitle" && p.Container.Text != "":
		return []treatment{asItIs, {codec: p.Container.Text, reason: doesNotFit}}
	case t.Type != "audio", p.userCopiesSound():
		return []treatment{asItIs}
	}

	sound := p.Sounds[t.original.Index]
	converted := treatment{codec: p.Container.Audio, reason: doesNotFit}
	isUnplayable := slices.ContainsFunc(p.Container.Unplayable, func(prefix string) bool {
		return strings.HasPrefix(t.Codec, prefix)
	})
	mayCopy := !p.ConvertSound && !isUnplayable
	if p.soundFilters != "" {
		converted.reason, mayCopy = "is filtered", false
	}
	if (p.Clock.Broadcast || p.Clock.Jumps()) && p.Clock.Slip(t.original.Index) > audibleSlip {
		converted.filters = fillGaps
		converted.reason = "has gaps that need silence"
		mayCopy = false
	}
	// AAC's channels are stated once for the whole track, where those of AC-3 and its like are in every packet.
	if sound.RateChanges || sound.ChannelsChange && strings.HasPrefix(t.Codec, "aac") {
		converted.reason, mayCopy = "changes its format midway", false
	}
	if sound.ChannelsChange {
		converted.channels = sound.MostChannels
	}

	var all []treatment
	if mayCopy {
		all = append(all, asItIs)
	}
	for _, shape := range soundShapes {
		next := converted
		next.filters = ffmpeg.Chain(converted.filters, p.soundFilters, shape)
		all = append(all, next)
	}
	all[len(all)-1].channels = 0
	return all
}

// trial is the outcome of writing the start of a stream.
type trial struct {
	treatment
	tellsPlace bool
	err        error
}

// firstThatWorks tries the treatments in turn. If none works, it returns the last one's error.
func (p *planner) firstThatWorks(t track) (result trial) {
	for _, how := range p.treatments(t) {
		// A disc may have dozens of tracks of one kind.
		kind := fmt.Sprint(t.Codec, t.CodecTag, t.SampleRate, t.Layout, t.Channels, how)
		var known bool
		result, known = p.trials[kind]
		if !known {
			result = p.try(t, how)
			p.trials[kind] = result
		}
		if result.err == nil {
			break
		}
	}
	return result
}

// try writes the start of a stream, and reads it back: some muxers take anything, and store it as nameless data.
func (p *planner) try(t track, how treatment) trial {
	packets := "2"
	if t.Type == "audio" {
		packets = "200" // enough for those codecs that can only begin at some packets
	}
	written := &ffmpeg.File{Path: filepath.Join(p.Folder, "trial")}
	defer os.Remove(written.Path)
	err := p.Session.Run(ffmpeg.Command{Args: slices.Concat(
		[]string{"-y", "-max_error_rate", "1"}, t.file.Input(),
		[]string{"-map", "0:" + strconv.Itoa(t.Index), "-map_metadata", "-1", "-map_chapters", "-1"},
		how.args("0"), p.Plan.Options.Without(isForWholeFile).Args(),
		[]string{"-frames", packets, "-f", p.Container.TrialMuxer, ffmpeg.FileURL(written.Path)},
	)})
	if err == nil {
		err = p.Session.Report(append([]string{"-show_streams", "-count_frames"}, written.Input()...), written)
	}
	if err != nil {
		return trial{err: err}
	}
	isCopy := how.codec == "copy" && !p.Request.Options.Has("c", letterOf(t.Stream))
	readsBack := slices.ContainsFunc(written.Streams, func(s ffmpeg.Stream) bool {
		frames, _ := strconv.Atoi(s.Decoded)
		return s.Type == t.Type && (!isCopy || s.Codec == t.Codec) && (t.Type != "audio" || frames > 0)
	})
	if !readsBack {
		return trial{err: errors.New("ffmpeg cannot read it back from this container")}
	}
	content, err := os.ReadFile(written.Path)
	return trial{treatment: how, tellsPlace: t.Type == "subtitle" && placeInText.Match(content), err: err}
}

// isForWholeFile reports whether an option would upset the trial of one stream.
func isForWholeFile(o ffmpeg.Option) bool {
	names := strings.Fields("ss t to fs attach metadata disposition filter_complex lavfi shortest")
	return slices.Contains(names, o.Name()) || strings.HasPrefix(o.Name(), "map")
}
