//go:build cgo

package vk

import "testing"

func TestATurnedScreenIsDrawnUpright(t *testing.T) {
	const upright, turned = 0x1, 0x2
	if got := chooseTransform(upright|turned, turned); got != upright {
		t.Errorf("a turned screen gets the transform %#x", got)
	}
	if got := chooseTransform(turned, turned); got != turned {
		t.Errorf("a screen that allows only its own transform gets %#x", got)
	}
}

func TestAWindowMustTakeCopies(t *testing.T) {
	const copyTo, drawTo = 0x2, 0x10
	if err := checkUsage(copyTo | drawTo); err != nil {
		t.Error(err)
	}
	if checkUsage(drawTo) == nil {
		t.Error("a window that can only be drawn to was accepted")
	}
}
