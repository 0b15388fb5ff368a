package raster

import (
	"errors"
	"image"
	"image/color"
	"image/draw"

	"twofold/internal/pixels/frame"
)

// Of returns the pixels of an image that is not empty. They are the image's own memory, and must not be written, if
// shared is true.
func Of(img image.Image) (r Raster, shared bool, err error) {
	r, premultiplied := view(img)
	if r.Channels == 0 {
		return convert(img), false, nil
	}
	if !frame.Holds(r.Plane, r.Size.X*r.PixelBytes(), r.Size.Y) {
		return r, false, errors.New("its Pix and Stride do not cover its Rect")
	}
	if premultiplied && !r.Opaque() {
		return convert(img), false, nil
	}
	return r, true, nil
}

// view returns the zero Raster for an image in another layout.
func view(img image.Image) (r Raster, premultiplied bool) {
	of := func(pix []byte, stride, channels, bytes int) Raster {
		return Raster{frame.Plane{Pix: pix, Stride: stride}, img.Bounds().Size(), channels, bytes}
	}
	switch m := img.(type) {
	case *image.Gray:
		return of(m.Pix, m.Stride, 1, 1), false
	case *image.Gray16:
		return of(m.Pix, m.Stride, 1, 2), false
	case *image.NRGBA:
		return of(m.Pix, m.Stride, 4, 1), false
	case *image.NRGBA64:
		return of(m.Pix, m.Stride, 4, 2), false
	case *image.RGBA:
		return of(m.Pix, m.Stride, 4, 1), true
	case *image.RGBA64:
		return of(m.Pix, m.Stride, 4, 2), true
	default:
		return Raster{}, false
	}
}

func convert(img image.Image) Raster {
	bounds := img.Bounds()
	r := kindFor(img.ColorModel()).Blank(bounds.Size())
	// Package draw has quick ways to RGBA, which is NRGBA where it is opaque. Elsewhere it would premultiply, and lose
	// the colour of faint pixels.
	opaque := &image.RGBA{Pix: r.Pix, Stride: r.Stride, Rect: bounds}
	switch m := img.(type) {
	case *image.YCbCr, *image.CMYK:
		draw.Draw(opaque, bounds, m, bounds.Min, draw.Src)
	case *image.NYCbCrA:
		draw.Draw(opaque, bounds, &m.YCbCr, bounds.Min, draw.Src)
		for y := range r.Size.Y {
			row := r.Row(y)
			for x, alpha := range m.A[y*m.AStride:][:r.Size.X] {
				row[4*x+Alpha] = alpha
			}
		}
	case *image.Paletted:
		r.lookUp(m)
	default:
		dst := r.Image()
		for y := range r.Size.Y {
			for x := range r.Size.X {
				dst.Set(x, y, img.At(bounds.Min.X+x, bounds.Min.Y+y))
			}
		}
	}
	return r
}

func (r Raster) lookUp(img *image.Paletted) {
	colours := image.NewNRGBA(image.Rect(0, 0, len(img.Palette), 1))
	for i, c := range img.Palette {
		colours.Set(i, 0, c)
	}
	for y := range r.Size.Y {
		row := r.Row(y)
		for x, i := range img.Pix[y*img.Stride:][:r.Size.X] {
			*(*[4]byte)(row[4*x:]) = [4]byte(colours.Pix[4*int(i):])
		}
	}
}

// kindFor returns an empty raster that holds the colours of a model without loss.
func kindFor(m color.Model) Raster {
	if _, ok := m.(color.Palette); ok {
		return Raster{Channels: 4, Bytes: 1}
	}
	switch m {
	case color.GrayModel:
		return Raster{Channels: 1, Bytes: 1}
	case color.Gray16Model:
		return Raster{Channels: 1, Bytes: 2}
	case color.RGBAModel, color.NRGBAModel, color.AlphaModel, color.YCbCrModel, color.NYCbCrAModel, color.CMYKModel:
		return Raster{Channels: 4, Bytes: 1}
	default:
		return Raster{Channels: 4, Bytes: 2}
	}
}

// Image returns r as an image that shares its memory.
func (r Raster) Image() draw.Image {
	bounds := image.Rectangle{Max: r.Size}
	switch r.PixelBytes() {
	case 1:
		return &image.Gray{Pix: r.Pix, Stride: r.Stride, Rect: bounds}
	case 2:
		return &image.Gray16{Pix: r.Pix, Stride: r.Stride, Rect: bounds}
	case 4:
		return &image.NRGBA{Pix: r.Pix, Stride: r.Stride, Rect: bounds}
	default:
		return &image.NRGBA64{Pix: r.Pix, Stride: r.Stride, Rect: bounds}
	}
}
