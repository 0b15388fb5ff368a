package imagefile

import (
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"

	"twofold/internal/media/vips"
	"twofold/internal/pixels/raster"
)

// bands says what the bands of an image from libvips stand for.
type bands struct {
	vips.Image
	colours int // the first bands: 1 for grey, 3 for RGB or 4 for CMYK
	alpha   int // the band, or 0 if there is none
	inks    inkProfile
	warn    func(string) // is needed for samples that are not plain 8 or 16 bits
}

// bandsOf takes a band that follows the colours for alpha.
func bandsOf(img vips.Image, inks inkProfile) bands {
	b := bands{Image: img, colours: 3, inks: inks}
	switch {
	case img.CMYK && img.Bands >= 4:
		b.colours = 4
	case img.Bands < 3:
		b.colours = 1
	}
	if img.Bands > b.colours {
		b.alpha = b.colours
	}
	return b
}

func (b bands) raster() (raster.Raster, error) {
	level, err := b.levels()
	if err != nil {
		return raster.Raster{}, err
	}
	channels, depth := 4, min(b.Format.Size(), 2)
	if b.colours == 1 && b.alpha == 0 {
		channels = 1
	}
	var r raster.Raster
	if b.colours == 4 {
		if r, err = b.inks.rasterOf(b.cmyk(level), nil); err != nil {
			return r, err
		}
	} else {
		r = raster.New(b.Size, channels, depth)
	}
	raster.EachRow(b.Size.Y, func(y int) {
		for x := range b.Size.X {
			first := (y*b.Size.X + x) * b.Bands
			var p raster.Pixel
			switch b.colours {
			case 1:
				grey := level(first)
				p = raster.Pixel{grey, grey, grey, raster.Full}
			case 3:
				p = raster.Pixel{level(first), level(first + 1), level(first + 2), raster.Full}
			default:
				p = r.At(x, y)
			}
			if b.alpha > 0 {
				p[raster.Alpha] = level(first + b.alpha)
			}
			r.Put(x, y, p)
		}
	})
	return r, nil
}

func (b bands) cmyk(level func(int) uint32) *image.CMYK {
	img := image.NewCMYK(image.Rectangle{Max: b.Size})
	for i := range img.Pix {
		img.Pix[i] = byte((level(i/4*b.Bands+i%4) + 128) / 257)
	}
	return img
}

// levels returns a function that gives the i-th sample at 16 bits. Measurements, which TIFF also holds, have no black
// and white; they are refused where any choice would lose them.
func (b bands) levels() (func(i int) uint32, error) {
	switch b.Format {
	case vips.Uint8:
		return func(i int) uint32 { return uint32(b.Samples[i]) * 257 }, nil
	case vips.Uint16:
		return func(i int) uint32 { return uint32(binary.LittleEndian.Uint16(b.Samples[2*i:])) }, nil
	case vips.Int8:
		b.warn("its samples are marked as signed, and are taken as unsigned, as viewers show them")
		return func(i int) uint32 { return uint32(b.Samples[i]) * 257 }, nil
	case vips.Int16:
		b.warn("its samples are signed, so 0 became a middle grey")
		return func(i int) uint32 { return uint32(b.Sample(i) - math.MinInt16) }, nil
	}
	white := 1.0
	least, most, outside := b.spread()
	extent := fmt.Sprintf("its samples run from %.4g to %.4g", least, most)
	switch isFloat := b.Format == vips.Float32 || b.Format == vips.Float64; {
	case isFloat && outside > 0.5, !isFloat && least < 0:
		return nil, unsupportedError(extent + ", which is no range of brightness")
	case isFloat && outside > 0:
		b.warn(extent + ", and were clipped to 0 and 1")
	case !isFloat && most <= math.MaxUint16:
		white = math.MaxUint16 // they keep their numbers
	case b.Format == vips.Int32:
		white = math.MaxInt32
	case b.Format == vips.Uint32:
		white = math.MaxUint32
	}
	if white != math.MaxUint16 {
		b.warn(fmt.Sprintf("its samples of %d bits were rounded to 16", 8*b.Format.Size()))
	}
	return func(i int) uint32 {
		if value := b.Sample(i) / white; value > 0 { // and so not NaN
			return uint32(math.Round(min(value, 1) * raster.Full))
		}
		return 0
	}, nil
}

// spread returns the range of the colours' samples, and the share of them that lie clearly outside 0 to 1.
func (b bands) spread() (least, most, outside float64) {
	const margin = 0.01
	least, most = math.Inf(1), math.Inf(-1)
	for pixel := range b.Size.X * b.Size.Y {
		for c := range b.colours {
			value := b.Sample(pixel*b.Bands + c)
			if math.IsNaN(value) {
				continue
			}
			least, most = min(least, value), max(most, value)
			if value < -margin || value > 1+margin {
				outside++
			}
		}
	}
	return least, most, outside / (area(b.Size) * float64(b.colours))
}

// saveWithVips encodes the given channels of r by an operation of libvips, at the output's quality.
func (o *output) saveWithVips(
	r raster.Raster, l layout, profile []byte, operation string, options ...string,
) ([]byte, error) {
	rowBytes := l.rowBytes(r)
	img := vips.Image{Size: r.Size, Bands: l.channels(), Samples: make([]byte, rowBytes*r.Size.Y), Profile: profile}
	raster.EachRow(r.Size.Y, func(y int) { l.pack(img.Samples[y*rowBytes:][:rowBytes], r, y) })
	if r.Bytes == 2 {
		img.Format = vips.Uint16
		for sample := range slices.Chunk(img.Samples, 2) {
			slices.Reverse(sample)
		}
	}
	options = append(options, "--Q", strconv.Itoa(o.options.QualityInEffect()))
	file, err := vips.Save(o.ctx, img, operation, string(o.codec.format), options...)
	if err != nil {
		return nil, fmt.Errorf("libvips could not write %s: %w", o.codec.name, err)
	}
	return file, nil
}
