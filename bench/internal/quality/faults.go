package quality

import (
	"context"
	"fmt"
	"image"
	"math"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/table"
)

// Faults measures what viewers notice and mean scores hide. All are better when smaller.
type Faults struct {
	Method string `json:"method"`
	// Grid is the most that the mean error at one position in the window grid departs from that at all, as a share.
	Grid float64 `json:"grid,omitempty"`
	// Flicker is the rms change of the luma error from one frame of a slow pan to the next, in levels.
	Flicker float64 `json:"flicker"`
	// Tint is the most that two channels of a pixel differ when the input is grey, in levels.
	Tint int `json:"tint"`
	// GradientRMS and GradientMax are the error on smooth gradients, in levels. Rounding alone gives 0.29 and 0.5.
	GradientRMS float64 `json:"gradient_rms"`
	GradientMax float64 `json:"gradient_max"`
}

// FaultProbe says how faults are looked for.
type FaultProbe struct {
	Input protocol.Input
}

// Measure runs one method on the middles of some pictures, and on gradients of its own.
func (p FaultProbe) Measure(ctx context.Context, pictures []Picture, m Method) (Faults, error) {
	faults := Faults{Method: m.Name}
	cells := make([]float64, m.Grid*m.Grid)
	for _, picture := range pictures {
		whole, err := picture.Load(2 * gridSide(m.Grid))
		if err != nil {
			return faults, err
		}
		if err := p.addPicture(ctx, &faults, cells, whole, m); err != nil {
			return faults, fmt.Errorf("%s: %s: %w", picture.path, m.Name, err)
		}
	}
	faults.Grid, faults.Flicker = unevenness(cells), faults.Flicker/float64(len(pictures))
	var err error
	faults.GradientRMS, faults.GradientMax, err = p.gradients(ctx, m)
	return faults, err
}

func (p FaultProbe) addPicture(ctx context.Context, faults *Faults, cells []float64, whole *image.NRGBA, m Method) error {
	if err := p.addGridErrors(ctx, cells, middle(whole, 2*gridSide(m.Grid)), m); err != nil {
		return err
	}
	part := middle(whole, 384)
	flicker, err := p.flicker(ctx, part, m)
	if err != nil {
		return err
	}
	grey, _, err := p.upscaled(ctx, protocol.Grey(part), m)
	if err != nil {
		return err
	}
	faults.Flicker += flicker
	for pix := grey.Pix; len(pix) >= 4; pix = pix[4:] {
		faults.Tint = max(faults.Tint, int(max(pix[0], pix[1], pix[2])-min(pix[0], pix[1], pix[2])))
	}
	return nil
}

// middle returns the middle of a picture, at most side pixels each way.
func middle(p *image.NRGBA, side int) *image.NRGBA {
	size := image.Pt(min(side, p.Rect.Dx()), min(side, p.Rect.Dy()))
	return protocol.Crop(p, image.Rectangle{Max: size}.Add(p.Rect.Size().Sub(size).Div(2)))
}

// upscaled reduces a picture and doubles it again.
func (p FaultProbe) upscaled(ctx context.Context, picture *image.NRGBA, m Method) (got, truth *image.NRGBA, err error) {
	low, truth, err := p.Input.Make(ctx, picture)
	if err != nil {
		return nil, nil, err
	}
	got, err = m.Upscale(ctx, low, p.Input.Hint)
	return got, truth, err
}

// lumaError returns got - truth over the rectangle r of both.
func lumaError(got, truth *image.NRGBA, r image.Rectangle) []float32 {
	errs := protocol.Luma(got.SubImage(r).(*image.NRGBA))
	for i, want := range protocol.Luma(truth.SubImage(r).(*image.NRGBA)) {
		errs[i] -= want
	}
	return errs
}

// flicker pans by one output pixel a frame across, and one in two frames down, and follows the picture's content.
func (p FaultProbe) flicker(ctx context.Context, picture *image.NRGBA, m Method) (float64, error) {
	const frames, margin = 8, 16
	view := image.Rectangle{Max: picture.Rect.Size().Sub(image.Pt(frames, frames))}
	errs, err := inParallel(ctx, frames, func(ctx context.Context, i int) ([]float32, error) {
		offset := image.Pt(i, i/2)
		got, truth, err := p.upscaled(ctx, protocol.Crop(picture, view.Add(offset)), m)
		if err != nil {
			return nil, err
		}
		return lumaError(got, truth, view.Inset(margin).Sub(offset)), nil
	})
	if err != nil {
		return 0, err
	}
	var squares float64
	for i := 1; i < frames; i++ {
		for k, e := range errs[i] {
			squares += math.Pow(float64(e-errs[i-1][k]), 2)
		}
	}
	return math.Sqrt(squares / float64((frames-1)*len(errs[0]))), nil
}

// ramps give the unrounded level of a channel at a place in a unit square: from so gentle that 8 bits show steps, to steep.
var ramps = []func(x, y, channel float64) float64{
	func(x, _, _ float64) float64 { return 20 + 12*x },
	func(x, y, channel float64) float64 { return 60 + 50*channel + 25*x + 45*y },
	func(x, y, channel float64) float64 { return 250 - (120+100*channel)*math.Hypot(x-0.5, y-0.5) },
	func(_, y, _ float64) float64 { return 255 * y },
}

// gradients returns the error against the unrounded gradient, where any band or pattern shows.
func (p FaultProbe) gradients(ctx context.Context, m Method) (rms, most float64, err error) {
	const side = 128
	var squares, count float64
	for _, ramp := range ramps {
		level := func(i, side int) float64 {
			return ramp((float64(i/4%side)+0.5)/float64(side), (float64(i/4/side)+0.5)/float64(side), float64(i%4))
		}
		low := image.NewNRGBA(image.Rect(0, 0, side, side))
		for i := range low.Pix {
			if low.Pix[i] = 255; i%4 < 3 {
				low.Pix[i] = protocol.Level(level(i, side))
			}
		}
		got, err := m.Upscale(ctx, low, p.Input.Hint)
		if err != nil {
			return 0, 0, fmt.Errorf("%s: %w", m.Name, err)
		}
		inner := got.Rect.Inset(8)
		for i, sample := range got.Pix {
			if i%4 < 3 && image.Pt(i/4%(2*side), i/4/(2*side)).In(inner) {
				e := math.Abs(float64(sample) - level(i, 2*side))
				squares, count, most = squares+e*e, count+1, max(most, e)
			}
		}
	}
	return math.Sqrt(squares / count), most, nil
}

// FaultTable returns one row for each method.
func FaultTable(faults []Faults) string {
	t := table.Table{Title: "Faults, in 8-bit levels but for the grid", Header: []string{
		"Method", "Window grid", "Flicker on a pan", "Tint on grey", "Gradient error, rms", "Gradient error, most",
	}}
	for _, f := range faults {
		var grid string
		if f.Grid > 0 {
			grid = fmt.Sprintf("%.1f%%", 100*f.Grid)
		}
		t.Add(f.Method, grid, fmt.Sprintf("%.3f", f.Flicker), fmt.Sprint(f.Tint),
			fmt.Sprintf("%.3f", f.GradientRMS), fmt.Sprintf("%.2f", f.GradientMax))
	}
	return t.String()
}
