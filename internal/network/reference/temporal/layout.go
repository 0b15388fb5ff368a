package temporal

import (
	"encoding/binary"
	"image"
)

// The resources are grids one after the other, each row by row and little-endian. With n input pixels:
//
//	prepared          n samples, n surfaces
//	history and past  4n pairs of orange and green, 4n pairs of doubt and memory, 4n lumas, n surfaces
//	gathered          n tokens, n samples that the past expects
//
// A value of history has 16 bits. A sample is four such: luma, orange, green, and the debug view's verdict or 0.
// A surface is two words:
//
//	          31              22 21                0
//	first    | depth, low bits  |     motion x     |
//	second   | depth, high bits |     motion y     |

// grid is cells of some bytes each. A position outside it means the nearest edge.
type grid struct {
	bytes     []byte
	size      image.Point
	cellBytes int
	mirror    mirror
}

// mirror says along which of x and y a grid is seen reversed.
type mirror [2]bool

func (g *grid) cell(x, y int) []byte {
	if g.mirror[0] {
		x = g.size.X - 1 - x
	}
	if g.mirror[1] {
		y = g.size.Y - 1 - y
	}
	index := clamp(y, 0, g.size.Y-1)*g.size.X + clamp(x, 0, g.size.X-1)
	return g.bytes[index*g.cellBytes:]
}

// get and set take one of a cell's 16-bit values.
func (g *grid) get(x, y, i int) int {
	return int(int16(binary.LittleEndian.Uint16(g.cell(x, y)[2*i:])))
}

func (g *grid) set(x, y, i, value int) {
	binary.LittleEndian.PutUint16(g.cell(x, y)[2*i:], uint16(value))
}

// cutter deals out a resource's grids in order.
type cutter struct {
	rest   []byte
	mirror mirror
}

func (c *cutter) next(size image.Point, cellBytes int) grid {
	g := grid{c.rest, size, cellBytes, c.mirror}
	c.rest = c.rest[size.X*size.Y*cellBytes:]
	return g
}

// samples is a grid of samples.
type samples struct{ grid }

const verdictOfSample = colours

func (s *samples) plane(c int) plane { return func(x, y int) int { return s.get(x, y, c) } }

func (s *samples) store(x, y int, c colour, verdict int) {
	for i, value := range [...]int{c[luma], c[orange], c[green], verdict} {
		s.set(x, y, i, value)
	}
}

// surface is what a pixel shows: a logarithm of its distance, with 4096 to an octave, and its motion.
type surface struct{ depth, x, y int }

func (s surface) mirrored(m mirror) surface {
	if m[0] {
		s.x = -s.x
	}
	if m[1] {
		s.y = -s.y
	}
	return s
}

// previous returns the input pixel at which the surface at (x, y) was in the last frame.
func (s surface) previous(x, y int) image.Point { return image.Pt(x+shrink(s.x, 9), y+shrink(s.y, 9)) }

// surfaces is a grid of surfaces. Seen in a mirror, their motion is reversed too.
type surfaces struct{ grid }

func (g *surfaces) at(x, y int) surface {
	first := binary.LittleEndian.Uint32(g.cell(x, y))
	second := binary.LittleEndian.Uint32(g.cell(x, y)[4:])
	motion := func(word uint32) int { return int(int32(word<<10) >> 10) }
	return surface{int(second>>22<<10 | first>>22), motion(first), motion(second)}.mirrored(g.mirror)
}

func (g *surfaces) store(x, y int, s surface) {
	const motionBits = 1<<22 - 1
	s = s.mirrored(g.mirror)
	binary.LittleEndian.PutUint32(g.cell(x, y), uint32(s.depth)<<22|uint32(s.x)&motionBits)
	binary.LittleEndian.PutUint32(g.cell(x, y)[4:], uint32(s.depth)>>10<<22|uint32(s.y)&motionBits)
}

// history has five planes of the output's size, and the surface that each input pixel followed.
type history struct {
	chroma, state, lumas grid
	followed             surfaces
}

func historyIn(bytes []byte, input image.Point, m mirror) history {
	c := cutter{bytes, m}
	output := input.Mul(2)
	return history{c.next(output, 4), c.next(output, 4), c.next(output, 2), surfaces{c.next(input, 8)}}
}

// place returns the grid that holds a plane, and which of a cell's values it is.
func (h *history) place(p int) (*grid, int) {
	switch p {
	case luma:
		return &h.lumas, 0
	case orange, green:
		return &h.chroma, p - orange
	default:
		return &h.state, p - doubt
	}
}

func (h *history) plane(p int) plane {
	g, i := h.place(p)
	return func(x, y int) int { return g.get(x, y, i) }
}

func (h *history) store(x, y int, values [planes]int) {
	for p, value := range values {
		g, i := h.place(p)
		g.set(x, y, i, value)
	}
}
