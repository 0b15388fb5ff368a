package imagefile

import (
	"encoding/binary"
	"hash/crc32"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// pngChunk is stored as
//
//	length of the data: 4 | name: 4 | data | CRC-32 of the name and the data: 4
type pngChunk struct {
	name string
	data []byte
}

func (c pngChunk) checksum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(c.name)), crc32.IEEETable, c.data)
}

// pieces returns the chunk as it stands in a file, without copying its data.
func (c pngChunk) pieces() [][]byte {
	return [][]byte{append(bigEndian(uint32(len(c.data))), c.name...), c.data, bigEndian(c.checksum())}
}

// holdsPixels reports whether the picture would be wrong without the chunk.
func (c pngChunk) holdsPixels() bool {
	switch c.name {
	case "IHDR", "PLTE", "IDAT", "fcTL", "fdAT":
		return true
	}
	return false
}

// splitPNG returns the sound chunks before IEND, and apart from them those with a wrong checksum. Where the file ends
// early, the last of the pixels' chunks is returned as far as it goes: whether any pixel is lost shows in decoding.
func splitPNG(data []byte) (sound, damaged []pngChunk) {
	for data = data[len(pngSignature):]; len(data) >= 8 && string(data[4:8]) != "IEND"; {
		length, rest := int(binary.BigEndian.Uint32(data)), data[8:]
		chunk := pngChunk{string(data[4:8]), rest[:min(length, len(rest))]}
		if length+4 > len(rest) {
			if chunk.name == "IDAT" || chunk.name == "fdAT" {
				sound = append(sound, chunk)
			}
			break
		}
		if chunk.checksum() == binary.BigEndian.Uint32(rest[length:]) {
			sound = append(sound, chunk)
		} else {
			damaged = append(damaged, chunk)
		}
		data = rest[length+4:]
	}
	return sound, damaged
}

// pngHeader is the chunk IHDR.
type pngHeader struct {
	Width, Height       uint32
	Depth, ColourType   byte
	Compression, Filter byte
	Interlaced          byte
}

// The bits of a PNG's colour type.
const (
	pngPalette = 1
	pngColour  = 2
	pngAlpha   = 4
)

// frameControl is the chunk fcTL of an APNG.
type frameControl struct {
	Sequence, Width, Height, X, Y    uint32
	DelayNumerator, DelayDenominator uint16
	Dispose                          disposal
	Blend                            bool
}

// pngResolution is the chunk pHYs.
type pngResolution struct {
	X, Y     uint32
	PerMetre bool // else they have no unit
}

// The keys of the texts that hold metadata. ImageMagick began the raw profiles, and exiftool follows it.
const (
	pngXMPKey        = "XML:com.adobe.xmp"
	pngRawProfileKey = "Raw profile type "
)
