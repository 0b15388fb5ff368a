// Package scene draws a moving street: facades in perspective, paving, thin wires, foliage and small text, which
// are the things that show an upscaler's faults. Pixels are area-sampled, so a small rendering is close to a box
// reduction of a large one, and one size and time give the same bytes on every platform.
package scene

import (
	"image"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Period is the time after which the scene repeats.
const Period = 24 * time.Second

// bandRows is how many rows one worker takes at a time.
const bandRows = 16

// Render returns the scene at time t as an opaque picture. The vertical field of view is the same at every size.
func Render(width, height int, t time.Duration) *image.NRGBA {
	dst := image.NewNRGBA(image.Rect(0, 0, width, height))
	Draw(dst, t)
	return dst
}

// Draw is Render into an existing picture, on all cores.
func Draw(dst *image.NRGBA, t time.Duration) {
	size := dst.Rect.Size()
	if dst.Rect.Empty() {
		return
	}
	views := viewsAt(float64((t%Period+Period)%Period)/float64(Period), size)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for {
				top := int(next.Add(bandRows)) - bandRows
				if top >= size.Y {
					return
				}
				drawBand(dst, views, top, min(top+bandRows, size.Y))
			}
		})
	}
	workers.Wait()
}

// drawBand paints views from front to back, keeping each pixel's coverage so far in its alpha.
func drawBand(dst *image.NRGBA, views []view, top, bottom int) {
	row := func(y int) []byte { return dst.Pix[y*dst.Stride:][:4*dst.Rect.Dx()] }
	for y := top; y < bottom; y++ {
		clear(row(y))
	}
	for i := range views {
		v := &views[i]
		for y := max(top, v.top); y < min(bottom, v.bottom); y++ {
			v.drawRow(row(y), float64(y))
		}
	}
	for y := top; y < bottom; y++ {
		fillWithHaze(row(y))
	}
}

// fillWithHaze makes a row opaque.
func fillWithHaze(row []byte) {
	for ; len(row) >= 4; row = row[4:] {
		if room := 255 - uint32(row[3]); room > 0 {
			for c, level := range haze {
				row[c] = uint8(min(255, uint32(row[c])+level*room/255))
			}
			row[3] = 255
		}
	}
}
