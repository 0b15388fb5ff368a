package view

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"
)

func newView(window, picture image.Point) *View {
	var v View
	v.SetWindow(window)
	v.SetPicture(picture)
	return &v
}

func TestPlacement(t *testing.T) {
	square, middle := image.Pt(100, 100), image.Pt(200, 150)
	pan := func(x, y int) func(*View) { return func(v *View) { v.Pan(image.Pt(x, y)) } }
	wheel := func(steps float64) func(*View) { return func(v *View) { v.Wheel(steps, middle) } }
	panAndShow := func(size image.Point) func(*View) {
		return func(v *View) {
			v.Pan(image.Pt(5, 0))
			v.SetPicture(size)
		}
	}
	fitAndShrink := func(v *View) {
		v.Fit()
		v.SetWindow(image.Pt(50, 70))
	}
	for _, c := range []struct {
		name    string
		picture image.Point
		act     func(*View)
		zoom    float64
		origin  image.Point
	}{
		{"a small picture starts at 1:1", image.Pt(101, 50), func(*View) {}, 1, image.Pt(149, 125)},
		{"a large picture starts whole", image.Pt(1600, 400), func(*View) {}, 0.25, image.Pt(0, 100)},
		{"fit enlarges", square, (*View).Fit, 3, image.Pt(50, 0)},
		{"1:1 keeps the centre", image.Pt(1600, 400), (*View).Actual, 1, image.Pt(-600, -50)},
		{"fit follows the window", square, fitAndShrink, 0.5, image.Pt(0, 10)},
		{"a drag moves the picture", square, pan(7, -9), 1, image.Pt(157, 91)},
		{"a drag cannot lose it", square, pan(9999, -9999), 1, image.Pt(200, 50)},
		{"the wheel finds 1:1", image.Pt(480, 100), wheel(1), 1, image.Pt(-40, 100)},
		{"zoom is limited", square, wheel(500), 64, image.Pt(-3000, -3050)},
		{"the same size keeps the view", square, panAndShow(square), 1, image.Pt(155, 100)},
		{"another size resets it", square, panAndShow(image.Pt(20, 20)), 1, image.Pt(190, 140)},
		{"a minimised window", square, func(v *View) { v.SetWindow(image.Point{}) }, 1, image.Pt(-50, -50)},
	} {
		v := newView(image.Pt(400, 300), c.picture)
		c.act(v)
		if v.Zoom() != c.zoom || v.Origin() != c.origin {
			t.Errorf("%s: zoom %v at %v, want %v at %v", c.name, v.Zoom(), v.Origin(), c.zoom, c.origin)
		}
	}
}

func TestWheelKeepsThePointUnderThePointer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		v := newView(image.Pt(801, 600), image.Pt(2560, 1920))
		pointer := image.Pt(random.IntN(800), random.IntN(600))
		before, zoom := pointer.Sub(v.Origin()), v.Zoom()
		v.Wheel(random.Float64()*12, pointer)
		after, growth := pointer.Sub(v.Origin()), v.Zoom()/zoom
		off := math.Hypot(float64(after.X)-growth*float64(before.X), float64(after.Y)-growth*float64(before.Y))
		if off > growth+1 {
			t.Fatalf("zooming %.2f times at %v moved the point by %.1f pixels", growth, pointer, off)
		}
	}
}

func TestSplitKeepsItsShare(t *testing.T) {
	v := newView(image.Pt(400, 300), image.Pt(10, 10))
	v.SetSplit(0.25)
	if v.SetWindow(image.Pt(800, 300)); v.Split() != 200 {
		t.Errorf("split at %d", v.Split())
	}
	if v.SetSplit(-3); v.Split() != 0 {
		t.Errorf("a pointer left of the window puts the split at %d", v.Split())
	}
}
