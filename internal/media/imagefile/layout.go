package imagefile

import (
	"encoding/binary"
	"slices"

	"twofold/internal/pixels/raster"
)

// layout is the channels that a file stores.
type layout struct {
	grey, alpha bool
}

func (l layout) channels() int {
	n := 3
	if l.grey {
		n = 1
	}
	if l.alpha {
		n++
	}
	return n
}

// rowBytes returns the length of a packed row of r.
func (l layout) rowBytes(r raster.Raster) int { return r.Size.X * l.channels() * r.Bytes }

// layoutOf returns the channels that hold all of r.
func (o *output) layoutOf(r raster.Raster) layout {
	grey := r.Channels == 1 || o.page.grey
	if o.codec.format != TIFF && len(o.pages) > 1 {
		grey = !slices.ContainsFunc(o.pages, func(p *page) bool { return !p.grey })
	}
	return layout{grey: grey, alpha: r.Channels == 4 && (o.page.alpha || !r.Opaque())}
}

// pack writes row y of r to dst, with only the channels of l.
func (l layout) pack(dst []byte, r raster.Raster, y int) {
	row := r.Row(y)
	switch {
	case l.channels() == r.Channels:
		copy(dst, row)
	case l.channels() == 3 && r.Bytes == 1:
		packRGB(dst, row)
	default:
		colourBytes := layout{grey: l.grey}.channels() * r.Bytes
		for pixel := range slices.Chunk(row, r.PixelBytes()) {
			dst = dst[copy(dst, pixel[:colourBytes]):]
			if l.alpha {
				dst = dst[copy(dst, pixel[raster.Alpha*r.Bytes:]):]
			}
		}
	}
}

// packRGB drops every fourth byte, two pixels at a time: R G B A r g b a becomes R G B r g b. The two bytes after them
// are written too, and then overwritten by the next pair.
func packRGB(dst, src []byte) {
	for len(src) >= 8 && len(dst) >= 8 {
		pair := binary.LittleEndian.Uint64(src)
		first, second := pair&0xffffff, pair>>32
		binary.LittleEndian.PutUint64(dst, first|second<<24)
		dst, src = dst[6:], src[8:]
	}
	for ; len(src) > 0; src = src[4:] {
		dst = dst[copy(dst, src[:3]):]
	}
}

// to8Bits returns r with one byte a sample and the given channels, flattened on white if asked. It copies only if it
// has to.
func (o *output) to8Bits(r raster.Raster, channels int, flatten bool) raster.Raster {
	if r.Bytes == 1 && r.Channels == channels && !flatten {
		return r
	}
	out := raster.Raster{Plane: r.Plane, Size: r.Size, Channels: channels, Bytes: 1}
	if !o.spare || channels > r.PixelBytes() {
		out = raster.New(r.Size, channels, 1)
	}
	white := raster.Pixel{raster.Full, raster.Full, raster.Full, raster.Full}
	raster.EachRow(r.Size.Y, func(y int) {
		for x := range r.Size.X {
			p := r.At(x, y)
			if flatten {
				p = p.Over(white)
			}
			out.Put(x, y, p)
		}
	})
	return out
}
