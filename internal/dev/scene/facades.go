package scene

// A house is houseWidth metres wide. Its storeys and its shop front are textures of 48 texels a metre.
const (
	houseWidth   = 9.0
	storeyHeight = 3.0
	shopHeight   = 4.0
	facadeTexels = 432
)

// style is one kind of house.
type style struct {
	wall, accent colour
	brick        bool
	shop         string
}

var styles = [...]style{
	{0xb4553a, 0x1f4d46, true, "BOOKS - MAPS"},
	{0xeec47a, 0x2f6690, false, "CAFE TWOFOLD"},
	{0x8fb5b0, 0x8c2f39, false, "BAKERY 1926"},
	{0x8a4b3c, 0x22304a, true, "GRAND HOTEL"},
	{0xe9a590, 0x3d6b35, false, "FLOWERS"},
}

const (
	stone colour = 0xf0e6d2
	iron  colour = 0x1d2128
	gold  colour = 0xffd98a
)

// masonry returns a pattern of blocks in a running bond, each of its own shade.
func masonry(face, joint colour, w, h int) func(x, y int) colour {
	return func(x, y int) colour {
		x += y / h % 2 * w / 2
		if x%w == 0 || y%h == 0 {
			return joint
		}
		return face.shade(pick(x/w, y/h, 56) - 32 + pick(x, y, 12))
	}
}

func (s style) wallCanvas(height int) *canvas {
	c := newCanvas(facadeTexels, height)
	surface := func(x, y int) colour { return s.wall.shade(noise(x, y, 24)/16 + pick(x, y, 10) - 14) }
	if s.brick {
		surface = masonry(s.wall, s.wall.mix(stone, 130), 16, 6)
	}
	c.pattern(0, 0, c.width, height, surface)
	return c
}

// window paints a frame with panes that mirror the sky, or glow from within.
func (c *canvas) window(x, y, w, h int, lit bool) {
	top, bottom := colour(0x86aed0), colour(0x1c2a44)
	if lit {
		top, bottom = gold, 0xc9772e
	}
	c.rect(x-4, y-4, w+8, h+8, stone)
	c.pattern(x, y, w, h, func(i, j int) colour { return top.mix(bottom, (j+i/2)*256/h).shade((i + j) / 14 % 3 * 8) })
	c.wash(x, y, w, 5, iron, 130)
	c.rect(x+w/2-1, y, 3, h, stone)
	c.rect(x, y+h/3, w, 2, stone)
	c.rect(x, y+2*h/3, w, 2, stone)
}

// ledge paints a projecting band with its shadow.
func (c *canvas) ledge(x, y, w, h int) {
	c.rect(x, y, w, h, stone)
	c.wash(x, y+h, w, 4, iron, 100)
}

func (s style) storey() *texture {
	c := s.wallCanvas(144)
	c.ledge(0, 0, c.width, 6)
	for bay := range 4 {
		x := 32 + 108*bay
		c.window(x, 34, 44, 80, pick(bay, int(s.wall), 5) == 0)
		c.ledge(x-8, 118, 60, 5)
		if s.brick {
			for bar := 0; bar <= 64; bar += 8 {
				c.rect(x-11+bar, 94, 2, 36, iron)
			}
			c.rect(x-12, 92, 68, 3, iron)
			c.rect(x-12, 128, 68, 4, iron)
			continue
		}
		slats := func(_, j int) colour { return s.accent.shade(j%6*14 - 45) }
		c.pattern(x-24, 32, 19, 84, slats)
		c.pattern(x+49, 32, 19, 84, slats)
	}
	c.rect(0, 0, 4, c.height, s.wall.shade(-130))
	return c.texture()
}

func (s style) shopFront() *texture {
	c := s.wallCanvas(192)
	c.ledge(0, 0, c.width, 8)
	c.rect(14, 14, 404, 178, s.accent)
	c.text(216, 24, 5, gold, s.shop)
	for bay := range 4 {
		c.window(30+98*bay, 92, 78, 72+bay%3/2*24, true)
	}
	c.pattern(14, 64, 404, 26, func(x, y int) colour {
		return [2]colour{stone, s.accent.shade(40)}[x/17%2].shade(2*y - 50)
	})
	c.wash(14, 90, 404, 10, iron, 120)
	return c.texture()
}

func paintCornice() *texture {
	c := newCanvas(facadeTexels, 60)
	for x := 4; x < c.width; x += 18 {
		c.rect(x, 4, 7, 30, stone.shade(-30))
	}
	c.rect(0, 0, c.width, 6, stone)
	c.rect(0, 32, c.width, 28, stone.shade(-110))
	for x := 0; x < c.width; x += 24 {
		c.rect(x, 42, 12, 14, stone.shade(-20))
	}
	c.ledge(0, 32, c.width, 10)
	return c.texture()
}

// paintPaving returns one house's length of the street, 20 metres from wall to wall.
func paintPaving() *texture {
	c := newCanvas(1280, 576)
	setts := masonry(0x8d8587, 0x45414a, 24, 16)
	c.pattern(0, 0, c.width, c.height, masonry(0xcdb79e, 0x7d6e62, 48, 48))
	c.pattern(256, 0, 768, c.height, setts)
	for _, x := range []int{244, 1024} {
		c.pattern(x, 0, 12, c.height, masonry(stone, iron, 1000, 64))
	}
	for _, x := range []int{470, 560, 714, 804} {
		c.rect(x-3, 0, 12, c.height, 0x3a3338)
		c.rect(x, 0, 4, c.height, 0xe8dfe0)
	}
	c.wash(635, 100, 10, 260, 0xfff4d0, 230)
	for y := range c.height { // the shadow of the houses on the right
		edge := 760 + min(y, 380)/3 - max(y-380, 0)*127/196
		c.wash(edge, y, c.width-edge, 1, 0x1a2040, 92)
	}
	return c.texture()
}
