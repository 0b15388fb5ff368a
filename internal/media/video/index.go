package video

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/ffmpeg"
)

// index is what a file's packets tell, without decoding any.
type index struct {
	Clock     *clock.Clock
	Shapes    shapes
	Complaint string // the demuxer's first about damage
	Whole     bool   // the packets were read to the end
	Reached   int64  // the offset of the last of them
	Unlisted  []int  // streams that turned up only after the part of the file that was probed
	// FirstShown is where the picture of the span begins. In a screen recording, that may be long before the span.
	FirstShown time.Duration

	stamps []time.Duration // of the frames
}

var (
	demuxerComplaint = regexp.MustCompile(`Packet corrupt|ended prematurely|partial file|EBML|exceeds containing|` +
		`Packet mismatch|CRC mismatch|[Tt]runcat|[Ss]ync|Invalid chunk|bad header|incomplete packet`)
	endComplaint = regexp.MustCompile(`ended prematurely|partial file|` + joinedOn)
)

// complaintIn returns what a message says about damage to a container, or "".
func complaintIn(line ffmpeg.Line, format string) string {
	switch {
	case line.Source != format || line.Level == "info" && format != "asf":
		return ""
	case line.Text == "failed to create or replace stream": // a chained Ogg file
		return joinedOn
	case demuxerComplaint.MatchString(line.Text):
	case format != "asf" || !line.IsError(): // that one has a different error for each field of a packet
		return ""
	}
	complaint, _, _ := strings.Cut(line.Text, " (stream")
	return complaint
}

// readIndex reads the packets of a span. Where the clock may jump, they are read from the start.
func (c *Clip) readIndex(session *ffmpeg.Session, span clock.Span) (x *index, err error) {
	const runOut = time.Minute // for sound that lags behind in the file
	wide := clock.Span{From: max(span.From-clock.Preroll, 0), To: span.To + runOut}
	maySeek := wide.From > 0 && !c.file.IsBroadcast()
	if maySeek {
		x, _ = c.readPackets(session, wide)
	}
	if x == nil || x.Clock.Jumps() || !x.hasAllFrom(span.From, c.file) {
		if x, err = c.readPackets(session, clock.Span{To: wide.To}); err == nil {
			x.Clock.SeekingMisses = maySeek
		}
	}
	if err == nil {
		x.FirstShown = x.shownAt(span.From, c.rate.Period())
	}
	return x, err
}

// hasAllFrom reports whether the packets of picture and sound begin by a time. A seek goes by the picture, and the
// sound for a still one may lie far before it in the file.
func (x *index) hasAllFrom(t time.Duration, file *ffmpeg.File) bool {
	return !slices.ContainsFunc(file.Streams, func(s ffmpeg.Stream) bool {
		track := x.Clock.Tracks[s.Index]
		matters := s.Index == x.Clock.Video || s.Type == "audio"
		return matters && (track == nil || track.Runs[0].From > x.Clock.Stamp(t))
	})
}

// shownAt returns t or, if no frame comes soon after that, the time of the frame that is still on the screen.
func (x *index) shownAt(t, period time.Duration) time.Duration {
	if x.Clock.Jumps() || t >= x.Clock.End(x.Clock.Video) {
		return t
	}
	slices.Sort(x.stamps)
	next, _ := slices.BinarySearch(x.stamps, x.Clock.Stamp(t))
	if next == 0 || next < len(x.stamps) && x.stamps[next]-x.Clock.Stamp(t) < 2*period {
		return t
	}
	return x.Clock.Time(clock.Moment{Stamp: x.stamps[next-1]})
}

func (c *Clip) readPackets(session *ffmpeg.Session, span clock.Span) (*index, error) {
	x := &index{Whole: true}
	start := c.file.Format.Start.Duration
	builder := clock.NewBuilder(c.file.IsBroadcast(), c.video.Index)
	onLine := func(line ffmpeg.Line) {
		complaint := complaintIn(line, c.file.Format.Name)
		if x.Complaint == "" || endComplaint.MatchString(complaint) {
			x.Complaint = complaint
		}
	}
	each := func(p ffmpeg.Packet) bool {
		x.Reached = max(x.Reached, p.Position)
		if p.Stream >= len(c.file.Streams) {
			if !slices.Contains(x.Unlisted, p.Stream) {
				x.Unlisted = append(x.Unlisted, p.Stream)
			}
			return true
		}
		if kind := c.file.Streams[p.Stream].Type; p.Stream == c.video.Index {
			builder.Add(p, false)
			if p.Timed && !c.file.IsBroadcast() {
				x.stamps = append(x.stamps, p.Shown)
			}
			x.Whole = !span.EndsBy(c.playedBy(p, builder))
		} else if kind != "video" && c.file.BelongTogether(p.Stream, c.video.Index) {
			builder.Add(p, kind != "audio")
		}
		return x.Whole
	}
	var from time.Duration
	if span.From > 0 {
		from = start + span.From
	}
	err := session.Packets(c.file, from, onLine, each)
	if err != nil {
		return nil, err
	}
	x.Clock = builder.Clock(start, span.From == 0)
	x.Shapes, err = c.readShapes(session, x.Clock, x.Whole)
	return x, err
}

