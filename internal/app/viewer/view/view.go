// Package view decides where a picture lies in a window. All coordinates are real pixels of the screen.
package view

import (
	"image"
	"math"
)

const (
	stepsPerDoubling = 4
	maxZoom          = 64
	minZoom          = 1.0 / 8 // or less, if the picture needs it to fit
)

type mode int

const (
	shrink mode = iota // 1:1, or smaller if the picture would not fit
	fit
	free
)

// View is the zoom, the pan and the split. The zero value shows the whole picture, at 1:1 if it fits, without a split.
type View struct {
	window, picture image.Point
	mode            mode
	zoom            float64 // in free mode
	x, y            float64 // in free mode: the point of the picture at the window's centre
	split           float64 // as a share of the window's width
}

// SetWindow keeps the same point of the picture in the centre.
func (v *View) SetWindow(size image.Point) { v.window = size }

// SetPicture keeps the view if the size is the same, so that pictures can be compared by stepping between them.
func (v *View) SetPicture(size image.Point) {
	if size != v.picture && v.mode == free {
		v.mode = shrink
	}
	v.picture = size
}

// Zoom returns the pixels of the window for each pixel of the picture.
func (v *View) Zoom() float64 {
	switch v.mode {
	case shrink:
		return min(v.fitZoom(), 1)
	case fit:
		return v.fitZoom()
	default:
		return v.zoom
	}
}

func (v *View) fitZoom() float64 {
	if min(v.picture.X, v.picture.Y, v.window.X, v.window.Y) <= 0 {
		return 1
	}
	return min(float64(v.window.X)/float64(v.picture.X), float64(v.window.Y)/float64(v.picture.Y))
}

func (v *View) centre() (x, y float64) {
	if v.mode == free {
		return v.x, v.y
	}
	return float64(v.picture.X) / 2, float64(v.picture.Y) / 2
}

// Origin returns where the picture's top left corner lies. It is a whole pixel, so that 1:1 blends nothing.
func (v *View) Origin() image.Point {
	x, y := v.centre()
	corner := func(window int, centre float64) int {
		return int(math.Floor(float64(window)/2 - centre*v.Zoom() + 0.25))
	}
	return image.Pt(corner(v.window.X, x), corner(v.window.Y, y))
}

// Fit fills the window with the whole picture, now and when either changes.
func (v *View) Fit() { v.mode = fit }

// Actual zooms to 1:1 about the window's centre.
func (v *View) Actual() { v.zoomTo(1, v.window.Div(2)) }

// Wheel zooms about the pointer. Whole steps land on a fixed ladder that includes 1:1; a touchpad's fractions do not.
func (v *View) Wheel(steps float64, pointer image.Point) {
	level := math.Log2(v.Zoom())*stepsPerDoubling + steps
	if steps == math.Trunc(steps) {
		level = math.Round(level)
	}
	zoom := math.Exp2(level / stepsPerDoubling)
	v.zoomTo(min(max(zoom, min(minZoom, v.fitZoom())), max(maxZoom, v.fitZoom())), pointer)
}

func (v *View) zoomTo(zoom float64, fixed image.Point) {
	x, y := v.centre()
	shift := 1/v.Zoom() - 1/zoom
	v.place(zoom, x+(float64(fixed.X)-float64(v.window.X)/2)*shift, y+(float64(fixed.Y)-float64(v.window.Y)/2)*shift)
}

// Pan drags the picture.
func (v *View) Pan(by image.Point) {
	x, y := v.centre()
	zoom := v.Zoom()
	v.place(zoom, x-float64(by.X)/zoom, y-float64(by.Y)/zoom)
}

// place keeps the picture under the window's centre, so that it cannot be lost.
func (v *View) place(zoom, x, y float64) {
	v.mode, v.zoom = free, zoom
	v.x, v.y = min(max(x, 0), float64(v.picture.X)), min(max(y, 0), float64(v.picture.Y))
}

// SetSplit puts the split at a share of the window's width, which it keeps when the window is resized.
func (v *View) SetSplit(share float64) { v.split = min(max(share, 0), 1) }

// Split returns the first column of the window that shows our picture.
func (v *View) Split() int { return int(math.Round(v.split * float64(v.window.X))) }
