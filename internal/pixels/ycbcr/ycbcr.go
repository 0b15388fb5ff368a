// Package ycbcr defines the plan's Unpack and Pack stages, which take planar YCbCr to the network's RGB and back. All
// arithmetic is in 32-bit integers, so the shaders give the same bytes.
//
// Three quarters of all YCbCr codes lie outside the RGB cube, and real video uses some of them. So Unpack writes two
// grids: the colour clamped to the cube, and the remainder, which is the input less what that colour converts back to.
// Pack adds the remainder again. The network sees true RGB, and every flat colour keeps its code at every depth.
package ycbcr

import (
	"encoding/binary"

	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

// Run computes the rows [first, end) of an Unpack or Pack stage's output, and the chroma rows that start on them.
// Calls for separate ranges may run at once. It allocates nothing.
func Run(s *plan.Stage, arena []byte, first, end int) {
	if s.Kind == plan.Unpack {
		c, src := NewConversion(s.In.Format), s.In.Frame(arena)
		rgb, rest := s.Out.Frame(arena), remainders(s.Out, arena)
		for y := first; y < end; y++ {
			c.unpackRow(rgb.Row(0, y), rest.Row(0, y), &src, y)
		}
		return
	}
	c, dst := NewConversion(s.Out.Format), s.Out.Frame(arena)
	rgb, rest := s.In.Frame(arena), remainders(s.Skip, arena)
	for y := first; y < end; y++ {
		c.packLuma(&dst, &rgb, &rest, y)
		if c.Down == Full || y%2 == 0 {
			c.packChroma(&dst, &rgb, &rest, y)
		}
	}
}

// remainders returns the second half of what Unpack writes. A pixel is four little-endian signed 16-bit numbers: the
// remainders of Y, Cb and Cr, and zero.
func remainders(r plan.Region, arena []byte) frame.Frame {
	return frame.Packed(frame.RGBA16, r.Size, r.Of(arena)[r.Bytes/2:])
}

// pixelBytes is the size of a pixel of RGB, and of its remainders.
const pixelBytes = 8

func colourAt(row []byte, x int) (r, g, b int32) {
	v := binary.BigEndian.Uint64(row[pixelBytes*x:])
	return int32(v >> 48), int32(uint16(v >> 32)), int32(uint16(v >> 16))
}

// load returns a plane's sample, widened to 16 bits. Bits above the depth saturate.
func (c *Conversion) load(row []byte, x int) int32 {
	if c.Depth == 8 {
		return int32(row[x]) << 8
	}
	return min(int32(binary.LittleEndian.Uint16(row[2*x:])), 1<<c.Depth-1) << (16 - c.Depth)
}

// store rounds a 16-bit value with four more fraction bits to a plane's sample.
func (c *Conversion) store(row []byte, x int, v int32) {
	if c.Depth == 8 {
		row[x] = byte(min(max((v+1<<11)>>12, 0), 0xff))
		return
	}
	drop := 20 - c.Depth
	binary.LittleEndian.PutUint16(row[2*x:], uint16(min(max((v+1<<(drop-1))>>drop, 0), 1<<c.Depth-1)))
}
