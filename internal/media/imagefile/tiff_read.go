package imagefile

import (
	"bytes"
	"cmp"
	"image"
	"io"
	"slices"

	"github.com/hhrutter/tiff"
)

// parseTIFF refuses or repairs what the decoder would misread in silence.
func parseTIFF(data []byte, c *contents) error {
	const separatePlanes, fax, oldJPEG, newJPEG = 2, 3, 6, 7
	fields, next, ok := firstDirectory(data)
	switch {
	case !ok:
		return io.ErrUnexpectedEOF
	case fields.isPreview() || string(data[8:10]) == "CR":
		return unsupportedError("it is a camera's raw file, of which only the preview could be read")
	case fields[tagPlanar].number == separatePlanes && fields[tagSamplesPerPixel].number > 1:
		return unsupportedError("its channels are stored in separate planes")
	case fields[tagCompression].number == fax: // the decoder wants an end mark that libtiff does not write
		return unsupportedError("it is a Group 3 fax")
	}
	if second, _, ok := directoryAt(data, next); next != 0 && ok && !second.isPreview() {
		return unsupportedError("it has several pages")
	}
	c.orientation = orientation(fields[tagOrientation].number)
	c.profile = slices.Clone(fields[tagProfile].bytes)

	colour, compression := fields[tagPhotometric].number, fields[tagCompression].number
	colours := cmp.Or(map[uint32]uint32{tiffRGB: 3, tiffYCbCr: 3, tiffCMYK: 4}[colour], 1)
	switch samples := fields[tagSamplesPerPixel].number; {
	case samples <= colours:
		c.still(data, tiff.Decode)
	case samples > colours+1 || compression == oldJPEG || compression == newJPEG:
		return unsupportedError("it has extra channels")
	case colour == tiffRGB:
		c.still(data, fields.decodeRGBA)
	case colour == tiffGrey && fields[tagBitsPerSample].number >= 8:
		c.grey = true
		c.still(data, func(io.Reader) (image.Image, error) { return fields.decodeGreyAlpha(data) })
	default:
		return unsupportedError("it has an extra channel, and is neither RGB nor grey")
	}
	if fields.extra() == notAlpha {
		c.warn(notAlphaWarning)
	}
	return nil
}

func (d directory) isPreview() bool { return d[tagSubfileType].number&1 != 0 }

// extra says what the last channel is. Writers that do not tell mean alpha.
func (d directory) extra() uint32 {
	if f, told := d[tagExtraSamples]; told {
		return f.number
	}
	return premultipliedAlpha
}

// decodeRGBA drops a fourth channel that is no alpha, such as a saved selection.
func (d directory) decodeRGBA(file io.Reader) (image.Image, error) {
	img, err := tiff.Decode(file)
	if d.extra() == notAlpha {
		switch m := img.(type) {
		case *image.RGBA:
			raster{m.Pix, m.Stride, m.Rect.Size(), 4, 1}.makeOpaque()
		case *image.RGBA64:
			raster{m.Pix, m.Stride, m.Rect.Size(), 4, 2}.makeOpaque()
		}
	}
	return img, err
}

// decodeGreyAlpha has the decoder, which knows no such pictures, read one as plain
// grey of twice the width. That leaves the prediction for us to undo.
func (d directory) decodeGreyAlpha(data []byte) (image.Image, error) {
	const unpredicted, fromTheLeft = 1, 2
	width := d[tagWidth].number
	img, err := tiff.Decode(bytes.NewReader(rewritten(data, map[uint16]uint32{
		tagWidth: 2 * width, tagTileWidth: 2 * d[tagTileWidth].number,
		tagSamplesPerPixel: 1, tagBitsPerSample: d[tagBitsPerSample].number, tagPredictor: unpredicted,
	})))
	if err != nil {
		return nil, err
	}
	pairs := rasterOf(img)
	r := newRaster(image.Pt(pairs.size.X/2, pairs.size.Y), 4, pairs.depth)
	run, largest := 1, uint32(1)<<(8*r.depth)-1
	if d[tagPredictor].number == fromTheLeft {
		run = int(cmp.Or(d[tagTileWidth].number, width))
	}
	extra := d.extra()
	for y := range r.size.Y {
		var grey, alpha uint32
		for x := range r.size.X {
			if x%run == 0 {
				grey, alpha = 0, 0
			}
			grey, alpha = (grey+pairs.at(2*x, y)[0])&largest, (alpha+pairs.at(2*x+1, y)[0])&largest
			level, opacity := grey*(full/largest), alpha*(full/largest)
			switch extra {
			case notAlpha:
				opacity = full
			case premultipliedAlpha:
				level = min(level*full/max(opacity, 1), full)
			}
			r.set(x, y, rgba{level, level, level, opacity})
		}
	}
	return r.image(), nil
}

// rewritten returns a copy of a file with other values for those of the tags that it has.
func rewritten(data []byte, values map[uint16]uint32) []byte {
	data = slices.Clone(data)
	fields, _, _ := firstDirectory(data)
	order := tiffOrder(data)
	for tag, value := range values {
		if entry := fields[tag].entry; entry != nil {
			order.PutUint16(entry[2:], typeLong)
			order.PutUint32(entry[4:], 1)
			order.PutUint32(entry[8:], value)
		}
	}
	return data
}
