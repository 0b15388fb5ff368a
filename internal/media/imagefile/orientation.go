package imagefile

import (
	"bytes"
	"image"
)

// orientation is EXIF's number, 1 to 8, for how stored pixels are to be shown.
// Any other value leaves them as they are.
type orientation uint32

const exifPrefix = "Exif\x00\x00"

// readEXIF takes the orientation from an EXIF block.
func (c *contents) readEXIF(block []byte) {
	fields, _, ok := firstDirectory(bytes.TrimPrefix(block, []byte(exifPrefix)))
	if !ok {
		c.warn("its EXIF block is damaged, so it is taken to be upright")
		return
	}
	c.orientation = orientation(fields[tagOrientation].number)
}

func (o orientation) transposes() bool { return o >= 5 && o <= 8 }

func (o orientation) size(stored image.Point) image.Point {
	if o.transposes() {
		return image.Pt(stored.Y, stored.X)
	}
	return stored
}

// apply returns the upright form of stored.
func (o orientation) apply(stored raster) raster {
	if o < 2 || o > 8 {
		return stored
	}
	n := stored.pixelBytes()
	start, across, down := 0, n, stored.stride
	if o == 2 || o == 3 || o == 7 || o == 8 {
		start, across = start+(stored.size.X-1)*across, -across
	}
	if o == 3 || o == 4 || o == 6 || o == 7 {
		start, down = start+(stored.size.Y-1)*down, -down
	}
	if o.transposes() {
		across, down = down, across
	}
	upright := newRaster(o.size(stored.size), stored.channels, stored.depth)
	inParallel(upright.size.Y, func(y int) {
		from := start + y*down
		for row := upright.row(y); len(row) > 0; row, from = row[n:], from+across {
			copy(row[:n], stored.pix[from:])
		}
	})
	return upright
}
