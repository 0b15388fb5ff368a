package frame

import (
	"errors"
	"fmt"
	"image"
)

// The reasons for which a picture is refused.
var (
	ErrInvalid  = errors.New("invalid picture")
	ErrTooLarge = errors.New("picture too large")
)

// MaxSide bounds a frame's width and height, so that no size in bytes can overflow.
const MaxSide = 1 << 24

func (f Format) known() bool {
	if f.Layout == RGBA {
		return f == RGBA8 || f == RGBA16
	}
	return f.Layout <= YCbCr420 && f.Depth >= 8 && f.Depth <= 16 && f.Matrix <= BT2020 && f.Siting <= TopLeft
}

// CheckShape returns an ErrInvalid unless a frame can have the given format and size.
func CheckShape(f Format, size image.Point) error {
	if !f.known() {
		return fmt.Errorf("%w: unknown format %+v", ErrInvalid, f)
	}
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > MaxSide {
		return fmt.Errorf("%w: %dx%d pixels; a side must have 1 to %d", ErrInvalid, size.X, size.Y, MaxSide)
	}
	return nil
}

// CheckArea returns an ErrTooLarge if a picture has more than limit pixels, and an ErrInvalid if it has none.
func CheckArea(size image.Point, limit int64) error {
	if min(size.X, size.Y) < 1 {
		return fmt.Errorf("%w: %dx%d pixels is empty", ErrInvalid, size.X, size.Y)
	}
	if int64(size.X) > limit/int64(size.Y) {
		return fmt.Errorf("%w: %dx%d is more than the limit of %d pixels", ErrTooLarge, size.X, size.Y, limit)
	}
	return CheckShape(RGBA8, size)
}

// CheckMemory returns an ErrInvalid unless the planes of a frame, whose shape is valid, can hold its samples. The role,
// such as "input", names the frame in the error.
func CheckMemory(role string, f Frame) error {
	for p := range f.Format.Planes() {
		plane := f.Planes[p]
		size := f.Format.PlaneRect(p, f.Bounds()).Size()
		if !Holds(plane, size.X*f.Format.PixelBytes(), size.Y) {
			return fmt.Errorf("%w: plane %d of the %s, %d bytes with a stride of %d, cannot hold %dx%d samples",
				ErrInvalid, p, role, len(plane.Pix), plane.Stride, size.X, size.Y)
		}
	}
	return nil
}

// Holds reports whether a plane has room for rows of the given length in bytes.
func Holds(p Plane, length, rows int) bool {
	if p.Stride < length || len(p.Pix) < length {
		return false
	}
	// The last row needs no padding. Dividing, and not multiplying, keeps a huge stride from overflowing.
	return (len(p.Pix)-length)/p.Stride >= rows-1
}
