// Package clock turns a file's timestamps into the times at which a player would show things.
//
// Where recordings were joined or paused, the timestamps jump. What lies between two jumps is a part. Each part is
// moved to the end of the one before it, by one offset for all its streams, so that they stay in step:
//
//	in the file   picture  |10 11 12 13|  |500 501 502|  |10 11|
//	              sound    |10 11 12|     |500 501 502|  |10 11|
//	as played     picture  | 0  1  2  3 |  4   5   6  |  7  8 |
//	              sound    | 0  1  2    |  4   5   6  |  7  8 |
package clock

import (
	"slices"
	"time"

	"twofold/internal/media/video/ffmpeg"
)

// Clock is the outcome of reading a file's packets. Its fields are exported so that it can be stored.
type Clock struct {
	Broadcast bool
	Video     int
	Tracks    map[int]*Track  // by stream; only those that have packets
	Offsets   []time.Duration // for each part, what makes its timestamps count from the start of the whole
	Keys      []Key           // about one a second
	Gaps      []Moment        // where frames may be missing

	// FirstKey is set if the video begins with frames that cannot be decoded, since they come before any key frame.
	FirstKey *Moment
	// SeekingMisses is set if a seek has been found to pass over packets that are needed.
	SeekingMisses bool
}

// Track holds what is known of one stream.
type Track struct {
	Runs    []Run
	Packets int64
	Timed   bool          // its packets have timestamps
	Sparse  bool          // it is neither picture nor sound, and has no say in the offsets
	Slip    time.Duration // the most that its timestamps get ahead of or behind the length of what has been played
	Last    time.Duration // the timestamp of the packet that is shown last
}

// Span is a part of the time that is played.
type Span struct{ From, To time.Duration }

// Forever ends a span that has no end. Margins can be added to it.
const Forever time.Duration = 1 << 61

// Contains reports whether t is in the span. Its ends are half a millisecond early, since timestamps are rounded.
func (s Span) Contains(t time.Duration) bool { return !s.StartsAfter(t) && !s.EndsBy(t) }

// StartsAfter reports whether t comes before the span.
func (s Span) StartsAfter(t time.Duration) bool { return s.From > 0 && t < s.From-time.Millisecond/2 }

// EndsBy reports whether t comes after the span.
func (s Span) EndsBy(t time.Duration) bool { return t >= s.To-time.Millisecond/2 }

// Widened returns the span with a margin at both ends.
func (s Span) Widened(margin time.Duration) Span { return Span{max(s.From-margin, 0), s.To + margin} }

// Run is a stretch of a stream's packets with no jump.
type Run struct {
	Part        int
	FirstPacket int64
	From, To    time.Duration // timestamps of its start and its end
}

// Moment is a timestamp in a part.
type Moment struct {
	Part  int
	Stamp time.Duration
}

// Key is a place in the file where decoding can begin.
type Key struct {
	Moment
	Position int64
}

// Steady returns the clock of a file that has not been read, and whose timestamps are taken to run on from start.
func Steady(start time.Duration, video int) *Clock {
	return &Clock{Video: video, Offsets: []time.Duration{-start}}
}

// Jumps reports whether there is more than one part.
func (c *Clock) Jumps() bool { return len(c.Offsets) > 1 }

// Time returns when a moment is played.
func (c *Clock) Time(m Moment) time.Duration { return m.Stamp + c.Offsets[m.Part] }

// Stamp undoes Time, for a clock that does not jump.
func (c *Clock) Stamp(t time.Duration) time.Duration { return t - c.Offsets[0] }

// End returns when a stream ends, or zero if it has no packets.
func (c *Clock) End(stream int) (end time.Duration) {
	if track := c.Tracks[stream]; track != nil {
		for _, run := range track.Runs {
			end = max(end, c.Time(Moment{run.Part, run.To}))
		}
	}
	return end
}

// KeyBefore returns the last key that is played no later than t.
func (c *Clock) KeyBefore(t time.Duration) (Key, bool) {
	for _, key := range slices.Backward(c.Keys) {
		if c.Time(key.Moment) <= t {
			return key, true
		}
	}
	return Key{}, false
}

// Preroll is how far before a span all its streams are sought. Most files keep them closer together than that.
const Preroll = 5 * time.Second

// SeekOptions returns the input options that make ffmpeg begin at a key frame before t, or none if it would not find
// the place.
func (c *Clock) SeekOptions(t time.Duration) []string {
	if track := c.Tracks[c.Video]; t <= 0 || c.Jumps() || c.SeekingMisses || track != nil && !track.Timed {
		return nil
	}
	return []string{"-noaccurate_seek", "-seek_timestamp", "1", "-ss", ffmpeg.Seconds(c.Stamp(t))}
}

// Shift is what is added to a stream's timestamps from one of its packets on.
type Shift struct {
	FirstPacket int64
	Offset      time.Duration
}

// Shifts lists a stream's, in order.
func (c *Clock) Shifts(stream int) (shifts []Shift) {
	for _, run := range c.Tracks[stream].Runs {
		shifts = append(shifts, Shift{run.FirstPacket, c.Offsets[run.Part]})
	}
	return slices.CompactFunc(shifts, func(a, b Shift) bool { return a.Offset == b.Offset })
}
