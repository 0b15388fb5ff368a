package engine

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strconv"
	"sync"
	"time"

	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

// Every variant gives the same bytes, so the clock alone can choose among them. A contender is timed on frames that
// grow until one takes long enough to fill its device.
const (
	firstSide  = 32
	lastSide   = 1024
	longEnough = 10 * time.Millisecond
	// A GPU that has idled takes some milliseconds to raise its clocks, which would wrong whoever is timed first.
	rounds = 3
)

// byTheClock returns choices with the contenders first, from the quickest on. The rest keep their order.
func byTheClock(ctx context.Context, choices []Choice, m *model.Model) []Choice {
	var contenders []*contender
	var rest []Choice
	for i, c := range choices {
		if contends(choices, i) {
			contenders = append(contenders, &contender{Choice: c, model: m})
		} else {
			rest = append(rest, c)
		}
	}
	if len(contenders) < 2 {
		return choices
	}
	var untimed []*contender
	for _, c := range contenders {
		var err error
		if c.speed, err = strconv.ParseFloat(loadFinding(c.key()), 64); err != nil {
			untimed = append(untimed, c)
		}
	}
	race(ctx, untimed)

	slices.SortStableFunc(contenders, func(a, b *contender) int { return cmp.Compare(b.speed, a.speed) })
	var sorted []Choice
	for _, c := range contenders {
		sorted = append(sorted, c.Choice)
	}
	return append(sorted, rest...)
}

// contends reports whether choices[i] could be the quickest. Those of the first GPU can, unless they yield to another
// of its variants. So can the CPU's best, unless that GPU is a card of its own.
func contends(choices []Choice, i int) bool {
	leader, c := choices[0].Device, choices[i]
	if c.Device.Index == CPU {
		return leader.Kind != "discrete" && (i == 0 || choices[i-1].Device.Index != CPU)
	}
	outruns := func(other Choice) bool {
		return other.Device.Index == leader.Index && slices.Contains(c.Variant.YieldsTo, other.Variant.Name)
	}
	return c.Device.Index == leader.Index && !slices.ContainsFunc(choices, outruns)
}

type contender struct {
	Choice
	model *model.Model
	speed float64 // input pixels a second, or 0 if it could not be timed

	backend backend.Backend
	opened  bool
	side    int
	err     error
}

func (c *contender) key() string { return fmt.Sprintln("speed", findingKey(c.Variant, c.model)) }

// race times contenders, and stores their speeds. One that fails is only ranked last: should it ever be needed, that is
// the time to say why.
func race(ctx context.Context, contenders []*contender) {
	// The first frame compiles, which takes far longer than all the timing, so they do that side by side.
	var compiling sync.WaitGroup
	for _, c := range contenders {
		compiling.Go(func() {
			c.side = firstSide
			c.backend, c.err = c.Variant.open(ctx, c.model, 0)
			c.opened = c.err == nil
			c.timeFrame(ctx)
		})
	}
	compiling.Wait()

	for range rounds {
		for _, c := range contenders {
			for c.timeFrame(ctx) < longEnough && c.err == nil && c.side < lastSide {
				c.side *= 2
			}
		}
	}
	for _, c := range contenders {
		if c.err == nil {
			storeFinding(c.key(), fmt.Sprint(c.speed))
		} else {
			c.speed = 0
		}
		if c.opened {
			c.backend.Close()
		}
	}
}

// timeFrame runs one frame, keeps the best speed so far, and returns how long it took.
func (c *contender) timeFrame(ctx context.Context) (took time.Duration) {
	if c.err != nil {
		return 0
	}
	size := image.Pt(c.side, c.side)
	pass := plan.NewPass(c.model, plan.Form{Format: frame.RGBA8, Fusion: c.Variant.fusionFor(c.model)}, size)
	job := backend.Job{
		Pass:  pass,
		Src:   selfcheck.StressFrame(frame.RGBA8, size),
		Keep:  image.Rect(0, 0, 2, 2), // The result does not matter.
		Dst:   frame.New(frame.RGBA8, image.Pt(2, 2)),
		Times: make([]time.Duration, len(pass.Stages)),
	}
	if c.model.Temporal {
		selfcheck.Animate(&job, 0, new(backend.History))
	}
	start := time.Now()
	c.err = c.backend.Run(ctx, &job)
	for _, t := range job.Times {
		took += t
	}
	if took == 0 { // The device has no clock.
		took = time.Since(start)
	}
	c.speed = max(c.speed, float64(size.X*size.Y)/took.Seconds())
	return took
}
