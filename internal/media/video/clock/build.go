package clock

import (
	"maps"
	"slices"
	"time"

	"twofold/internal/media/video/ffmpeg"
)

const (
	// pause is the shortest gap that is skipped in a broadcast, as in mpv. Other files keep their gaps, in which the
	// last frame stays. It is also how far streams that belong together may be apart in the file.
	pause = 5 * time.Second
	// longestStill is the longest gap that any file keeps, again as in mpv.
	longestStill = 10_000 * time.Second
	// A step back by more than this is a jump. Screen recorders leave smaller ones, which are only untidy.
	broadcastStepBack = 100 * time.Millisecond
	stepBack          = 500 * time.Millisecond
	// settling is how long a part must last before it takes along the streams that showed no jump of their own.
	settling = time.Second
	// jitter is what rounding does to timestamps.
	jitter = 10 * time.Millisecond
	// lateStart is the time from which a start is not kept, but becomes zero.
	lateStart = time.Second
)

// Builder makes a Clock from packets, in the order of the file.
type Builder struct {
	clock  Clock
	tracks map[int]*progress
	parts  []part
	latest int // the part of the last packet of picture or sound
	sawKey bool

	framePeriod time.Duration
}

// part is the range of the decoding times that it has had so far.
type part struct{ first, latest time.Duration }

// progress is the state of a track between packets.
type progress struct {
	*Track
	last, next time.Duration // the decoding time of the last packet, and that which the next one should have
	ordered    bool          // the last packet stated that time
	period     time.Duration // the last packet's duration or, if it stated none, the time since the one before
	slip       time.Duration
	// The decoding times that the first packet of the last run should have had, and had.
	jumpedFrom, jumpedTo time.Duration
}

func (t *progress) run() *Run { return &t.Runs[len(t.Runs)-1] }

// NewBuilder starts on a file with the index of its video stream. It is given the packets of the streams that matter.
func NewBuilder(broadcast bool, video int) *Builder {
	return &Builder{
		clock:  Clock{Broadcast: broadcast, Video: video, Tracks: map[int]*Track{}},
		tracks: map[int]*progress{},
	}
}

// Add takes the next packet. sparse says that its stream is neither picture nor sound.
func (b *Builder) Add(p ffmpeg.Packet, sparse bool) {
	t := b.tracks[p.Stream]
	if t == nil {
		t = &progress{Track: &Track{Sparse: sparse}}
		b.tracks[p.Stream], b.clock.Tracks[p.Stream] = t, t.Track
	}
	defer func() { t.Packets++ }()
	isVideo := p.Stream == b.clock.Video
	switch {
	case p.Hidden:
		b.sawKey = b.sawKey || isVideo && p.Key
		return
	case !p.Timed && b.clock.Broadcast && len(t.Runs) == 0:
		return
	case !p.Timed:
		p.Decoded, p.Shown = t.next, t.next
	case b.clock.Broadcast && (p.Shown-p.Decoded).Abs() > pause: // one of the two is damaged
		p.Decoded, p.Shown = t.next, t.next
	case !p.Ordered && !sparse && len(t.Runs) > 0: // the times of showing go back and forth, and tell of no jump
		p.Decoded = t.last
	}
	t.Timed = t.Timed || p.Timed

	if part, jumps := b.partFor(t, p); jumps {
		t.Runs = append(t.Runs, Run{Part: part, FirstPacket: t.Packets, From: p.Shown, To: p.Shown})
		t.jumpedFrom, t.jumpedTo = t.next, p.Decoded
	} else if step := p.Decoded - t.next; p.Ordered && step.Abs() > jitter {
		t.slip += step
		t.Slip = max(t.Slip, t.slip.Abs())
		if isVideo && t.ordered && t.period > 0 && p.Decoded-t.last > t.period*7/4 {
			b.clock.Gaps = append(b.clock.Gaps, Moment{t.run().Part, t.last + t.period})
		}
	}
	t.extend(p)
	if !sparse {
		b.latest = t.run().Part
		b.parts[b.latest].latest = p.Decoded
	}
	if isVideo && p.Duration > 0 {
		b.framePeriod = p.Duration
	}
	if isVideo && p.Key {
		b.addKey(Key{Moment{t.run().Part, p.Shown}, p.Position}, t.Packets)
	}
}

func (t *progress) extend(p ffmpeg.Packet) {
	run := t.run()
	if p.Shown+p.Duration >= run.To {
		t.Last = p.Shown
	}
	run.From, run.To = min(run.From, p.Shown), max(run.To, p.Shown+p.Duration)
	t.period = p.Duration
	if p.Duration == 0 && t.ordered {
		t.period = p.Decoded - t.last
	}
	t.last = p.Decoded
	t.next = p.Decoded + p.Duration
	t.ordered = p.Ordered
}

func (b *Builder) addKey(key Key, packetsBefore int64) {
	if !b.sawKey && packetsBefore > 0 {
		b.clock.FirstKey = &key.Moment
	}
	b.sawKey = true
	if !b.clock.Broadcast || key.Position < 0 {
		return
	}
	if n := len(b.clock.Keys); n > 0 && b.clock.Keys[n-1].Part == key.Part &&
		key.Stamp-b.clock.Keys[n-1].Stamp < time.Second {
		return
	}
	b.clock.Keys = append(b.clock.Keys, key)
}

