package selfcheck

import (
	"encoding/binary"
	"image"
	"math/rand/v2"

	"twofold/internal/pixels/frame"
)

// StressFrame returns a picture in three bands: noise, black and white at random, and faint noise on grey.
func StressFrame(format frame.Format, size image.Point) frame.Frame {
	f := frame.New(format, size)
	random := rand.NewPCG(7, 0)
	white := uint64(1)<<format.Depth - 1
	sampleBytes := (format.Depth + 7) / 8
	for p := range format.Planes() {
		for y := range f.Rows(p) {
			row := f.Row(p, y)
			for i := 0; i < len(row); i += sampleBytes {
				noise := random.Uint64()
				bands := [...]uint64{noise & white, noise & 1 * white, white/2 + noise&7}
				sample := uint16(bands[len(bands)*i/len(row)])
				switch {
				case sampleBytes == 1:
					row[i] = byte(sample)
				case format.Layout == frame.RGBA:
					binary.BigEndian.PutUint16(row[i:], sample)
				default:
					binary.LittleEndian.PutUint16(row[i:], sample)
				}
			}
		}
	}
	return f
}

// Samples returns a frame's bytes without the padding of its rows, whose contents are undefined.
func Samples(f frame.Frame) (all []byte) {
	for p := range f.Format.Planes() {
		for y := range f.Rows(p) {
			all = append(all, f.Row(p, y)...)
		}
	}
	return all
}
