package video

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"twofold/internal/media/video/nut"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

var errStopped = errors.New("ffmpeg stopped before the last frame")

// encoding is an output that ffmpeg writes.
type encoding struct {
	in        *Reader
	header    y4m.Header // of the frames that we send
	container container
	options   []string // the user's, in place of the container's default
	last      lastFrame
	note      func(string)
}

// run starts ffmpeg on path, and has produce send it the frames. ffmpeg has ended when it returns.
func (e *encoding) run(ctx context.Context, path string, produce func(sink) error) error {
	c := newChild(ctx, "ffmpeg", slices.Concat(
		e.inputArgs(), e.timeArgs(), e.pictureArgs(), []string{"-f", e.container.muxer, fileURL(path)})...)
	stdin, err := c.StdinPipe()
	if err != nil {
		return err
	}
	Widen(stdin)
	if err := c.start(); err != nil {
		return err
	}
	defer c.stop()
	pipe, den := bufio.NewWriter(stdin), e.in.tick.Den
	stream := nut.Stream{Size: e.header.Size, Aspect: e.header.Aspect, Tick: y4m.Ratio{Num: 1, Den: den}}
	frames := nut.NewWriter(pipe, stream, pixelFormatTag(e.in.Format), e.in.Rate)
	err = produce(func(src frame.Frame, stamp time.Duration) error {
		frames.Next(toTicks(stamp+pipeLead*time.Second, den), y4m.FrameBytes(src.Format, src.Size))
		if y4m.WritePlanes(pipe, src) == nil && pipe.Flush() == nil {
			return nil
		}
		if reason := c.wait(); reason != nil {
			return reason
		}
		return errStopped
	})
	if errors.Is(err, errStopped) && e.options != nil { // such as -t
		e.note(err.Error() + ", as its options ask")
	} else if err != nil {
		return err
	}
	_ = stdin.Close() // how ffmpeg ends tells whether all arrived
	if err := c.wait(); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return errors.New("ffmpeg wrote nothing to the output")
	}
	return nil
}

// inputArgs names our pipe, and the original for all that is not the picture.
func (e *encoding) inputArgs() []string {
	args := strings.Fields(fmt.Sprintf("-nostdin -y -copyts -itsoffset -%d -f nut -i pipe:0", pipeLead))
	p := e.in.file
	if p == nil {
		return append(args, "-map", "0:0")
	}
	carried, notes := e.container.carry(p)
	for _, note := range notes {
		e.note(note)
	}
	if args = append(args, inputArgs(p.path)...); p.has("subtitle") {
		// They have an input of their own: ffmpeg reads on to the next one, which would put the sound far ahead.
		args = append(args, inputArgs(p.path)...)
	}
	args = slices.Concat(args, strings.Fields("-map 0:0 -map_metadata 1 -map_chapters 1"), carried)
	if language := p.video.Tags.Language; language != "" {
		args = append(args, "-metadata:s:v:0", "language="+language)
	}
	return args
}

// timeArgs keeps every frame, and its timestamp as exactly as the container can.
func (e *encoding) timeArgs() []string {
	const minClockRate = 10000
	args, tick := []string{"-fps_mode:v", "passthrough"}, e.in.tick
	switch e.container.clock {
	case frameClock:
		tick = y4m.Ratio{Num: e.in.Rate.Den, Den: e.in.Rate.Num}
	case millisecondClock:
		tick = y4m.Ratio{Num: 1, Den: 1000}
	case anyClock:
		// Players want a fine unit. A late start is stored in the movie's, which is otherwise a millisecond.
		tick = y4m.Ratio{Num: 1, Den: (minClockRate + tick.Den - 1) / tick.Den * tick.Den}
		rate := strconv.Itoa(tick.Den)
		args = append(args, "-movflags", "+faststart", "-video_track_timescale", rate, "-movie_timescale", rate)
		if p := e.in.file; p != nil && p.video.Reordering == 0 && (p.varies() || e.last.stays > 0) {
			args = append(args, "-bf", "0") // a track's duration is that of its decoding, which B-frames would move
		}
	case mpegClock:
		tick = y4m.Ratio{Num: 1, Den: 90000}
	}
	args = append(args, "-enc_time_base:v", tick.String())
	if e.last.stays > 0 { // the encoder's unit is the container's, so it does not matter which one ffmpeg counts in
		args = append(args, "-bsf:v", fmt.Sprintf(`setts=pts=PTS:dts=DTS:duration=if(lt(abs(PTS*TB-%f)\,0.0006)\,%f/TB\,DURATION)`,
			e.last.at, e.last.stays))
	}
	if p := e.in.file; p != nil && (p.Format.Name == "mpegts" || p.Format.Name == "mpeg") {
		// Their clocks start anywhere, and other containers would wait that long for the first frame.
		start, _ := strconv.ParseFloat(p.Format.Start, 64)
		args = append(args, "-output_ts_offset", strconv.FormatFloat(-start, 'f', 6, 64))
	}
	return args
}

// pictureArgs tags and encodes the frames.
func (e *encoding) pictureArgs() []string {
	from, to, c, options := e.in.Format, e.in.Format, e.in.colour, slices.Clone(e.options)
	if options == nil { // 4:2:0 is what plays everywhere, and at twice the size it holds all of the input's chroma
		to.Layout, to.Depth, options = frame.YCbCr420, min(to.Depth, 10), strings.Fields(e.container.video)
	}
	filters := fmt.Sprintf("setparams=field_mode=prog:range=%s:colorspace=%s:color_primaries=%s:color_trc=%s",
		rangeName(to), c.Matrix, c.Primaries, c.Transfer)
	if to != from {
		filters += fmt.Sprintf(",scale=flags=lanczos+accurate_rnd:%s:%s,format=%s",
			chromaPosition("in", from), chromaPosition("out", to), pixelFormatName(to))
	}
	// ffmpeg obeys only the last list of filters, so the user's must follow ours in one list.
	if i := slices.IndexFunc(options, isFilterOption); i >= 0 && i+1 < len(options) {
		filters += "," + options[i+1]
		options = slices.Delete(options, i, i+2)
	}
	return slices.Concat([]string{"-vf", filters, "-chroma_sample_location", sitingNames[to.Siting]}, options)
}

func isFilterOption(arg string) bool { return arg == "-vf" || strings.HasPrefix(arg, "-filter:v") }
