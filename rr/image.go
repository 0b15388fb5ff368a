package rr

import (
	"context"
	"image"

	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/raster"
	"twofold/internal/pixels/resample"
)

// Upscale returns img at twice its width and height. It is [Upscaler.Resize] to that size.
func (u *Upscaler) Upscale(ctx context.Context, img image.Image) (image.Image, error) {
	size, err := raster.SizeOf(img)
	if err != nil {
		return nil, err
	}
	return u.Resize(ctx, img, 2*size.X, 2*size.Y)
}

// Resize returns img at any size: it doubles img until that is large enough, and then reduces it. A size that is no
// larger than img's does not need the network, unless the model has a strength: removing faults takes one doubling.
//
// The result is new, has its origin at zero, and is an [*image.Gray], [*image.Gray16], [*image.NRGBA] or
// [*image.NRGBA64], whichever is the smallest that holds img's colours. Alpha passes through the network like colour.
// What hides under clear pixels is resized too, and has no effect on the visible ones; but see [AlphaSeparate].
func (u *Upscaler) Resize(ctx context.Context, img image.Image, width, height int) (image.Image, error) {
	target := image.Pt(width, height)
	if err := u.engines.Ready(ctx); err != nil {
		return nil, err
	}
	if err := frame.CheckArea(target, u.maxPixels); err != nil {
		return nil, err
	}
	r, shared, err := raster.Checked(img, u.maxPixels)
	if err != nil {
		return nil, err
	}
	mustDouble := u.hasStrength
	for ; r.Size != target || mustDouble; shared = false {
		// An axis that is long enough is cut back at once, so that it does not keep doubling for the other's sake.
		fitted := image.Pt(min(r.Size.X, width), min(r.Size.Y, height))
		if fitted != r.Size && !mustDouble {
			r, err = u.reduce(ctx, r, fitted)
		} else {
			r, err = u.double(ctx, r, shared)
		}
		if err != nil {
			return nil, err
		}
		mustDouble = false
	}
	if shared {
		r = r.Clone()
	}
	return r.Image(), nil
}

// double may change r, unless that is shared.
func (u *Upscaler) double(ctx context.Context, r raster.Raster, shared bool) (raster.Raster, error) {
	network := func(dst, src Frame, converter frame.Converter) error { return u.run(ctx, dst, src, converter) }
	if u.alpha == AlphaSeparate {
		return raster.DoubleSeparately(r, network)
	}
	return raster.Double(r, shared, u.task.Wrap, network)
}

func (u *Upscaler) reduce(ctx context.Context, r raster.Raster, size image.Point) (raster.Raster, error) {
	if u.alpha == AlphaSeparate {
		return resample.ReduceSeparately(ctx, r, size, u.task.Wrap)
	}
	return resample.Reduce(ctx, r, size, u.task.Wrap)
}
