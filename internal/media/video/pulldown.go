package video

import "time"

// pulldown undoes a telecine that is only flags, as on most DVDs of films. Their frames are whole, but last three
// fields and two in turn.
type pulldown struct {
	possible   bool
	frames     int
	last, step time.Duration
}

// ntscField is the time of one field at 29.97 frames a second.
const ntscField = 1001 * time.Second / 60000

func (p *pulldown) even(t time.Duration) (evened time.Duration, moved bool) {
	isNear := func(a, b time.Duration) bool { return (a - b).Abs() < 2*time.Millisecond }
	step, before := t-p.last, p.step
	p.frames++
	p.last = t
	p.step = step
	if p.possible && isNear(step, 3*ntscField) && (p.frames == 2 || p.frames > 2 && isNear(before, 2*ntscField)) {
		return t - ntscField/2, true
	}
	return t, false
}
