package memory

import (
	"context"
	"fmt"
	"image"

	"twofold/internal/pixels/frame"
	"twofold/rr"
)

// Upscaler is an [rr.Upscaler] that also takes pictures. It is safe for concurrent use.
type Upscaler struct {
	*rr.Upscaler
	adapter *adapter
}

// New opens an Upscaler. Go ends the process when the system refuses it memory, so canAllocate is asked before any
// large allocation.
func New(ctx context.Context, options rr.Options, canAllocate func(bytes int) bool) (*Upscaler, error) {
	upscaler, err := rr.New(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Upscaler{upscaler, newAdapter(options, canAllocate)}, nil
}

// UpscalePicture writes src at twice the size into dst. They may share memory.
func (u *Upscaler) UpscalePicture(ctx context.Context, dst, src Picture) error {
	return u.adapter.read(dst, src, func(input rr.Frame) error {
		if src.format.alpha && !imageOf(input).Opaque() {
			return u.upscaleWithAlpha(ctx, dst, input)
		}
		return u.adapter.write(dst, input.Format, func(output rr.Frame) error {
			return u.UpscaleFrame(ctx, output, input)
		})
	})
}

// upscaleWithAlpha goes through images, since frames have no alpha.
func (u *Upscaler) upscaleWithAlpha(ctx context.Context, dst Picture, input rr.Frame) error {
	// The result takes four times the input's memory, and the work on the way to it as much again.
	if err := u.adapter.checkRoom(8 * frame.PackedBytes(input.Format, input.Size)); err != nil {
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

// Sequence is an [rr.Sequence] that also takes pictures.
type Sequence struct {
	*rr.Sequence
	adapter *adapter
}

// NewSequence is [New] for a temporal model.
func NewSequence(ctx context.Context, options rr.Options, canAllocate func(bytes int) bool) (*Sequence, error) {
	sequence, err := rr.NewSequence(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Sequence{sequence, newAdapter(options, canAllocate)}, nil
}

// UpscalePicture writes the next frame into dst. It takes the colour from src, and all else from rendered.
func (s *Sequence) UpscalePicture(ctx context.Context, dst, src Picture, rendered rr.Rendered) error {
	if src.format.alpha || src.format.IsYCbCr() {
		return fmt.Errorf("%w: the colour is %s, and a temporal model takes neither alpha nor YUV", rr.ErrInvalid, src)
	}
	return s.adapter.read(dst, src, func(input rr.Frame) error {
		rendered.Colour = input
		return s.adapter.write(dst, input.Format, func(output rr.Frame) error {
			return s.Upscale(ctx, output, rendered)
		})
	})
}
