package viewer

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"twofold/internal/app/viewer/canvas"
	"twofold/internal/engine"
)

// maxScreenLosses ends a viewer whose device is lost whatever runs on it. It leaves the engine enough tries to get
// through every kernel of a GPU.
const maxScreenLosses = 16

// openCanvas draws on the network's own device if it can, so that results need not pass through the host. It compiles
// none of the network, so that the window has something to show meanwhile.
func (a *app) openCanvas() error {
	adapters := a.driver.Adapters()
	a.screenIndex = a.choice.Device.Index
	if a.screenIndex == engine.CPU || !a.window.Shows(adapters[a.screenIndex]) {
		a.screenIndex = slices.IndexFunc(adapters, a.window.Shows)
	}
	if a.screenIndex < 0 {
		return errors.New("no Vulkan device can draw in this window")
	}
	device, err := a.driver.Device(a.screenIndex)
	if err != nil {
		return err
	}
	a.canvas, err = canvas.New(device, a.window.Swapchain(device.Device))
	return err
}

// screenFailed answers a failure of the canvas. After the loss of its device, the loop ends and a new one is opened.
func (a *app) screenFailed(err error) {
	if !a.canvas.Lost() || a.screenLosses >= maxScreenLosses {
		a.stop(fmt.Errorf("drawing the window: %w", err))
	}
}

// draw reports whether the window took the frame.
func (a *app) draw() bool {
	scene := canvas.Scene{Zoom: a.view.Zoom(), Origin: a.view.Origin(), Point: a.hud.painter.Pixels(1)}
	var left, right string
	if a.shown != nil {
		scene.Shot, scene.Size = a.shown.shot, a.shown.Frame.ShownSize()
		scene.Left, left = a.shown.left(a.compare)
		if left != "" {
			scene.Split, right = a.view.Split(), modelLabel(a.shown.model)
		}
	}
	scene.Panels = a.hud.panels(time.Now(), a.status, a.timeline(), sides{scene.Split, left, right})
	drawn, err := a.canvas.Draw(a.ctx, a.size, &scene)
	if err != nil {
		a.screenFailed(err)
	}
	a.dirty = !drawn && a.size != image.Point{}
	return !a.dirty
}

func (a *app) closeCanvas() {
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
	a.canvas.Close()
}
