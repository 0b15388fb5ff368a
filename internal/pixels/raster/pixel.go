package raster

import (
	"image"
	"slices"
)

// Full is the largest sample of a Pixel.
const Full = 0xffff

// Pixel is red, green, blue and straight alpha at 16 bits, whatever the raster holds.
type Pixel [4]uint32

// At returns a pixel.
func (r Raster) At(x, y int) Pixel {
	p := Pixel{Alpha: Full}
	stored := r.Pix[y*r.Stride+x*r.PixelBytes():]
	for i := range r.Channels {
		// An 8-bit sample is both bytes, so that 0xff becomes 0xffff.
		high, low := stored[i*r.Bytes], stored[(i+1)*r.Bytes-1]
		p[i] = uint32(high)<<8 | uint32(low)
	}
	if r.Channels == 1 {
		p[1], p[2] = p[0], p[0]
	}
	return p
}

// Put sets a pixel, rounded to the raster's depth. A grey raster takes its red.
func (r Raster) Put(x, y int, p Pixel) {
	stored := r.Pix[y*r.Stride+x*r.PixelBytes():]
	for i, sample := range p[:r.Channels] {
		if r.Bytes == 1 {
			sample = (sample + 128) / 257
		}
		Set(stored, i, r.Bytes, int(sample))
	}
}

// Over lays p on top of another pixel.
func (p Pixel) Over(below Pixel) Pixel {
	switch p[Alpha] {
	case Full:
		return p
	case 0:
		return below
	}
	top := uint64(p[Alpha]) * Full
	bottom := uint64(below[Alpha]) * uint64(Full-p[Alpha])
	total := top + bottom
	for c := range Alpha {
		p[c] = uint32((uint64(p[c])*top + uint64(below[c])*bottom + total/2) / total)
	}
	p[Alpha] = uint32((total + Full/2) / Full)
	return p
}

// Sub returns a part of r that shares its memory. The area must lie inside r, and not be empty.
func (r Raster) Sub(area image.Rectangle) Raster {
	r.Pix = r.Pix[area.Min.Y*r.Stride+area.Min.X*r.PixelBytes():]
	r.Size = area.Size()
	return r
}

// Paint copies a patch of any kind to r's top left corner or, with blend, lays it over what is there.
func (r Raster) Paint(patch Raster, blend bool) {
	for y := range patch.Size.Y {
		for x := range patch.Size.X {
			p := patch.At(x, y)
			if blend && p[Alpha] != Full {
				p = p.Over(r.At(x, y))
			}
			r.Put(x, y, p)
		}
	}
}

// Change passes every pixel through a function, on all cores.
func (r Raster) Change(change func(Pixel) Pixel) {
	EachRow(r.Size.Y, func(y int) {
		for x := range r.Size.X {
			r.Put(x, y, change(r.At(x, y)))
		}
	})
}

// MakeOpaque drops the alpha of a raster of four channels, and keeps its colours.
func (r Raster) MakeOpaque() {
	for y := range r.Size.Y {
		for pixel := range slices.Chunk(r.Row(y), r.PixelBytes()) {
			copy(pixel[Alpha*r.Bytes:], "\xff\xff")
		}
	}
}
