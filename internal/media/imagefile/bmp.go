package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"io"
	"math/bits"
	"slices"
)

// BMP's pixels are decoded here: the libraries refuse or misread what ImageMagick
// and GIMP save by default, such as run lengths and 16-bit masks.

const (
	bmpFileHeader = 14

	// The lengths of the info header that follows, by version.
	bmpCore     = 12
	bmpVersion3 = 40
	bmpVersion5 = 124

	// The kinds of compression.
	bmpPlain      = 0
	bmpRuns8      = 1
	bmpRuns4      = 2
	bmpMasks      = 3
	bmpAlphaMasks = 6
)

type bmpHeader struct {
	size                        image.Point
	topDown                     bool
	offset, length, compression uint32 // of the pixels, of the info header
	bits                        int    // a pixel
}

func readBMPHeader(r io.Reader) (h bmpHeader, err error) {
	var head [bmpFileHeader + bmpVersion3]byte
	n, err := io.ReadFull(r, head[:])
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(head[at:]) }
	half := func(at int) int { return int(binary.LittleEndian.Uint16(head[at:])) }
	h.offset, h.length = word(10), word(14)
	if h.length == bmpCore && n >= bmpFileHeader+bmpCore {
		h.size, h.bits = image.Pt(half(18), half(20)), half(24)
		return h, nil
	}
	height := int(int32(word(22)))
	h.size, h.topDown, h.bits, h.compression = image.Pt(int(int32(word(18))), abs(height)), height < 0, half(28), word(30)
	if err == nil && !slices.Contains([]uint32{bmpVersion3, 52, 56, 108, bmpVersion5}, h.length) {
		err = unsupportedError("its header is of an unknown version")
	}
	return h, err
}

func bmpConfig(r io.Reader) (image.Config, error) {
	h, err := readBMPHeader(r)
	return image.Config{Width: h.size.X, Height: h.size.Y}, err
}

func parseBMP(data []byte, c *contents) error {
	h, _ := readBMPHeader(bytes.NewReader(data)) // bmpConfig has accepted it
	if uint64(h.offset) > uint64(len(data)) {
		return io.ErrUnexpectedEOF
	}
	if h.offset < bmpFileHeader+h.length {
		return errors.New("its pixels start inside its header")
	}
	info, pixels := data[bmpFileHeader:h.offset], data[h.offset:]
	if h.length == bmpVersion5 && string(info[56:60]) == "DEBM" {
		word := binary.LittleEndian.Uint32
		profile, _ := part(data[bmpFileHeader:], word(info[112:]), word(info[116:]))
		c.profile = append([]byte{}, profile...)
	}
	plain, masked := h.compression == bmpPlain, h.compression == bmpMasks || h.compression == bmpAlphaMasks
	if (plain || masked) && len(pixels)/h.stride() < h.size.Y {
		return io.ErrUnexpectedEOF
	}
	switch {
	case (plain || masked) && (h.bits == 16 || h.bits == 32), plain && h.bits == 24:
		masks := h.masks(info)
		if h.bits == 32 && plain && masks[3] == 0 && fourthByteVaries(pixels[:h.stride()*h.size.Y]) {
			c.warn(notAlphaWarning)
		}
		c.still(nil, func(io.Reader) (image.Image, error) { return h.decodeDirect(masks, pixels), nil })
	case plain && slices.Contains([]int{1, 2, 4, 8}, h.bits),
		h.compression == bmpRuns8 && h.bits == 8, h.compression == bmpRuns4 && h.bits == 4:
		palette, grey := h.palette(info)
		c.grey = grey
		c.still(nil, func(io.Reader) (image.Image, error) { return h.decodeIndexed(palette, pixels) })
	default:
		return unsupportedError("its compression or its depth is unknown")
	}
	return nil
}

func (h bmpHeader) stride() int { return max((h.size.X*h.bits+31)/32*4, 1) }

// line returns the row of the picture that is stored y-th.
func (h bmpHeader) line(y int) int {
	if h.topDown {
		return y
	}
	return h.size.Y - 1 - y
}

