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
var lumaWeights = [...][2]int64{frame.BT709: {2126, 722}, frame.BT601: {2990, 1140}, frame.BT2020: {2627, 593}}

// NewConversion works out the numbers for a YCbCr format.
func NewConversion(f frame.Format) Conversion {
	const one, white = 10000, 0xffff
	c := Conversion{Depth: int32(f.Depth)}
	c.Black = 16 << 8
	c.Across, c.Down = samplings(f)
	luma, chroma := int64(219<<8), int64(224<<8) // the distances between the nominal ends
	if f.FullRange {
		luma = (1<<f.Depth - 1) << (16 - f.Depth)
		c.Black, chroma = 0, luma
	}
	r, b := lumaWeights[f.Matrix][0], lumaWeights[f.Matrix][1]
	g := one - r - b
	rounded := func(num, den int64) int32 { return int32((num + den/2) / den) }

	toRGB := func(num, den int64) int32 { return rounded(num*white<<toRGBBits, den*chroma) }
	c.Gain = rounded(white<<toRGBBits, luma)
	c.CrToR, c.CbToB = toRGB(2*(one-r), one), toRGB(2*(one-b), one)
	c.CrToG, c.CbToG = -toRGB(2*(one-r)*r, one*g), -toRGB(2*(one-b)*b, one*g)

	fromRGB := func(span, num, den int64) int32 { return rounded(span*num<<fromRGBBits, den*white) }
	c.RToY, c.BToY = fromRGB(luma, r, one), fromRGB(luma, b, one)
	c.GToY = fromRGB(luma, 1, 1) - c.RToY - c.BToY
	c.BToCb, c.RToCb = fromRGB(chroma, 1, 2), -fromRGB(chroma, r, 2*(one-b))
	c.RToCr, c.BToCr = c.BToCb, -fromRGB(chroma, b, 2*(one-r))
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
	r, b = r-g, b-g
	return (c.RToCb*r + c.BToCb*b + half) >> fromRGBBits, (c.RToCr*r + c.BToCr*b + half) >> fromRGBBits
}
