package ffmpeg

import (
	"bufio"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"twofold/internal/media/video/ratio"
)

// Packet is a coded frame, or a piece of sound or of another stream. Its times are the file's own.
type Packet struct {
	Stream         int
	Decoded, Shown time.Duration // if only one is stated, it stands for both
	Timed          bool          // one is stated
	Ordered        bool          // Decoded is stated, so it does not go back and forth as Shown may
	Duration       time.Duration
	Position       int64 // in the file; negative if not known
	Key            bool
	Hidden         bool // it is only there for the packets after it
}

// Packets reads the file without decoding it, until each returns false. If from is positive, it begins a little before
// that time. onLine gets ffprobe's messages. A stream that Probe did not find has packets without times.
func (s *Session) Packets(f *File, from time.Duration, onLine func(Line), each func(Packet) bool) error {
	args := strings.Fields("-of csv=p=0 -show_entries packet=stream_index,pts,dts,duration,pos,flags")
	if from > 0 {
		args = append(args, "-read_intervals", Seconds(from)+"%")
	}
	return s.eachLine(slices.Concat(args, f.Input()), onLine, func(line string) bool {
		packet, ok := f.parsePacket(line)
		return !ok || each(packet)
	})
}

// eachLine passes on what ffprobe prints, until each returns false.
func (s *Session) eachLine(args []string, onLine func(Line), each func(string) bool) error {
	p, err := s.Start(Command{Probe: true, Args: args, PipeOut: true, OnLine: onLine})
	if err != nil {
		return err
	}
	defer p.Stop()
	lines := bufio.NewScanner(p.Out)
	for lines.Scan() {
		if !each(lines.Text()) {
			return nil
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return p.Wait()
}

// KeyFrame is a frame that can be decoded by itself.
type KeyFrame struct {
	Stamp    time.Duration
	Position int64       // in the file; zero if not known
	Aspect   ratio.Ratio // of a pixel
}

// KeyFrames decodes those of a video stream that have timestamps, until each returns false.
func (s *Session) KeyFrames(f *File, video *Stream, each func(KeyFrame) bool) error {
	const stamp, position, aspect = 0, 1, 2
	args := strings.Fields("-of csv=p=0 -show_entries frame=pts,pkt_pos,sample_aspect_ratio -skip_frame nokey " +
		"-skip_loop_filter all -select_streams " + strconv.Itoa(video.Index))
	return s.eachLine(slices.Concat(args, f.Input()), nil, func(line string) bool {
		values := strings.Split(line, ",")
		ticks, err := strconv.ParseInt(values[stamp], 10, 64)
		if err != nil || len(values) <= aspect {
			return true
		}
		key := KeyFrame{Stamp: video.Tick.Duration(ticks), Aspect: cmp.Or(ratio.Parse(values[aspect]), ratio.One)}
		key.Position, _ = strconv.ParseInt(values[position], 10, 64)
		return each(key)
	})
}

func (f *File) parsePacket(line string) (p Packet, ok bool) {
	const stream, pts, dts, duration, position, flags = 0, 1, 2, 3, 4, 5
	values := strings.Split(line, ",")
	index, err := strconv.Atoi(values[stream])
	if err != nil || index < 0 || len(values) <= flags { // side data has lines of its own
		return p, false
	}
	p = Packet{Stream: index, Key: strings.Contains(values[flags], "K"), Hidden: strings.Contains(values[flags], "D")}
	if p.Position, err = strconv.ParseInt(values[position], 10, 64); err != nil {
		p.Position = -1
	}
	if index >= len(f.Streams) || !f.Streams[index].Tick.Known() {
		return p, true
	}
	timeOf := func(value string) (time.Duration, bool) {
		ticks, err := strconv.ParseInt(value, 10, 64)
		return f.Streams[index].Tick.Duration(ticks), err == nil
	}
	p.Duration, _ = timeOf(values[duration])
	p.Decoded, p.Ordered = timeOf(values[dts])
	p.Shown, p.Timed = timeOf(values[pts])
	if !p.Ordered {
		p.Decoded = p.Shown
	} else if !p.Timed {
		p.Shown, p.Timed = p.Decoded, true
	}
	return p, true
}
