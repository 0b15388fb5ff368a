package kernels

import (
	"math/rand/v2"

	"twofold/internal/network/exact"
)

// The size of the product in sums.comp.
const (
	sumsSide  = 16
	sumsTerms = 288
)

// Check is a dispatch of one workgroup, with zero push constants, and the bytes that must then start the arena.
type Check struct {
	Shader  Shader
	Weights []byte
	Want    []byte
}

// SumsCheck returns a product whose raw sums show whether the variant's multiply-adds are exact on a device.
func (v Variant) SumsCheck(c Caps) Check {
	starts, activations, weights := hardSums()
	b := &blob{Variant: v.owner("sums")}
	b.bias(starts, sumsSide)
	if b.tile > 0 {
		b.tiles(activations, sumsSide, sumsTerms, b.half)
		b.operand(weights, sumsSide, sumsTerms)
	} else {
		b.columns(activations, sumsSide, sumsTerms)
		b.columns(weights, sumsSide, sumsTerms)
	}
	want := &blob{}
	want.floats(func(i int) float32 {
		sum := starts(i % sumsSide)
		for k := range sumsTerms {
			sum += activations(i/sumsSide, k) * weights(i%sumsSide, k)
		}
		return sum
	}, sumsSide*sumsSide)
	return Check{Shader: v.shader("sums", c), Weights: b.bytes, Want: want.bytes}
}

// hardSums returns operands that an inexact unit gets wrong. Most terms are a few steps, of either sign. Among them
// stand large ones that carry a sum to the bound, or there and back again; in the last columns the start does that.
func hardSums() (starts list, activations, weights view) {
	const large = 19 // every 19th term: 15 of them, each up to 32
	random := rand.NewPCG(1, 2)
	small := func(step float32) (values [sumsSide][sumsTerms]float32) {
		for i := range sumsSide * sumsTerms {
			values[i/sumsTerms][i%sumsTerms] = step * float32(int(random.Uint64()%31)-15)
		}
		return values
	}
	a, w := small(0x1p-7), small(0x1p-8)
	sign := func(n int) float32 { return float32(1 - 2*(n&1)) }
	for i := range sumsSide {
		for k := large - 1; k < sumsTerms; k += large {
			// Rows differ in their signs: all alike, alternating, or changing half way.
			a[i][k] = exact.MaxActivation * sign(i+[]int{0, k, 2 * k / sumsTerms, k / 3}[i/2%4])
			if i < 12 {
				w[i][k] = sign(i) * (8 - float32(i/2)/2)
			}
		}
	}
	starts = func(column int) float32 {
		if column < 12 {
			return sign(column/2) * (29 + exact.SumStep)
		}
		return sign(column) * (500 + exact.SumStep)
	}
	return starts, func(o, k int) float32 { return a[o][k] }, func(o, k int) float32 { return w[o][k] }
}
