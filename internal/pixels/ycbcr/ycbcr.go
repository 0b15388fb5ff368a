// Package ycbcr defines the plan's Unpack and Pack stages, which take planar YCbCr to the network's RGB and back. All
// arithmetic is in 32-bit integers, so the shaders give the same bytes.
//
// Three quarters of all YCbCr codes lie outside the RGB cube, and real video uses some of them. So Unpack writes two
// grids: the colour clamped to the cube, and the remainder, which is the input less what that colour converts back to.
// Pack adds the remainder again. The network sees true RGB, and every flat colour keeps its code at every depth.
package ycbcr

import (
	"encoding/binary"

	"twofold/internal/pixels/frame"
)

// Unpack computes the rows [first, end) of rgb and of the remainders, which are both frame.RGBA16, from src.
func Unpack(rgb, remainders, src frame.Frame, first, end int) {
	c := NewConversion(src.Format)
	for y := first; y < end; y++ {
		c.unpackRow(rgb.Row(0, y), remainders.Row(0, y), &src, y)
	}
}

// Pack computes the rows [first, end) of dst, and the chroma rows that start on them, from the upscaled rgb and the
// input's remainders.
func Pack(dst, rgb, remainders frame.Frame, first, end int) {
	c := NewConversion(dst.Format)
	for y := first; y < end; y++ {
		c.packLuma(&dst, &rgb, &remainders, y)
		if c.Down == Full || y%2 == 0 {
			c.packChroma(&dst, &rgb, &remainders, y)
		}
	}
}

// pixelBytes is the size of a pixel of RGB, and of its remainders:
//
//	byte         0    2    4    6
//	RGB         | R  | G  | B  | ffff |   unsigned, big-endian
//	remainders  | Y  | Cb | Cr | 0    |   signed, little-endian
const pixelBytes = 8

func setColour(row []byte, x int, r, g, b int32) {
	binary.BigEndian.PutUint64(row[pixelBytes*x:], uint64(r)<<48|uint64(g)<<32|uint64(b)<<16|0xffff)
}

func setRemainders(row []byte, x int, y, cb, cr int32) {
	binary.LittleEndian.PutUint64(row[pixelBytes*x:], uint64(uint16(y))|uint64(uint16(cb))<<16|uint64(uint16(cr))<<32)
}

func remainderAt(row []byte, plane, x int) int32 {
	return int32(int16(binary.LittleEndian.Uint16(row[pixelBytes*x+2*plane:])))
}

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
