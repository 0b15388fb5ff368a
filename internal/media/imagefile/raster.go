package imagefile

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"slices"
)

// raster is the memory of one of the four image types that frames come in:
// grey or straight RGBA, with samples of one byte or two big-endian bytes.
type raster struct {
	pix      []byte
	stride   int
	size     image.Point
	channels int // 1 or 4
	depth    int // bytes a sample
}

func newRaster(size image.Point, channels, depth int) raster {
	stride := size.X * channels * depth
	return raster{make([]byte, stride*size.Y), stride, size, channels, depth}
}

// rasterOf shares img's memory where it can, and converts it otherwise.
func rasterOf(img image.Image) raster {
	size := img.Bounds().Size()
	switch m := img.(type) {
	case *image.NRGBA:
		return raster{m.Pix, m.Stride, size, 4, 1}
	case *image.NRGBA64:
		return raster{m.Pix, m.Stride, size, 4, 2}
	case *image.Gray:
		return raster{m.Pix, m.Stride, size, 1, 1}
	case *image.Gray16:
		return raster{m.Pix, m.Stride, size, 1, 2}
	case *image.RGBA:
		if m.Opaque() {
			return raster{m.Pix, m.Stride, size, 4, 1}
		}
	case *image.RGBA64:
		if m.Opaque() {
			return raster{m.Pix, m.Stride, size, 4, 2}
		}
		return redraw(img, 2)
	case *image.Paletted:
		return expandPalette(m)
	}
	return redraw(img, 1)
}

func redraw(img image.Image, depth int) raster {
	r := newRaster(img.Bounds().Size(), 4, depth)
	draw.Draw(r.image(), image.Rectangle{Max: r.size}, img, img.Bounds().Min, draw.Src)
	return r
}

// expandPalette avoids image/draw, which would round translucent colours
// through their premultiplied form.
func expandPalette(img *image.Paletted) raster {
	var table [256][4]byte
	for i, entry := range img.Palette[:min(len(img.Palette), len(table))] {
		c, _ := color.NRGBAModel.Convert(entry).(color.NRGBA)
		table[i] = [4]byte{c.R, c.G, c.B, c.A}
	}
	r := newRaster(img.Rect.Size(), 4, 1)
	for y := range r.size.Y {
		row := r.row(y)
		for x, index := range img.Pix[y*img.Stride:][:r.size.X] {
			*(*[4]byte)(row[4*x:]) = table[index]
		}
	}
	return r
}

func (r raster) image() draw.Image {
	bounds := image.Rectangle{Max: r.size}
	switch r.pixelBytes() {
	case 1:
		return &image.Gray{Pix: r.pix, Stride: r.stride, Rect: bounds}
	case 2:
		return &image.Gray16{Pix: r.pix, Stride: r.stride, Rect: bounds}
	case 4:
		return &image.NRGBA{Pix: r.pix, Stride: r.stride, Rect: bounds}
	}
	return &image.NRGBA64{Pix: r.pix, Stride: r.stride, Rect: bounds}
}

func (r raster) pixelBytes() int { return r.channels * r.depth }

func (r raster) row(y int) []byte { return r.pix[y*r.stride:][:r.size.X*r.pixelBytes()] }

// sub returns the part area of r, sharing its memory.
func (r raster) sub(area image.Rectangle) raster {
	r.pix, r.size = r.pix[area.Min.Y*r.stride+area.Min.X*r.pixelBytes():], area.Size()
	return r
}

func (r raster) opaque() bool {
	img, _ := r.image().(interface{ Opaque() bool })
	return img.Opaque()
}

func (r raster) makeOpaque() {
	for y := range r.size.Y {
		for pixel := range slices.Chunk(r.row(y), r.pixelBytes()) {
			copy(pixel[3*r.depth:], "\xff\xff")
		}
	}
}

// full is the largest 16-bit sample.
const full = 0xffff

// rgba is a pixel with straight alpha, at 16 bits.
type rgba [4]uint32

func (r raster) at(x, y int) rgba {
	c := rgba{3: full}
	pixel := r.pix[y*r.stride+x*r.pixelBytes():]
	for i := range r.channels {
		c[i] = uint32(pixel[i*r.depth])<<8 | uint32(pixel[(i+1)*r.depth-1])
	}
	if r.channels == 1 {
		c[1], c[2] = c[0], c[0]
	}
	return c
}

func (r raster) set(x, y int, c rgba) {
	pixel := r.pix[y*r.stride+x*r.pixelBytes():]
	for i, sample := range c[:r.channels] {
		if r.depth == 1 {
			pixel[i] = byte((sample + 128) / 257)
		} else {
			binary.BigEndian.PutUint16(pixel[2*i:], uint16(sample))
		}
	}
}

// over lays c on top of below.
func (c rgba) over(below rgba) rgba {
	switch c[3] {
	case full:
		return c
	case 0:
		return below
	}
	top, bottom := uint64(c[3])*full, uint64(below[3])*uint64(full-c[3])
	total := top + bottom
	for i := range 3 {
		c[i] = uint32((uint64(c[i])*top + uint64(below[i])*bottom + total/2) / total)
	}
	c[3] = uint32((total + full/2) / full)
	return c
}

// layout is the channels that a file stores.
type layout struct {
	grey, alpha bool
}

func (l layout) channels() int {
	n := 3
	if l.grey {
		n = 1
	}
	if l.alpha {
		n++
	}
	return n
}

// pack writes row y to dst with only the channels of l.
func (r raster) pack(dst []byte, y int, l layout) {
	row := r.row(y)
	switch {
	case l.channels() == r.channels:
		copy(dst, row)
	case l.channels() == 3 && r.depth == 1:
		packRGB(dst, row)
	default:
		colour := layout{grey: l.grey}.channels() * r.depth
		for ; len(row) > 0; row = row[4*r.depth:] {
			dst = dst[copy(dst, row[:colour]):]
			if l.alpha {
				dst = dst[copy(dst, row[3*r.depth:4*r.depth]):]
			}
		}
	}
}

// packRGB drops every fourth byte, two pixels at a time.
func packRGB(dst, src []byte) {
	for len(src) >= 8 && len(dst) >= 8 {
		pair := binary.LittleEndian.Uint64(src)
		binary.LittleEndian.PutUint64(dst, pair&0xffffff|pair>>32<<24)
		dst, src = dst[6:], src[8:]
	}
	for ; len(src) > 0; src = src[4:] {
		dst = dst[copy(dst, src[:3]):]
	}
}
