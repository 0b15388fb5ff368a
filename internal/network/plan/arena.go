package plan

import (
	"image"
	"slices"

	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// Alignment divides every region's offset and the arena's size.
const Alignment = 256

// arena hands out regions, reusing the first gap that dead ones have left.
type arena struct {
	live []Region // by offset
	size int
}

func (a *arena) pixels(format frame.Format, size image.Point) Region {
	return a.place(Region{Bytes: frame.PackedBytes(format, size), Size: size, Format: format})
}

func (a *arena) tokens(size image.Point) Region {
	return a.place(Region{Bytes: size.X * size.Y * model.Channels, Size: size})
}

func (a *arena) place(r Region) Region {
	i := 0
	for ; i < len(a.live) && a.live[i].Offset < r.Offset+r.Bytes; i++ {
		r.Offset = roundUp(a.live[i].Offset+a.live[i].Bytes, Alignment)
	}
	a.live = slices.Insert(a.live, i, r)
	a.size = max(a.size, roundUp(r.Offset+r.Bytes, Alignment))
	return r
}

func (a *arena) free(r Region) {
	a.live = slices.DeleteFunc(a.live, func(live Region) bool { return live == r })
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }
