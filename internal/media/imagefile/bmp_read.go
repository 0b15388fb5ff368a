package imagefile

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"slices"

	"twofold/internal/media/metadata"
	"twofold/internal/pixels/raster"
)

const (
	bmpFileHeader = 14

	// The lengths of the info header that follows, by version.
	bmpCore         = 12
	bmpVersion3     = 40
	bmpWithAlpha    = 56
	bmpOS2Short     = 16
	bmpOS2          = 64
	bmpVersion4     = 108
	bmpVersion5     = 124
	bmpPixelsOffset = 10 // where the file's header says where they start

	// The kinds of compression.
	bmpPlain      = 0
	bmpRuns8      = 1
	bmpRuns4      = 2
	bmpMasks      = 3
	bmpAlphaMasks = 6
)

// bmpInfo is the info header of version 5. The older ones are its start.
type bmpInfo struct {
	Length                 uint32
	Width, Height          int32 // the height is negative if the top row comes first
	Planes, Bits           uint16
	Compression, DataBytes uint32
	XPerMetre, YPerMetre   int32
	Colours, _             uint32
	Masks                  [4]uint32 // the bits of red, green, blue and alpha in a pixel
	ColourSpace            [4]byte
	Primaries              [9]int32
	_                      [4]uint32
	ProfileOffset          uint32
	ProfileLength          uint32
}

// readBMPInfo reads the bytes after the file's header.
func readBMPInfo(data []byte) (info bmpInfo, err error) {
	padded := make([]byte, bmpVersion5)
	copy(padded, data)
	word := func(at int) int32 { return int32(binary.LittleEndian.Uint16(padded[at:])) }
	length := int(binary.LittleEndian.Uint32(padded))
	switch length {
	case bmpCore:
		info = bmpInfo{Length: bmpCore, Width: word(4), Height: word(6), Bits: uint16(word(10))}
	case bmpOS2Short, bmpOS2: // OS/2 goes its own way after the first 40 bytes
		clear(padded[min(length, bmpVersion3):])
		_, err = binary.Decode(padded, binary.LittleEndian, &info)
		if info.Compression > bmpRuns4 {
			err = unsupportedError("its compression is one of OS/2's own")
		}
	case bmpVersion3, 52, bmpWithAlpha, bmpVersion4, bmpVersion5:
		_, err = binary.Decode(padded, binary.LittleEndian, &info) // the masks may follow a shorter header
	default:
		err = unsupportedError("its header is of an unknown version")
	}
	if err == nil && len(data) < length {
		err = errCutOff
	}
	return info, err
}

func (b bmpInfo) size() image.Point { return image.Pt(int(b.Width), abs(int(b.Height))) }

func bmpConfig(r io.Reader) (image.Config, error) {
	head := make([]byte, bmpFileHeader+bmpVersion3)
	_, _ = io.ReadFull(r, head) // the parser finds a file that is cut off
	info, _ := readBMPInfo(head[bmpFileHeader:])
	return image.Config{Width: info.size().X, Height: info.size().Y}, nil
}

func parseBMP(s source, p *page) error {
	info, err := readBMPInfo(s.data[bmpFileHeader:])
	if err != nil {
		return err
	}
	p.size = info.size()
	p.readResolution(metadata.PixelsPer(metadata.Metre, float64(info.XPerMetre), float64(info.YPerMetre)))
	info.readColourSpace(s.data[bmpFileHeader:], p)

	headerEnd := bmpFileHeader + int(info.Length)
	start := int(binary.LittleEndian.Uint32(s.data[bmpPixelsOffset:]))
	if start <= headerEnd { // writers forget to count the palette, or leave the field empty
		start = headerEnd + info.tableBytes()
	}
	if start > len(s.data) || info.Width < 1 {
		return errors.New("its pixels lie outside the file")
	}
	pixels := bmpPixels{bmpInfo: info, data: s.data[start:]}
	plain := info.Compression == bmpPlain
	masked := info.Compression == bmpMasks || info.Compression == bmpAlphaMasks
	if (plain || masked) && !pixels.hasAllRows() {
		return errCutOff
	}
	switch {
	case (plain || masked) && (info.Bits == 16 || info.Bits == 32), plain && info.Bits == 24:
		p.readDirectBMP(pixels, s.SeparateAlpha)
	case plain && slices.Contains([]uint16{1, 2, 4, 8}, info.Bits),
		info.Compression == bmpRuns8 && info.Bits == 8,
		info.Compression == bmpRuns4 && info.Bits == 4:
		palette := info.palette(s.data[headerEnd:start])
		p.grey = !slices.ContainsFunc(palette, func(c [4]byte) bool { return c[0] != c[1] || c[1] != c[2] })
		p.still(func(context.Context) (raster.Raster, error) { return pixels.decodeIndexed(palette) })
	default:
		return unsupportedError("its compression or its depth is unknown")
	}
	return nil
}

