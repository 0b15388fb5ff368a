package memory

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"sync"

	"twofold/internal/pixels/frame"
	"twofold/rr"
)

// Upscaler is an [rr.Upscaler] that also takes pictures. It is safe for concurrent use.
type Upscaler struct {
	*rr.Upscaler
	maxPixels   int64
	canAllocate func(bytes int) bool
	spare       sync.Pool // of *copies
}

// copies is the memory for one call's copies of its pictures.
type copies struct{ input, output []byte }

// New opens an Upscaler. Go ends the process when the system refuses it memory, so canAllocate is asked before any
// large allocation.
func New(ctx context.Context, options rr.Options, canAllocate func(bytes int) bool) (*Upscaler, error) {
	upscaler, err := rr.New(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Upscaler{
		Upscaler:    upscaler,
		maxPixels:   cmp.Or(options.MaxPixels, rr.DefaultMaxPixels),
		canAllocate: canAllocate,
		spare:       sync.Pool{New: func() any { return new(copies) }},
	}, nil
}

// UpscalePicture writes src at twice the size into dst. They may share memory.
func (u *Upscaler) UpscalePicture(ctx context.Context, dst, src Picture) error {
	if dst.format != src.format || dst.depth != src.depth || dst.size != src.size.Mul(2) {
		wanted := src
		wanted.size = src.size.Mul(2)
		return fmt.Errorf("%w: the output is %s, and must be %s", rr.ErrInvalid, dst, wanted)
	}
	if err := frame.CheckArea(dst.size, u.maxPixels); err != nil {
		return err
	}
	spare := u.spare.Get().(*copies)
	defer u.spare.Put(spare)

	var err error
	input, inPlace := src.asFrame(src.rrFormat)
	if !inPlace || src.mayOverlap(dst) {
		if input, err = u.frameIn(&spare.input, src.rrFormat, src.size); err != nil {
			return err
		}
		src.copyTo(input)
	}
	if src.format.alpha && !imageOf(input).Opaque() {
		return u.upscaleWithAlpha(ctx, dst, input)
	}

	output, inPlace := dst.asFrame(src.rrFormat)
	if inPlace {
		return u.UpscaleFrame(ctx, output, input)
	}
	if output, err = u.frameIn(&spare.output, src.rrFormat, dst.size); err != nil {
		return err
	}
	if err := u.UpscaleFrame(ctx, output, input); err != nil {
		return err
	}
	dst.copyFrom(output)
	return nil
}

// upscaleWithAlpha goes through images, since frames have no alpha.
func (u *Upscaler) upscaleWithAlpha(ctx context.Context, dst Picture, input rr.Frame) error {
	// The result takes four times the input's memory, and the work on the way to it as much again.
	if err := u.checkRoom(8 * frame.PackedBytes(input.Format, input.Size)); err != nil {
		return err
	}
	result, err := u.Upscale(ctx, imageOf(input))
	if err != nil {
		return err
	}
	output := rr.Frame{Format: input.Format, Size: dst.size}
	switch result := result.(type) {
	case *image.NRGBA:
		output.Planes[0] = rr.Plane{Pix: result.Pix, Stride: result.Stride}
	case *image.NRGBA64:
		output.Planes[0] = rr.Plane{Pix: result.Pix, Stride: result.Stride}
	}
	dst.copyFrom(output)
	return nil
}

type imageWithAlpha interface {
	image.Image
	Opaque() bool
}

// imageOf returns an RGBA frame as an image that shares its memory.
func imageOf(f rr.Frame) imageWithAlpha {
	if f.Format.Depth == 8 {
		return &image.NRGBA{Pix: f.Planes[0].Pix, Stride: f.Planes[0].Stride, Rect: f.Bounds()}
	}
	return &image.NRGBA64{Pix: f.Planes[0].Pix, Stride: f.Planes[0].Stride, Rect: f.Bounds()}
}

// frameIn returns a frame in a buffer, which it first replaces if that is too small.
func (u *Upscaler) frameIn(buffer *[]byte, format rr.Format, size image.Point) (rr.Frame, error) {
	if bytes := frame.PackedBytes(format, size); bytes > len(*buffer) {
		if err := u.checkRoom(bytes); err != nil {
			return rr.Frame{}, err
		}
		*buffer = make([]byte, bytes)
	}
	return frame.Packed(format, size, *buffer), nil
}

func (u *Upscaler) checkRoom(bytes int) error {
	// Go takes address space in aligned pieces of 64 MiB, so it may ask for up to two more than it needs.
	const slack = 2 * 64 << 20
	if !u.canAllocate(bytes + slack) {
		return fmt.Errorf("%w: the host has no %d bytes for a copy of the picture", rr.ErrOutOfMemory, bytes)
	}
	return nil
}
