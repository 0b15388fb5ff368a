package selfcheck

import (
	"math"
	"math/rand/v2"
	"slices"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
)

// stressSequence has every mirroring, both ends of the jitter's range, a tie in its rounding, and the debug view.
var stressSequence = []model.Parameters{
	{Jitter: [2]float32{0.25, -0.1}, Reset: true},
	{Jitter: [2]float32{-0.4, 0.5}},
	{Jitter: [2]float32{0.5 / 512, -0.5}},
	{Jitter: [2]float32{0.37, 0.02}},
	{Jitter: [2]float32{0.45, -0.3}, Debug: true},
}

// oddFloats are where a driver's conversions could differ: values that are not finite, subnormal, huge, or on a tie.
var oddFloats = []float32{
	float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)),
	0, 1e-42, -1e30, 4095.999, -1.5 / 512, 2.5 / 512,
}

// Animate makes a job that has its picture into a frame of the stress sequence, counted from 0.
func Animate(job *backend.Job, number int, history *backend.History) {
	random := rand.New(rand.NewPCG(9, uint64(number)))
	// draw returns values that lie up to one of the spreads above least, and now and then an odd one.
	draw := func(count int, least float32, spreads ...float32) []float32 {
		values := make([]float32, count)
		for i := range values {
			values[i] = least + float32(random.Float32()*spreads[i*len(spreads)/count])
			if random.IntN(32) == 0 {
				values[i] = oddFloats[random.IntN(len(oddFloats))]
			}
		}
		return values
	}
	pixels := job.Src.Size.X * job.Src.Size.Y
	job.Parameters = stressSequence[number]
	job.Motion = draw(2*pixels, -1, 0.2, 2, 4)
	job.Depth = draw(pixels, 1, 4, 0.02)
	job.History = history
}

// varyRoles turns the rows of each output pixel of a temporal head by one more place. A stress matrix has four kinds of
// row in turn, and each of an output pixel's sums should meet them all.
func varyRoles(head *model.Matrix) {
	const rows = model.TemporalSums / 4
	turn := func(values []float32, by int) { copy(values, slices.Concat(values[by:], values[:by])) }
	for pixel := range 4 {
		turn(head.W[pixel*rows*head.Cols:][:rows*head.Cols], pixel*head.Cols)
		turn(head.Bias[pixel*rows:][:rows], pixel)
	}
}
