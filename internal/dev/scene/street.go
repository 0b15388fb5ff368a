package scene

import (
	"image"
	"sync"
)

const (
	houses    = 7  // on each side
	halfWidth = 10 // metres from the middle of the street to a wall
	sunny     = 256
	shaded    = 176
)

// street is what never moves, from front to back, and the textures of what does.
type street struct {
	cards                                 []card
	overlay, wheel, balloon, skyline, sky *texture
}

var theStreet = sync.OnceValue(func() *street {
	s := &street{
		overlay: paintOverlay(),
		wheel:   paintWheel(),
		balloon: paintBalloon(),
		skyline: paintSkyline(),
		sky:     paintSky(),
	}
	s.addProps()
	s.addHouses()
	paving := paintPaving()
	for i := range houses + 5 {
		far := mul(float64(i+1), houseWidth)
		s.cards = append(s.cards, card{
			texture: paving,
			corner:  vec{-halfWidth, 0, far},
			across:  vec{x: 2 * halfWidth},
			down:    vec{z: -houseWidth},
			light:   sunny,
		})
	}
	s.cards = append(s.cards, upright(paintWheelStand(), vec{1, 0, 99}, 16))
	return s
})

// upright returns a card that faces up the street, with the middle of its lower edge at foot.
func upright(t *texture, foot vec, width float64) card {
	across, down := vec{x: width}, vec{y: width * float64(t.height) / float64(t.width)}
	return card{texture: t, corner: foot.sub(down).sub(across.scale(0.5)), across: across, down: down, light: sunny}
}

// addProps stands things in the street. They hide the houses from every place that the camera visits.
func (s *street) addProps() {
	tree, lamp, bunting := paintTree(), paintLamp(), paintBunting()
	s.cards = append(s.cards, upright(paintSign(), vec{4.4, 0, 12.5}, 2.5))
	for i := range houses - 1 {
		z := 16 + mul(float64(i), houseWidth)
		side := float64(i%2*2 - 1)
		s.cards = append(s.cards, upright(lamp, vec{mul(6.4, side), 0, z}, 1.3))
		s.cards = append(s.cards, upright(tree, vec{mul(-7.2, side), 0, z + 3}, 4.6))
		if i%2 == 0 {
			s.cards = append(s.cards, upright(bunting, vec{0, -7.6, z + 6}, 2*halfWidth))
		}
	}
}

// addHouses lines the street. The end of a house shows where it is taller than the one before it.
func (s *street) addHouses() {
	var storeys, shops [len(styles)]*texture
	for i, style := range styles {
		storeys[i], shops[i] = style.storey(), style.shopFront()
	}
	cornice := paintCornice()
	for i := range 2 * houses {
		kind, near := i*3%len(styles), 4+mul(float64(i/2), houseWidth)
		front := card{corner: vec{-halfWidth, 0, near}, across: vec{z: houseWidth}, light: sunny}
		end := card{corner: vec{-halfWidth - houseWidth, 0, near}, across: vec{x: houseWidth}, light: 216}
		if i%2 == 1 {
			front = card{corner: vec{halfWidth, 0, near + houseWidth}, across: vec{z: -houseWidth}, light: shaded}
			end.corner.x = halfWidth
		}
		stack := func(t *texture, height float64) {
			for _, wall := range []*card{&front, &end} {
				wall.texture, wall.down = t, vec{y: height}
				wall.corner.y -= height
				s.cards = append(s.cards, *wall)
			}
		}
		stack(shops[kind], shopHeight)
		for range 2 + pick(i, 21, 3) {
			stack(storeys[kind], storeyHeight)
		}
		stack(cornice, 1.25)
	}
}

// viewsAt returns everything as seen at a phase of the period, from front to back.
func viewsAt(phase float64, size image.Point) []view {
	s := theStreet()
	at := vec{mul(1.8, sine(phase)) - 0.6, -2.4, 1.5 - mul(2.5, cosine(phase)-1)}
	eye := lookAlong(at, vec{mul(-0.12, sine(phase)) + 0.03, -0.13, 1})

	overlay := upright(s.overlay, vec{0.3 - 0.5*float64(size.X)/float64(size.Y), 0.47, focalLength}, 0.54)
	overlay.clear = true
	across, down := vec{cosine(phase), sine(phase), 0}.scale(44), vec{-sine(phase), cosine(phase), 0}.scale(44)
	wheel := card{
		texture: s.wheel,
		corner:  vec{1, -24, 100}.sub(across.add(down).scale(0.5)),
		across:  across,
		down:    down,
		light:   sunny,
	}
	balloon := upright(s.balloon, vec{mul(9, sine(phase)) - 14, mul(3, sine(2*phase)) - 58, 120}, 10)
	sky := upright(s.sky, vec{mul(40, sine(phase)), 10, 1000}, 2600)
	sky.clear = true

	views := make([]view, 0, len(s.cards)+5)
	views = append(views, lookAlong(vec{}, vec{z: 1}).see(overlay, size))
	for _, cards := range [][]card{s.cards, {wheel, balloon, upright(s.skyline, vec{0, 1, 170}, 130), sky}} {
		for _, k := range cards {
			views = append(views, eye.see(k, size))
		}
	}
	return views
}
