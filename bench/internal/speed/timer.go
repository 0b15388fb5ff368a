package speed

import (
	"cmp"
	"context"
	"image"
	"time"

	"twofold/internal/dev/scene"
)

// Timer measures upscalers one after another, and keeps what their measurements share.
type Timer struct {
	// Wake is how long a GPU that has idled is kept busy before it is timed, so that it raises its clocks.
	Wake time.Duration

	runs  int
	limit time.Duration

	lastBusy time.Time            // when the last measurement ended
	frames   map[int]*image.NRGBA // by height
	wanted   map[trial][]byte
	peaks    map[[2]string]Peak // by device and kernel
}

// trial is what decides an output's bytes.
type trial struct {
	model  string
	height int
}

// NewTimer returns a Timer whose measurements end after so many frames or so much time, whichever comes first.
func NewTimer(runs int, limit time.Duration) *Timer {
	return &Timer{
		runs:   runs,
		limit:  limit,
		frames: map[int]*image.NRGBA{},
		wanted: map[trial][]byte{},
		peaks:  map[[2]string]Peak{},
	}
}

// frame returns the 16:9 input of some height.
func (t *Timer) frame(height int) *image.NRGBA {
	if t.frames[height] == nil {
		t.frames[height] = scene.Render(height*16/9, height, 0)
	}
	return t.frames[height]
}

// wake runs work again and again for t.Wake, unless the GPU was timed only a moment ago.
func (t *Timer) wake(ctx context.Context, work func() error) error {
	const moment = 200 * time.Millisecond
	if time.Since(t.lastBusy) < moment {
		return nil
	}
	for start := time.Now(); time.Since(start) < t.Wake; {
		if err := cmp.Or(ctx.Err(), work()); err != nil {
			return err
		}
	}
	return nil
}

// pace follows one measurement through its warm-up, which is a tenth as long and at least one frame, to its end.
type pace struct {
	runs  int
	limit time.Duration

	start  time.Time
	frames int
	warm   bool
}

func (t *Timer) pace() *pace { return &pace{runs: t.runs, limit: t.limit} }

// next reports whether another frame is wanted. After that, p.warm says whether the frame counts.
func (p *pace) next() bool {
	spent := time.Since(p.start)
	switch {
	case p.frames == 0:
		p.start = time.Now()
	case p.warm && (p.frames >= p.runs || spent >= p.limit):
		return false
	case !p.warm && (10*p.frames >= p.runs || 10*spent >= p.limit):
		p.start = time.Now()
		p.frames = 0
		p.warm = true
	}
	p.frames++
	return true
}

// repeat returns what run gave after the warm-up.
func repeat[T any](ctx context.Context, p *pace, run func() (T, error)) ([]T, error) {
	var samples []T
	for ctx.Err() == nil && p.next() {
		sample, err := run()
		if err != nil {
			return nil, err
		}
		if p.warm {
			samples = append(samples, sample)
		}
	}
	return samples, ctx.Err()
}

// Repeater doubles one picture again and again, and says how long the device took.
type Repeater interface {
	Upscale(src *image.NRGBA) (*image.NRGBA, error)
	Repeat() (time.Duration, error)
}

// Peer times someone else's upscaler. The caller names the result.
func (t *Timer) Peer(ctx context.Context, peer Repeater, height int) (Result, error) {
	if _, err := peer.Upscale(t.frame(height)); err != nil {
		return Result{}, err
	}
	if err := t.wake(ctx, func() error {
		_, err := peer.Repeat()
		return err
	}); err != nil {
		return Result{}, err
	}
	times, err := repeat(ctx, t.pace(), peer.Repeat)
	t.lastBusy = time.Now()
	if err != nil {
		return Result{}, err
	}
	return Result{Height: height, Frame: spreadOf(times), Runs: len(times)}, nil
}
