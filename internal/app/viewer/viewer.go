// Package viewer is the live viewer but for its window. One goroutine owns all state and draws; decoding, upscaling,
// saving and recording happen on others, which report back to it, so that none of them can stall it.
package viewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	"twofold/internal/network/model"
	"twofold/internal/vulkan/gpu"
	"twofold/internal/vulkan/vk"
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
	Device, Kernel string
	Compare        string // bicubic, nearest, nothing or a model
	EveryFrame     bool   // as fast as possible, dropping none
	SaveTo         string // the folder for frames and recordings

	// Notify receives, from any goroutine, warnings and failures that do not end the viewer.
	Notify func(message string)
}

// sources is where frames and models come from.
type sources struct {
	play      func(ctx context.Context, name string, stdin io.Reader, emit func(media.Frame) error) error
	readModel func(name string) ([]byte, error)
}

type app struct {
	Options
	sources
	driver *gpu.Driver
	ctx    context.Context
	cancel context.CancelCauseFunc
	window Window
	*stage
	fault error // why the stage must be replaced

	size, pointer image.Point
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
func Run(ctx context.Context, driver *gpu.Driver, window Window, options Options) error {
	return newApp(ctx, driver, window, options).run()
}

func newApp(ctx context.Context, driver *gpu.Driver, window Window, options Options) *app {
	a := &app{
		Options: options, sources: sources{media.Play, weights.Read}, driver: driver, window: window,
		reports: make(chan func(), maxJobs), playlist: options.Playlist, compare: options.Compare, source: options.Source,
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

// work plays on one stage after another, for as long as the engine has a kernel to fall back on.
func (a *app) work() (err error) {
	rival := a.compare
	if slices.Contains([]string{compareBicubic, compareNearest, compareNothing}, rival) {
		rival = ""
	}
	if a.models, err = loadModels(a.readModel, a.Model, rival); err != nil {
		return err
	}
	a.named, a.governor = a.models.named(a.Model), pace.NewGovernor(a.models.costs())
	e, err := engine.Open(engine.Options{Device: a.Device, Kernel: a.Kernel, Notify: a.Notify, Driver: a.driver})
	if err != nil {
		return err
	}
	defer e.Close()
	defer a.workers.Wait()
	defer a.stopRecording()
	for err == nil && a.ctx.Err() == nil {
		if a.stage, err = openStage(e, a.driver, a.window); err == nil {
			a.loop()
			a.closeStage()
		}
		if a.fault != nil {
			err, a.fault = e.GiveUp(a.fault), nil
			a.governor = pace.NewGovernor(a.models.costs()) // the next kernel may be far slower
			a.redo()
		}
	}
	a.stop(err) // before waiting for workers, whose reports nobody takes any more
	return err
}

// noteFault ends the stage once its jobs have ended.
func (a *app) noteFault(err error) {
	a.fault = cmp.Or(a.fault, err)
	a.abandonJobs()
}

// screenFailed answers a failure of the canvas. Only the loss of the network's own device leaves something else to try.
func (a *app) screenFailed(err error) {
	if errors.Is(err, vk.DeviceLost) && a.direct {
		a.noteFault(err)
	} else {
		a.stop(fmt.Errorf("drawing the window: %w", err))
	}
}

// stop ends the viewer, with a failure unless err is nil.
func (a *app) stop(err error) { a.cancel(err) }

func (a *app) loop() {
	timer := time.NewTimer(0)
	for a.dirty = true; a.ctx.Err() == nil; {
		wait := a.advance(time.Now())
		if a.dirty && a.fault == nil {
			if wait = 0; !a.draw() {
				wait = retryDraw
			}
		}
		if a.fault != nil && a.running() == 0 {
			return
		} else if a.fault != nil {
			wait = time.Hour
		}
		timer.Reset(wait)
		a.await(timer.C)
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

// draw reports whether the window took the frame.
func (a *app) draw() bool {
	scene := canvas.Scene{Zoom: a.view.Zoom(), Origin: a.view.Origin(), Point: a.hud.painter.Pixels(1)}
	var left, right string
	if a.shown != nil {
		scene.Shot = a.shown.shot
		scene.Left, left = a.shown.left(a.compare)
		if left != "" {
			scene.Split, right = a.view.Split(), modelLabel(a.shown.model)
		}
	}
	scene.Panels = a.hud.panels(time.Now(), a.status, scene.Split, left, right)
	drawn, err := a.canvas.Draw(a.ctx, a.size, &scene)
	if err != nil {
		a.screenFailed(err)
	}
	a.dirty = !drawn && a.size != image.Point{}
	return !a.dirty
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

func (a *app) closeStage() {
	if a.ctx.Err() != nil {
		a.window.Hide()
		a.stopRecording()
		a.workers.Wait()
	}
	for _, j := range append(a.jobs, a.shown) {
		if j != nil {
			a.spare = append(a.spare, j.shot)
		}
	}
	for _, shot := range a.spare {
		shot.Close()
	}
	a.jobs, a.shown, a.spare = nil, nil, nil
	a.release()
}
