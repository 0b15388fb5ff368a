package exact

import "math"

// The powers of two that turn an E4M3 number into an activation or a weight.
const (
	ActivationScale = 4
	WeightScale     = 2
)

// Decode returns the E4M3 number with the given code. The two codes that mean NaN give ±480.
func Decode(code byte) float32 {
	magnitude := uint32(code & 0x7f)
	v := float32(magnitude) * 0x1p-9
	if magnitude >= 8 {
		v = math.Float32frombits((magnitude + 120*8) << 20)
	}
	if code&0x80 != 0 {
		return -v
	}
	return v
}

// Encode returns the code of v, which must be an E4M3 number. Zero has the one code 0.
func Encode(v float32) byte {
	magnitude := max(v, -v)
	code := byte(math.Float32bits(magnitude)>>20 - 120*8)
	if magnitude < 0x1p-6 {
		code = byte(magnitude * 0x1p9)
	}
	if v < 0 {
		code |= 0x80
	}
	return code
}

// QWeight rounds to the nearest weight: E4M3 times 2, whose smallest step is 2^-8.
func QWeight(x float32) float32 { return roundBits(x, 3, 0x1p-5) }

// F16Bits returns the encoding of v, which must be zero or a normal half-precision number.
func F16Bits(v float32) uint16 {
	if v == 0 {
		return 0
	}
	bits := math.Float32bits(v)
	return uint16(bits>>16&0x8000 | (bits&0x7fffffff>>13 - 112<<10))
}
