// Package protocol is how quality is measured: how an input is made from a true picture, and how an upscaled one
// is scored against it. Pictures are opaque, with 8 bits a sample.
package protocol

import (
	"image"
	"image/draw"

	"twofold/rr"
)

// alpha is the place of that channel among the four bytes of a pixel.
const alpha = 3

// Row returns the bytes of the y-th row from the top.
func Row(p *image.NRGBA, y int) []byte { return p.Pix[y*p.Stride:][:4*p.Rect.Dx()] }

// Crop returns a copy of the part r of any picture, with anything transparent laid over white.
func Crop(src image.Image, r image.Rectangle) *image.NRGBA {
	dst := image.NewRGBA(image.Rectangle{Max: r.Size()})
	draw.Draw(dst, dst.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(dst, dst.Rect, src, r.Min, draw.Over)
	return (*image.NRGBA)(dst) // the two types agree on opaque pixels
}

// Truth returns a picture cut to an even size.
func Truth(src image.Image) *image.NRGBA {
	r := src.Bounds()
	r.Max = r.Min.Add(r.Size().Div(2).Mul(2))
	return Crop(src, r)
}

// Grey returns a picture's luma in all three channels.
func Grey(src *image.NRGBA) *image.NRGBA {
	grey := image.NewGray(src.Rect)
	draw.Draw(grey, grey.Rect, src, src.Rect.Min, draw.Src)
	return Crop(grey, grey.Rect)
}

// AsFrame returns a picture's own memory as a frame.
func AsFrame(p *image.NRGBA) rr.Frame {
	plane := rr.Plane{Pix: p.Pix, Stride: p.Stride}
	return rr.Frame{Format: rr.Format{Depth: 8}, Size: p.Rect.Size(), Planes: [3]rr.Plane{plane}}
}