// partFor returns the part that a packet belongs to, and whether it begins a run.
func (b *Builder) partFor(t *progress, p ffmpeg.Packet) (part int, jumps bool) {
	if len(b.parts) == 0 {
		return b.newPart(p.Decoded), true
	}
	if len(t.Runs) == 0 {
		return b.latest, true
	}
	own, newest := t.run().Part, len(b.parts)-1
	if t.Sparse {
		return b.latest, b.latest != own
	}
	isNear := func(part int) bool { return (p.Decoded - b.parts[part].latest).Abs() < pause }
	tolerance := stepBack
	if b.clock.Broadcast {
		tolerance = broadcastStepBack
	}
	goesBack, leaps := p.Decoded < t.last-tolerance, p.Decoded > t.next+pause

	switch {
	case !goesBack && !leaps:
		hasSettled := b.parts[newest].latest-b.parts[newest].first > settling
		if newest > own && hasSettled && isNear(newest) {
			return newest, true
		}
		return own, false
	case t.comesBack(p):
		before := t.Runs[len(t.Runs)-2].Part
		if own == before { // it was taken for the end of a gap
			t.run().Part = b.newPart(t.run().From)
		}
		return before, true
	case newest > own && isNear(newest): // another stream was the first to jump
		return newest, true
	case leaps && isNear(own): // the other streams went on meanwhile
		return own, true
	case leaps && !b.clock.Broadcast && p.Decoded < t.next+longestStill:
		return own, true
	}
	return b.newPart(p.Decoded), true
}

// comesBack reports whether the last run was only a few damaged timestamps, after which the run before it goes on.
func (t *progress) comesBack(p ffmpeg.Packet) bool {
	if len(t.Runs) < 2 {
		return false
	}
	before, stray := t.Runs[len(t.Runs)-2], t.next-t.jumpedTo
	return stray < settling && (p.Decoded-t.jumpedFrom-stray).Abs() < min(stepBack, before.To-before.From)
}

func (b *Builder) newPart(first time.Duration) int {
	b.parts = append(b.parts, part{first, first})
	return len(b.parts) - 1
}

// Played returns about how much the packets so far have played, at the least.
func (b *Builder) Played() (total time.Duration) {
	if t := b.tracks[b.clock.Video]; t != nil {
		for _, run := range t.Runs {
			total += run.To - run.From
		}
	}
	return total
}

// Clock returns the clock of the packets so far. start is the file's first timestamp, which serves if they did not
// begin there.
func (b *Builder) Clock(start time.Duration, fromStart bool) *Clock {
	c := b.clock
	c.Tracks = maps.Clone(c.Tracks)
	maps.DeleteFunc(c.Tracks, func(_ int, t *Track) bool { return len(t.Runs) == 0 })
	if fromStart {
		start = c.firstStamp()
	}
	if !c.Broadcast && start < lateStart {
		start = min(start, 0)
	}
	c.Offsets = []time.Duration{-start}
	var surplus time.Duration
	for part := 1; part < len(b.parts); part++ {
		offset := c.offsetFor(part, slices.Collect(maps.Keys(c.Tracks))...)
		// The frames stay on one grid, or readers would take the rate for another. What that rounding leaves over in
		// the sound is made up for at the next jump, so that it does not add up.
		if tight := c.offsetFor(part, c.Video); tight != noOffset && b.framePeriod > 0 {
			rounded := tight + max(offset-surplus-tight, 0).Round(b.framePeriod)
			surplus += rounded - offset
			offset = rounded
		}
		c.Offsets = append(c.Offsets, offset)
	}
	return &c
}

// firstStamp returns where picture or sound begins. Sound may begin before zero, with samples that are not played.
func (c *Clock) firstStamp() time.Duration {
	var starts []time.Duration
	for stream, track := range c.Tracks {
		switch from := track.Runs[0].From; {
		case track.Sparse || track.Runs[0].Part > 0:
		case stream == c.Video && c.FirstKey != nil && c.FirstKey.Part == 0:
			starts = append(starts, c.FirstKey.Stamp)
		case stream == c.Video || c.Broadcast:
			starts = append(starts, from)
		default:
			starts = append(starts, max(from, 0))
		}
	}
	if len(starts) == 0 {
		return 0
	}
	return slices.Min(starts)
}

const noOffset = -Forever

// offsetFor puts a part as early as it can be without any of these streams overlapping itself. The stream that opened
// the part always gives an offset.
func (c *Clock) offsetFor(part int, streams ...int) time.Duration {
	offset := noOffset
	for _, stream := range streams {
		track := c.Tracks[stream]
		if track == nil || track.Sparse {
			continue
		}
		i := slices.IndexFunc(track.Runs, func(r Run) bool { return r.Part == part })
		if i > 0 && track.Runs[i-1].Part < part {
			before := track.Runs[i-1]
			offset = max(offset, c.Time(Moment{before.Part, before.To})-track.Runs[i].From)
		}
	}
	return offset
}

// Slip returns the most that a stream's times get ahead of or behind the length of what has been played. A player
// that only counts samples would put its sound out of step by that much.
func (c *Clock) Slip(stream int) time.Duration {
	track := c.Tracks[stream]
	var sum, most time.Duration
	for i, run := range track.Runs[1:] {
		before := track.Runs[i]
		sum += c.Time(Moment{run.Part, run.From}) - c.Time(Moment{before.Part, before.To})
		most = max(most, sum.Abs())
	}
	return most + track.Slip
}
