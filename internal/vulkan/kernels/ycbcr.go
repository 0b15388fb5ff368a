package kernels

import (
	"image"

	"twofold/internal/network/plan"
	"twofold/internal/pixels/ycbcr"
)

// planarSide returns the region of an Unpack or Pack stage that holds YCbCr.
func planarSide(s plan.Stage) plan.Region {
	if s.Kind == plan.Unpack {
		return s.In
	}
	return s.Out
}

// ycbcrConstants returns the specialisation constants of an Unpack or Pack stage, as ycbcr.glsl declares them.
func ycbcrConstants(s plan.Stage) (constants []uint32) {
	c := ycbcr.NewConversion(planarSide(s).Format)
	for _, value := range []int32{
		c.Depth, int32(c.Across), int32(c.Down), c.Black, c.Gain, c.CrToR, c.CbToG, c.CrToG, c.CbToB,
		c.RToY, c.GToY, c.BToY, c.RToCb, c.BToCb, c.RToCr, c.BToCr,
	} {
		constants = append(constants, uint32(value))
	}
	return constants
}

// ycbcrWork returns the invocations of an Unpack or Pack stage. Each has a pixel, or a word of chroma.
func ycbcrWork(s plan.Stage) image.Point {
	if s.Kind == plan.Unpack {
		return s.In.Size
	}
	chroma := s.Out.Format.PlaneRect(1, image.Rectangle{Max: s.Out.Size}).Size()
	return image.Pt((chroma.X*s.Out.Format.PixelBytes()+3)/4, chroma.Y)
}
