package scene

import (
	"image"
	"math"
)

// card is a textured parallelogram, the only shape in the scene.
type card struct {
	texture      *texture
	corner       vec    // where the texture's top left corner lies
	across, down vec    // the texture's top and left edges
	light        uint32 // 256 leaves the texture's colours as they are
	clear        bool   // not dimmed by haze
}

// haze is the colour that distant things fade to.
var haze = [3]uint32{250, 216, 184}

// hazePerMetre is the haze's share of a colour, in 256ths.
const hazePerMetre = 0.75

// focalLength is in picture heights.
const focalLength = 1.05

// camera is a position and three unit axes.
type camera struct{ at, right, down, ahead vec }

func lookAlong(at, ahead vec) camera {
	ahead = ahead.unit()
	right := vec{0, 1, 0}.cross(ahead).unit()
	return camera{at, right, ahead.cross(right), ahead}
}

func (c camera) turn(v vec) vec { return vec{v.dot(c.right), v.dot(c.down), v.dot(c.ahead)} }

// view is a card as seen in one picture. With p = (x, y, 1) for a pixel, the texel under its centre is
// (u.p / w.p, v.p / w.p) and its depth is 1 / w.p.
type view struct {
	card
	u, v, w     vec
	top, bottom int // the rows that it can touch
}

func (c camera) see(k card, size image.Point) view {
	o := c.turn(k.corner.sub(c.at))
	a := c.turn(k.across)
	b := c.turn(k.down)
	focal := mul(focalLength, float64(size.Y))
	centre := vec{mul(0.5, float64(size.X-1)), mul(0.5, float64(size.Y-1)), 0}
	volume := o.dot(a.cross(b))
	if volume == 0 {
		return view{} // seen edge on
	}
	perPixel := func(form vec, scale int) vec {
		form = form.scale(float64(scale) / volume)
		form.x, form.y = form.x/focal, form.y/focal
		form.z -= form.dot(centre)
		return form
	}
	v := view{
		card: k,
		u:    perPixel(b.cross(o), k.texture.width),
		v:    perPixel(o.cross(a), k.texture.height),
		w:    perPixel(a.cross(b), 1),
	}
	top, bottom := float64(size.Y), 0.0
	for _, p := range [...]vec{o, o.add(a), o.add(b), o.add(a).add(b)} {
		if p.z < 0.1 {
			top, bottom = 0, float64(size.Y)
			break
		}
		y := centre.y + focal*p.y/p.z
		top, bottom = min(top, y-1), max(bottom, y+2)
	}
	v.top, v.bottom = int(top), int(bottom)
	return v
}

// span returns the pixels of a row that touch the card: those inside its four edges, each moved out by half a pixel.
func (v *view) span(y float64, width int) (first, last int) {
	left, right := 0.0, float64(width-1)
	w, h := float64(v.texture.width), float64(v.texture.height)
	for _, edge := range [...]vec{v.u, v.v, v.w.scale(w).sub(v.u), v.w.scale(h).sub(v.v)} {
		atZero := mul(edge.y, y) + edge.z + mul(0.5, math.Abs(edge.x)+math.Abs(edge.y))
		switch {
		case edge.x > 0:
			left = max(left, -atZero/edge.x)
		case edge.x < 0:
			right = min(right, -atZero/edge.x)
		case atZero < 0:
			return 0, -1
		}
	}
	if left > right {
		return 0, -1
	}
	return int(math.Ceil(left)), int(right)
}

// drawRow adds the card behind what the row holds. Coverage adds up until it is full, which leaves no seam
// between cards that share an edge.
func (v *view) drawRow(row []byte, y float64) {
	first, last := v.span(y, len(row)/4)
	u0, v0, w0 := mul(v.u.y, y)+v.u.z, mul(v.v.y, y)+v.v.z, mul(v.w.y, y)+v.w.z
	for i := first; i <= last; i++ {
		pixel := row[4*i:][:4]
		if pixel[3] == 255 {
			continue
		}
		x := float64(i)
		w := mul(v.w.x, x) + w0
		if w < 1e-4 {
			continue
		}
		depth := 1 / w
		s, t := mul(mul(v.u.x, x)+u0, depth), mul(mul(v.v.x, x)+v0, depth)
		across := cover(s, footprint(v.u, v.w, s, depth), v.texture.width)
		down := cover(t, footprint(v.v, v.w, t, depth), v.texture.height)
		if across.from < across.to && down.from < down.to {
			v.blend(pixel, &across, &down, depth)
		}
	}
}

// footprint returns how many texels a pixel spans along one of the texture's axes.
func footprint(axis, w vec, at, depth float64) float64 {
	dx, dy := math.Abs(axis.x-mul(at, w.x)), math.Abs(axis.y-mul(at, w.y))
	if dy > dx {
		dx = dy
	}
	return mul(dx, depth)
}

func (v *view) blend(pixel []byte, across, down *interval, depth float64) {
	rg, ba := v.texture.sum(across, down)
	alpha := ba >> 32
	if alpha == 0 {
		return
	}
	coverage := uint64(255)
	if area := uint64(across.whole * down.whole); alpha != 255*area {
		coverage = (alpha + area/2) / area
	}
	coverage = min(coverage, 255-uint64(pixel[3]))
	var fog uint64
	if !v.clear {
		fog = min(uint64(mul(depth, hazePerMetre)), 256)
	}
	gain := coverage * uint64(v.light) * (256 - fog) << 24 / alpha // 40 fractional bits
	fog *= coverage << 32 / 255
	for c, sum := range [3]uint64{uint64(uint32(rg)), rg >> 32, uint64(uint32(ba))} {
		pixel[c] = uint8(min(255, uint64(pixel[c])+(sum*gain+uint64(haze[c])*fog+1<<39)>>40))
	}
	pixel[3] += uint8(coverage)
}
