package kernels

import (
	"image"
	"math"
	"math/rand/v2"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/vulkan/vk"
)

// Checks returns the probes whose results show whether the variant's arithmetic is exact on a device, before any
// rounding can hide an error.
func (v Variant) Checks(a vk.Adapter, format exact.Format) []Probe {
	if format == exact.Format1 {
		return []Probe{v.sums(a, format), v.means(a)}
	}
	return []Probe{v.sums(a, format)}
}

// The product of probes/sums.comp is that of a convolution over one window.
const (
	sumsTokens = 64
	sumsTerms  = 9 * channels
	// Most terms are a few steps, of either sign. Every 19th is as large as can be, which makes 15 of them.
	largeEvery = 19
)

// sums returns a product whose terms cancel and reach the bound.
func (v Variant) sums(a vk.Adapter, format exact.Format) Probe {
	matrix := hardMatrix(format)
	b := &blob{variant: v}
	if v.Body == Lanes {
		b.tiles(&b.offsets.Conv, &b.offsets.ConvBias, channels, v.holdsBytes(), view{matrix, inLanes, inLanes})
	} else {
		b.panels(&b.offsets.Conv, &b.offsets.ConvBias, channels, matrix)
	}

	p := Probe{Weights: b.bytes}
	var want blob
	for _, activations := range hardActivations(format) {
		for _, activation := range activations {
			p.Arena = append(p.Arena, format.Store(activation))
		}
		for row := range channels {
			sum := matrix.Bias[row]
			for k, weight := range matrix.Row(row) {
				sum += weight * activations[k]
			}
			want.float(sum)
		}
	}
	p.Want = want.bytes
	p.ArenaBytes = len(p.Arena) + len(p.Want)
	p.Shader = v.shader(sumsSource, a, format)
	p.Shader.Constants.Offsets = b.offsets
	p.Stage.Inputs[0] = Grid{Width: 9, Height: sumsTokens}
	p.Stage.Result = Grid{Offset: uint32(len(p.Arena))}
	p.Groups = image.Pt(1, 1)
	return p
}

func alternating(n int) float32 { return float32(1 - 2*(n&1)) }

func fewSteps(random *rand.PCG, most int) float32 {
	return float32(int(random.Uint64()>>33)%(2*most+1) - most)
}

// hardActivations returns tokens whose large terms carry a sum to the bound, or there and back again.
func hardActivations(format exact.Format) (tokens [sumsTokens][sumsTerms]float32) {
	random := rand.NewPCG(1, 2)
	for i := range tokens {
		for k := range sumsTerms {
			tokens[i][k] = format.Step() * fewSteps(random, 15)
			if k%largeEvery == largeEvery-1 {
				// The signs are all alike, alternate, change half way, or come in threes.
				patterns := []int{0, k, 2 * k / sumsTerms, k / 3}
				tokens[i][k] = format.MaxActivation * alternating(i+patterns[i/2%4])
			}
		}
	}
	return tokens
}

// hardMatrix returns weights that an inexact unit gets wrong. Three rows in four have large weights that meet the large
// activations. In the fourth, the bias is what stands far above the lowest bit.
func hardMatrix(format exact.Format) *model.Matrix {
	m := &model.Matrix{Rows: channels, Cols: sumsTerms}
	m.W = make([]float32, channels*sumsTerms)
	m.Bias = make([]float32, channels)
	random := rand.NewPCG(3, 4)
	for r := range channels {
		step, large := float32(exact.FineStep), model.MaxWeight-float32(r/4)/2
		bias, hugeBias := float32(29), float32(500)
		if format == exact.Format2 {
			step = 0x1p-4 / float32(int(1)<<(r/4%7))
			large = exact.MaxSteps * step
			hugeBias = 127
		}
		row := m.Row(r)
		for k := range row {
			row[k] = step * fewSteps(random, 15)
			if k%largeEvery == largeEvery-1 && r%4 != 3 {
				row[k] = alternating(r) * large
			}
		}
		if r%4 == 3 {
			bias = hugeBias
		}
		m.Bias[r] = alternating(r/2+r/4) * (bias + step*format.Step())
	}
	return m
}

// means returns the products of probes/means.comp.
func (v Variant) means(a vk.Adapter) Probe {
	var given, want blob
	for _, tie := range meanTies(64) {
		for _, value := range []float32{tie.sum, -tie.sum, tie.z, 0} {
			given.float(value)
		}
		mean := exact.Format1.Q8(float32(tie.sum * tie.factor))
		want.float(mean)
		want.float(-mean)
	}
	return Probe{
		Dispatch:   Dispatch{Shader: v.shader(meansSource, a, exact.Format1), Groups: image.Pt(1, 1)},
		Weights:    given.bytes,
		ArenaBytes: len(want.bytes),
		Want:       want.bytes,
	}
}

// meanTie is a head's sum of share steps times values, its row's z, and the factor that makes a mean of the two.
type meanTie struct{ sum, z, factor float32 }

// meanTies returns products that give one activation if they are rounded to a float first, and another if they go
// straight to half precision. Each lies just beside a tie between two halves, one of which is a tie between
// activations.
func meanTies(count int) (ties []meanTie) {
	format := exact.Format1
	for i := 0; len(ties) < count; i++ {
		z := 64 + float32(i)*0.375
		factor := exact.Rcp(z) * exact.PowerBelow(z) / format.ShareSteps
		const halfStep = 0x1p-9 // of half precision, from 2 to 4
		target := 2.125 + 0.25*float32(i%7) + alternating(i/7)*halfStep/2
		sum := float32(math.Round(float64(target/factor/format.Step()))) * format.Step()

		product := float64(sum) * float64(factor)
		fused := float32(math.RoundToEven(product/halfStep) * halfStep)
		if format.Q8(fused) != format.Q8(float32(product)) {
			ties = append(ties, meanTie{sum, z, factor})
		}
	}
	return ties
}
