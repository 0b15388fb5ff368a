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
// larger than img's does not need the network.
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
	network := func(dst, src Frame, converter frame.Converter) error { return u.run(ctx, dst, src, converter) }
	for ; r.Size != target; shared = false {
		// An axis that is long enough is cut back at once, so that it does not keep doubling for the other's sake.
		if fitted := image.Pt(min(r.Size.X, width), min(r.Size.Y, height)); fitted != r.Size {
			r, err = resample.Reduce(ctx, r, fitted, u.task.Wrap)
		} else {
			r, err = raster.Double(r, shared, u.task.Wrap, network)
		}
		if err != nil {
			return nil, err
		}
	}
	if shared {
		r = r.Clone()
	}
	return r.Image(), nil
}
