package quality

import (
	"context"
	"image"
	"math"

	"twofold/bench/internal/protocol"
)

// clipLength is the number of frames in which flicker and shimmer are looked for.
const clipLength = 8

// flicker pans by one output pixel a frame across, and one in two frames down, and follows the picture's content.
func (t trial) flicker(ctx context.Context, picture *image.NRGBA) (float64, error) {
	const margin = 16
	view := image.Rectangle{Max: picture.Rect.Size().Sub(image.Pt(clipLength, clipLength))}
	errs, err := inParallel(ctx, clipLength, func(ctx context.Context, i int) ([]float32, error) {
		offset := image.Pt(i, i/2)
		got, truth, err := t.upscaled(ctx, protocol.Crop(picture, view.Add(offset)))
		if err != nil {
			return nil, err
		}
		return protocol.LumaError(got, truth, view.Inset(margin).Sub(offset)), nil
	})
	if err != nil {
		return 0, err
	}
	return protocol.RMSChange(errs), nil
}

// shimmer returns how much the output changes from frame to frame of a video of a still picture.
func (t trial) shimmer(ctx context.Context, picture *image.NRGBA) (float64, error) {
	low, _, err := t.input.Make(ctx, picture)
	if err != nil {
		return 0, err
	}
	clip, err := protocol.StillClip(ctx, low, clipLength)
	if err != nil {
		return 0, err
	}
	lumas, err := inParallel(ctx, clipLength, func(ctx context.Context, i int) ([]float32, error) {
		got, err := t.method.Upscale(ctx, clip[i], "compressed")
		if err != nil {
			return nil, err
		}
		return protocol.Luma(got), nil
	})
	if err != nil {
		return 0, err
	}
	var sum float64
	for i := 1; i < clipLength; i++ {
		for k, luma := range lumas[i] {
			sum += math.Abs(float64(luma - lumas[i-1][k]))
		}
	}
	return sum / float64((clipLength-1)*len(lumas[0])), nil
}
