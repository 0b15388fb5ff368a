package raster

import (
	"bytes"
	"image"

	"twofold/internal/pixels/frame"
)

// The colour under a clear pixel cannot be seen, but it may be data: a game's texture can keep a mask in alpha. So it
// is resized apart from the visible colours, and then put under the result's clear pixels.

// hiddenColours is a frame.Converter that gives the network all colours of src, and that keeps its results only
// under the clear pixels of dst.
type hiddenColours struct{ dst, src Raster }

func (h hiddenColours) Load(tile frame.Frame, at image.Point) {
	frame.Copy(tile, h.src.Sub(tile.Bounds().Add(at)).Frame())
}

func (h hiddenColours) Store(tile frame.Frame, at image.Point) {
	colours := Raster{Plane: tile.Planes[0], Size: tile.Size, Channels: 4, Bytes: h.dst.Bytes}
	h.dst.Sub(tile.Bounds().Add(at)).Hide(colours)
}

// Hide puts colours, from a raster of the same kind and size, under the clear pixels of r.
func (r Raster) Hide(colours Raster) {
	for y := range r.Size.Y {
		r.hideRow(y, colours.Row(y), r.PixelBytes())
	}
}

// hideRow takes a colour from every step bytes of colours.
func (r Raster) hideRow(y int, colours []byte, step int) {
	row := r.Row(y)
	for x := range r.Size.X {
		if Get(row, 4*x+Alpha, r.Bytes) == 0 {
			copy(row[x*r.PixelBytes():][:Alpha*r.Bytes], colours[x*step:])
		}
	}
}

// hideOne puts one colour under all clear pixels.
func (r Raster) hideOne(colour []byte) {
	EachRow(r.Size.Y, func(y int) { r.hideRow(y, colour, 0) })
}

// hiddenColour returns a copy of the colour under the first clear pixel, or nil if none is clear, and whether another
// one differs.
func (r Raster) hiddenColour() (first []byte, varies bool) {
	for y := range r.Size.Y {
		row := r.Row(y)
		for x := range r.Size.X {
			if Get(row, 4*x+Alpha, r.Bytes) != 0 {
				continue
			}
			colour := row[x*r.PixelBytes():][:Alpha*r.Bytes]
			if first == nil {
				first = bytes.Clone(colour)
			} else if !bytes.Equal(colour, first) {
				return first, true
			}
		}
	}
	return first, false
}
