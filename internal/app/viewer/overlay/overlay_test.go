package overlay

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestPanelsGrowWithTheDensity(t *testing.T) {
	status := Status{
		Headline: "60.0 fps",
		Rows:     []Row{{"Device", strings.Repeat("wide ", 40)}},
		Stages:   []Stage{{"head", time.Millisecond}},
	}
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

func TestADeepModelFitsThePanel(t *testing.T) {
	stages := []Stage{{"gather", 1}, {"merge1", 2}}
	for i := 2; i <= 30; i++ {
		stages = append(stages, Stage{fmt.Sprint("block", i), 10})
	}
	stages = append(stages, Stage{"head", 3})
	want := []Stage{{"gather", 1}, {"merge1", 2}, {"block2–30", 290}, {"head", 3}}
	if got := folded(stages); !slices.Equal(got, want) {
		t.Errorf("folded to %v", got)
	}
	if got := folded(stages[:16]); !slices.Equal(got, stages[:16]) {
		t.Errorf("a list that fits became %v", got)
	}
	p := NewPainter(1)
	if got, fits := p.Status(Status{Stages: stages}).Rect, p.Status(Status{Stages: want}).Rect; got != fits {
		t.Errorf("the panel is %v, want %v", got, fits)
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
	isTooWide := func(line string) bool { return p.width(p.body, line) > 150 }
	if squeeze(strings.Join(lines, "")) != squeeze(text) || slices.ContainsFunc(lines, isTooWide) {
		t.Errorf("wrapped as %q", lines)
	}
}

func TestMilliseconds(t *testing.T) {
	for d, want := range map[time.Duration]string{
		41 * time.Microsecond: "0.041", 1234 * time.Microsecond: "1.23", time.Second: "1000",
	} {
		if got := milliseconds(d); got != want {
			t.Errorf("%v is %q", d, got)
		}
	}
}
