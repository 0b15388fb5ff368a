// Package pace decides when a frame is shown, which frames are dropped, and which model can keep up. It reads no
// clock of its own: the time is always an argument.
package pace

import "time"

// maxLag is how far playback may fall behind its timestamps before it stops trying to catch up, and maxGap is the
// longest that one frame may hold the screen.
const (
	maxLag = time.Second
	maxGap = 10 * time.Second
)

// clock maps a clip's timestamps to the time of day. The zero value is stopped.
type clock struct{ zero time.Time }

func (c *clock) running() bool { return !c.zero.IsZero() }

func (c *clock) due(stamp time.Duration) time.Time { return c.zero.Add(stamp) }

// until is zero on a stopped clock, and after a jump in the timestamps.
func (c *clock) until(stamp time.Duration, now time.Time) time.Duration {
	if wait := c.due(stamp).Sub(now); c.running() && wait <= maxGap {
		return max(wait, 0)
	}
	return 0
}

// shown starts the clock from a frame, unless that frame is near enough to its time.
func (c *clock) shown(stamp time.Duration, now time.Time) {
	if late := now.Sub(c.due(stamp)); !c.running() || late > maxLag || late < -maxGap {
		c.zero = now.Add(-stamp)
	}
}

// Meter measures a rate over the last second or so.
type Meter struct{ events []time.Time }

// Tick counts an event.
func (m *Meter) Tick(now time.Time) {
	for len(m.events) > 1 && now.Sub(m.events[0]) > time.Second {
		m.events = m.events[1:]
	}
	m.events = append(m.events, now)
}

// Rate returns events a second.
func (m *Meter) Rate() float64 {
	if len(m.events) < 2 {
		return 0
	}
	return float64(len(m.events)-1) / m.events[len(m.events)-1].Sub(m.events[0]).Seconds()
}
