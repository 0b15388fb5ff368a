package quality

import (
	"context"
	"image"
	"math"

	"twofold/bench/internal/protocol"
)

// gridMargin is the least that lies round the part whose error is measured, in input pixels.
const gridMargin = 16

// gridSide is how many input pixels each way it takes to shift the measured part through every offset.
func gridSide(grid int) int { return max(64, grid) + 2*gridMargin + 2*grid }

// addGridErrors adds each input pixel's absolute luma error to the cell for its position in the grid. The picture
// is shifted through every offset, so every cell sees the same content and only the method can make them differ.
func (t trial) addGridErrors(ctx context.Context, cells []float64, picture *image.NRGBA) error {
	low, truth, err := t.input.Make(ctx, picture)
	if err != nil {
		return err
	}
	grid := t.method.Grid
	view := image.Rect(0, 0, gridSide(grid)-grid, gridSide(grid)-grid)
	measured := low.Rect.Inset(gridMargin + grid)
	want := protocol.Luma(truth.SubImage(doubled(measured)).(*image.NRGBA))
	shifts, err := inParallel(ctx, len(cells), func(ctx context.Context, i int) ([]float64, error) {
		offset := image.Pt(i%grid, i/grid)
		got, err := t.method.Upscale(ctx, protocol.Crop(low, view.Add(offset)), t.input.Hint)
		if err != nil {
			return nil, err
		}
		part := doubled(measured.Sub(offset))
		sums := make([]float64, len(cells))
		for k, luma := range protocol.Luma(got.SubImage(part).(*image.NRGBA)) {
			inputPixel := part.Min.Add(image.Pt(k%part.Dx(), k/part.Dx())).Div(2)
			cell := inputPixel.Y%grid*grid + inputPixel.X%grid
			sums[cell] += math.Abs(float64(luma - want[k]))
		}
		return sums, nil
	})
	for _, sums := range shifts {
		for i, sum := range sums {
			cells[i] += sum
		}
	}
	return err
}

func doubled(r image.Rectangle) image.Rectangle { return image.Rectangle{r.Min.Mul(2), r.Max.Mul(2)} }

// unevenness returns the most that a cell departs from the mean of all, as a share of that mean.
func unevenness(cells []float64) (most float64) {
	var mean float64
	for _, sum := range cells {
		mean += sum / float64(len(cells))
	}
	if mean == 0 {
		return 0
	}
	for _, sum := range cells {
		most = max(most, math.Abs(sum/mean-1))
	}
	return most
}
