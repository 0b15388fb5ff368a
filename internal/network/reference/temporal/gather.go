package temporal

import (
	"math"
	"slices"
)

// A feature is a whole number of 128ths.
const (
	featureOne  = 128
	maxFeature  = 4 * featureOne
	colourShift = 6 // White becomes the largest feature.
	memoryShift = 5
)

// Gather returns the model.TemporalFeatures of an input pixel, and stores what the past expects of its sample.
func (f *Frame) Gather(x, y int) []float32 {
	g := gathering{Frame: f, x: x, y: y}
	for c := range colours {
		g.own[c] = f.samples.get(x, y, c)
		g.spans[c] = f.samples.plane(c).spanOf(x-1, y-1, 3)
		guess := f.past.plane(c).filtered(2*x-1, 2*y-1, pointTaps(f.Offset[0]), pointTaps(f.Offset[1]))
		g.guess[c] = clampColour(c, guess)
	}
	f.expected.store(x, y, g.guess, 0)

	var features []float32
	for _, feature := range slices.Concat(g.ofSamples(), g.ofPast(), g.ofSurprise(), g.ofMovement()) {
		features = append(features, toE4M3(feature))
	}
	return features
}

// gathering is what the features of one input pixel share.
type gathering struct {
	*Frame
	x, y       int
	own, guess colour
	spans      [colours]span // of the 3x3 samples
}

// ofSamples returns 15 features.
func (g *gathering) ofSamples() (features []int) {
	for i := range 9 {
		if i != 4 {
			features = append(features, shrink(g.samples.get(g.x+i%3-1, g.y+i/3-1, luma)-g.own[luma], colourShift))
		}
	}
	return append(features,
		brightness(g.own[luma]),
		shrink(g.own[orange], colourShift+1),
		shrink(g.own[green], colourShift+1),
		contrast(g.spans[luma].size()),
		contrast(g.spans[orange].size()+g.spans[green].size()),
		g.Offset[0],
		g.Offset[1],
	)
}

// ofPast returns 23 features: six kinds for each output pixel, but no step for the first.
func (g *gathering) ofPast() []int {
	old := g.past.plane(luma)
	var changes, peaks, steps, outside, doubts, memories []int
	for number := range 4 {
		x, y := outputPixel(g.x, g.y, number)
		value := old(x, y)
		around := old(x-1, y) + old(x+1, y) + old(x, y-1) + old(x, y+1)
		changes = append(changes, shrink(value-g.interpolated(luma, g.x, g.y, number), colourShift))
		peaks = append(peaks, shrink(4*value-around, colourShift+1))
		steps = append(steps, shrink(value-old(2*g.x, 2*g.y), colourShift))
		outside = append(outside, magnitude(g.spans[luma].beyond(value), 2*level))
		doubts = append(doubts, 2*logarithm(g.past.plane(doubt)(x, y), noHistory/4))
		memories = append(memories, shrink(g.past.plane(memory)(x, y), memoryShift))
	}
	return slices.Concat(changes, peaks, steps[1:], outside, doubts, memories)
}

// ofSurprise returns 9 features, which tell a change in the scene from detail that the samples hit only now and then.
func (g *gathering) ofSurprise() []int {
	var surprise colour
	for c := range surprise {
		surprise[c] = g.own[c] - g.guess[c]
	}
	old := g.past.plane(luma).spanOf(2*g.x-1, 2*g.y-1, 4)
	return []int{
		shrink(surprise[luma], colourShift),
		shrink(surprise[orange], colourShift),
		shrink(surprise[green], colourShift),
		contrast(surprise[luma]),
		contrast(abs(surprise[orange]) + abs(surprise[green])),
		brightness(g.guess[luma]),
		contrast(old.size()),
		magnitude(old.beyond(g.own[luma]), 2*level),
		magnitude(g.spans[orange].beyond(g.guess[orange])+g.spans[green].beyond(g.guess[green]), 2*level),
	}
}

// ofMovement returns 9 features. They compare the followed surface with the pixel's own, and with the one that was
// there a frame ago.
func (g *gathering) ofMovement() []int {
	if g.past.plane(doubt)(2*g.x, 2*g.y) == noHistory {
		return []int{featureOne, 0, 0, 0, 0, 0, 0, 0, 0}
	}
	own := g.surfaces.at(g.x, g.y)
	now := g.past.followed.at(g.x, g.y)
	from := now.previous(g.x, g.y)
	last := g.history.followed.at(from.X, from.Y)
	// The warp blurs most halfway between pixels.
	between := func(motion int) int {
		t := motion & (pixel - 1)
		return t * (pixel - t) >> 7
	}
	apart := func(other surface) int { return abs(now.x-other.x) + abs(now.y-other.y) }
	// Motion and depth have no upper limit, so these stop at what training has seen.
	return []int{
		0,
		between(now.x),
		between(now.y),
		min(magnitude(apart(surface{}), pixel/32), 192) >> 1,
		min(magnitude(apart(own), pixel/8), 192),
		min(magnitude(apart(last), pixel/4), 192),
		min(magnitude(own.depth-now.depth, 64), 128) >> 1,
		min(magnitude(max(0, now.depth-last.depth), 128), 128),
		min(magnitude(max(0, last.depth-now.depth), 128), 128),
	}
}

func floatBits(value int) uint32 { return math.Float32bits(float32(value)) }

// logarithm returns 32 log2(value / unit), in straight pieces: the difference of two floats' bits.
func logarithm(value, unit int) int { return int(int32(floatBits(value)-floatBits(unit)) >> 18) }

// magnitude is 0 at 0, and logarithmic above the knee.
func magnitude(value, knee int) int { return logarithm(abs(value)+knee, knee) }

// contrast is the magnitude of a difference of colours. It is 0 at a usual one, since features are finest near 0.
func contrast(value int) int { return logarithm(abs(value)+2*level, 16*level) }

func brightness(value int) int { return 2 * logarithm(value+16*level, 128*level) }

// toE4M3 keeps four significant bits, with halves away from zero.
func toE4M3(feature int) float32 {
	bits := floatBits(clamp(feature, -maxFeature, maxFeature))
	return math.Float32frombits((bits+0x80000)&0xfff00000) / featureOne
}
