package viewer

import (
	"fmt"
	"slices"
	"time"

	"twofold/internal/app/viewer/overlay"
	"twofold/internal/network/model"
	"twofold/rr"
)

type actions = map[Key]func(*app)

// bindings are the keys, in the order and the words of the help panel.
var bindings = []struct {
	overlay.Row
	keys actions
}{
	{row("pointer", "move the split"), nil},
	{row("drag", "pan"), nil},
	{row("wheel  +  -", "zoom"), actions{"+": zoom(1), "=": zoom(1), "-": zoom(-1)}},
	{row("1  0", "1:1; fit the window"), actions{"1": actualSize, "0": fitWindow}},
	{row("space", "pause"), actions{" ": (*app).togglePause}},
	{row("←  →", "step through frames, or pictures"), actions{"left": stepBy(-1), "right": stepBy(1)}},
	{row("j  l", "seek by ten seconds"), actions{"j": seekBy(-10 * time.Second), "l": seekBy(10 * time.Second)}},
	{row("[  ]  home", "seek by a minute; to the start"), actions{
		"[": seekBy(-time.Minute), "]": seekBy(time.Minute), "home": func(a *app) { a.seekTo(0) },
	}},
	{row("↑  ↓", "step through files"), actions{"up": stepFileBy(-1), "down": stepFileBy(1)}},
	{row("c", "compare with bicubic, nearest, a model, nothing"), actions{"c": (*app).nextComparison}},
	{row("m  a", "next model; choose it automatically"), actions{"m": (*app).nextModel, "a": (*app).automaticModel}},
	{row(",  .", "restore less; more"), actions{",": changeStrength(-10), ".": changeStrength(10)}},
	{row("t", "next source hint"), actions{"t": (*app).nextSource}},
	{row("s", "save the frame"), actions{"s": (*app).save}},
	{row("r", "start or stop a recording"), actions{"r": (*app).toggleRecording}},
	{row("f", "full screen"), actions{"f": func(a *app) { a.window.ToggleFullScreen() }}},
	{row("i  h", "show the overlay; show the keys"), actions{"i": toggleOverlay, "h": toggleHelp, "?": toggleHelp}},
	{row("q  esc", "quit"), actions{"q": func(a *app) { a.stop(nil) }, "escape": (*app).escape}},
}

func row(name, value string) overlay.Row { return overlay.Row{Name: name, Value: value} }

func helpRows() (rows []overlay.Row) {
	for _, b := range bindings {
		rows = append(rows, b.Row)
	}
	return rows
}

func zoom(steps float64) func(*app) { return func(a *app) { a.view.Wheel(steps, a.size.Div(2)) } }

func actualSize(a *app) { a.view.Actual() }

func fitWindow(a *app) { a.view.Fit() }

func stepBy(frames int) func(*app) { return func(a *app) { a.step(frames) } }

func stepFileBy(files int) func(*app) { return func(a *app) { a.stepFile(files) } }

func toggleOverlay(a *app) { a.hud.hidden = !a.hud.hidden }

func toggleHelp(a *app) { a.hud.helping = !a.hud.helping }

func (a *app) escape() {
	if a.hud.helping {
		a.hud.helping = false
	} else {
		a.stop(nil)
	}
}

// after returns the element that follows current, or the first.
func after[T comparable](list []T, current T) T {
	return list[(slices.Index(list, current)+1)%len(list)]
}

func (a *app) togglePause() {
	if a.moving() {
		a.player.Pause(!a.player.Paused())
		a.abandonJobs()
	}
}

func (a *app) step(by int) {
	if !a.moving() {
		a.stepFile(by)
		return
	}
	if !a.player.Step(by) {
		a.hud.say(map[int]string{-1: "No earlier frame is kept", 1: "No later frame yet"}[by])
	}
	a.abandonJobs()
}

func (a *app) stepFile(by int) {
	if a.playlist.Len() > 1 {
		a.playlist = a.playlist.Step(by)
		a.open(a.playlist)
	}
}

func (a *app) nextComparison() {
	all := []string{compareBicubic, compareNearest}
	for _, m := range a.models.forSingleFrames() {
		all = append(all, m.Name)
	}
	if a.shown != nil {
		a.shown.rival = nil // its layer is free for a filter
	}
	a.governor.Forgive()
	a.compare = after(append(all, compareNothing), a.compare)
	if a.models.named(a.compare) != nil {
		a.redo()
	}
}

func (a *app) nextModel() {
	if a.named == nil && a.shown != nil {
		a.named = a.shown.model
	}
	a.named = after(a.models.forSingleFrames(), a.named)
	a.hud.say("Model: " + modelTitle(a.named))
	a.redo()
}

func (a *app) automaticModel() {
	a.named = nil
	a.hud.say("Model: automatic")
	a.redo()
}

func (a *app) nextSource() {
	a.source = (a.source + 1) % model.Sources
	a.hud.say(fmt.Sprint("Source hint: ", rr.Source(a.source)))
	a.redo()
}

func changeStrength(by int) func(*app) {
	return func(a *app) {
		if a.shown == nil || !a.shown.model.HasStrength() {
			a.hud.say("This model has no strength")
			return
		}
		strength := a.strengthFor(a.shown.model, a.shown.Frame) + by
		a.Strength = new(min(max(strength, 0), model.MaxStrength))
		a.hud.say(fmt.Sprint("Strength: ", *a.Strength))
		a.redo()
	}
}

// redo upscales the frame on show again, with new settings.
func (a *app) redo() {
	a.player.Again()
	a.abandonJobs()
}
