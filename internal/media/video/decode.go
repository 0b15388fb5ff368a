package video

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/fields"
	"twofold/internal/pixels/frame"
)

// reading is one pass over a clip.
type reading struct {
	*Clip
	session *ffmpeg.Session
	clock   *clock.Clock // nil for Y4M
	shapes  shapes
	samples frame.Format
	damage  *damage // is told what is found; nil if that is known already

	unturned bool // the frames stay as they are stored, whatever their rotation
}

// decode returns the stored frames from a time on.
func (r reading) decode(from time.Duration) (*source, error) {
	wanted := clock.Span{From: from, To: clock.Forever}
	if r.file == nil {
		return r.readY4M(from).within(wanted), nil
	}
	// Times are evened out by the frames before, and an open group of pictures begins before its key frame.
	const runUp = time.Second
	if d, err := r.seek(from - runUp); err != nil {
		return nil, err
	} else if d != nil {
		frames := d.source()
		if first, err := frames.peek(); err == nil && first.time <= from {
			return frames.within(wanted), nil
		}
		d.stop() // the file's index is wrong or missing
	}
	d, err := r.startDecoder(nil, strconv.Itoa(r.video.Index), 0)
	if err != nil {
		return nil, err
	}
	return d.source().within(wanted), nil
}

// seek starts a decoder at a key frame before t. It returns nil if there is no way to.
func (r reading) seek(t time.Duration) (*decoder, error) {
	if key, found := r.clock.KeyBefore(t); found && r.video.ID != "" {
		// Timestamps may repeat in such a file, and streams are numbered as they turn up.
		options := []string{"-skip_initial_bytes", strconv.FormatInt(key.Position, 10)}
		return r.startDecoder(options, "i:"+r.video.ID, r.clock.Time(key.Moment))
	}
	if options := r.clock.SeekOptions(t); options != nil {
		return r.startDecoder(options, strconv.Itoa(r.video.Index), t)
	}
	return nil, nil
}

// decoder turns ffmpeg's reports into cues.
type decoder struct {
	reading
	*rawStream
	times    *clock.Follower
	pulldown pulldown
	// waiting is set while frames may lack the key frame that they build on, as at the start of a capture.
	waiting bool
	started bool
	// The times of the first frame that was passed on, and of the latest.
	first, last time.Duration
}

func (r reading) startDecoder(options []string, stream string, near time.Duration) (*decoder, error) {
	decoding := "-copyts -max_error_rate 1"
	if r.video.Codec == "theora" { // with more threads, it stops where two files were joined
		decoding += " -threads 1"
	}
	if r.unturned {
		decoding += " -noautorotate"
	}
	args := slices.Concat(
		strings.Fields(decoding), r.file.ShiftedInput(0, options...),
		[]string{"-map", "0:" + stream, "-vf", ffmpeg.Chain(reportFilters, r.planarFilters())},
	)
	raw, err := startRawStream(r.session, ffmpeg.Command{Args: args}, func(line ffmpeg.Line) bool {
		// Bare H.264 has no other sign of missing frames. In a container, these also come where recordings were joined.
		lacksFrames := r.file.Format.Name == "h264" && lostReference.MatchString(line.Text)
		return lacksFrames || tellsOfDamage(line, r.video.Codec)
	})
	return &decoder{
		reading:   r,
		rawStream: raw,
		times:     r.clock.Follow(r.video.Index, r.rate.Period(), near),
		pulldown:  pulldown{possible: r.file.IsBroadcast() || r.video.Codec == "mpeg2video"},
		waiting:   options != nil || r.clock.FirstKey != nil,
	}, err
}

// planarFilters give any frame the layout and the depth of r.samples. RGB and grey become BT.709. YCbCr keeps its
// values, whatever their matrix and range: its tags are replaced, so that ffmpeg finds nothing to convert. They say
// full range, since from 7.1 on the formats named yuvj have that whatever their tags.
func (r reading) planarFilters() string {
	const scale = "scale=flags=bicubic+accurate_rnd:out_color_matrix=bt709"
	convert := scale + ":out_range=tv"
	if r.isYCbCr(r.video.PixelFormat) {
		convert = "setparams=colorspace=bt709:range=pc," + scale + ":out_range=pc:in_color_matrix=bt709:in_range=pc"
	}
	return convert + ",format=" + pixelFormatName(r.samples)
}

func (r reading) isYCbCr(pixelFormat string) bool {
	pixels, _ := r.file.PixelFormat(pixelFormat)
	return pixels.IsYCbCr()
}

// colourAfter returns the colour of a frame that has been through planarFilters.
func (r reading) colourAfter(frame report) colour {
	c := frame.Colour
	if keepsValues := r.isYCbCr(r.video.PixelFormat); keepsValues && r.isYCbCr(frame.pixelFormat) {
		c.FullRange = c.FullRange || strings.HasPrefix(frame.pixelFormat, "yuvj")
	} else {
		c.Matrix, c.FullRange = "bt709", keepsValues
	}
	return c.completed(frame.Size)
}

func (d *decoder) source() *source {
	frames := &source{samples: d.samples, next: d.describe, fill: d.fill}
	return frames.edited(func(*cue) (bool, error) { return !d.waiting, nil })
}

func (d *decoder) describe() (cue, error) {
	report, err := d.next()
	if err != nil {
		return cue{}, d.finish(report, err)
	}
	c := cue{look: report.look, rate: d.rate, marked: report.marked, stored: report.pixelFormat}
	c.time = d.times.Time(report.stamp, report.timed)
	c.time, c.evened = d.pulldown.even(c.time)
	if c.marked.Kind == fields.Progressive {
		c.marked = markedScan(d.video)
	}
	c.Colour, c.Aspect = d.colourAfter(report), d.shapes.at(c.time, c.Aspect)

	if !d.started || d.waiting {
		d.first = c.time
	}
	if d.waiting {
		key := d.clock.FirstKey
		d.waiting = !report.key && key != nil && c.time < d.clock.Time(*key)
	} else {
		d.damage.addComplaints(c.time, c.time-d.first, report.complaints)
	}
	d.started, d.last = true, c.time
	return c, nil
}

// finish decides what the end of the stream means. If ffmpeg gives up on the rest of a file, that is damage.
func (d *decoder) finish(last report, err error) error {
	d.damage.addComplaints(d.last, d.last-d.first, last.complaints)
	if !isEnd(err) && d.started && d.process.GaveUp() {
		d.damage.add(d.last, err.Error())
		return io.EOF
	}
	return err
}

// markedScan returns what a stream's header says about its fields. Some codecs say nothing in their frames.
func markedScan(s *ffmpeg.Stream) fields.Scan {
	switch s.FieldOrder {
	case "tt", "tb":
		return fields.Scan{Kind: fields.Interlaced}
	case "bb", "bt":
		return fields.Scan{Kind: fields.Interlaced, BottomFirst: true}
	}
	return fields.Scan{}
}
