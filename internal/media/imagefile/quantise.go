package imagefile

import (
	"cmp"
	"image"
	"image/color"
	"maps"
	"slices"

	"twofold/internal/pixels/raster"
)

// shade is a colour and how many pixels have it.
type shade struct {
	rgb   [3]byte
	count int
}

// quantise reduces r to 255 colours by median cut, and to clear where it is
// less than half opaque. It reports whether that changed nothing visible.
func quantise(r raster.Raster) (_ *image.Paletted, exact bool) {
	shades, hardAlpha := histogram(r)
	// Every frame gets the clear entry: without it, some players erase to a colour.
	img := image.NewPaletted(image.Rectangle{Max: r.Size}, color.Palette{color.NRGBA{}})
	indices := make(map[[3]byte]byte, len(shades))
	for _, b := range cut(shades, 255) {
		for _, s := range b.shades {
			indices[s.rgb] = byte(len(img.Palette))
		}
		img.Palette = append(img.Palette, b.colour)
	}
	raster.EachRow(r.Size.Y, func(y int) {
		row := r.Row(y)
		for x := range r.Size.X {
			if row[4*x+3] >= 0x80 {
				img.Pix[y*img.Stride+x] = indices[[3]byte(row[4*x:])]
			}
		}
	})
	return img, hardAlpha && len(shades) <= 255
}

// histogram returns the visible colours, in a fixed order.
func histogram(r raster.Raster) (_ []shade, hardAlpha bool) {
	counts, hardAlpha := map[uint32]int{}, true
	for y := range r.Size.Y {
		for p := range slices.Chunk(r.Row(y), 4) {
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

// cell is a set of shades that share a palette entry.
type cell struct {
	shades []shade
	colour color.NRGBA
	axis   int // the channel with the most error
	mean   int // on that channel, rounded down
	spread int // that error
}

// cut splits the cell with the most error until there are n, or none has any.
func cut(shades []shade, n int) []cell {
	if len(shades) == 0 {
		return nil
	}
	cells := []cell{newCell(shades)}
	for len(cells) < n {
		slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(b.spread, a.spread) })
		worst := cells[0]
		if worst.spread == 0 {
			break
		}
		low := 0 // the shades up to the mean are moved to the front
		for i, s := range worst.shades {
			if int(s.rgb[worst.axis]) <= worst.mean {
				worst.shades[i], worst.shades[low] = worst.shades[low], s
				low++
			}
		}
		cells[0] = newCell(worst.shades[:low])
		cells = append(cells, newCell(worst.shades[low:]))
	}
	return cells
}

func newCell(shades []shade) cell {
	var sum [3]int
	total, commonest := 0, shades[0]
	for _, s := range shades {
		for i, v := range s.rgb {
			sum[i] += int(v) * s.count
		}
		total += s.count
		if s.count > commonest.count {
			commonest = s
		}
	}
	b := cell{shades: shades}
	rgb := commonest.rgb // a flat area keeps exactly its colour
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
