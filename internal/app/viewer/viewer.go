// Package viewer is the live viewer but for its window. One goroutine owns all state and draws; decoding, upscaling,
// saving and recording happen on others, which report back to it, so that none of them can stall it.
package viewer

import (
	"cmp"
	"context"
	"errors"
	"image"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"twofold/internal/app/viewer/canvas"
	"twofold/internal/app/viewer/media"
	"twofold/internal/app/viewer/pace"
	"twofold/internal/app/viewer/view"
	"twofold/internal/engine"
	"twofold/internal/media/video/fields"
	"twofold/internal/network/model"
	"twofold/internal/vulkan/program"
	"twofold/rr/weights"
)

// The left of the split shows one of these, or a model.
const (
	compareBicubic = "bicubic"
	compareNearest = "nearest"
	compareNothing = "nothing"
)

// retryDraw is the pause after a window has refused a frame.
const retryDraw = 50 * time.Millisecond

// Options says what to play and how.
type Options struct {
	Playlist media.Playlist
	Stdin    io.Reader

	Model          string // empty for default on pictures, and the best that keeps up on video
	Source         model.Source
	Strength       *int // nil for a recording's own, or else the model's default
	Fields         fields.Choice
	Device, Kernel string
	Compare        string // bicubic, nearest, nothing or a model
	EveryFrame     bool   // as fast as possible, dropping none
	SaveTo         string // the folder for frames and recordings

	// Notify receives, from any goroutine, warnings and failures that do not end the viewer.
	Notify func(message string)
}

// sources is where frames and models come from.
type sources struct {
	play      func(ctx context.Context, name string, o media.Options, emit func(media.Frame) error) error
	readModel func(name string) ([]byte, error)
}

type app struct {
	Options
	sources
	driver *program.Driver
	ctx    context.Context
	cancel context.CancelCauseFunc
	window Window

	engines *engines
	choice  engine.Choice // what the latest frame ran on

	canvas       *canvas.Canvas
	screenIndex  int // of the canvas's adapter
	screenLosses int

	size, pointer image.Point
	scrubbing     bool // the button went down on the bar
	view          view.View
	hud           hud
	dirty         bool

	models   models
	named    *media.Model // the user's choice, if any
	compare  string
	source   model.Source
	governor *pace.Governor

	playlist      media.Playlist
	feed, opening *feed // what plays, and what replaces it once it has given a frame
	player        pace.Player[media.Frame]

	jobs  []*job // in order
	shown *job
	spare []*canvas.Shot

	record *recorder
	saved  int         // the number in the last file's name
	lost   atomic.Bool // a file could not be written

	reports chan func() // from other goroutines, to be run on this one
	workers sync.WaitGroup
	feeds   sync.WaitGroup
}

// Run plays in a window until the user quits, ctx ends, or nothing can be shown.
func Run(ctx context.Context, driver *program.Driver, window Window, options Options) error {
	return newApp(ctx, driver, window, options).run()
}

func newApp(ctx context.Context, driver *program.Driver, window Window, options Options) *app {
	a := &app{
		Options:  options,
		sources:  sources{media.Play, weights.Read},
		driver:   driver,
		window:   window,
		reports:  make(chan func(), maxJobs),
		playlist: options.Playlist,
		compare:  options.Compare,
		source:   options.Source,
	}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	a.view.SetSplit(0.5)
	a.hud.resize(image.Point{}, 1)
	return a
}

func (a *app) run() error {
	a.open(a.playlist) // decodes while the device starts
	a.stop(a.work())
	a.awaitFeeds()
	if err := context.Cause(a.ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	if a.lost.Load() {
		return errors.New("not everything was saved")
	}
	return nil
}

// work plays on one canvas after another, each until its device is lost.
func (a *app) work() (err error) {
	rival := a.compare
	if slices.Contains([]string{compareBicubic, compareNearest, compareNothing}, rival) {
		rival = ""
	}
	if a.models, err = loadModels(a.readModel, a.Model, rival); err != nil {
		return err
	}
	a.named = a.models.named(a.Model)
	a.governor = pace.NewGovernor(a.models.costs())
	a.engines = newEngines(engine.Options{Device: a.Device, Kernel: a.Kernel, Notify: a.Notify, Driver: a.driver})
	defer a.engines.close()
	defer a.workers.Wait()
	defer a.stopRecording()
	likeliest, err := a.engines.of(cmp.Or(a.named, a.models.named("default")))
	if err != nil {
		return err
	}
	a.choice = likeliest.Choice()

	for err == nil && a.ctx.Err() == nil {
		if err = a.openCanvas(); err == nil {
			a.loop()
			a.closeCanvas()
			a.redo()
		}
	}
	a.stop(err) // before waiting for workers, whose reports nobody takes any more
	return err
}

// stop ends the viewer, with a failure unless err is nil.
func (a *app) stop(err error) { a.cancel(err) }

func (a *app) loop() {
	timer := time.NewTimer(0)
	a.dirty = true
	for a.ctx.Err() == nil {
		var wait time.Duration
		switch {
		case !a.canvas.Lost():
			wait = a.advanceAndDraw()
		case a.running() > 0:
			wait = time.Hour // Those jobs still use the canvas, and their engine has to learn of the loss.
		default:
			a.screenLosses++
			return
		}
		timer.Reset(wait)
		a.await(timer.C)
	}
}

// advanceAndDraw returns how long nothing more needs doing.
func (a *app) advanceAndDraw() time.Duration {
	wait := a.advance(time.Now())
	switch {
	case !a.dirty:
		return wait
	case a.draw():
		return 0
	default:
		return retryDraw
	}
}

// await handles whatever happens first, and then all that has piled up, so that one draw answers many events.
func (a *app) await(timer <-chan time.Time) {
	frames, opened := a.wantedFrames(), a.opening.channel()
	for first := true; first || len(a.window.Events())+len(frames)+len(a.reports) > 0; first = false {
		select {
		case event := <-a.window.Events():
			event.apply(a)
			a.dirty, a.hud.outdated = true, true
		case report := <-a.reports:
			report()
		case decoded := <-frames:
			a.receive(decoded)
		case decoded := <-opened:
			a.switchFeed(decoded)
		case <-timer:
		case <-a.ctx.Done():
			return
		}
		frames, opened = a.wantedFrames(), a.opening.channel()
	}
}

// background runs work on another goroutine, and what it returns on this one.
func (a *app) background(work func() (report func())) {
	a.workers.Go(func() {
		report := work()
		select {
		case a.reports <- report:
		case <-a.ctx.Done():
		}
	})
}

// fail reports a failure that leaves the current picture up. If there will never be one, it ends the viewer.
func (a *app) fail(err error) {
	if a.shown == nil && a.playlist.Len() == 1 {
		a.stop(err)
	} else {
		a.warn(err)
	}
}

func (a *app) warn(err error) {
	a.Notify(err.Error())
	a.hud.complain(err)
	a.hud.outdated = true
}
