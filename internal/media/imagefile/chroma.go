package imagefile

import (
	"image"

	"twofold/internal/pixels/raster"
)

// levels converts BT.601 samples to RGB, with factors in units of 2^-14.
type levels struct {
	black, luma, crRed, cbGreen, crGreen, cbBlue int32
}

var (
	fullRange    = levels{0, 16384, 22970, 5638, 11700, 29032}  // JPEG
	limitedRange = levels{16, 19077, 26149, 6419, 13320, 33050} // lossy WebP, which Go would take for full range
)

// toRGB converts a decoded JPEG or WebP. It interpolates subsampled chroma as
// libjpeg and libwebp do. Go's own conversion repeats it, and the network would
// sharpen those blocks.
func (l levels) toRGB(img *image.YCbCr) raster.Raster {
	const neutral = 128 * 16
	r := raster.New(img.Rect.Size(), 4, 1)
	step := subsampling[img.SubsampleRatio]
	columns, rows := chromaTaps(r.Size.X, step.X), chromaTaps(r.Size.Y, step.Y)
	raster.EachRow(r.Size.Y, func(y int) {
		luma, out := img.Y[y*img.YStride:], r.Row(y)
		near, far := rows[y].near*img.CStride, rows[y].far*img.CStride
		cbNear, cbFar := img.Cb[near:], img.Cb[far:]
		crNear, crFar := img.Cr[near:], img.Cr[far:]
		for x, tap := range columns {
			// All three samples count in sixteenths of a level.
			cb := tap.mix(cbNear, cbFar) - neutral
			cr := tap.mix(crNear, crFar) - neutral
			base := (int32(luma[x]) - l.black) * 16 * l.luma
			red := toLevel(base + l.crRed*cr)
			green := toLevel(base - l.cbGreen*cb - l.crGreen*cr)
			blue := toLevel(base + l.cbBlue*cb)
			*(*[4]byte)(out[4*x:]) = [4]byte{red, green, blue, 0xff}
		}
	})
	return r
}

// toLevel rounds a sample times a factor, which has 4 + 14 bits after the point.
func toLevel(v int32) byte { return byte(min(max((v+1<<17)>>18, 0), 255)) }

var subsampling = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {1, 1},
	image.YCbCrSubsampleRatio422: {2, 1},
	image.YCbCrSubsampleRatio420: {2, 2},
	image.YCbCrSubsampleRatio440: {1, 2},
	image.YCbCrSubsampleRatio411: {4, 1},
	image.YCbCrSubsampleRatio410: {4, 2},
}

// chromaTap names the two chroma samples that a pixel mixes, three parts to one.
type chromaTap struct{ near, far int }

func (t chromaTap) mix(nearRow, farRow []byte) int32 {
	return 9*int32(nearRow[t.near]) + 3*(int32(nearRow[t.far])+int32(farRow[t.near])) + int32(farRow[t.far])
}

func chromaTaps(pixels, step int) []chromaTap {
	taps := make([]chromaTap, pixels)
	for i := range taps {
		near, far := i/step, i/step
		if step == 2 {
			far = min(max(near-1+2*(i%2), 0), (pixels-1)/2)
		}
		taps[i] = chromaTap{near, far}
	}
	return taps
}
