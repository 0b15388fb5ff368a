package pace

import (
	"testing"
	"time"
)

const ms = time.Millisecond

var start = time.Unix(1000, 0)

func TestClockFollowsTimestamps(t *testing.T) {
	var c clock
	if c.until(time.Second, start) != 0 {
		t.Error("a stopped clock waits")
	}
	c.shown(500*ms, start)
	c.shown(600*ms, start.Add(130*ms))
	if got := c.until(633*ms, start.Add(130*ms)); got != 3*ms {
		t.Errorf("one late frame moved the clock: the next is due in %v", got)
	}
	c.shown(700*ms, start.Add(5*time.Second))
	if got := c.until(800*ms, start.Add(5*time.Second)); got != 100*ms {
		t.Errorf("after a stall the next frame is due in %v", got)
	}
	if got := c.until(time.Hour, start.Add(5*time.Second)); got != 0 {
		t.Errorf("after a jump in the timestamps the next frame is due in %v", got)
	}
}

// play runs a clip through a device that takes p.Cost for a frame, and returns when each frame was shown.
func play(p *Player[int], stamps []time.Duration, frameBytes int) map[int]time.Duration {
	shown := map[int]time.Duration{}
	for now, added := start, 0; ; {
		for p.DropLate(now); added < len(stamps) && p.Hungry(); p.DropLate(now) {
			p.Add(added, stamps[added], frameBytes)
			added++
		}
		cue, ok := p.Next()
		if !ok {
			return shown
		}
		now = now.Add(p.Cost)
		now = now.Add(p.Until(cue.Stamp, now))
		p.Shown(cue, now)
		shown[cue.Frame] = now.Sub(start) - p.Cost
	}
}

// variableRate alternates between 10 and 40 frames a second.
func variableRate() (stamps []time.Duration) {
	for stamp := time.Duration(0); len(stamps) < 100; stamp += []time.Duration{100 * ms, 25 * ms}[len(stamps)/10%2] {
		stamps = append(stamps, stamp)
	}
	return stamps
}

func TestPlaybackKeepsTime(t *testing.T) {
	stamps := variableRate()
	for cost, drops := range map[time.Duration]bool{5 * ms: false, 60 * ms: true, 400 * ms: true} {
		p := Player[int]{Cost: cost}
		shown := play(&p, stamps, 1)
		if p.Dropped+len(shown) != len(stamps) || (p.Dropped > 0) != drops {
			t.Errorf("at %v a frame: %d shown and %d dropped", cost, len(shown), p.Dropped)
		}
		for frame, at := range shown {
			if late := at - stamps[frame]; late < 0 || late > 0 && !drops || late > max(cost, 100*ms) {
				t.Errorf("at %v a frame: frame %d is %v late", cost, frame, late)
			}
		}
	}
}

func TestEveryFrameNeitherWaitsNorDrops(t *testing.T) {
	p := Player[int]{Cost: 40 * ms, EveryFrame: true}
	if shown := play(&p, variableRate(), 1); len(shown) != 100 || shown[99] != 99*p.Cost {
		t.Errorf("%d shown, the last at %v", len(shown), shown[99])
	}
}

func TestStepping(t *testing.T) {
	var p Player[int]
	play(&p, variableRate(), historyBytes/10)
	if p.Step(1) {
		t.Error("stepped past the end")
	}
	back := 0
	for p.Step(-1) {
		back++
		cue, _ := p.Next()
		if _, more := p.Next(); cue.Frame != 99-back || more || p.Until(cue.Stamp, start) != 0 {
			t.Fatalf("step %d back gave frame %d; more frames: %v", back, cue.Frame, more)
		}
	}
	if back != 9 {
		t.Errorf("stepped back %d frames with room for 10", back)
	}
	p.Pause(false)
	if shown := play(&p, nil, 0); len(shown) != 10 {
		t.Errorf("%d frames after the pause", len(shown))
	}
}

func TestMeterForgets(t *testing.T) {
	var m Meter
	now := start
	for _, gap := range []time.Duration{10 * ms, 40 * ms} {
		for range 100 {
			now = now.Add(gap)
			m.Tick(now)
		}
		if want := float64(time.Second / gap); m.Rate() < want-0.01 || m.Rate() > want+0.01 {
			t.Errorf("rate %v, want %v", m.Rate(), want)
		}
	}
}

func TestGovernorSettles(t *testing.T) {
	for _, c := range []struct {
		name          string
		took          [3]time.Duration
		want, changes int
	}{
		{"a large GPU", [3]time.Duration{ms / 4, 2 * ms, 4 * ms}, 2, 2},
		{"a small GPU", [3]time.Duration{2 * ms, 12 * ms, 24 * ms}, 1, 1},
		{"too slow for anything", [3]time.Duration{90 * ms, 500 * ms, 1000 * ms}, 0, 0},
		{"slower than predicted", [3]time.Duration{ms, 30 * ms, 60 * ms}, 0, 2},
	} {
		g, changes := NewGovernor([]float64{1, 6, 12}), 0
		for frame := range 200 {
			level, took := g.Level(), c.took[g.Level()]
			if frame%10 == 0 {
				took += time.Second
			}
			if g.Observe(level, took, 0, 16*ms); g.Level() != level {
				changes++
			}
		}
		if g.Level() != c.want || changes != c.changes {
			t.Errorf("%s: level %d after %d changes, want %d after %d", c.name, g.Level(), changes, c.want, c.changes)
		}
	}
}

func TestGovernorLeavesRoomForTheOtherModel(t *testing.T) {
	g, took := NewGovernor([]float64{1, 6, 12}), []time.Duration{ms, 6 * ms, 12 * ms}
	for _, c := range []struct {
		other time.Duration
		want  int
	}{{0, 2}, {6 * ms, 1}, {20 * ms, 0}, {0, 2}} {
		g.Forgive()
		for range 50 {
			g.Observe(g.Level(), took[g.Level()], c.other, 16*ms)
		}
		if g.Level() != c.want {
			t.Errorf("beside %v of other work: level %d, want %d", c.other, g.Level(), c.want)
		}
	}
}
