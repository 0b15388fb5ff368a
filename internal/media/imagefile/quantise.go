package imagefile

import (
	"cmp"
	"image"
	"image/color"
	"maps"
	"slices"
)

// shade is a colour and how many pixels have it.
type shade struct {
	rgb   [3]byte
	count int
}

// quantise reduces r to 255 colours by median cut, and to clear where it is
// less than half opaque. It reports whether that changed nothing visible.
func quantise(r raster) (_ *image.Paletted, exact bool) {
	shades, hardAlpha := histogram(r)
	// Every frame gets the clear entry: without it, some players erase to a colour.
	img := image.NewPaletted(image.Rectangle{Max: r.size}, color.Palette{color.NRGBA{}})
	indices := make(map[[3]byte]byte, len(shades))
	for _, b := range cut(shades, 255) {
		for _, s := range b.shades {
			indices[s.rgb] = byte(len(img.Palette))
		}
		img.Palette = append(img.Palette, b.colour)
	}
	inParallel(r.size.Y, func(y int) {
		row := r.row(y)
		for x := range r.size.X {
			if row[4*x+3] >= 0x80 {
				img.Pix[y*img.Stride+x] = indices[[3]byte(row[4*x:])]
			}
		}
	})
	return img, hardAlpha && len(shades) <= 255
}

// histogram returns the visible colours, in a fixed order.
func histogram(r raster) (_ []shade, hardAlpha bool) {
	counts, hardAlpha := map[uint32]int{}, true
	for y := range r.size.Y {
		for p := range slices.Chunk(r.row(y), 4) {
			hardAlpha = hardAlpha && (p[3] == 0 || p[3] == 0xff)
			if p[3] >= 0x80 {
				counts[uint32(read24(p))]++
			}
		}
	}
	shades := make([]shade, 0, len(counts))
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		shades = append(shades, shade{[3]byte{byte(key), byte(key >> 8), byte(key >> 16)}, counts[key]})
	}
	return shades, hardAlpha
}

// box is a set of shades that share a palette entry.
type box struct {
	shades []shade
	colour color.NRGBA
	axis   int // the channel with the most error
	mean   int // on that channel, rounded down
	spread int // that error
}

// cut splits the box with the most error until there are n, or none has any.
func cut(shades []shade, n int) []box {
	if len(shades) == 0 {
		return nil
	}
	boxes := []box{newBox(shades)}
	for len(boxes) < n {
		slices.SortStableFunc(boxes, func(a, b box) int { return cmp.Compare(b.spread, a.spread) })
		worst, low := boxes[0], 0
		if worst.spread == 0 {
			break
		}
		for i, s := range worst.shades {
			if int(s.rgb[worst.axis]) <= worst.mean {
				worst.shades[i], worst.shades[low] = worst.shades[low], s
				low++
			}
		}
		boxes[0] = newBox(worst.shades[:low])
		boxes = append(boxes, newBox(worst.shades[low:]))
	}
	return boxes
}

func newBox(shades []shade) box {
	var sum [3]int
	total, commonest := 0, shades[0]
	for _, s := range shades {
		for i, v := range s.rgb {
			sum[i] += int(v) * s.count
		}
		if total += s.count; s.count > commonest.count {
			commonest = s
		}
	}
	b, rgb := box{shades: shades}, commonest.rgb // a flat area keeps exactly its colour
	for i := range sum {
		mean, spread := sum[i]/total, 0
		for _, s := range shades {
			spread += (int(s.rgb[i]) - mean) * (int(s.rgb[i]) - mean) * s.count
		}
		if spread > b.spread {
			b.axis, b.mean, b.spread = i, mean, spread
		}
		if 2*commonest.count < total {
			rgb[i] = byte((sum[i] + total/2) / total)
		}
	}
	b.colour = color.NRGBA{rgb[0], rgb[1], rgb[2], 0xff}
	return b
}
