package engine

import (
	"context"
	"fmt"
	"image"

	"twofold/internal/raster"
)

// blame turns a panic into an ErrInvalid. Only an image's own methods know its layout, and they panic if it is nil or
// its memory is missing.
func blame(img image.Image, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: reading the %T: %v", ErrInvalid, img, cause)
	}
}

// SizeOf returns the size of an image from outside, which may be nil.
func SizeOf(img image.Image) (_ image.Point, err error) {
	defer blame(img, &err)
	return img.Bounds().Size(), nil
}

// Raster is raster.Of for an image from outside, which may be nil, malformed or larger than limit pixels.
func Raster(img image.Image, limit int64) (r raster.Raster, shared bool, err error) {
	defer blame(img, &err)
	if err := CheckArea(img.Bounds().Size(), limit); err != nil {
		return r, false, err
	}
	if r, shared, err = raster.Of(img); err != nil {
		return r, false, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return r, shared, nil
}

// Runner is an Engine or a Group.
type Runner interface {
	Run(ctx context.Context, task Task) error
}

// Double upscales a picture with a task's settings: one run for colour or grey, and one more for alpha. It may change
// src unless that is shared.
func Double(ctx context.Context, on Runner, task Task, src raster.Raster, shared bool) (raster.Raster, error) {
	opaque := src.Opaque()
	if !opaque {
		src = src.Visible(shared, task.Wrap)
	}
	dst := src.Blank(src.Size.Mul(2))
	task.Src, task.Dst = src.Frame(), dst.Frame()
	if src.Channels == 1 {
		task.Pixels = raster.Channel{Src: src, Dst: dst}
	}
	if err := on.Run(ctx, task); err != nil || opaque {
		return dst, err
	}
	task.Pixels = raster.Channel{Src: src, Dst: dst, Index: raster.Alpha}
	if err := on.Run(ctx, task); err != nil {
		return dst, err
	}
	dst.Settle(src, task.Wrap)
	return dst, nil
}
