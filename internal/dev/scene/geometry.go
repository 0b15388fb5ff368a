package scene

import "math"

// mul is a product that is rounded before it is used. Go may otherwise fuse it with a following addition on some
// processors, which would change the picture. Every product that feeds a sum in this package goes through it.
func mul(a, b float64) float64 { return float64(a * b) }

// sine returns sin(2*pi*turns) to 0.002 by Bhaskara's formula; math.Sin differs between processors.
func sine(turns float64) float64 {
	turns = float64(turns)
	half := mul(2, turns-math.Floor(turns))
	sign := 1.0
	if half >= 1 {
		half, sign = half-1, -1
	}
	p := mul(half, 1-half)
	return sign * 16 * p / (5 - mul(4, p))
}

func cosine(turns float64) float64 { return sine(float64(turns) + 0.25) }

// vec is a point or a direction in metres: x to the right, y down, z along the street.
type vec struct{ x, y, z float64 }

func (a vec) add(b vec) vec       { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) sub(b vec) vec       { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) scale(s float64) vec { return vec{mul(a.x, s), mul(a.y, s), mul(a.z, s)} }
func (a vec) dot(b vec) float64   { return mul(a.x, b.x) + mul(a.y, b.y) + mul(a.z, b.z) }
func (a vec) unit() vec           { return a.scale(1 / math.Sqrt(a.dot(a))) }

func (a vec) cross(b vec) vec {
	return vec{mul(a.y, b.z) - mul(a.z, b.y), mul(a.z, b.x) - mul(a.x, b.z), mul(a.x, b.y) - mul(a.y, b.x)}
}

// hash mixes two integers into 32 well-spread bits: the scene's only source of randomness.
func hash(a, b int) uint32 {
	h := uint32(a)*0x9e3779b1 ^ uint32(b)*0x85ebca6b
	h = (h ^ h>>15) * 0x2c1b3c6d
	h = (h ^ h>>12) * 0x297a2d39
	return h ^ h>>15
}

// pick returns a number from 0 to n-1 that depends only on a and b.
func pick(a, b, n int) int { return int(hash(a, b)>>8) % n }

// noise is smooth value noise from 0 to 255 with features of about cell texels, for x, y >= 0.
func noise(x, y, cell int) int {
	weight := func(i int) int {
		f := i % cell * 256 / cell
		return f * f * (768 - 2*f) >> 16
	}
	i, j, wx, wy := x/cell, y/cell, weight(x), weight(y)
	along := func(j int) int { return pick(i, j, 256)*(256-wx) + pick(i+1, j, 256)*wx }
	return (along(j)*(256-wy) + along(j+1)*wy) >> 16
}
