package temporal

import (
	"encoding/binary"
	"math"

	"twofold/internal/network/model"
)

// The sums of one output pixel. The four gains are for the samples of this input pixel, the next, and the two below.
const (
	reject = iota
	forget
	correction
	note
	gains
	pixelSums = gains + 4
)

const (
	maxGain         = 3 * one // With this the products below fit 32 bits.
	maxMemory       = 4 * one
	memoryKept      = one * 7 / 8
	correctionScale = 2 // A sum of 4 corrects by the whole range from black to white.
)

// Blend makes an input pixel's new history, as the head's sums say.
func (f *Frame) Blend(x, y int, sums [model.TemporalSums]float32) {
	for number := range 4 {
		var own [pixelSums]int
		for i := range own {
			own[i] = int(math.Floor(float64(min(max(sums[number*pixelSums+i], -8), 8)) * one))
		}
		column, row := outputPixel(x, y, number)
		f.history.store(column, row, f.blend(x, y, number, own))
	}
	f.history.followed.store(x, y, f.past.followed.at(x, y))
}

// Show makes an input pixel's output pixels from its new history.
func (f *Frame) Show(x, y int) {
	for number := range 4 {
		column, row := outputPixel(x, y, number)
		var c colour
		for p := range c {
			c[p] = f.history.plane(p)(column, row)
		}
		rgb := toRGB(c)
		if f.Debug {
			rgb = tinted(c, f.verdictAt(x, y))
		}
		f.storePixel(column, row, rgb)
	}
}

// blend returns the new history of one output pixel:
//
//	base   = mix(interpolated, past, keep)
//	update = correction + the sum over 2x2 samples of gain * (sample - mix(interpolated, expected, keep))
//	rate   = 1 - (1 - doubt) * keep * hold
//	colour = base + (rate - leastDoubt) * update
//	doubt  = rate - rate^2 / 4
func (f *Frame) blend(x, y, number int, sums [pixelSums]int) (next [planes]int) {
	past := func(p int) int { return f.past.plane(p)(outputPixel(x, y, number)) }
	keep := allBut(sums[reject])
	if past(doubt) == noHistory {
		keep = 0
	}
	rate := noHistory - times(times(noHistory-past(doubt), keep), allBut(sums[forget]))

	for c := range colours {
		fresh := f.interpolated(c, x, y, number)
		total := 0
		for k, gain := range sums[gains:] {
			guess := fresh + times(f.expected.get(x+k%2, y+k/2, c)-fresh, keep)
			total += clamp(gain, -maxGain, maxGain) * (f.samples.get(x+k%2, y+k/2, c) - guess)
		}
		update := shrink(total, 12)
		if c == luma {
			// A correction stays within the range of the samples, so that a flat colour stays exactly that.
			limit := f.samples.plane(luma).spanOf(x-1, y-1, 4).size()
			update += clamp(correctionScale*sums[correction], -limit, limit)
		}
		base := fresh + times(past(c)-fresh, keep)
		next[c] = clampColour(c, base+times(update, (rate-leastDoubt)>>2))
	}
	next[doubt] = max(rate-shrink(rate*rate, 16), leastDoubt)
	next[memory] = clamp(times(times(past(memory), keep), memoryKept)+sums[note]>>1, -maxMemory, maxMemory)
	return next
}

// allBut returns 1 - sum^2, with the sum held between 0 and 1. The square makes small losses precise.
func allBut(sum int) int {
	part := clamp(sum, 0, one)
	return one - times(part, part)
}

func toRGB(c colour) [3]int {
	return [3]int{c[luma] + c[orange] - c[green], c[luma] + c[green], c[luma] - c[orange] - c[green]}
}

// storePixel writes an opaque output pixel on the other side of the mirror.
func (f *Frame) storePixel(x, y int, rgb [3]int) {
	x, y = f.across(x, y, f.output.Size)
	bytes := f.output.Row(0, y)[x*f.output.Format.PixelBytes():]
	for i, value := range [4]int{rgb[0], rgb[1], rgb[2], white} {
		value = clamp(value, 0, white)
		if f.output.Format.Depth == 16 {
			binary.BigEndian.PutUint16(bytes[2*i:], uint16(value<<1|value>>14))
		} else {
			bytes[i] = byte(shrink(value*255, 15))
		}
	}
}
