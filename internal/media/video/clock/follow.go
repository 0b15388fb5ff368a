package clock

import (
	"math"
	"time"
)

const (
	// lookahead is how many runs in a row may give no frame at all.
	lookahead = 4
	// reach is how far a frame's timestamp may lie outside the range of the packets. ffmpeg guesses missing ones.
	reach = time.Second
	// nudge is how soon a frame follows the one before it, if it was stamped a little too early.
	nudge = time.Millisecond
	// misguessed is how many early frames in a row are put down to ffmpeg's guesses in a broadcast, where not every
	// frame has a timestamp. They keep their pace. If there are more, they are nudged until they have caught up.
	misguessed = 6
)

// Follower gives times to the frames of one stream, as they come from the decoder. The times always rise.
type Follower struct {
	clock     *Clock
	runs      []Run
	period    time.Duration
	run       int
	started   bool
	early     int // frames in a row
	last      time.Duration
	lastStamp time.Duration
}

// Follow starts on a stream whose frames are usually a period apart. The first is expected near a time.
func (c *Clock) Follow(stream int, period, near time.Duration) *Follower {
	f := &Follower{clock: c, period: period, last: near - period}
	if track := c.Tracks[stream]; track != nil && (c.Broadcast || c.Jumps()) {
		f.runs = track.Runs
	}
	return f
}

// Time returns when the next frame is played. timed says that it has a timestamp.
func (f *Follower) Time(stamp time.Duration, timed bool) time.Duration {
	t, plausible := f.place(stamp)
	isEarly := f.started && t <= f.last
	switch {
	case !timed || !plausible || isEarly && t < f.last-stepBack:
		t = f.last + f.period
	case isEarly && f.clock.Broadcast && f.early < misguessed:
		t = f.last + f.period
	case isEarly:
		t = f.last + nudge
	}
	if isEarly {
		f.early++
	} else {
		f.early = 0
	}
	f.started = true
	f.last = t
	f.lastStamp = stamp
	return t
}

// place finds the run that a timestamp is of. Joined parts may have the same timestamps, so it takes the one that puts
// the frame nearest to where it is expected.
func (f *Follower) place(stamp time.Duration) (t time.Duration, plausible bool) {
	if f.runs == nil {
		return f.clock.Time(Moment{Stamp: stamp}), true
	}
	first, end := 0, len(f.runs)
	if f.started {
		first, end = max(f.run-1, 0), min(f.run+1+lookahead, end)
	}
	least := time.Duration(math.MaxInt64)
	for i := first; i < end; i++ {
		run := f.runs[i]
		candidate := f.clock.Time(Moment{run.Part, stamp})
		miss := candidate - f.last - f.period
		if stamp < run.From-reach || stamp > run.To+reach || !f.mayLeap(miss, stamp, run) {
			continue
		}
		if miss < 0 { // gaps are common, and steps back are not
			miss *= -4
		}
		if miss < least {
			least = miss
			t = candidate
			plausible = true
			f.run = i
		}
	}
	return t, plausible
}

// mayLeap keeps one damaged timestamp from pushing back all the frames after it. A long gap is believed where the
// packets have one too, or once a second frame agrees.
func (f *Follower) mayLeap(gap, stamp time.Duration, run Run) bool {
	if !f.started || !f.clock.Broadcast || gap < pause {
		return true
	}
	return stamp < run.From+reach || stamp > f.lastStamp && stamp < f.lastStamp+pause
}
