// Package pan makes sequences for the tests of temporal models: a view that slides over a finely drawn picture.
package pan

import (
	"image"
	"math"
	"sync"

	"twofold/internal/dev/scene"
	"twofold/rr"
)

// Positions count texels, of which so many lie along an input pixel, and along a pixel of the picture.
const (
	fineness     = 8
	picturePixel = 3
)

var picture = sync.OnceValue(func() *image.NRGBA { return scene.Render(480, 270, 0) })

// View is a window on the picture, which repeats for ever.
type View struct {
	Size  image.Point // in input pixels
	Start image.Point // in texels
	Speed image.Point // in texels a frame
}

// texel returns the red, green and blue at a place in the window, in some frame.
func (v View) texel(frame, x, y int) []byte {
	p := picture()
	at := v.Start.Add(v.Speed.Mul(frame)).Add(image.Pt(x, y))
	at = at.Mod(image.Rectangle{Max: p.Rect.Max.Mul(picturePixel)}).Div(picturePixel)
	return p.Pix[p.PixOffset(at.X, at.Y):][:3]
}

// Frame returns what a renderer would give for a frame, counted from 0.
func (v View) Frame(frame int) rr.Rendered { return v.Jittered(frame, rr.Jitter(frame)) }

// Jittered is Frame with any jitter.
func (v View) Jittered(frame int, jitter [2]float32) rr.Rendered {
	r := rr.Rendered{Colour: rr.NewFrame(rr.Format{Depth: 8}, v.Size), Jitter: jitter}
	offsetX := int((0.5 + float64(r.Jitter[0])) * fineness)
	offsetY := int((0.5 + float64(r.Jitter[1])) * fineness)
	for y := range v.Size.Y {
		for x := range v.Size.X {
			copy(r.Colour.Row(0, y)[4*x:], v.texel(frame, x*fineness+offsetX, y*fineness+offsetY))
			r.Motion = append(r.Motion, float32(v.Speed.X)/fineness, float32(v.Speed.Y)/fineness)
			r.Depth = append(r.Depth, 10)
		}
	}
	return r
}

// PSNR compares an 8-bit output for a frame with the mean of each output pixel's texels, in linear light.
func (v View) PSNR(frame int, output rr.Frame) float64 {
	const side, gamma = fineness / 2, 2.2
	squares := 0.0
	for y := range output.Size.Y {
		for x := range output.Size.X {
			for c, got := range output.Row(0, y)[4*x:][:3] {
				light := 0.0
				for i := range side * side {
					light += math.Pow(float64(v.texel(frame, side*x+i%side, side*y+i/side)[c]), gamma)
				}
				squares += math.Pow(float64(got)-math.Pow(light/(side*side), 1/gamma), 2)
			}
		}
	}
	return 10 * math.Log10(255*255*3*float64(output.Size.X*output.Size.Y)/squares)
}
