package pace

import "time"

// A player reads lookahead frames beyond those in work, and keeps historyBytes of past ones to step back through.
const (
	lookahead    = 6
	historyBytes = 256 << 20
)

// Cue is a decoded frame, its number since the start, and its timestamp.
type Cue[Frame any] struct {
	Frame  Frame
	Number int
	Stamp  time.Duration
	bytes  int
}

// Player hands out the frames to upscale. Pause, Step and Again make those already handed out obsolete.
type Player[Frame any] struct {
	// EveryFrame ignores the timestamps: no frame waits, and none is dropped.
	EveryFrame bool
	// Cost is how long a frame takes to upscale.
	Cost time.Duration

	Dropped int
	Meter   Meter

	cues     []Cue[Frame]
	bytes    int
	position int  // the frame on show, or asked for
	next     int  // the frame to hand out
	stepping bool // next is to be handed out although playback is paused
	paused   bool
	clock    clock
}

func (p *Player[Frame]) first() int {
	if len(p.cues) == 0 {
		return 0
	}
	return p.cues[0].Number
}

// waiting returns the frames that have not been handed out.
func (p *Player[Frame]) waiting() []Cue[Frame] { return p.cues[min(p.next-p.first(), len(p.cues)):] }

// Hungry reports whether another frame should be decoded.
func (p *Player[Frame]) Hungry() bool { return len(p.waiting()) < lookahead }

// Add takes the next decoded frame.
func (p *Player[Frame]) Add(frame Frame, stamp time.Duration, bytes int) {
	p.cues = append(p.cues, Cue[Frame]{frame, p.first() + len(p.cues), stamp, bytes})
	p.bytes += bytes
	for p.bytes > historyBytes && p.first() < p.next-1 {
		p.bytes -= p.cues[0].bytes
		p.cues[0] = Cue[Frame]{}
		p.cues = p.cues[1:]
	}
}

// DropLate drops the frames that a newer one will have replaced by the time that they are upscaled. The newest is
// never dropped, so a slow source still plays.
func (p *Player[Frame]) DropLate(now time.Time) {
	for w := p.waiting(); len(w) > 1 && p.Overtaken(w[1].Stamp, now.Add(p.Cost)); w = w[1:] {
		p.next++
		p.Dropped++
	}
}

// Overtaken reports whether the frame before the one with this timestamp is no longer worth showing.
func (p *Player[Frame]) Overtaken(stamp time.Duration, now time.Time) bool {
	return p.clock.running() && !p.clock.due(stamp).After(now)
}

// Next hands out a frame, if one should be upscaled now.
func (p *Player[Frame]) Next() (Cue[Frame], bool) {
	waiting := p.waiting()
	if len(waiting) == 0 || p.paused && !p.stepping {
		return Cue[Frame]{}, false
	}
	p.next++
	p.stepping = false
	return waiting[0], true
}

// Until returns how long a finished frame must wait.
func (p *Player[Frame]) Until(stamp time.Duration, now time.Time) time.Duration {
	return p.clock.until(stamp, now)
}

// Shown tells the player that a frame has gone on the screen.
func (p *Player[Frame]) Shown(cue Cue[Frame], now time.Time) {
	p.position = cue.Number
	if p.paused {
		return
	}
	p.Meter.Tick(now)
	if !p.EveryFrame {
		p.clock.shown(cue.Stamp, now)
	}
}

// Interval returns the mean time between the frames at hand, or zero.
func (p *Player[Frame]) Interval() time.Duration {
	const span = 30
	recent := p.cues[max(len(p.cues)-span, 0):]
	if len(recent) < 2 {
		return 0
	}
	return (recent[len(recent)-1].Stamp - recent[0].Stamp) / time.Duration(len(recent)-1)
}

// Paused reports whether playback is paused.
func (p *Player[Frame]) Paused() bool { return p.paused }

// Pause stops at the frame on show, or goes on from it.
func (p *Player[Frame]) Pause(paused bool) {
	p.paused, p.Meter = paused, Meter{}
	p.Again()
}

// Halt pauses without asking for any frame, as after a failure.
func (p *Player[Frame]) Halt() {
	p.Pause(true)
	p.stepping = false
}

// Again hands out the frame on show once more, as after a change of model.
func (p *Player[Frame]) Again() {
	p.position = max(p.position, p.first())
	p.next = p.position
	p.stepping = true
	p.clock = clock{}
}

// Step pauses one frame further on (1) or back (-1). It reports whether that frame is at hand.
func (p *Player[Frame]) Step(by int) bool {
	to := p.position + by
	ok := to >= p.first() && to < p.first()+len(p.cues)
	if ok {
		p.position = to
	}
	p.Pause(true)
	return ok
}
