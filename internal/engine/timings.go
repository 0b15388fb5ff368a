package engine

import (
	"slices"
	"sync"
	"time"

	"twofold/internal/network/plan"
)

// Timings is what a frame cost on the device, summed over its tiles.
type Timings struct {
	Stages []Stage
	Tiles  int
	Bytes  int // of the largest tile's pass
}

// Stage is one stage's share of Timings.
type Stage struct {
	Name string
	Time time.Duration
	MACs int64
}

func (t *Timings) reset(pass *plan.Pass) {
	*t = Timings{Stages: resized(t.Stages, len(pass.Stages))}
	for i := range t.Stages {
		t.Stages[i] = Stage{Name: pass.Stages[i].Name}
	}
}

func (t *Timings) addPass(pass *plan.Pass, times []time.Duration) {
	for i := range t.Stages {
		t.Stages[i].Time += times[i]
		t.Stages[i].MACs += pass.Stages[i].MACs
	}
	t.Tiles++
	t.Bytes = max(t.Bytes, pass.Bytes)
}

func (t *Timings) add(other Timings) {
	for i, s := range other.Stages {
		t.Stages[i].Time += s.Time
		t.Stages[i].MACs += s.MACs
	}
	t.Tiles += other.Tiles
	t.Bytes = max(t.Bytes, other.Bytes)
}

func (t *Timings) setFrom(r *run) {
	t.reset(r.plan.Tiles[0].Pass)
	for i := range r.used {
		t.add(r.workers[i].spent)
	}
}

// latest holds the timings of the frame that finished last.
type latest struct {
	mu      sync.Mutex
	timings Timings
}

func (l *latest) keep(r *run) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timings.setFrom(r)
	if r.task.Timings != nil {
		r.task.Timings.setFrom(r)
	}
}

// Timings returns those of the frame that finished last.
func (e *Engine) Timings() Timings {
	e.latest.mu.Lock()
	defer e.latest.mu.Unlock()
	t := e.latest.timings
	t.Stages = slices.Clone(t.Stages)
	return t
}
