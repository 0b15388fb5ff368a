package rr

import (
	"context"
	"image"

	"twofold/internal/engine"
	"twofold/internal/raster"
	"twofold/internal/resample"
)

// Upscale returns img at twice its width and height. It is [Upscaler.Resize] to that size.
func (u *Upscaler) Upscale(ctx context.Context, img image.Image) (image.Image, error) {
	var size image.Point
	if img != nil {
		size = img.Bounds().Size().Mul(2)
	}
	return u.Resize(ctx, img, size.X, size.Y)
}

// Resize returns img at any size: it doubles img until that is large enough, and then reduces it. A size that is no
// larger than img's does not need the network.
//
// The result is new, has its origin at zero, and is an [*image.Gray], [*image.Gray16], [*image.NRGBA] or
// [*image.NRGBA64], whichever is the smallest that holds img's colours. Alpha passes through the network like colour,
// and what hides under clear pixels has no effect.
func (u *Upscaler) Resize(ctx context.Context, img image.Image, width, height int) (image.Image, error) {
	target := image.Pt(width, height)
	if err := engine.CheckArea(target, u.maxPixels); err != nil {
		return nil, err
	}
	r, shared, err := engine.Raster(img, u.maxPixels)
	if err != nil {
		return nil, err
	}
	for ; r.Size != target; shared = false {
		// An axis that is long enough is cut back at once, so that it does not keep doubling for the other's sake.
		if fitted := image.Pt(min(r.Size.X, width), min(r.Size.Y, height)); fitted != r.Size {
			r, err = resample.Reduce(ctx, r, fitted, u.task.Wrap)
		} else {
			r, err = u.double(ctx, r, shared)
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

// double runs the network once for colour or grey, and once more for alpha. It may change src unless that is shared.
func (u *Upscaler) double(ctx context.Context, src raster.Raster, shared bool) (raster.Raster, error) {
	opaque := src.Opaque()
	if !opaque {
		if shared {
			src = src.Clone()
		}
		src.Bleed(u.task.Wrap)
	}
	dst, task := src.Blank(src.Size.Mul(2)), u.task
	task.Src, task.Dst = src.Frame(), dst.Frame()
	if src.Channels == 1 {
		task.Pixels = raster.Channel{Src: src, Dst: dst}
	}
	if err := u.engines.Run(ctx, task); err != nil || opaque {
		return dst, err
	}
	task.Pixels = raster.Channel{Src: src, Dst: dst, Index: raster.Alpha}
	if err := u.engines.Run(ctx, task); err != nil {
		return dst, err
	}
	dst.Settle(src, u.task.Wrap)
	return dst, nil
}