// playedBy returns a time that all frames after a packet come later than.
func (c *Clip) playedBy(p ffmpeg.Packet, builder *clock.Builder) time.Duration {
	switch {
	case c.file.IsBroadcast() || !p.Timed:
		return builder.Played()
	case p.Ordered:
		return p.Decoded - c.file.Format.Start.Duration
	}
	return 0
}

func (x *index) notes() (notes []string) {
	for _, stream := range x.Unlisted {
		notes = append(notes, fmt.Sprintf("stream %d begins too late in the file for ffmpeg, and is left out", stream))
	}
	if jumps := len(x.Clock.Offsets) - 1; jumps > 0 {
		notes = append(notes, fmt.Sprintf("its clock jumps, as where recordings are joined or paused: "+
			"its %d parts are played one after the other", jumps+1))
	}
	return notes
}

// addDamage adds what the container shows. A demuxer does not say when its trouble is, but frames are missing there.
func (x *index) addDamage(c *Clip, d *damage) error {
	end := x.Clock.End(c.video.Index)
	if x.Complaint == joinedOn && x.Clock.Jumps() { // in an Ogg file of one stream ffmpeg reads on, but loses frames
		d.add(x.Clock.Offsets[1], "two recordings are joined there")
		return nil
	}
	if x.Whole {
		reason, err := inspect(c.file, cutFinders[c.file.Format.Name])
		if err != nil {
			return err
		}
		if reason == "" && endComplaint.MatchString(x.Complaint) {
			reason = x.Complaint
		}
		if reason != "" {
			d.cutOff(end, reason)
			return nil
		}
	}
	if x.Complaint == "" {
		return x.addBreak(c, d)
	}
	for _, gap := range x.Clock.Gaps {
		d.add(x.Clock.Time(gap), x.Complaint)
	}
	switch {
	case len(x.Clock.Gaps) > 0 || !x.Whole:
	case c.file.Format.Name == "mpegts": // its packet counters also jump where whole recordings are joined
	case x.Complaint == "Packet corrupt":
		d.cutOff(end, "its last packet is not whole")
	default:
		d.add(end, x.Complaint)
	}
	return nil
}

// addBreak adds the damage that the demuxer has not mentioned. Its time is estimated from its place in the file.
func (x *index) addBreak(c *Clip, d *damage) error {
	if track := x.Clock.Tracks[c.video.Index]; track != nil && fmt.Sprint(track.Packets) == c.video.Frames {
		return nil // all that the header counts are there, however untidy their writer was
	}
	offset, err := inspect(c.file, breakFinders[c.file.Format.Name])
	if offset > 0 {
		share := float64(offset) / float64(max(x.Reached, offset))
		d.add(time.Duration(share*float64(x.Clock.End(c.video.Index))), "its packets do not follow one another")
	}
	return err
}

// lastFrame says when a video's last frame comes and how long it stays. No other frame needs a duration, since the
// next one's timestamp gives it. The zero value means that it stays as long as usual.
type lastFrame struct{ at, stays time.Duration }

// lastFrame looks in the containers that state their duration.
func (x *index) lastFrame(c *Clip, usual time.Duration) lastFrame {
	// Durations are rounded to milliseconds, and that of a sound packet may be missing.
	const rounding, soundPacket = 2 * time.Millisecond, 50 * time.Millisecond
	track := x.Clock.Tracks[c.video.Index]
	statesDuration := strings.HasPrefix(c.file.Format.Name, "mov,") || strings.HasPrefix(c.file.Format.Name, "matroska")
	if !statesDuration || !x.Whole || x.Clock.Jumps() || track == nil || c.Duration == 0 {
		return lastFrame{}
	}
	end := x.Clock.Time(clock.Moment{Stamp: c.Duration})
	for stream := range x.Clock.Tracks {
		if stream != c.video.Index && x.Clock.End(stream) > end-soundPacket {
			return lastFrame{}
		}
	}
	last := lastFrame{at: x.Clock.Time(clock.Moment{Stamp: track.Last})}
	last.stays = end - last.at
	if last.stays <= 0 { // newer ffprobes end an MP4 where its decoding does
		last.stays = x.Clock.End(c.video.Index) - last.at
	}
	if last.stays < rounding || (last.stays-usual).Abs() < rounding {
		return lastFrame{}
	}
	return last
}
