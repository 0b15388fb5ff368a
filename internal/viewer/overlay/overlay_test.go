package overlay

import (
	"image"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestPanelsGrowWithTheDensity(t *testing.T) {
	status := Status{Headline: "60.0 fps", Rows: []Row{{"Device", strings.Repeat("wide ", 40)}}, Stages: []Stage{{"head", time.Millisecond}}}
	one, two := NewPainter(1).Status(status), NewPainter(2).Status(status)
	if two.Rect.Max != one.Rect.Max.Mul(2) {
		t.Errorf("%v at 2x and %v at 1x", two.Rect, one.Rect)
	}
	background := one.RGBAAt(one.Rect.Dx()/2, 2)
	for y := rounding; y < one.Rect.Dy()-rounding; y++ {
		if one.RGBAAt(one.Rect.Dx()-padding/2, y) != background {
			t.Fatalf("row %d runs into the margin", y)
		}
	}
	if one.RGBAAt(0, 0).A != 0 {
		t.Error("the corner is square")
	}
}

func TestBarsAreProportional(t *testing.T) {
	lengths := map[int]bool{}
	panel := NewPainter(1).Status(Status{Stages: []Stage{{"a", 4 * time.Millisecond}, {"b", time.Millisecond}}})
	for y := range panel.Rect.Dy() {
		lengths[accentPixels(panel, y)] = true
	}
	if !lengths[118] || !lengths[28] {
		t.Errorf("rows have %v solid pixels, want bars of 120 and 30 less their round ends", lengths)
	}
}

func accentPixels(panel *image.RGBA, y int) (n int) {
	for x := range panel.Rect.Dx() {
		if c := panel.RGBAAt(x, y); c.R == accent.R && c.B == accent.B {
			n++
		}
	}
	return n
}

func TestWrapLosesNothing(t *testing.T) {
	p := NewPainter(1.5)
	text := "cannot open /" + strings.Repeat("folder/", 12) + "写真.png: no such file"
	lines := p.wrap(text, 150)
	squeeze := strings.NewReplacer(" ", "").Replace
	if squeeze(strings.Join(lines, "")) != squeeze(text) || slices.ContainsFunc(lines, func(l string) bool { return p.width(p.body, l) > 150 }) {
		t.Errorf("wrapped as %q", lines)
	}
}

func TestMilliseconds(t *testing.T) {
	for d, want := range map[time.Duration]string{41 * time.Microsecond: "0.041", 1234 * time.Microsecond: "1.23", time.Second: "1000"} {
		if got := milliseconds(d); got != want {
			t.Errorf("%v is %q", d, got)
		}
	}
}
