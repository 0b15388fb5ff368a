// Package figure draws the pictures that go with the benchmarks.
package figure

import (
	"image"
	"image/color"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"twofold/bench/internal/protocol"
)

// cell is a crop and the words above it.
type cell struct {
	label string
	crop  image.Image
}

const (
	gap         = 6
	labelHeight = 24
)

// layOut lays out rows of cells, each stretched to size with square pixels so that nothing is smoothed.
func layOut(rows [][]cell, size image.Point) (image.Image, error) {
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 15, DPI: 72})
	if err != nil {
		return nil, err
	}
	pitch := size.Add(image.Pt(gap, labelHeight))
	sheet := image.NewRGBA(image.Rect(0, 0, gap+len(rows[0])*pitch.X, gap+len(rows)*pitch.Y))
	draw.Draw(sheet, sheet.Rect, image.NewUniform(color.Gray{0x1c}), image.Point{}, draw.Src)
	for y, row := range rows {
		for x, c := range row {
			slot := image.Rect(0, 0, size.X, pitch.Y).Add(image.Pt(gap+x*pitch.X, y*pitch.Y))
			pen := font.Drawer{Dst: sheet.SubImage(slot).(*image.RGBA), Src: image.White, Face: face, Dot: fixed.P(slot.Min.X, slot.Min.Y+labelHeight-7)}
			pen.DrawString(c.label)
			slot.Min.Y += labelHeight
			draw.NearestNeighbor.Scale(sheet, slot, c.crop, c.crop.Bounds(), draw.Src, nil)
		}
	}
	return sheet, nil
}

// hardestPart returns the square of the given even side, at even coordinates, where got is furthest from the truth.
func hardestPart(got, truth *image.NRGBA, side int) image.Rectangle {
	var hardest image.Rectangle
	most := -1
	for y := 0; y+side <= truth.Rect.Dy(); y += side / 4 * 2 {
		for x := 0; x+side <= truth.Rect.Dx(); x += side / 4 * 2 {
			sum := 0
			for row := y; row < y+side; row++ {
				want := protocol.Row(truth, row)[4*x:]
				for i, level := range protocol.Row(got, row)[4*x:][:4*side] {
					sum += int(max(level, want[i]) - min(level, want[i]))
				}
			}
			if sum > most {
				most, hardest = sum, image.Rect(x, y, x+side, y+side)
			}
		}
	}
	return hardest
}
