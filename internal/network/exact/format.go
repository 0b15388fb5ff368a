package exact

import "math"

// Format holds the constants in which the model formats differ. Their arithmetic is otherwise the same.
type Format struct {
	Version int
	// MaxActivation bounds every activation in absolute value.
	MaxActivation float32
	// MinNormal is the activation below which the step stays the same. That step is an eighth of it.
	MinNormal float32
	// ShareSteps is how many steps of a softmax's shares make the power of two at or below their sum.
	ShareSteps float32
}

var (
	// Format1 uses all of E4M3's precision.
	Format1 = Format{Version: 1, MaxActivation: 4, MinNormal: 0x1p-4, ShareSteps: 1 << 13}
	// Format2 keeps to the E4M3 values that are also 8-bit integers, so that every kind of unit gives the same sums.
	Format2 = Format{Version: 2, MaxActivation: MaxSteps * 0x1p-5, MinNormal: 0x1p-2, ShareSteps: 1 << 7}
)

// MaxSteps is the largest E4M3 number that fits a signed byte.
const MaxSteps = 120

// Step returns the number of which every activation is a multiple.
func (f Format) Step() float32 { return f.MinNormal / 8 }

// Clamp limits x to the range of activations.
func (f Format) Clamp(x float32) float32 { return min(max(x, -f.MaxActivation), f.MaxActivation) }

// Q8 rounds to an activation: first to half precision, and then to the four significant bits of E4M3.
func (f Format) Q8(x float32) float32 { return roundBits(F16(f.Clamp(x)), 3, f.MinNormal) }

// Feature rounds an input of the gather. Small differences of colour need the fine steps in either format.
func Feature(x float32) float32 { return Format1.Q8(x) }

// Residual adds the result a of Act to the activation x. Passing through a+2 rounds a to a multiple of 2^-10, so that
// the result can start an exact sum.
func (f Format) Residual(x, a float32) float32 { return f.Clamp(F16(x + (F16(a+2) - 2))) }

// Share rounds a result e of Exp to the step that its row's sum z gives. In format 1 that keeps the row's sum of shares
// times values below 2^24 steps, and in format 2 it makes each share an unsigned byte.
func (f Format) Share(e, z float32) float32 {
	step := float64(PowerBelow(z) / f.ShareSteps)
	return float32(math.RoundToEven(float64(e)/step) * step)
}

// Store returns the byte that holds an activation in a token: the E4M3 code of a quarter of it in format 1, and its
// signed number of steps in format 2.
func (f Format) Store(activation float32) byte {
	if f.Version == 1 {
		return Encode(activation / activationScale)
	}
	return byte(int8(activation / f.Step()))
}

// Load is the reverse of Store.
func (f Format) Load(stored byte) float32 {
	if f.Version == 1 {
		return Decode(stored) * activationScale
	}
	return float32(int8(stored)) * f.Step()
}
