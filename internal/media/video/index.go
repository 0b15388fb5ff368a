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
	Unlisted  []int  // streams that turned up only after the part of the file that was probed
}

var (
	demuxerComplaint = regexp.MustCompile(`Packet corrupt|ended prematurely|partial file|EBML|exceeds containing|` +
		`Packet mismatch|CRC mismatch|[Tt]runcat|[Ss]ync|Invalid chunk|bad header`)
	endComplaint = regexp.MustCompile(`ended prematurely|partial file`)
)

// readIndex reads the packets of a span. Those of a broadcast are read from the start, as its clock may have jumped.
func (c *Clip) readIndex(session *ffmpeg.Session, span clock.Span) (*index, error) {
	span = span.Widened(5 * time.Second)
	if span.From > 0 && !c.file.IsBroadcast() {
		if x, err := c.readPackets(session, span); err == nil && x.Clock.Tracks[c.video.Index] != nil {
			return x, nil
		}
	}
	return c.readPackets(session, clock.Span{To: span.To})
}

func (c *Clip) readPackets(session *ffmpeg.Session, span clock.Span) (*index, error) {
	x := &index{Whole: true}
	start := c.file.Format.Start.Duration
	builder := clock.NewBuilder(c.file.IsBroadcast(), c.video.Index)
	onLine := func(line ffmpeg.Line) {
		isDemuxer := line.Source == c.file.Format.Name && line.Level != "info"
		isNews := x.Complaint == "" || endComplaint.MatchString(line.Text)
		if isDemuxer && isNews && demuxerComplaint.MatchString(line.Text) {
			x.Complaint, _, _ = strings.Cut(line.Text, " (stream")
		}
	}
	each := func(p ffmpeg.Packet) bool {
		if p.Stream >= len(c.file.Streams) {
			if !slices.Contains(x.Unlisted, p.Stream) {
				x.Unlisted = append(x.Unlisted, p.Stream)
			}
			return true
		}
		if kind := c.file.Streams[p.Stream].Type; p.Stream == c.video.Index {
			builder.Add(p, false)
			x.Whole = !span.EndsBy(max(builder.Played(), c.playedBy(p)))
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

// playedBy returns a packet's time, where that can be told from the packet alone.
func (c *Clip) playedBy(p ffmpeg.Packet) time.Duration {
	if c.file.IsBroadcast() {
		return 0
	}
	return p.Shown - c.file.Format.Start.Duration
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
		if c.file.Format.Name == "flv" && x.Complaint == "" {
			if x.Complaint, err = inspect(c.file, findBreakInFLV); err != nil {
				return err
			}
		}
	}
	if x.Complaint == "" {
		return nil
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
	if last.stays = end - last.at; last.stays <= 0 { // newer ffprobes end an MP4 where its decoding does
		last.stays = x.Clock.End(c.video.Index) - last.at
	}
	if last.stays < rounding || (last.stays-usual).Abs() < rounding {
		return lastFrame{}
	}
	return last
}