func (b bmpInfo) readColourSpace(data []byte, p *page) {
	space := string(b.ColourSpace[:]) // its letters are stored backwards
	switch {
	case b.Length == bmpVersion5 && space == "DEBM":
		profile, _ := part(data, b.ProfileOffset, b.ProfileLength)
		p.profile = append([]byte{}, profile...)
	case b.Length == bmpVersion5 && space == "KNIL":
		p.warn("its colour profile lies in another file, which is not read, so it may look different")
	case b.Length >= bmpVersion4 && b.ColourSpace == [4]byte{} && b.Primaries != [9]int32{}:
		p.warn("the primaries that its header states are left out, so it may look different")
	}
}

// tableBytes returns the length of the palette or the masks that follow the header.
func (b bmpInfo) tableBytes() int {
	switch {
	case b.Bits <= 8 && (b.Colours == 0 || b.Colours > 1<<b.Bits):
		return b.entryBytes() << b.Bits
	case b.Bits <= 8:
		return b.entryBytes() * int(b.Colours)
	case b.Length == bmpVersion3 && b.Compression == bmpMasks:
		return 3 * 4
	case b.Length == bmpVersion3 && b.Compression == bmpAlphaMasks:
		return 4 * 4
	}
	return 0
}

func (b bmpInfo) entryBytes() int {
	if b.Length == bmpCore {
		return 3
	}
	return 4
}

// palette returns every entry that an index can reach. Those that the file lacks are black.
func (b bmpInfo) palette(table []byte) [][4]byte {
	palette := slices.Repeat([][4]byte{{raster.Alpha: 0xff}}, 1<<b.Bits)
	for i := range palette {
		if bgr, ok := part(table, i*b.entryBytes(), 3); ok {
			palette[i] = [4]byte{bgr[2], bgr[1], bgr[0], 0xff}
		}
	}
	return palette
}

// readDirectBMP takes pixels that hold their colours themselves.
func (p *page) readDirectBMP(pixels bmpPixels, separateAlpha bool) {
	const fourthByte = 0xff000000
	masks := pixels.Masks
	if pixels.Length < bmpWithAlpha && pixels.Compression != bmpAlphaMasks {
		masks[raster.Alpha] = 0
	}
	switch {
	case pixels.Compression != bmpPlain:
	case pixels.Bits == 16:
		masks = [4]uint32{0x7c00, 0x3e0, 0x1f}
	case pixels.Bits == 24:
		masks = [4]uint32{0xff0000, 0xff00, 0xff}
	default:
		masks = [4]uint32{0xff0000, 0xff00, 0xff, masks[raster.Alpha] & fourthByte}
		if masks[raster.Alpha] == 0 && fourthByteVaries(pixels.data[:pixels.stride()*p.size.Y]) {
			if separateAlpha {
				masks[raster.Alpha] = fourthByte
			} else {
				p.warn(notAlphaWarning)
			}
		}
	}
	p.still(func(context.Context) (raster.Raster, error) {
		r := pixels.decodeDirect(masks)
		if !separateAlpha || masks[raster.Alpha] == 0 {
			ignoreBlankAlpha(r)
		}
		return r, nil
	})
}

// fourthByteVaries reports whether what the format calls padding holds something. Some programs keep alpha there.
func fourthByteVaries(pixels []byte) bool {
	for pixel := range slices.Chunk(pixels, 4) {
		if !bytes.Equal(pixel[3:], pixels[3:4]) {
			return true
		}
	}
	return false
}
