package quality

import (
	"context"
	"fmt"
	"image"
	"math"

	"twofold/bench/internal/protocol"
)

// ramp gives the unrounded level of a channel at a place in a unit square.
type ramp func(x, y, channel float64) float64

// ramps run from so gentle that 8 bits show steps, to steep.
var ramps = []ramp{
	func(x, _, _ float64) float64 { return 20 + 12*x },
	func(x, y, channel float64) float64 { return 60 + 50*channel + 25*x + 45*y },
	func(x, y, channel float64) float64 { return 250 - (120+100*channel)*math.Hypot(x-0.5, y-0.5) },
	func(_, y, _ float64) float64 { return 255 * y },
}

// visit passes each colour sample in a part of a square picture, and the level that the ramp has there.
func (r ramp) visit(p *image.NRGBA, part image.Rectangle, use func(sample *byte, level float64)) {
	centre := func(i int) float64 { return (float64(i) + 0.5) / float64(p.Rect.Dx()) }
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			for channel := range 3 {
				use(&p.Pix[p.PixOffset(x, y)+channel], r(centre(x), centre(y), float64(channel)))
			}
		}
	}
}

// gradients returns the error against the unrounded gradient, where any band or pattern shows.
func (t trial) gradients(ctx context.Context) (rms, most float64, err error) {
	const side, margin = 128, 8
	var squares, count float64
	for _, r := range ramps {
		low := protocol.Crop(image.White, image.Rect(0, 0, side, side))
		r.visit(low, low.Rect, func(sample *byte, level float64) { *sample = protocol.Level(level) })
		got, err := t.method.Upscale(ctx, low, t.input.Hint)
		if err != nil {
			return 0, 0, fmt.Errorf("%s: %w", t.method.Name, err)
		}
		r.visit(got, got.Rect.Inset(margin), func(sample *byte, level float64) {
			e := math.Abs(float64(*sample) - level)
			squares += e * e
			count++
			most = max(most, e)
		})
	}
	return math.Sqrt(squares / count), most, nil
}