// masks returns the bits of red, green, blue and alpha in a pixel.
func (h bmpHeader) masks(info []byte) [4]uint32 {
	var stored [4]uint32
	for i := range stored {
		if mask, ok := part(info, bmpVersion3+4*i, 4); ok && (i < 3 || h.length >= 56 || h.compression == bmpAlphaMasks) {
			stored[i] = binary.LittleEndian.Uint32(mask)
		}
	}
	switch {
	case h.compression != bmpPlain:
		return stored
	case h.bits == 16:
		return [4]uint32{0x7c00, 0x3e0, 0x1f}
	}
	return [4]uint32{0xff0000, 0xff00, 0xff, stored[3] & 0xff000000}
}

// fourthByteVaries reports whether what the format calls padding holds something. Some programs keep alpha there.
func fourthByteVaries(pixels []byte) bool {
	for i := 3; i < len(pixels); i += 4 {
		if pixels[i] != pixels[3] {
			return true
		}
	}
	return false
}

// decodeDirect takes an alpha that is zero everywhere for padding, as browsers
// do. Screenshots are often saved so, and would come out blank.
func (h bmpHeader) decodeDirect(masks [4]uint32, pixels []byte) image.Image {
	r, width := newRaster(h.size, 4, 1), h.bits/8
	inParallel(h.size.Y, func(y int) {
		from, to := pixels[y*h.stride():], r.row(h.line(y))
		for x := range h.size.X {
			var stored [4]byte
			copy(stored[:], from[x*width:][:width])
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
	for i := 3; i < len(r.pix); i += 4 {
		if r.pix[i] != 0 {
			return r.image()
		}
	}
	r.makeOpaque()
	return r.image()
}

// palette returns every entry that an index can reach; those that the file lacks
// are black. A palette is also how BMP stores grey.
func (h bmpHeader) palette(info []byte) (palette color.Palette, grey bool) {
	width, grey := 4, true
	if h.length == bmpCore {
		width = 3
	}
	for i := range 1 << h.bits {
		entry := color.NRGBA{A: 0xff}
		if bgr, ok := part(info, int(h.length)+i*width, 3); ok {
			entry.B, entry.G, entry.R = bgr[0], bgr[1], bgr[2]
		}
		palette, grey = append(palette, entry), grey && entry.R == entry.G && entry.G == entry.B
	}
	return palette, grey
}

func (h bmpHeader) decodeIndexed(palette color.Palette, pixels []byte) (image.Image, error) {
	img := image.NewPaletted(image.Rectangle{Max: h.size}, palette)
	// put sets n pixels from a point on to the indices in packed, which repeats. Writers let runs pass the edge.
	put := func(at image.Point, n int, packed []byte) {
		for i := 0; i < n && at.X+i < h.size.X && at.Y < h.size.Y; i++ {
			bit := i * h.bits
			img.Pix[h.line(at.Y)*img.Stride+at.X+i] = packed[bit/8%len(packed)] << (bit % 8) >> (8 - h.bits)
		}
	}
	if h.compression != bmpPlain {
		return img, h.walkRuns(pixels, put)
	}
	for y := range h.size.Y {
		put(image.Pt(0, y), h.size.X, pixels[y*h.stride():])
	}
	return img, nil
}

func (h bmpHeader) walkRuns(data []byte, put func(at image.Point, n int, packed []byte)) error {
	const endOfRow, end, skip = 0, 1, 2
	for at := (image.Point{}); at.Y < h.size.Y; {
		if len(data) < 2 {
			return io.ErrUnexpectedEOF
		}
		repeats, code, length := int(data[0]), int(data[1]), 2
		if repeats == 0 && code == skip {
			length += 2
		} else if repeats == 0 && code > skip {
			length += (code*h.bits + 15) / 16 * 2
		}
		switch {
		case len(data) < length:
			return io.ErrUnexpectedEOF
		case repeats > 0:
			put(at, repeats, data[1:2])
			at.X += repeats
		case code == endOfRow:
			at = image.Pt(0, at.Y+1)
		case code == end:
			return nil
		case code == skip:
			at = at.Add(image.Pt(int(data[2]), int(data[3])))
		default:
			put(at, code, data[2:length])
			at.X += code
		}
		data = data[length:]
	}
	return nil
}
