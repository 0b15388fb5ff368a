package frame

import "encoding/binary"

// Narrow copies an RGBA frame into an RGBA8 frame of the same size, rounding 16-bit samples to the nearest.
func Narrow(dst, src Frame) {
	if src.Format == RGBA8 {
		Copy(dst, src)
		return
	}
	for y := range src.Size.Y {
		from := src.Row(0, y)
		to := dst.Row(0, y)
		for i := range to {
			to[i] = byte((int(binary.BigEndian.Uint16(from[2*i:])) + 128) / 257)
		}
	}
}

// MakeOpaque sets the fourth sample of every pixel of an RGBA8 frame.
func MakeOpaque(f Frame) {
	for y := range f.Size.Y {
		row := f.Row(0, y)
		for i := 3; i < len(row); i += 4 {
			row[i] = 0xff
		}
	}
}
