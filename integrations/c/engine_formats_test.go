package c

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"sort"
)

// This file says what the engine library must make of each format, in plain arithmetic that shares nothing with its
// shaders.

// vkFormat is how the pixels of a VkFormat lie in memory.
type vkFormat struct {
	number int
	bits   int // of a colour
	shifts [3]int
	opaque uint64 // the bits of an alpha of 1
	floats bool
}

var (
	rgba8     = vkFormat{number: 37, bits: 8, shifts: [3]int{0, 8, 16}, opaque: 0xff << 24}
	bgra8     = vkFormat{number: 44, bits: 8, shifts: [3]int{16, 8, 0}, opaque: 0xff << 24}
	bgra8SRGB = vkFormat{number: 50, bits: 8, shifts: [3]int{16, 8, 0}, opaque: 0xff << 24}
	a2r10     = vkFormat{number: 58, bits: 10, shifts: [3]int{20, 10, 0}, opaque: 3 << 30}
	a2b10     = vkFormat{number: 64, bits: 10, shifts: [3]int{0, 10, 20}, opaque: 3 << 30}
	rgba16    = vkFormat{number: 91, bits: 16, shifts: [3]int{0, 16, 32}, opaque: 0xffff << 48}
	rgba16F   = vkFormat{number: 97, bits: 16, shifts: [3]int{0, 16, 32}, opaque: halfOne << 48, floats: true}
)

const (
	halfOne     = 0x3c00
	largestHalf = 0x7bff
)

func (f vkFormat) pixelBytes() int { return 4 * (1 + f.bits/16) }

func (f vkFormat) white() float64 { return float64(int(1)<<f.bits - 1) }

func (f vkFormat) load(pixel []byte) (rgb [3]int) {
	word := binary.LittleEndian.Uint64(append(pixel[:f.pixelBytes():f.pixelBytes()], 0, 0, 0, 0))
	for c, shift := range f.shifts {
		rgb[c] = int(word>>shift) & int(f.white())
	}
	return rgb
}

func (f vkFormat) store(pixel []byte, rgb [3]int) {
	word := f.opaque
	for c, shift := range f.shifts {
		word |= uint64(rgb[c]) << shift
	}
	copy(pixel, binary.LittleEndian.AppendUint64(nil, word)[:f.pixelBytes()])
}

// randomSamples returns any bits for integers. Halves are mostly from 0 to 1, and now and then anything, NaN included.
func (f vkFormat) randomSamples(random *rand.Rand) (rgb [3]int) {
	for c := range rgb {
		rgb[c] = random.IntN(1 << f.bits)
		if f.floats && random.IntN(8) > 0 {
			rgb[c] = nearestHalf(random.Float64() * random.Float64())
		}
	}
	return rgb
}

// halfValue returns a half's value, taking what is negative or no number for 0, and infinity for the largest.
func halfValue(bits int) float64 {
	if bits > largestHalf+1 {
		return 0
	}
	bits = min(bits, largestHalf)
	if exponent := bits >> 10; exponent > 0 {
		return math.Ldexp(float64(1024+bits%1024), exponent-25)
	}
	return math.Ldexp(float64(bits), -24)
}

// nearestHalf rounds a tie upwards.
func nearestHalf(v float64) int {
	return sort.Search(largestHalf, func(bits int) bool { return v < (halfValue(bits)+halfValue(bits+1))/2 })
}

// coding turns an image's samples into the network's levels, and back.
type coding struct {
	white    float64 // the largest level
	exposure float32 // 0 unless the light is linear
}

const (
	toe            = float32(1.0 / 8)
	bend           = 5 // octaves, after which the curve is a quarter as steep
	levelsAnOctave = 8192
)

func (c coding) level(f vkFormat, sample int) int {
	switch {
	case c.exposure != 0:
		lifted := min(float32(float32(halfValue(sample))*c.exposure), 65504) + toe
		octaves := float64(math.Float32bits(lifted)-math.Float32bits(toe)) / (1 << 23)
		return int(min(math.Round(min(octaves, bend+(octaves-bend)/4)*levelsAnOctave), c.white))
	case f.floats:
		return int(math.Round(min(halfValue(sample), 1) * c.white))
	default:
		return int(math.Round(float64(sample) / f.white() * c.white))
	}
}

func (c coding) sample(f vkFormat, level int) int {
	switch {
	case c.exposure != 0:
		octaves := float64(level) / levelsAnOctave
		octaves = max(octaves, bend+(octaves-bend)*4)
		exposed := math.Float32frombits(math.Float32bits(toe)+uint32(octaves*(1<<23))) - toe
		return nearestHalf(float64(float32(exposed * (1 / c.exposure))))
	case f.floats:
		return nearestHalf(float64(level) / c.white)
	default:
		return int(math.Round(float64(level) / c.white * f.white()))
	}
}

// depthMeaning is a twofold_vk_depth.
type depthMeaning int

const (
	usual depthMeaning = iota
	reversed
	distance
)

var wild = []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), 0, 1e30, -1e30}

func randomMotion(random *rand.Rand) float32 {
	if random.IntN(32) == 0 {
		return wild[random.IntN(len(wild))]
	}
	return 3*random.Float32() - 1.5
}

// random returns a value that an image of this meaning can hold, and now and then one at an end of its range.
func (m depthMeaning) random(random *rand.Rand) float32 {
	switch {
	case random.IntN(16) > 0:
		return random.Float32()
	case m == distance:
		return wild[random.IntN(len(wild))]
	default:
		return float32(random.IntN(2))
	}
}

func (m depthMeaning) distance(depth float32) float32 {
	nearness := depth
	if m == usual {
		nearness = 1 - depth
	}
	if m == distance || nearness == 0 {
		return nearness
	}
	// This reciprocal is right at the powers of two, and straight between them.
	fraction, exponent := math.Frexp(float64(nearness))
	return float32(math.Ldexp(3-2*fraction, -exponent))
}
