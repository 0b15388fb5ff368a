package vips

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"image"
	"math"
	"strings"
)

// Format is the type of a sample. The numbers are libvips's.
type Format int32

// The formats.
const (
	Uint8   Format = 0
	Int8    Format = 1
	Uint16  Format = 2
	Int16   Format = 3
	Uint32  Format = 4
	Int32   Format = 5
	Float32 Format = 6
	Float64 Format = 8
)

var sampleSizes = map[Format]int{Uint8: 1, Int8: 1, Uint16: 2, Int16: 2, Uint32: 4, Int32: 4, Float32: 4, Float64: 8}

// Size returns the bytes of a sample.
func (f Format) Size() int { return sampleSizes[f] }

// What the bands of an image stand for, by libvips's numbers.
const (
	grey8  = 1
	cmyk   = 15
	rgb8   = 22
	rgb16  = 25
	grey16 = 26
)

// Image is the content of a file in libvips's own format.
type Image struct {
	Size    image.Point
	Bands   int
	Format  Format
	CMYK    bool
	Samples []byte // little-endian, pixel by pixel and row by row
	Profile []byte // ICC, or nil
}

// header starts the file. The samples follow it, and then an XML document with other fields.
type header struct {
	Magic                [4]byte
	Width, Height, Bands int32
	_                    int32
	Format               Format
	Coding               int32 // 0 for plain samples
	Meaning              int32
	XResolution          float32
	YResolution          float32
	_                    [24]byte
}

var littleEndianMagic = [4]byte{0xb6, 0xa6, 0xf2, 0x08}

const profileField = "icc-profile-data"

func parseImage(file []byte) (Image, error) {
	var h header
	start, err := binary.Decode(file, binary.LittleEndian, &h)
	length := float64(h.Width) * float64(h.Height) * float64(h.Bands) * float64(h.Format.Size())
	isPlain := err == nil && h.Magic == littleEndianMagic && h.Coding == 0
	if !isPlain || min(h.Width, h.Height, h.Bands) < 1 || length == 0 || length > float64(len(file)-start) {
		return Image{}, Error("complex or coded samples")
	}
	end := start + int(length)
	return Image{
		Size:    image.Pt(int(h.Width), int(h.Height)),
		Bands:   int(h.Bands),
		Format:  h.Format,
		CMYK:    h.Meaning == cmyk,
		Samples: file[start:end],
		Profile: parseProfile(file[end:]),
	}, nil
}

func parseProfile(document []byte) []byte {
	var root struct {
		Fields []struct {
			Name  string `xml:"name,attr"`
			Value string `xml:",chardata"`
		} `xml:"meta>field"`
	}
	_ = xml.Unmarshal(document, &root) // a later field may hold text that is no UTF-8
	for _, field := range root.Fields {
		if field.Name == profileField {
			profile, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(field.Value))
			return profile
		}
	}
	return nil
}

// pieces returns the file of an image in grey or RGB, of Uint8 or Uint16.
func (img Image) pieces() [][]byte {
	meanings := map[Format][2]int32{Uint8: {grey8, rgb8}, Uint16: {grey16, rgb16}}
	h := header{
		Magic: littleEndianMagic, Width: int32(img.Size.X), Height: int32(img.Size.Y), Bands: int32(img.Bands),
		Format: img.Format, Meaning: meanings[img.Format][img.Bands/3], XResolution: 1, YResolution: 1,
	}
	start, _ := binary.Append(nil, binary.LittleEndian, h) // fails only for types without a fixed size
	if img.Profile == nil {
		return [][]byte{start, img.Samples}
	}
	const layout = `<?xml version="1.0"?><root xmlns="http://www.vips.ecs.soton.ac.uk/vips/8.0.0">` +
		`<meta><field type="VipsBlob" name="%s">%s</field></meta></root>`
	fields := fmt.Appendf(nil, layout, profileField, base64.StdEncoding.EncodeToString(img.Profile))
	return [][]byte{start, img.Samples, fields}
}

// Sample returns the i-th sample.
func (img Image) Sample(i int) float64 {
	data := img.Samples
	switch img.Format {
	case Uint8:
		return float64(data[i])
	case Int8:
		return float64(int8(data[i]))
	case Uint16:
		return float64(binary.LittleEndian.Uint16(data[2*i:]))
	case Int16:
		return float64(int16(binary.LittleEndian.Uint16(data[2*i:])))
	case Uint32:
		return float64(binary.LittleEndian.Uint32(data[4*i:]))
	case Int32:
		return float64(int32(binary.LittleEndian.Uint32(data[4*i:])))
	case Float32:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
}
