// Package quality scores upscalers on folders of pictures, and looks for the faults that a mean score hides.
package quality

import (
	"context"
	"image"

	"twofold/bench/internal/protocol"
)

// Method is one way of doubling a picture. It must be safe for concurrent use.
type Method struct {
	Name string
	Grid int // the period of its window grid in input pixels, a power of two; 0 if it has none
	// Upscale is told, as a --source value, how the picture was made; it may ignore that.
	Upscale func(ctx context.Context, low *image.NRGBA, hint string) (*image.NRGBA, error)
}

// The plain filters that every table includes.
var (
	Bicubic = plain("Bicubic", protocol.Bicubic)
	Lanczos = plain("Lanczos", protocol.Lanczos)
)

// Untold returns a method that has no use for a hint.
func Untold(name string, double func(*image.NRGBA) (*image.NRGBA, error)) Method {
	upscale := func(_ context.Context, low *image.NRGBA, _ string) (*image.NRGBA, error) { return double(low) }
	return Method{Name: name, Upscale: upscale}
}

func plain(name string, double func(*image.NRGBA) *image.NRGBA) Method {
	return Untold(name, func(low *image.NRGBA) (*image.NRGBA, error) { return double(low), nil })
}
