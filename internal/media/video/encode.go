package video

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/fields"
	"twofold/internal/media/video/nut"
	"twofold/internal/media/video/pipe"
	"twofold/internal/media/video/ratio"
	"twofold/internal/media/video/tracks"
	"twofold/internal/pixels/frame"
)

// encoding is an output that ffmpeg writes.
type encoding struct {
	*run
	container container
	rate      ratio.Ratio // the one that the file states
	tick      ratio.Ratio
	last      lastFrame
	plan      tracks.Plan
}

func (r *run) writeEncoded() (err error) {
	e := &encoding{run: r, container: containers[r.Out.Format], rate: r.rates[0]}
	switch {
	case e.container.oneRate:
		e.rate = r.fastestRate()
		e.tick = e.rate.Inverse()
	case e.container.isMP4():
		e.tick = r.exactTick()
	default:
		e.tick = e.container.tick
	}
	if s := r.survey; r.Clip.file != nil && r.filter == "" && r.span.To == clock.Forever && r.damage.Cut == nil &&
		s.scans[len(s.scans)-1].Kind == fields.Progressive {
		e.last = s.Index.lastFrame(r.Clip, e.rate.Period())
	}
	if e.plan, err = e.chooseTracks(false); err != nil {
		return err
	}
	for _, note := range e.plan.Notes {
		r.Note(note)
	}
	if r.workspace.key != nil {
		return e.writeInPieces()
	}
	if reason := r.againstPieces(); reason != "" && r.Out.Stream == nil {
		r.Note("the video is encoded in one go, and cannot be resumed: " + reason)
	}
	return r.produce(e.writeInOneGo)
}

// exactTick returns a unit in which the times of all frames are whole, and which is as fine as players want.
func (r *run) exactTick() ratio.Ratio {
	// Pieces are joined by times in microseconds, so the unit must be well above one.
	const coarsest, finest, fallback = 10_000, 400_000, 360_000
	perSecond := r.Clip.tick.Den
	for _, rate := range r.rates {
		if rate != r.Clip.rate {
			perSecond *= ratio.New(perSecond, rate.Num).Den // their least common multiple
		}
		if perSecond > finest {
			return ratio.New(1, fallback)
		}
	}
	return ratio.New(1, (coarsest+perSecond-1)/perSecond*perSecond)
}

func (e *encoding) chooseTracks(convertSound bool) (tracks.Plan, error) {
	options := e.options.Without(concernsPicture)
	if e.Clip.file == nil {
		return tracks.Plan{Options: options}, nil
	}
	folder, err := e.workspace.scratchFolder()
	if err != nil {
		return tracks.Plan{}, err
	}
	return tracks.Choose(tracks.Request{
		Session: e.session, Folder: folder,
		File: e.Clip.file, Clock: e.survey.Index.Clock, Sounds: e.survey.Sounds, Span: e.span,
		Container: e.container.tracks, Options: options, Metadata: e.Out.Metadata, ConvertSound: convertSound,
	})
}

// concernsPicture reports whether an option is for the picture's encoder alone, and would upset a copy.
func concernsPicture(o ffmpeg.Option) bool {
	return o.Streams() == "v" && !slices.Contains([]string{"metadata", "disposition", "tag"}, o.Name())
}

// pictureArgs tags and encodes the frames, each at its own time.
func (e *encoding) pictureArgs() []string {
	c := e.output.Colour
	from := c.format(e.samples())
	to := from
	userFilters, options := e.options.TakeFilters("v")
	args := []string{"-fps_mode:v", "passthrough", "-enc_time_base:v", e.tick.String()}
	if e.container.isMP4() && e.reorderingMovesEnd() {
		args = append(args, "-bf", "0")
	}
	if e.options == nil { // 4:2:0 is what plays everywhere, and at twice the size it holds all of the input's chroma
		to.Layout, to.Depth = frame.YCbCr420, min(to.Depth, 10)
		args = append(args, strings.Fields(e.container.video)...)
	}
	var convert string
	if to != from {
		convert = ffmpeg.Chain(c.convertible().tagFilter(), fmt.Sprintf(
			"scale=flags=lanczos+accurate_rnd:in_range=%s:out_range=%[1]s:%s:%s,format=%s",
			c.rangeName(), chromaPosition("in", from), chromaPosition("out", to), pixelFormatName(to)))
	}
	tags := c.tagFilter()
	if e.version.SitesFrames() {
		tags += ":chroma_location=" + sitingNames[to.Siting]
	}
	args = append(args, "-vf", ffmpeg.Chain(convert, tags, userFilters))
	args = append(args, "-chroma_sample_location", sitingNames[to.Siting])
	return append(args, options.Without(func(o ffmpeg.Option) bool { return !concernsPicture(o) }).Args()...)
}

