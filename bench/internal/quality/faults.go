package quality

import (
	"context"
	"fmt"
	"image"

	"twofold/bench/internal/protocol"
)

// Faults measures what viewers notice and mean scores hide. All are better when smaller.
type Faults struct {
	Method string `json:"method"`
	Input  string `json:"input"`
	// Grid is the most that the mean error at one position in the window grid departs from that at all, as a share.
	Grid float64 `json:"grid,omitempty"`
	// Flicker is the rms change of the luma error from one frame of a slow pan to the next, in levels.
	Flicker float64 `json:"flicker"`
	// Shimmer is the mean change of luma from one frame of a near-still video to the next, in levels.
	Shimmer float64 `json:"shimmer,omitempty"`
	// Tint is the most that two channels of a pixel differ when the input is grey, in levels.
	Tint int `json:"tint"`
	// GradientRMS and GradientMax are the error on smooth gradients, in levels. Rounding alone gives 0.29 and 0.5.
	GradientRMS float64 `json:"gradient_rms,omitempty"`
	GradientMax float64 `json:"gradient_max,omitempty"`
	// Note is as in Mean.
	Note string `json:"note,omitempty"`
}

// faultSide is how much of the middle of a picture is searched for flicker, shimmer and tints, in output pixels.
const faultSide = 384

// trial is one method on one kind of input.
type trial struct {
	input  protocol.Input
	method Method
}

// FindFaults runs a method on the middles of some pictures, and on gradients of its own.
func FindFaults(ctx context.Context, pictures []Picture, input protocol.Input, m Method) (Faults, error) {
	t := trial{input, m}
	faults := Faults{Method: m.Name, Input: input.Name}
	cells := make([]float64, m.Grid*m.Grid)
	for _, picture := range pictures {
		whole, err := picture.Load(2 * gridSide(m.Grid))
		if err != nil {
			return faults, err
		}
		if err := t.addFaults(ctx, &faults, cells, whole); err != nil {
			return faults, fmt.Errorf("%s: %s: %w", picture.path, m.Name, err)
		}
	}
	faults.Grid = unevenness(cells)
	faults.Flicker /= float64(len(pictures))
	faults.Shimmer /= float64(len(pictures))
	var err error
	faults.GradientRMS, faults.GradientMax, err = t.gradients(ctx)
	return faults, err
}

// addFaults adds those of one picture to the sums of all.
func (t trial) addFaults(ctx context.Context, faults *Faults, cells []float64, whole *image.NRGBA) error {
	if err := t.addGridErrors(ctx, cells, middle(whole, 2*gridSide(t.method.Grid))); err != nil {
		return err
	}
	part := middle(whole, faultSide)
	flicker, err := t.flicker(ctx, part)
	if err != nil {
		return err
	}
	shimmer, err := t.shimmer(ctx, part)
	if err != nil {
		return err
	}
	tint, err := t.tint(ctx, part)
	if err != nil {
		return err
	}
	faults.Flicker += flicker
	faults.Shimmer += shimmer
	faults.Tint = max(faults.Tint, tint)
	return nil
}

// tint returns the most that two channels of a pixel differ after a picture is made grey and upscaled.
func (t trial) tint(ctx context.Context, picture *image.NRGBA) (int, error) {
	got, _, err := t.upscaled(ctx, protocol.Grey(picture))
	if err != nil {
		return 0, err
	}
	most := 0
	for pix := got.Pix; len(pix) >= 4; pix = pix[4:] {
		r, g, b := int(pix[0]), int(pix[1]), int(pix[2])
		most = max(most, max(r, g, b)-min(r, g, b))
	}
	return most, nil
}

// middle returns the middle of a picture, at most side pixels each way.
func middle(p *image.NRGBA, side int) *image.NRGBA {
	size := image.Pt(min(side, p.Rect.Dx()), min(side, p.Rect.Dy()))
	corner := p.Rect.Size().Sub(size).Div(2)
	return protocol.Crop(p, image.Rectangle{Max: size}.Add(corner))
}

// upscaled reduces a picture and doubles it again.
func (t trial) upscaled(ctx context.Context, picture *image.NRGBA) (got, truth *image.NRGBA, err error) {
	low, truth, err := t.input.Make(ctx, picture)
	if err != nil {
		return nil, nil, err
	}
	got, err = t.method.Upscale(ctx, low, t.input.Hint)
	return got, truth, err
}
