package scene

import "math"

// colour is 0xRRGGBB.
type colour uint32

func (c colour) channel(i int) int { return int(c >> (16 - 8*i) & 255) }

// mix moves c towards to by share/256.
func (c colour) mix(to colour, share int) colour {
	share = min(max(share, 0), 256)
	var mixed colour
	for i := range 3 {
		mixed = mixed<<8 | colour((c.channel(i)*(256-share)+to.channel(i)*share)>>8)
	}
	return mixed
}

// shade lightens c by amount/256, or darkens it if that is negative.
func (c colour) shade(amount int) colour {
	if amount < 0 {
		return c.mix(0x08060c, -amount)
	}
	return c.mix(0xfffaf0, amount)
}

// canvas is where a texture is painted, in premultiplied RGBA. It starts transparent.
type canvas struct {
	width, height int
	pix           [][4]uint8
}

func newCanvas(width, height int) *canvas {
	return &canvas{width, height, make([][4]uint8, width*height)}
}

// dab lays a colour over one texel with an opacity from 0 to 256.
func (c *canvas) dab(x, y int, ink colour, opacity int) {
	if x < 0 || y < 0 || x >= c.width || y >= c.height {
		return
	}
	p := &c.pix[y*c.width+x]
	for i, level := range [4]int{ink.channel(0), ink.channel(1), ink.channel(2), 255} {
		p[i] = uint8((int(p[i])*(256-opacity) + level*opacity) >> 8)
	}
}

// pattern fills a rectangle with colours given by position within it.
func (c *canvas) pattern(x, y, w, h int, ink func(x, y int) colour) {
	for j := range h {
		for i := range w {
			c.dab(x+i, y+j, ink(i, j), 256)
		}
	}
}

// wash lays a colour over a rectangle with an opacity from 0 to 256.
func (c *canvas) wash(x, y, w, h int, ink colour, opacity int) {
	for j := range h {
		for i := range w {
			c.dab(x+i, y+j, ink, opacity)
		}
	}
}

func (c *canvas) rect(x, y, w, h int, ink colour) { c.wash(x, y, w, h, ink, 256) }

// line draws an antialiased stroke with round ends.
func (c *canvas) line(x0, y0, x1, y1, width int, ink colour) {
	from, along := vec{x: float64(x0), y: float64(y0)}, vec{x: float64(x1 - x0), y: float64(y1 - y0)}
	reach, length2 := width/2+1, max(along.dot(along), 1)
	for y := min(y0, y1) - reach; y <= max(y0, y1)+reach; y++ {
		for x := min(x0, x1) - reach; x <= max(x0, x1)+reach; x++ {
			p := vec{x: float64(x), y: float64(y)}.sub(from)
			p = p.sub(along.scale(min(max(p.dot(along)/length2, 0), 1)))
			if opacity := 128*(width+1) - int(256*math.Sqrt(p.dot(p))); opacity > 0 {
				c.dab(x, y, ink, min(opacity, 256))
			}
		}
	}
}

func (c *canvas) disc(x, y, diameter int, ink colour) { c.line(x, y, x, y, diameter, ink) }
