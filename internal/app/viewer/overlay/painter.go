// Package overlay draws the viewer's panels as premultiplied pictures, at the screen's own density.
package overlay

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

var (
	panelColour = color.NRGBA{16, 18, 24, 232}
	trackColour = color.NRGBA{255, 255, 255, 26}
	bright      = color.NRGBA{240, 243, 248, 255}
	muted       = color.NRGBA{160, 168, 184, 255}
	accent      = color.NRGBA{96, 178, 255, 255}
	alarm       = color.NRGBA{255, 122, 110, 255}
)

// Painter draws panels, for one goroutine at a time. Its lengths are points, which Scale turns into pixels.
type Painter struct {
	Scale               float64
	body, strong, large font.Face
}

// NewPainter returns a painter for a screen with scale pixels to a point.
func NewPainter(scale float64) *Painter {
	face := func(ttf []byte, points float64) font.Face {
		// Neither call can fail on the fonts that are built in.
		parsed, _ := opentype.Parse(ttf)
		sized, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: points, DPI: 72 * scale})
		return &glyphCache{sized, map[glyphKey]glyph{}}
	}
	return &Painter{scale, face(goregular.TTF, 13), face(gomedium.TTF, 13), face(gomedium.TTF, 24)}
}

// Pixels converts a length.
func (p *Painter) Pixels(points float64) int { return int(math.Round(points * p.Scale)) }

func (p *Painter) width(face font.Face, text string) float64 {
	return float64(font.MeasureString(face, text)) / 64 / p.Scale
}

// shorten cuts the end off a text that is too wide.
func (p *Painter) shorten(face font.Face, text string, width float64) string {
	for runes := []rune(text); len(runes) > 0 && p.width(face, text) > width; {
		runes = runes[:len(runes)-1]
		text = string(runes) + "…"
	}
	return text
}

// sheet is one panel being drawn.
type sheet struct {
	*Painter
	*image.RGBA
}

func (p *Painter) panel(width, height, radius float64) sheet {
	s := sheet{p, image.NewRGBA(image.Rect(0, 0, p.Pixels(width), p.Pixels(height)))}
	s.box(0, 0, width, height, radius, panelColour)
	return s
}

// box fills a rectangle with round, smooth corners.
func (s sheet) box(x, y, width, height, radius float64, c color.NRGBA) {
	r := image.Rect(s.Pixels(x), s.Pixels(y), s.Pixels(x+width), s.Pixels(y+height))
	round := min(s.Pixels(radius), r.Dx()/2, r.Dy()/2)
	fill := image.NewUniform(c)
	draw.Draw(s.RGBA, image.Rect(r.Min.X, r.Min.Y+round, r.Max.X, r.Max.Y-round), fill, image.Point{}, draw.Over)
	row := image.NewAlpha(image.Rect(0, 0, r.Dx(), 1))
	for j := range round {
		for i := range row.Pix {
			across := max(float64(round-min(i, r.Dx()-1-i))-0.5, 0)
			row.Pix[i] = uint8(255 * min(max(float64(round)+0.5-math.Hypot(across, float64(round-j)-0.5), 0), 1))
		}
		for _, top := range []int{r.Min.Y + j, r.Max.Y - 1 - j} {
			line := image.Rect(r.Min.X, top, r.Max.X, top+1)
			draw.DrawMask(s.RGBA, line, fill, image.Point{}, row, image.Point{}, draw.Over)
		}
	}
}

func (s sheet) text(face font.Face, c color.NRGBA, x, baseline float64, text string) {
	d := font.Drawer{Dst: s.RGBA, Src: image.NewUniform(c), Face: face, Dot: fixed.P(s.Pixels(x), s.Pixels(baseline))}
	d.DrawString(text)
}

func (s sheet) textRight(face font.Face, c color.NRGBA, right, baseline float64, text string) {
	s.text(face, c, right-s.width(face, text), baseline, text)
}

// glyphCache keeps the glyphs that a face has drawn, at quarter-pixel positions, so that redrawing a panel while a
// clip plays costs copies and not outlines.
type glyphCache struct {
	font.Face
	glyphs map[glyphKey]glyph
}

type glyphKey struct {
	r      rune
	offset fixed.Int26_6
}

type glyph struct {
	mask    *image.Alpha
	advance fixed.Int26_6
}

func (c *glyphCache) Glyph(
	dot fixed.Point26_6, r rune,
) (image.Rectangle, image.Image, image.Point, fixed.Int26_6, bool) {
	const quarters = 0b110000 // of the six bits below the point
	key := glyphKey{r, dot.X & quarters}
	g, ok := c.glyphs[key]
	if !ok {
		bounds, mask, from, advance, _ := c.Face.Glyph(fixed.Point26_6{X: key.offset}, r)
		g = glyph{image.NewAlpha(bounds), advance}
		if mask != nil {
			draw.Draw(g.mask, bounds, mask, from, draw.Src)
		}
		c.glyphs[key] = g
	}
	return g.mask.Rect.Add(image.Pt(dot.X.Floor(), dot.Y.Floor())), g.mask, g.mask.Rect.Min, g.advance, true
}
