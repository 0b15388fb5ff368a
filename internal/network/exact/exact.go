// Package exact defines the network's scalar arithmetic. Every back end must reproduce these functions bit for bit;
// docs/arithmetic.md explains why they can.
//
// Products are converted to float32 explicitly wherever a sum follows, because Go may otherwise fuse the two.
package exact

import "math"

const (
	// SumStep is the step of a sum of activations times weights.
	SumStep = 1.0 / (1 << 15)
	// ExpOffset is what Exp adds to an exponent to round it. Kernels hold their position biases with it added.
	ExpOffset = 192
	// MaxSum is 2^24 steps: below it, float32 holds every multiple of SumStep.
	MaxSum = 512
)

// PowerBelow returns the power of two at or below the size of x.
func PowerBelow(x float32) float32 { return math.Float32frombits(math.Float32bits(x) & 0x7f800000) }

// roundBits rounds x to the nearest number with the given count of fraction bits, ties to even. Below minNormal the
// step stays that of minNormal.
func roundBits(x float32, fraction int, minNormal float32) float32 {
	step := float64(max(PowerBelow(x), minNormal)) / float64(int(1)<<fraction)
	return float32(math.RoundToEven(float64(x)/step) * step)
}

// F16 rounds to half precision. No value in the network comes near its overflow.
func F16(x float32) float32 { return roundBits(x, 10, 0x1p-14) }

// Act is the activation function: x times a gate that rises from 0 at -2 to 1 at 2, in half precision.
func Act(x float32) float32 {
	h := F16(x)
	gate := min(max(F16(float32(h*0.25)+0.5), 0), 1)
	return F16(h * gate)
}

// Square is one term of the norm's sum, for a half-precision h: its square, rounded to a multiple of 2^-13 by passing
// through a sum with 1/8.
func Square(h float32) float32 { return F16(F16(h*h)+0.125) - 0.125 }

// NormScale turns the sum of a token's 32 squares into the factor that gives it a root mean square of 1/2.
func NormScale(squares float32) float32 { return Rsqrt(float32(squares*0.125) + 0x1p-7) }

// Exp approximates 2^(score+bias), where bias is a multiple of 1/8 within ±8. Adding 192 in half precision rounds the
// exponent to eighths; those then become the fraction bits, so the result is an E4M3 value from 2^-6 to 448.
func Exp(score, bias float32) float32 {
	raised := F16(F16(score) + (bias + ExpOffset))
	exponent := min(max(raised-ExpOffset, -6), 8.75)
	eighths := int32(8 * exponent)
	return math.Float32frombits(uint32(eighths+127*8) << 20)
}

// Rcp approximates 1/x to 1.1% for a positive x. Its operands are so short that every operation is exact.
func Rcp(x float32) float32 {
	a := math.Float32bits(x) & 0xffff0000
	y := math.Float32frombits((0x7ef40000 - a) & 0xfffc0000)
	refined := y * (2 - float32(math.Float32frombits(a)*y))
	return math.Float32frombits((math.Float32bits(refined) + 0x10000) & 0xfffe0000)
}

// Rsqrt approximates 1/sqrt(x) from 1.6% below to 0.7% above, for a positive x. The result fits half precision.
func Rsqrt(x float32) float32 {
	a := math.Float32bits(x) & 0xfffe0000
	y := math.Float32frombits((0x5f3b0000 - a>>1) & 0xfff80000)
	refined := y * (1.5 - float32(0.5*math.Float32frombits(a)*y*y))
	return math.Float32frombits(math.Float32bits(refined) & 0xfffe0000)
}