// reorderingMovesEnd reports whether B-frames would give an MP4 another length than the input has. A track's length is
// that of its decoding, which they move if the frames come far from regularly.
func (e *encoding) reorderingMovesEnd() bool {
	if e.Clip.file == nil {
		return false
	}
	if first, end := e.survey.inSpan(e.shown); end-first < len(e.survey.Frames) || e.Start > 0 {
		length := e.survey.Frames[end-1].Time - e.survey.Frames[first].Time
		return length > time.Duration(end-first)*e.Clip.rate.Period()*21/20
	}
	mean := e.Clip.video.MeanRate
	varies := mean.Known() && math.Abs(mean.Float()/e.Clip.rate.Float()-1) > 0.05
	return e.Clip.video.Reordering == 0 && (varies || e.last.stays > 0)
}

func (e *encoding) timescaleArgs() []string {
	if !e.container.isMP4() {
		return nil
	}
	// A late start is stored in the movie's unit, which is otherwise a millisecond.
	perSecond := strconv.Itoa(e.tick.Den)
	return []string{"-video_track_timescale", perSecond, "-movie_timescale", perSecond}
}

// muxCommand returns the command that writes the output to a path, or to the stream. input brings the picture, and
// picture says what to do with it.
func (e *encoding) muxCommand(input, picture []string, path string) ffmpeg.Command {
	args := slices.Concat(strings.Fields("-y -copyts -max_error_rate 1"), input, e.plan.Inputs,
		[]string{"-map", "0:0"}, e.plan.Outputs, e.timescaleArgs())
	args = append(args, "-fflags", "+bitexact") // no random IDs, so that the same job gives the same file
	if e.container.isMP4() {
		args = append(args, "-movflags", "+faststart")
	}
	if e.last.stays > 0 {
		args = append(args, "-bsf:v", fmt.Sprintf(
			`setts=pts=PTS:dts=DTS:duration=if(lt(abs(PTS*TB-%s)\,0.0006)\,%s/TB\,DURATION)`,
			ffmpeg.Seconds(e.last.at-e.Start), ffmpeg.Seconds(e.last.stays)))
	}
	args = slices.Concat(args, picture, []string{"-f", e.container.muxer})
	if path == "" {
		return ffmpeg.Command{Args: append(args, "pipe:1"), Stdout: e.Out.Stream}
	}
	return ffmpeg.Command{Args: append(args, ffmpeg.FileURL(path))}
}

func (e *encoding) stampOutput(path string) error {
	if path == "" {
		return nil
	}
	return stampFile(path, e.Out.Stamp, e.container.stamp)
}

// oneGo is a sink that has one ffmpeg write the whole output.
type oneGo struct {
	*encoding
	*encoder
}

func (e *encoding) writeInOneGo(path string) error {
	encoder, err := e.startEncoder(e.muxCommand(nutInput, slices.Concat(e.pictureArgs(), e.plan.Options.Args()), path))
	if err != nil {
		return err
	}
	defer encoder.stop()
	if err = e.render(oneGo{e, encoder}); errors.Is(err, errEnough) && e.options != nil { // such as -t
		e.Note(err.Error() + ", as its options ask")
	} else if err != nil {
		return err
	}
	if err := encoder.finish(); err != nil {
		return err
	}
	return e.stampOutput(path)
}

func (s oneGo) put(src frame.Frame, c cue) error { return s.send(src, s.nextTick(c)) }

func (s oneGo) secure() error { return nil }

// nextTick returns a frame's time in the output's unit, in which no two frames may be the same.
func (e *encoding) nextTick(c cue) int64 {
	ticks := max(e.tick.Ticks(c.time), e.progress.NextTick)
	e.progress.NextTick = ticks + 1
	return ticks
}

// encoder is an ffmpeg that we send frames to.
type encoder struct {
	process *ffmpeg.Process
	frames  *nut.Writer
	release func()
}

func (e *encoding) startEncoder(c ffmpeg.Command) (*encoder, error) {
	c.PipeIn = true
	process, err := e.session.Start(c)
	if err != nil {
		return nil, err
	}
	in, release := pipe.Writer(process.In)
	frames := nut.NewWriter(in, nut.Stream{
		Format: e.samples(), Size: e.output.Size, Aspect: e.output.Aspect, Rate: e.rate, Tick: e.tick.Times(1, 1),
	})
	return &encoder{process, frames, release}, nil
}

func (e *encoder) send(src frame.Frame, ticks int64) error {
	if e.frames.Write(src, ticks) == nil {
		return nil
	}
	return cmp.Or(e.process.Wait(), errEnough)
}

// finish waits for the rest to be encoded.
func (e *encoder) finish() error {
	_ = e.process.In.Close() // how ffmpeg ends tells whether all arrived
	return e.process.Wait()
}

// stop must be called once, when the encoder is of no more use.
func (e *encoder) stop() {
	e.process.Stop()
	e.release()
}
