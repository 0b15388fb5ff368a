package imagefile

import (
	"encoding/binary"
	"image"
	"math/bits"

	"twofold/internal/pixels/raster"
)

// bmpPixels are decoded here: the libraries refuse or misread what ImageMagick and GIMP save by default, such as run
// lengths and 16-bit masks.
type bmpPixels struct {
	bmpInfo
	data []byte
}

func (b bmpPixels) rowBytes() int { return divideUp(int(b.Width)*int(b.Bits), 8) }

// stride is the distance between rows, which are padded to four bytes.
func (b bmpPixels) stride() int { return max(divideUp(b.rowBytes(), 4)*4, 1) }

// hasAllRows does not mind if the last one lacks its padding.
func (b bmpPixels) hasAllRows() bool {
	return len(b.data) >= b.rowBytes() && (len(b.data)-b.rowBytes())/b.stride()+1 >= b.size().Y
}

// line returns the row of the picture that is stored y-th.
func (b bmpPixels) line(y int) int {
	if b.Height < 0 {
		return y
	}
	return b.size().Y - 1 - y
}

// decodeDirect gives a channel without a mask zeros.
func (b bmpPixels) decodeDirect(masks [4]uint32) raster.Raster {
	r := raster.New(b.size(), 4, 1)
	pixelBytes := int(b.Bits) / 8
	raster.EachRow(r.Size.Y, func(y int) {
		from, to := b.data[y*b.stride():], r.Row(b.line(y))
		for x := range r.Size.X {
			var stored [4]byte
			copy(stored[:], from[x*pixelBytes:][:pixelBytes])
			pixel := binary.LittleEndian.Uint32(stored[:])
			for i, mask := range masks {
				shift := bits.TrailingZeros32(mask)
				level, largest := uint64(pixel&mask>>shift), uint64(mask>>shift)
				if largest != 0xff && largest != 0 {
					level = (level*0xff + largest/2) / largest
				}
				to[4*x+i] = byte(level)
			}
		}
	})
	return r
}

// painter sets n pixels from a point on to the indices in packed, which repeats.
type painter func(at image.Point, n int, packed []byte)

func (b bmpPixels) decodeIndexed(palette [][4]byte) (raster.Raster, error) {
	isPlain := b.Compression == bmpPlain
	if !isPlain { // a file that is cut off is found out before any memory is taken
		if err := b.walkRuns(func(image.Point, int, []byte) {}); err != nil {
			return raster.Raster{}, err
		}
	}
	r, depth := raster.New(b.size(), 4, 1), int(b.Bits)
	paint := func(at image.Point, n int, packed []byte) {
		row := r.Row(b.line(at.Y))
		for i := 0; i < n && at.X+i < r.Size.X; i++ { // writers let runs pass the edge
			bit := i * depth
			index := packed[bit/8%len(packed)] << (bit % 8) >> (8 - depth)
			*(*[4]byte)(row[4*(at.X+i):]) = palette[index]
		}
	}
	for y := range r.Size.Y {
		row := []byte{0} // for the pixels that runs skip
		if isPlain {
			row = b.data[y*b.stride():]
		}
		paint(image.Pt(0, y), r.Size.X, row)
	}
	if isPlain {
		return r, nil
	}
	return r, b.walkRuns(paint)
}

// walkRuns follows commands of two bytes or more:
//
//	n, indices      repeat them for n pixels
//	0, 0            go to the next row
//	0, 1            end
//	0, 2, x, y      skip so far
//	0, n, indices   take n of them, padded to two bytes
func (b bmpPixels) walkRuns(paint painter) error {
	const endOfRow, end, skip = 0, 1, 2
	size, c := b.size(), cursor{data: b.data}
	isDone := func(at image.Point) bool { return at.Y >= size.Y || at.Y == size.Y-1 && at.X >= size.X }
	for at := (image.Point{}); !isDone(at); {
		repeats, code := c.number(1), c.number(1)
		switch {
		case c.short:
			return errCutOff
		case repeats > 0:
			paint(at, repeats, []byte{byte(code)})
			at.X += repeats
		case code == endOfRow:
			at = image.Pt(0, at.Y+1)
		case code == end:
			return nil
		case code == skip:
			at = at.Add(image.Pt(c.number(1), c.number(1)))
		default:
			indices := c.bytes(divideUp(code*int(b.Bits), 8))
			if c.short {
				return errCutOff
			}
			paint(at, code, indices)
			at.X += code
			c.bytes(len(indices) % 2)
		}
	}
	return nil
}
