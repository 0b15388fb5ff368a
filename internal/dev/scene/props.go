package scene

var festive = [...]colour{0xe63946, 0xffc233, 0x2a9d8f, 0xf7f3e8, 0x3a76d8}

func paintSky() *texture {
	c := newCanvas(640, 200)
	c.pattern(0, 0, c.width, c.height, func(x, y int) colour {
		air := colour(0x1f5fb8).mix(0x86bbe8, y*2).mix(0xfad8b8, (y-115)*3)
		cloud := (8*noise(x, 3*y, 64) + 4*noise(x, 3*y, 27) + 2*noise(x, 3*y, 12) + noise(x, 2*y, 5)) / 15
		return air.mix(colour(0xffffff).mix(0xffd9c0, y), (cloud-135)*4)
	})
	return c.texture()
}

func paintSkyline() *texture {
	c := newCanvas(900, 300)
	for i := range 36 {
		x := pick(i, 1, 850)
		w := 36 + pick(i, 2, 30)
		h := 290 - 6*i - pick(i, 3, 60)
		wall := colour(0x8fa6c8).shade(-pick(i, 4, 40) - i)
		c.pattern(x, c.height-h, w, h, func(x, y int) colour {
			if x%6 < 2 || y%8 < 3 {
				return wall
			}
			return wall.shade(pick(x/6+i, y/8, 90) - 30)
		})
	}
	return c.texture()
}

func paintWheel() *texture {
	const centre, spokes = 320, 24
	c := newCanvas(2*centre, 2*centre)
	at := func(step, radius int) (x, y int) {
		turns := float64(step) / (4 * spokes)
		return centre + int(float64(radius)*cosine(turns)), centre + int(float64(radius)*sine(turns))
	}
	join := func(step0, radius0, step1, radius1, width int, ink colour) {
		x0, y0 := at(step0, radius0)
		x1, y1 := at(step1, radius1)
		c.line(x0, y0, x1, y1, width, ink)
	}
	for step := 0; step < 4*spokes; step += 2 {
		join(step, 290, step+2, 290, 6, 0xb02030)
		join(step, 255, step+2, 255, 4, 0xb02030)
		join(step, 255+step%4*17, step+2, 289-step%4*17, 2, 0x70202c)
		if step%4 == 0 {
			join(step, 0, step, 290, 3, 0x40303c)
			join(step, 130, step+4, 130, 3, 0xb02030)
			join(step, 300, step, 300, 30, festive[step/4%3])
			join(step, 300, step, 300, 14, stone)
		}
	}
	c.disc(centre, centre, 50, 0xb02030)
	c.disc(centre, centre, 24, gold)
	return c.texture()
}

func paintWheelStand() *texture {
	c := newCanvas(200, 300)
	for _, foot := range []int{5, 45, 155, 195} {
		c.line(100, 4, foot, 300, 5, 0x40303c)
	}
	return c.texture()
}

func paintTree() *texture {
	c := newCanvas(360, 520)
	c.line(180, 520, 178, 250, 14, 0x46332a)
	for i := range 7 {
		c.line(179, 380-12*i, 70+pick(i, 5, 220), 150+pick(i, 6, 90), 5, 0x46332a)
	}
	for i := range 5200 {
		clump := i % 41
		cx, cy := pick(clump, 7, 270)-135, pick(clump, 8, 270)-135
		dx, dy := pick(i, 9, 40)-pick(i, 10, 40), pick(i, 11, 40)-pick(i, 12, 40)
		if cx*cx+cy*cy > 140*140 {
			continue
		}
		x, y := 180+cx+dx, 185+cy+dy
		leaf := colour(0x14381e).mix(0xb4d24a, 40+i/60+(dx-dy)*2+(cx-cy)/5+pick(i, 13, 50))
		c.line(x, y, x+pick(i, 14, 9)-4, y+3, 4, leaf)
	}
	return c.texture()
}

func paintLamp() *texture {
	c := newCanvas(160, 600)
	c.line(80, 600, 80, 70, 9, iron)
	c.line(80, 600, 80, 500, 20, iron)
	c.line(24, 104, 136, 104, 5, iron)
	for _, globe := range [][2]int{{24, 76}, {80, 30}, {136, 76}} {
		c.line(globe[0], globe[1]-24, globe[0], 104, 6, iron)
		c.line(globe[0], 104, 80, 160, 3, iron)
		c.disc(globe[0], globe[1], 38, gold)
		c.disc(globe[0]+2, globe[1]-2, 28, 0xfffbe8)
	}
	return c.texture()
}

func paintBunting() *texture {
	c := newCanvas(960, 110)
	sag := func(x int) int { return 4 + x*(c.width-x)/3200 }
	for x := 0; x < c.width; x += 32 {
		for i := range 22 {
			c.rect(x+5+i, sag(x+5+i), 1, 3*min(i, 22-i), festive[x/32%len(festive)])
		}
		c.line(x, sag(x), x+32, sag(x+32), 2, iron)
	}
	return c.texture()
}

// paintSign returns a board on two posts, whose lines get smaller as on an eye chart.
func paintSign() *texture {
	c := newCanvas(520, 760)
	c.rect(60, 0, 16, c.height, iron)
	c.rect(444, 0, 16, c.height, iron)
	c.rect(0, 0, 520, 470, iron)
	c.rect(8, 8, 504, 454, stone)
	c.rect(8, 8, 504, 122, 0x1f4d8c)
	c.text(260, 38, 10, 0xffffff, "TWOFOLD")
	y := 154
	for i, line := range []string{
		"TRAM 28 - PIER",
		"OLD TOWN 09:45",
		"MARKET SQUARE 10:15",
		"RIVER GARDENS 10:37",
		"QUICK BROWN FOXES JUMP OVER",
		"THE LAZY DOG - 0123456789",
	} {
		step := 5 - i/2
		c.text(260, y, step, [2]colour{iron, 0xa82028}[i%2], line)
		y += 12*step + 2
	}
	return c.texture()
}

func paintBalloon() *texture {
	c := newCanvas(160, 230)
	for y := range 185 {
		half := 76 - (y-76)*(y-76)/200
		if y < 76 {
			for half = 76; half*half+(76-y)*(76-y) > 76*76; {
				half--
			}
		}
		c.pattern(80-half, y, 2*half, 1, func(x, _ int) colour { return festive[x*7/(2*half)%2].shade(x*50/half - 70) })
	}
	c.line(64, 184, 72, 210, 1, iron)
	c.line(96, 184, 88, 210, 1, iron)
	c.rect(69, 208, 23, 18, 0x7a4c28)
	return c.texture()
}

// paintOverlay returns a translucent panel of the kind that games draw over the picture.
func paintOverlay() *texture {
	c := newCanvas(720, 190)
	c.wash(0, 0, c.width, c.height, 0x10141f, 200)
	c.text(360, 20, 5, gold, "QUEST: REACH THE WHEEL")
	c.text(360, 76, 4, 0xffffff, "DISTANCE 96 M - SCORE 12480")
	c.text(360, 120, 3, 0xb8d8ff, "W A S D: WALK - E: TALK - M: CITY MAP")
	for i := range 32 {
		c.rect(26+21*i, 158, 17, 14, [2]colour{0x58d878, 0x4a5468}[i/23])
	}
	return c.texture()
}
