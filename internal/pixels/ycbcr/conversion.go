package ycbcr

import "twofold/internal/pixels/frame"

// Sampling says how chroma samples lie along one axis.
type Sampling int32

// The samplings, numbered as in the shaders.
const (
	Full    Sampling = iota // one for each luma sample
	Cosited                 // one on every even luma sample
	Centred                 // one between each pair
)

// shift turns a luma coordinate into a chroma coordinate.
func (s Sampling) shift() int { return min(int(s), 1) }

// Fraction bits of the coefficients: as many as 32-bit sums allow.
const (
	toRGBBits   = 13
	fromRGBBits = 15
)

// neutral is the chroma of grey. Samples of every depth are widened to 16 bits by a shift.
const neutral = 1 << 15

// Conversion holds the numbers that the stages need for one format.
type Conversion struct {
	Depth        int32
	Across, Down Sampling
	Coefficients
}

// Coefficients holds the numbers of a matrix and a range.
type Coefficients struct {
	Black int32
	// To RGB: the gain of luma, and what each chroma adds to a primary.
	Gain, CrToR, CbToG, CrToG, CbToB int32
	// From RGB. Chroma is made from the differences to green, so that grey has none.
	RToY, GToY, BToY, RToCb, BToCb, RToCr, BToCr int32
}

// lumaWeights holds the shares of red and blue in ten-thousandths, from the ITU-R recommendations.
var lumaWeights = [...]struct{ red, blue int64 }{
	frame.BT709:  {2126, 722},
	frame.BT601:  {2990, 1140},
	frame.BT2020: {2627, 593},
}

// NewConversion works out the numbers for a YCbCr format.
func NewConversion(f frame.Format) Conversion {
	across, down := samplings(f)
	return Conversion{Depth: int32(f.Depth), Across: across, Down: down, Coefficients: coefficients(f)}
}

// coefficients puts these into fixed point, where r, g and b are the luma weights:
//
//	Y  = r R + g G + b B
//	Cb = (B - Y) / (2 (1 - b))
//	Cr = (R - Y) / (2 (1 - r))
func coefficients(f frame.Format) Coefficients {
	const one, white = 10000, 0xffff
	c := Coefficients{Black: 16 << 8}
	lumaSpan, chromaSpan := int64(219<<8), int64(224<<8) // the distances between the nominal ends
	if f.FullRange {
		c.Black = 0
		lumaSpan = (1<<f.Depth - 1) << (16 - f.Depth)
		chromaSpan = lumaSpan
	}
	r, b := lumaWeights[f.Matrix].red, lumaWeights[f.Matrix].blue
	g := one - r - b
	rounded := func(num, den int64) int32 { return int32((num + den/2) / den) }

	toRGB := func(span, num, den int64) int32 { return rounded(num*white<<toRGBBits, den*span) }
	c.Gain = toRGB(lumaSpan, 1, 1)
	c.CrToR = toRGB(chromaSpan, 2*(one-r), one)
	c.CbToG = -toRGB(chromaSpan, 2*(one-b)*b, one*g)
	c.CrToG = -toRGB(chromaSpan, 2*(one-r)*r, one*g)
	c.CbToB = toRGB(chromaSpan, 2*(one-b), one)

	fromRGB := func(span, num, den int64) int32 { return rounded(span*num<<fromRGBBits, den*white) }
	c.RToY = fromRGB(lumaSpan, r, one)
	c.BToY = fromRGB(lumaSpan, b, one)
	c.GToY = fromRGB(lumaSpan, 1, 1) - c.RToY - c.BToY // Green takes what rounding leaves, so that grey is exact.
	c.RToCb = -fromRGB(chromaSpan, r, 2*(one-b))
	c.BToCb = fromRGB(chromaSpan, 1, 2)
	c.RToCr = fromRGB(chromaSpan, 1, 2)
	c.BToCr = -fromRGB(chromaSpan, b, 2*(one-r))
	return c
}

func samplings(f frame.Format) (across, down Sampling) {
	across, down = Cosited, Centred
	switch f.Siting {
	case frame.Center:
		across = Centred
	case frame.TopLeft:
		down = Cosited
	}
	switch f.Layout {
	case frame.YCbCr444:
		return Full, Full
	case frame.YCbCr422:
		return across, Full
	}
	return across, down
}

// toRGB returns the nearest colour in the cube. Chroma is signed.
func (c *Conversion) toRGB(y, cb, cr int32) (r, g, b int32) {
	grey := c.Gain*(y-c.Black) + 1<<(toRGBBits-1)
	primary := func(tint int32) int32 { return min(max((grey+tint)>>toRGBBits, 0), 0xffff) }
	return primary(c.CrToR * cr), primary(c.CbToG*cb + c.CrToG*cr), primary(c.CbToB * cb)
}

func (c *Conversion) luma(r, g, b int32) int32 {
	return c.Black + (c.RToY*r+c.GToY*g+c.BToY*b+1<<(fromRGBBits-1))>>fromRGBBits
}

func (c *Conversion) chroma(r, g, b int32) (cb, cr int32) {
	const half = 1 << (fromRGBBits - 1)
	r -= g
	b -= g
	cb = (c.RToCb*r + c.BToCb*b + half) >> fromRGBBits
	cr = (c.RToCr*r + c.BToCr*b + half) >> fromRGBBits
	return cb, cr
}
