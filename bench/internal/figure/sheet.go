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

// Brand goes before our models' names in a figure, which may be seen apart from its page.
const Brand = "Twofold "

// cell is a crop and the words above it.
type cell struct {
	label string
	crop  image.Image
}

// Row is crops that stand side by side.
type Row []cell

const (
	gap         = 6
	labelHeight = 24
	baseline    = 17 // of a label, from its top
)

// layOut lays out rows of cells, each stretched to size with square pixels so that nothing is smoothed.
func layOut(rows []Row, size image.Point) (image.Image, error) {
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 15, DPI: 72})
	if err != nil {
		return nil, err
	}
	pitch := size.Add(image.Pt(gap, labelHeight))
	columns := 0
	for _, row := range rows {
		columns = max(columns, len(row))
	}
	sheet := image.NewRGBA(image.Rect(0, 0, gap+columns*pitch.X, gap+len(rows)*pitch.Y))
	draw.Draw(sheet, sheet.Rect, image.NewUniform(color.Gray{0x1c}), image.Point{}, draw.Src)
	for y, row := range rows {
		for x, c := range row {
			slot := image.Rect(0, 0, size.X, pitch.Y).Add(image.Pt(gap+x*pitch.X, y*pitch.Y))
			pen := font.Drawer{
				Dst:  sheet.SubImage(slot).(*image.RGBA), // so that a long label is cut off
				Src:  image.White,
				Face: face,
				Dot:  fixed.P(slot.Min.X, slot.Min.Y+baseline),
			}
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
	step := side / 4 * 2
	for y := 0; y+side <= truth.Rect.Dy(); y += step {
		for x := 0; x+side <= truth.Rect.Dx(); x += step {
			part := image.Rect(x, y, x+side, y+side)
			if sum := distance(got, truth, part); sum > most {
				most, hardest = sum, part
			}
		}
	}
	return hardest
}

// distance returns the sum of the absolute differences between two pictures over a part of both.
func distance(a, b *image.NRGBA, part image.Rectangle) int {
	sum := 0
	for y := part.Min.Y; y < part.Max.Y; y++ {
		rowA, rowB := protocol.Row(a, y), protocol.Row(b, y)
		for i := 4 * part.Min.X; i < 4*part.Max.X; i++ {
			sum += int(max(rowA[i], rowB[i]) - min(rowA[i], rowB[i]))
		}
	}
	return sum
}
