package rr

import (
	"context"
	"image"

	"twofold/internal/pixels/frame"
)

// Layout says how samples are spread over planes.
type Layout = frame.Layout

// The layouts. Deep YCbCr samples take two bytes, the low one first, as in Y4M.
const (
	// RGBA is one plane, laid out like [image.NRGBA] or [image.NRGBA64]. The fourth sample is ignored in an input and
	// opaque in an output.
	RGBA     = frame.RGBA
	YCbCr444 = frame.YCbCr444 // three planes of equal size
	YCbCr422 = frame.YCbCr422 // chroma planes of half the width, rounded up
	YCbCr420 = frame.YCbCr420 // chroma planes of half the width and height, rounded up
)

// Matrix names the luma weights of a YCbCr frame.
type Matrix = frame.Matrix

// The matrices. BT2020 is the non-constant-luminance form.
const (
	BT709  = frame.BT709
	BT601  = frame.BT601
	BT2020 = frame.BT2020
)

// Siting says where a subsampled chroma sample lies among the luma samples that it covers.
type Siting = frame.Siting

// The sitings.
const (
	SitingLeft    = frame.Left    // on the left column, between the rows: MPEG-2, H.264
	SitingCenter  = frame.Center  // between the columns and between the rows: JPEG
	SitingTopLeft = frame.TopLeft // on the top left sample: BT.2020
)

// Format is everything about a frame but its size and its memory. For RGBA, only Depth is set.
//
//	struct {
//		Layout    Layout
//		Depth     int // bits a sample: 8 or 16 for RGBA, 8 to 16 for YCbCr
//		Matrix    Matrix
//		FullRange bool
//		Siting    Siting
//	}
type Format = frame.Format

// Plane is rows of samples, Stride bytes apart, starting at Pix[0].
//
//	struct {
//		Pix    []byte
//		Stride int
//	}
type Plane = frame.Plane

// Frame is a picture in the caller's memory. It is a small value that points at its pixels.
//
//	struct {
//		Format Format
//		Size   image.Point
//		Planes [3]Plane
//	}
type Frame = frame.Frame

// NewFrame allocates a frame whose rows have no padding. If the format or the size is invalid, the frame has no
// memory, and using it gives [ErrInvalid].
func NewFrame(format Format, size image.Point) Frame {
	f := Frame{Format: format, Size: size}
	if frame.CheckShape(format, size) != nil {
		return f
	}
	for p := range format.Planes() {
		samples := format.PlaneRect(p, f.Bounds()).Size()
		stride := samples.X * format.PixelBytes()
		f.Planes[p] = Plane{Pix: make([]byte, stride*samples.Y), Stride: stride}
	}
	return f
}

// UpscaleFrame writes src at twice the size into dst, which has the same format and shares no memory with it. After
// an error, dst holds anything. Concurrent calls overlap on the device, and a size that was run lately allocates
// nothing.
func (u *Upscaler) UpscaleFrame(ctx context.Context, dst, src Frame) error {
	if err := frame.CheckArea(dst.Size, u.maxPixels); err != nil {
		return err
	}
	return u.run(ctx, dst, src, nil)
}

// run passes one frame through the network.
func (u *Upscaler) run(ctx context.Context, dst, src Frame, converter frame.Converter) error {
	task := u.task
	task.Src = src
	task.Dst = dst
	task.Pixels = converter
	return u.engines.Run(ctx, task)
}
