package engine

import (
	"cmp"
	"context"
	"errors"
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

// quickest returns the index of the choice that the clock prefers. The losses are how often each device was lost.
func quickest(ctx context.Context, choices []Choice, m *model.Model, losses map[int]int) int {
	var contenders []*contender
	for i, c := range choices {
		if contends(choices, i) {
			contenders = append(contenders, &contender{Choice: c, index: i, model: m, losses: losses[c.Device.Index]})
		}
	}
	if len(contenders) < 2 {
		return 0
	}
	findSpeeds(ctx, contenders)
	return slices.MaxFunc(contenders, func(a, b *contender) int { return cmp.Compare(a.speed, b.speed) }).index
}

// contends reports whether choices[i] could be the quickest. Those of the first GPU can, unless they yield to another
// of its variants. So can the CPU's best, unless that GPU is a card of its own.
func contends(choices []Choice, i int) bool {
	leader, c := choices[0], choices[i]
	if c.onCPU() {
		return leader.Device.Kind != "discrete" && i == slices.IndexFunc(choices, Choice.onCPU)
	}
	outruns := func(other Choice) bool {
		return other.sharesDevice(c) && slices.Contains(c.Variant.YieldsTo, other.Variant.Name)
	}
	return c.sharesDevice(leader) && !slices.ContainsFunc(choices, outruns)
}

type contender struct {
	Choice
	index  int // among the choices
	model  *model.Model
	losses int
	speed  float64 // input pixels a second, or 0 if it could not be timed

	// During a race.
	backend       backend.Backend
	side, maxSide int
	err           error
}

func (c *contender) key() string { return fmt.Sprintln("speed", findingKey(c.Variant, c.model)) }

// findSpeeds loads the speeds that are stored, and measures and stores the others. A contender that fails is only
// ranked last: should it ever be needed, that is the time to say why.
func findSpeeds(ctx context.Context, contenders []*contender) {
	var untimed []*contender
	for _, c := range contenders {
		speed, err := strconv.ParseFloat(loadFinding(c.key()), 64)
		if err != nil {
			untimed = append(untimed, c)
		}
		c.speed = speed
	}
	race(ctx, untimed...)
	for _, c := range untimed {
		// One that hangs the device takes the others with it.
		if errors.Is(c.err, backend.ErrDeviceLost) {
			race(ctx, c)
		}
	}
	if ctx.Err() != nil {
		return
	}
	for _, c := range untimed {
		if c.err == nil || c.failsByItself(contenders) {
			storeFinding(c.key(), fmt.Sprint(c.speed))
		}
	}
}

// failsByItself reports whether a contender failed on a device that works. To try it at each start would then only
// cost a compile, or a reset of the GPU.
func (c *contender) failsByItself(contenders []*contender) bool {
	runsThere := func(other *contender) bool { return other.sharesDevice(c.Choice) && other.speed > 0 }
	return !errors.Is(c.err, backend.ErrOutOfMemory) && slices.ContainsFunc(contenders, runsThere)
}

// race gives each contender a speed or an error.
func race(ctx context.Context, contenders ...*contender) {
	// The first frame compiles, which takes far longer than all the timing, so they do that side by side.
	var compiling sync.WaitGroup
	for _, c := range contenders {
		compiling.Go(func() { c.start(ctx) })
	}
	compiling.Wait()

	for range rounds {
		for _, c := range contenders {
			c.timeRound(ctx)
		}
	}
	for _, c := range contenders {
		c.finish()
	}
}

func (c *contender) start(ctx context.Context) {
	c.side = firstSide
	c.maxSide = lastSide
	opened, err := c.Variant.open(ctx, c.model, c.losses)
	if err != nil {
		c.err = err
		return
	}
	c.backend = opened
	_, c.err = c.timeFrame(ctx)
}

// timeRound times frames until one is long enough, or as large as may be.
func (c *contender) timeRound(ctx context.Context) {
	for c.err == nil {
		took, err := c.timeFrame(ctx)
		switch {
		case errors.Is(err, backend.ErrOutOfMemory) && c.side > firstSide:
			// That is no fault: the quicker a contender, the larger its frames get. Real ones would be cut into tiles.
			c.side /= 2
			c.maxSide = c.side
		case err != nil:
			c.err = err
		case took >= longEnough || c.side == c.maxSide:
			return
		default:
			c.side *= 2
		}
	}
}

func (c *contender) finish() {
	if c.err != nil {
		c.speed = 0
	}
	if c.backend != nil {
		c.backend.Close()
		c.backend = nil
	}
}

// timeFrame runs one frame, keeps the best speed so far, and returns how long it took.
func (c *contender) timeFrame(ctx context.Context) (took time.Duration, err error) {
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
	if err := c.backend.Run(ctx, &job); err != nil {
		return 0, err
	}
	for _, t := range job.Times {
		took += t
	}
	if took == 0 { // The device has no clock.
		took = time.Since(start)
	}
	c.speed = max(c.speed, float64(size.X*size.Y)/took.Seconds())
	return took, nil
}
