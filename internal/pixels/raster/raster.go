// Package raster gives Go's many kinds of image one layout, and does what the network cannot: grey and alpha.
package raster

import (
	"image"
	"runtime"
	"sync"

	"twofold/internal/pixels/frame"
)

// Raster is the memory of an image.Gray, Gray16, NRGBA or NRGBA64, with its origin at zero.
type Raster struct {
	frame.Plane
	Size     image.Point
	Channels int // 1 or 4
	Bytes    int // of a sample: 1, or 2 with the high one first
}

// Alpha is the channel that holds opacity.
const Alpha = 3

// New returns a raster of zeros.
func New(size image.Point, channels, bytes int) Raster {
	stride := size.X * channels * bytes
	plane := frame.Plane{Pix: make([]byte, stride*size.Y), Stride: stride}
	return Raster{Plane: plane, Size: size, Channels: channels, Bytes: bytes}
}

// Blank returns a new raster of the same kind as r.
func (r Raster) Blank(size image.Point) Raster { return New(size, r.Channels, r.Bytes) }

// Clone returns a copy of r.
func (r Raster) Clone() Raster {
	c := r.Blank(r.Size)
	for y := range r.Size.Y {
		copy(c.Row(y), r.Row(y))
	}
	return c
}

// PixelBytes returns the size of a pixel.
func (r Raster) PixelBytes() int { return r.Channels * r.Bytes }

// White returns the largest sample.
func (r Raster) White() int { return 1<<(8*r.Bytes) - 1 }

// Row returns the bytes of a row.
func (r Raster) Row(y int) []byte { return r.Pix[y*r.Stride:][:r.Size.X*r.PixelBytes()] }

// Get returns sample i of a row whose samples have the given number of bytes.
func Get(row []byte, i, bytes int) int {
	if bytes == 1 {
		return int(row[i])
	}
	return int(row[2*i])<<8 | int(row[2*i+1])
}

// Set is the reverse of Get.
func Set(row []byte, i, bytes, v int) {
	if bytes == 1 {
		row[i] = byte(v)
	} else {
		row[2*i], row[2*i+1] = byte(v>>8), byte(v)
	}
}

// Frame returns r as the network takes it. That of a grey raster has no memory, and needs a Channel.
func (r Raster) Frame() frame.Frame {
	f := frame.Frame{Format: frame.Format{Layout: frame.RGBA, Depth: 8 * r.Bytes}, Size: r.Size}
	if r.Channels == 4 {
		f.Planes[0] = r.Plane
	}
	return f
}

// Bands calls f for bands of rows that cover [0, rows), one on each core.
func Bands(rows int, f func(top, bottom int)) {
	var group sync.WaitGroup
	n := min(runtime.GOMAXPROCS(0), rows)
	for i := range n {
		group.Go(func() { f(rows*i/n, rows*(i+1)/n) })
	}
	group.Wait()
}

// EachRow calls f for every row in [0, rows), on all cores.
func EachRow(rows int, f func(y int)) {
	Bands(rows, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			f(y)
		}
	})
}
