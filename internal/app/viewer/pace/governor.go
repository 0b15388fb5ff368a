package pace

import (
	"slices"
	"time"
)

// A model is given up when it takes more than keepShare of the time between frames, and a better one is tried when
// it should take less than tryShare. Each verdict rests on the median of some frames, so one stall decides nothing.
const (
	keepShare    = 0.9
	tryShare     = 0.8
	verdictAfter = 7
)

// Governor finds the best model that holds a clip's frame rate. It climbs from the cheapest, so that a slow device
// never sits through a frame of the dearest, and it does not go back to a model that has failed.
type Governor struct {
	costs   []float64
	level   int
	ceiling int
	loads   []float64
}

// NewGovernor takes the work of each model, in any unit, from the cheapest to the best.
func NewGovernor(costs []float64) *Governor { return &Governor{costs: costs, ceiling: len(costs) - 1} }

// Level returns the index of the model to use.
func (g *Governor) Level() int { return g.level }

// Forgive lets the models that have failed be tried again, now that the other work on each frame has changed.
func (g *Governor) Forgive() { g.ceiling, g.loads = len(g.costs)-1, g.loads[:0] }

// Observe takes the time that the model of a level took for a frame, the time of other work on that frame, and the
// time between the clip's frames.
func (g *Governor) Observe(level int, took, other, interval time.Duration) {
	if level != g.level || interval <= 0 {
		return
	}
	g.loads = append(g.loads, float64(took)/float64(max(interval-other, 1)))
	if len(g.loads) < verdictAfter {
		return
	}
	slices.Sort(g.loads)
	load := g.loads[len(g.loads)/2]
	g.loads = g.loads[:0]
	switch {
	case load > keepShare && g.level > 0:
		g.level--
		g.ceiling = g.level
	case g.level < g.ceiling && load*g.costs[g.level+1]/g.costs[g.level] < tryShare:
		g.level++
	}
}
