package exact

import "math"

// The powers of two that turn an E4M3 number into an activation or a weight of format 1.
const (
	activationScale = 4
	WeightScale     = 2
)

// An E4M3 code has an exponent bias of 7, and a float32 one of 127. Codes below 8 are subnormal: multiples of 2^-9.
//
//	code      s e e e e f f f
//	float32   s e e e e e e e e f f f and 20 zeros
const exponentDifference = (127 - 7) << 3

// Decode returns the E4M3 number with the given code. The two codes that mean NaN give ±480.
func Decode(code byte) float32 {
	magnitude := uint32(code & 0x7f)
	v := float32(magnitude) * 0x1p-9
	if magnitude >= 8 {
		v = math.Float32frombits((magnitude + exponentDifference) << 20)
	}
	if code&0x80 != 0 {
		return -v
	}
	return v
}

// Encode returns the code of v, which must be an E4M3 number. Zero has the one code 0.
func Encode(v float32) byte {
	magnitude := max(v, -v)
	code := byte(math.Float32bits(magnitude)>>20 - exponentDifference)
	if magnitude < 0x1p-6 {
		code = byte(magnitude * 0x1p9)
	}
	if v < 0 {
		code |= 0x80
	}
	return code
}

// FineStep is the step of the weights of format 1, which the gather and the skips keep in format 2.
const FineStep = 0x1p-8

// QWeight rounds to the nearest weight of a row with the given step: a whole number of steps that E4M3 can hold.
func QWeight(x, step float32) float32 { return roundBits(x, 3, 8*step) }

// RowStep returns the step of a row of weights in format 2: the smallest power of two, from 2^-10 on, with which the
// row fits signed bytes.
func RowStep(row []float32) float32 {
	step := float32(0x1p-10)
	for _, w := range row {
		for max(w, -w) > MaxSteps*step && step < 1 { // the bound ends the loop for a weight that is not allowed
			step *= 2
		}
	}
	return step
}

// F16Bits returns the encoding of v, which must be zero or a normal half-precision number.
func F16Bits(v float32) uint16 {
	if v == 0 {
		return 0
	}
	bits := math.Float32bits(v)
	sign := bits >> 16 & 0x8000
	magnitude := bits&0x7fffffff>>13 - (127-15)<<10
	return uint16(sign | magnitude)
}
