package rr

import (
	"context"
	"image"

	"twofold/internal/engine"
	"twofold/internal/frame"
)

// Layout says how samples are spread over planes.
type Layout uint8

// The layouts. Deep YCbCr samples take two bytes, the low one first, as in Y4M.
const (
	// RGBA is one plane, laid out like [image.NRGBA] or [image.NRGBA64]. The fourth sample is ignored in an input and
	// opaque in an output.
	RGBA     Layout = iota
	YCbCr444        // three planes of equal size
	YCbCr422        // chroma planes of half the width, rounded up
	YCbCr420        // chroma planes of half the width and height, rounded up
)

// Matrix names the luma weights of a YCbCr frame.
type Matrix uint8

// The matrices. BT2020 is the non-constant-luminance form.
const (
	BT709 Matrix = iota
	BT601
	BT2020
)

// Siting says where a subsampled chroma sample lies among the luma samples that it covers.
type Siting uint8

// The sitings.
const (
	SitingLeft    Siting = iota // on the left column, between the rows: MPEG-2, H.264
	SitingCenter                // between the columns and between the rows: JPEG
	SitingTopLeft               // on the top left sample: BT.2020
)

// Format is everything about a frame but its size and its memory. For RGBA, only Depth is set.
type Format struct {
	Layout    Layout
	Depth     int // bits a sample: 8 or 16 for RGBA, 8 to 16 for YCbCr
	Matrix    Matrix
	FullRange bool
	Siting    Siting
}

// Plane is rows of samples, Stride bytes apart, starting at Pix[0].
type Plane struct {
	Pix    []byte
	Stride int
}

// Frame is a picture in the caller's memory. It is a small value that points at its pixels.
type Frame struct {
	Format Format
	Size   image.Point
	Planes [3]Plane
}

// NewFrame allocates a frame whose rows have no padding. If the format or the size is invalid, the frame has no
// memory, and using it gives [ErrInvalid].
func NewFrame(format Format, size image.Point) Frame {
	f, inner := Frame{Format: format, Size: size}, format.inner()
	if engine.CheckShape(inner, size) != nil {
		return f
	}
	for p := range inner.Planes() {
		samples := inner.PlaneRect(p, image.Rectangle{Max: size}).Size()
		stride := samples.X * inner.PixelBytes()
		f.Planes[p] = Plane{make([]byte, stride*samples.Y), stride}
	}
	return f
}

func (f Format) inner() frame.Format {
	return frame.Format{
		Layout: frame.Layout(f.Layout), Depth: f.Depth,
		Matrix: frame.Matrix(f.Matrix), FullRange: f.FullRange, Siting: frame.Siting(f.Siting),
	}
}

func (f Frame) inner() frame.Frame {
	inner := frame.Frame{Format: f.Format.inner(), Size: f.Size}
	for p, plane := range f.Planes {
		inner.Planes[p] = frame.Plane(plane)
	}
	return inner
}

// UpscaleFrame writes src at twice the size into dst, which has the same format and shares no memory with it. After
// an error, dst holds anything. Concurrent calls overlap on the device, and a size that was run lately allocates nothing.
func (u *Upscaler) UpscaleFrame(ctx context.Context, dst, src Frame) error {
	if err := engine.CheckArea(dst.Size, u.maxPixels); err != nil {
		return err
	}
	task := u.task
	task.Src, task.Dst = src.inner(), dst.inner()
	return u.engines.Run(ctx, task)
}
