package viewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"twofold/internal/app/viewer/canvas"
	"twofold/internal/app/viewer/media"
	"twofold/internal/app/viewer/overlay"
	"twofold/internal/app/viewer/pace"
	"twofold/internal/engine"
	"twofold/internal/network/model"
	"twofold/internal/vulkan/vk"
)

// maxJobs lets one frame upload and one wait for its time while a third is computed.
const maxJobs = 3

// job is one frame on its way to the screen. Until it is done, its goroutine owns the fields from shot on.
type job struct {
	pace.Cue[media.Frame]
	playlist                media.Playlist
	model, rival            *media.Model // rival is the model left of the split, if any
	source                  model.Source
	strength, rivalStrength int
	level                   int // the governor's, or -1

	cancel          context.CancelFunc
	done, abandoned bool

	shot      *canvas.Shot
	stages    []overlay.Stage
	rivalCost time.Duration
	choice    engine.Choice
}

// left returns how to draw the left of the split, and its name; none if there is nothing to show yet.
func (j *job) left(compare string) (canvas.Filter, string) {
	switch compare {
	case compareBicubic:
		return canvas.Bicubic, "Bicubic"
	case compareNearest:
		return canvas.Nearest, "Nearest"
	}
	if j.rival != nil && j.rival.Name == compare {
		return canvas.Network, modelLabel(j.rival)
	}
	return canvas.Network, ""
}

// advance shows the frame that is due and starts on new ones. It returns how long nothing more can be due.
func (a *app) advance(now time.Time) time.Duration {
	wait := a.promote(now)
	a.player.DropLate(now)
	for a.ctx.Err() == nil && len(a.jobs) < maxJobs && a.running() < a.concurrency() {
		cue, ok := a.player.Next()
		if !ok {
			break
		}
		a.start(cue)
	}
	idle := a.hud.idleFor(now)
	a.dirty = a.dirty || idle <= 0
	return min(wait, idle)
}

func (a *app) running() (count int) {
	for _, j := range a.jobs {
		if !j.done {
			count++
		}
	}
	return count
}

// promote puts the newest finished frame that is due on show.
func (a *app) promote(now time.Time) time.Duration {
	a.jobs = slices.DeleteFunc(a.jobs, func(j *job) bool {
		if j.done && j.abandoned {
			a.spare = append(a.spare, j.shot)
		}
		return j.done && j.abandoned
	})
	at := slices.IndexFunc(a.jobs, func(j *job) bool { return !j.abandoned })
	if at < 0 || !a.jobs[at].done {
		return time.Hour
	}
	j := a.jobs[at]
	if wait := a.player.Until(j.Stamp, now); wait > 0 {
		return wait
	}
	if at+1 < len(a.jobs) && a.jobs[at+1].done && a.player.Overtaken(a.jobs[at+1].Stamp, now) {
		j.abandoned = true
		a.player.Dropped++
		return a.promote(now)
	}
	a.jobs = slices.Delete(a.jobs, at, at+1)
	a.show(j, now)
	return 0
}

func (a *app) show(j *job, now time.Time) {
	if title := j.playlist.Title(); a.shown == nil || title != a.shown.playlist.Title() {
		a.window.SetTitle(title + " – Twofold")
	}
	if a.shown != nil {
		a.spare = append(a.spare, a.shown.shot)
	}
	a.shown, a.dirty = j, true
	a.view.SetPicture(j.Frame.ShownSize())
	if !a.feed.seeking() {
		a.feed.position = j.Frame.Position
	}
	a.player.Shown(j.Cue, now)
	a.hud.outdated = true
	a.recordShown()
}

func (a *app) start(cue pace.Cue[media.Frame]) {
	j := &job{Cue: cue, playlist: a.feed.playlist, source: cmp.Or(a.source, cue.Frame.Hint)}
	j.model, j.level = a.modelFor(cue.Frame)
	j.strength = a.strengthFor(j.model, cue.Frame)
	j.rival = a.models.named(a.compare)
	if j.rival != nil {
		j.rivalStrength = a.strengthFor(j.rival, cue.Frame)
	}
	j.shot = a.takeShot()
	ctx, cancel := context.WithCancel(a.ctx)
	j.cancel = cancel
	a.jobs = append(a.jobs, j)
	a.hud.outdated = true
	a.background(func() func() {
		defer cancel()
		err := a.engines.fill(ctx, j)
		return func() { a.finish(j, err) }
	})
}

func (a *app) takeShot() *canvas.Shot {
	if len(a.spare) == 0 {
		return a.canvas.NewShot()
	}
	shot := a.spare[len(a.spare)-1]
	a.spare = a.spare[:len(a.spare)-1]
	return shot
}

func (a *app) finish(j *job, err error) {
	j.done = true
	switch {
	case err != nil && a.canvas.Lost() && errors.Is(err, vk.DeviceLost):
		a.abandonJobs()
		a.screenFailed(err)
	case j.abandoned:
	case err != nil:
		a.abandonJobs()
		a.player.Halt()
		a.fail(fmt.Errorf("%s: %w", j.playlist.Title(), err))
	default:
		if j.choice.Device.Index != a.choice.Device.Index {
			a.governor = pace.NewGovernor(a.models.costs()) // The new device may be far slower.
		}
		a.choice = j.choice
		own := overlay.Total(j.stages)
		a.player.Cost = own + j.rivalCost
		a.governor.Observe(j.level, own, j.rivalCost, a.player.Interval())
	}
}

// abandonJobs makes sure that no frame in work is shown.
func (a *app) abandonJobs() {
	for _, j := range a.jobs {
		j.abandoned = true
		j.cancel()
	}
}

// concurrency is one where overlapping would hide little, and would only make each frame later.
func (a *app) concurrency() int {
	const slow = 25 * time.Millisecond
	isSequence := a.shown != nil && a.shown.model.Temporal // each frame needs the one before
	if a.choice.Device.Index != a.screenIndex || a.player.Cost > slow || isSequence {
		return 1
	}
	return maxJobs
}
