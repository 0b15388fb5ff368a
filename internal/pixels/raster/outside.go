package raster

import (
	"fmt"
	"image"

	"twofold/internal/pixels/frame"
)

// panicToError turns a panic into a frame.ErrInvalid. Only an image's own methods know its layout, and they panic if
// it is nil or its memory is missing.
func panicToError(img image.Image, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: reading the %T: %v", frame.ErrInvalid, img, cause)
	}
}

// SizeOf returns the size of a caller's image, which may be nil.
func SizeOf(img image.Image) (_ image.Point, err error) {
	defer panicToError(img, &err)
	return img.Bounds().Size(), nil
}

// Checked is Of for a caller's image, which may be nil, malformed or larger than limit pixels.
func Checked(img image.Image, limit int64) (r Raster, shared bool, err error) {
	defer panicToError(img, &err)
	if err := frame.CheckArea(img.Bounds().Size(), limit); err != nil {
		return r, false, err
	}
	r, shared, err = Of(img)
	if err != nil {
		return r, false, fmt.Errorf("%w: %w", frame.ErrInvalid, err)
	}
	return r, shared, nil
}
