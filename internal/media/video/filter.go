package video

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/nut"
	"twofold/internal/media/video/pipe"
	"twofold/internal/media/video/ratio"
	"twofold/internal/pixels/frame"
)

// fineTick divides a frame at any usual rate. Filters may still halve it within 32 bits.
var fineTick = ratio.New(1, 705_600_000)

// nutInput reads our frames. Their header says all, so ffmpeg need not wait for many of them.
var nutInput = strings.Fields("-probesize 32 -fpsprobesize 0 -f nut -i pipe:0")

// filtering passes frames through ffmpeg's filters. Each run of frames that are alike has an ffmpeg of its own, since
// filters cannot change in mid-stream.
type filtering struct {
	session *ffmpeg.Session
	in      *source
	run     *filterRun // nil between runs, and for frames that need no filter

	alike    func(a, b cue) bool
	chain    func(first cue) string // "" lets a frame pass
	describe func(run *filterRun, r report) cue
}

// filterRun is one ffmpeg, which a goroutine feeds.
type filterRun struct {
	*rawStream
	first cue
	fed   chan error
	given int // frames that have come out
	last  time.Duration

	mutex     sync.Mutex
	times     []time.Duration // of the frames that went in
	forgotten int             // how many more went in before those
}

func (f *filtering) source() *source {
	fill := func(dst frame.Frame) error {
		if f.run == nil {
			return f.in.read(dst)
		}
		return f.run.fill(dst)
	}
	return &source{samples: f.in.samples, next: f.next, fill: fill}
}

func (f *filtering) next() (cue, error) {
	for {
		if f.run == nil {
			c, err := f.in.peek()
			if err != nil || f.chain(c) == "" {
				return c, err
			}
			if err := f.start(); err != nil {
				return c, err
			}
		}
		r, err := f.run.next()
		if err == nil {
			c := f.describe(f.run, r)
			f.run.given, f.run.last = f.run.given+1, c.time
			return c, nil
		}
		if !isEnd(err) {
			return cue{}, err
		}
		if err := <-f.run.fed; err != nil {
			return cue{}, err
		}
		f.run = nil
	}
}

func (f *filtering) start() error {
	first, pixels, err := f.in.load()
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"-copyts"}, nutInput, []string{"-vf", f.chain(first)})
	raw, err := startRawStream(f.session, ffmpeg.Command{Args: args, PipeIn: true}, nil)
	if err != nil {
		return err
	}
	run := &filterRun{rawStream: raw, first: first, fed: make(chan error, 1)}
	go func() { run.fed <- f.feed(run, pixels) }()
	f.run = run
	return nil
}

// feed sends the run's frames. Until it returns, nothing else may use f.in.
func (f *filtering) feed(run *filterRun, pixels frame.Frame) error {
	defer run.process.In.Close()
	in, release := pipe.Writer(run.process.In)
	defer release()
	c := run.first
	frames := nut.NewWriter(in, nut.Stream{
		Format: pixels.Format, Size: c.Size, Aspect: c.Aspect, Rate: c.rate, Tick: fineTick,
	})
	for {
		run.remember(c.time)
		if frames.Write(pixels, fineTick.Ticks(max(c.time, 0))) != nil {
			return io.EOF // a filter such as trim wants no more. If ffmpeg has failed, its end tells that.
		}
		next, err := f.in.peek()
		if err == nil && f.alike(run.first, next) {
			c, pixels, err = f.in.load()
		} else if err == nil {
			return nil
		}
		if err != nil {
			return unlessEnd(err)
		}
	}
}

func (run *filterRun) remember(t time.Duration) {
	run.mutex.Lock()
	defer run.mutex.Unlock()
	run.times = append(run.times, t)
}

// timeOf returns the time of input frame i and the step to the next, and forgets the frames before it.
func (run *filterRun) timeOf(i int) (t, step time.Duration) {
	run.mutex.Lock()
	defer run.mutex.Unlock()
	past := min(i-run.forgotten, len(run.times)-1)
	run.times, run.forgotten = run.times[past:], run.forgotten+past
	step = run.first.rate.Period()
	if len(run.times) > 1 && run.times[1]-run.times[0] < step*3/2 {
		step = run.times[1] - run.times[0]
	}
	return run.times[0], step
}

// wholePictures undoes the scan that each frame was found to have. Unless target is nil, all frames get that colour.
func wholePictures(session *ffmpeg.Session, in *source, target *colour) *source {
	f := &filtering{session: session, in: in}
	f.alike = func(a, b cue) bool { return a.look == b.look && a.scan == b.scan }
	f.chain = func(first cue) string {
		chain := first.scan.Filters(in.samples.Depth)
		if target != nil {
			chain = ffmpeg.Chain(chain, first.Colour.conversionTo(*target, in.samples))
		}
		if chain == "" {
			return ""
		}
		return ffmpeg.Chain(chain, "format="+pixelFormatName(in.samples), reportFilters)
	}
	// The times are worked out here. Those of decimate only count frames, and would lose step with the sound at a gap.
	f.describe = func(run *filterRun, _ report) cue {
		c := run.first
		pictures, frames := c.scan.Yield()
		place := run.given * frames // in input frames, times pictures
		t, step := run.timeOf(place / pictures)
		c.time = t + step*time.Duration(place%pictures)/time.Duration(pictures)
		c.rate = c.rate.Times(pictures, frames)
		return c
	}
	return f.source().edited(func(c *cue) (bool, error) {
		if target != nil {
			c.Colour = *target
		}
		return true, nil
	})
}

// userFiltered applies the user's chain of filters. Whatever that makes is brought back to the samples' format.
func userFiltered(session *ffmpeg.Session, in *source, chain string) *source {
	if chain == "" {
		return in
	}
	f := &filtering{session: session, in: in}
	f.alike = func(a, b cue) bool { return a.look == b.look }
	f.chain = func(first cue) string {
		back := fmt.Sprintf("scale=flags=%s:out_color_matrix=%s:out_range=%s,format=%s", exactScaling,
			scalerNames[first.Colour.matrix()], first.Colour.rangeName(), pixelFormatName(in.samples))
		return ffmpeg.Chain(first.Colour.convertible().tagFilter(), chain, back, reportFilters)
	}
	f.describe = func(run *filterRun, r report) cue {
		run.timeOf(run.given) // only to forget
		c := run.first
		c.Size = r.Size
		c.Aspect = r.Aspect
		c.time = max(r.stamp, 0)
		r.Colour.Matrix, r.Colour.FullRange = c.Colour.Matrix, c.Colour.FullRange
		c.Colour = r.Colour.completed(c.Size)
		if r.rate.Known() {
			c.rate = r.rate
		}
		if run.given > 0 && c.time <= run.last {
			c.time = run.last + time.Millisecond
		}
		return c
	}
	return f.source()
}
