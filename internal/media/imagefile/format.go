package imagefile

import (
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"strings"

	"github.com/hhrutter/tiff"
	"golang.org/x/image/webp"
)

// Format is a file format, spelled as its usual extension.
type Format string

// The formats. BMP is only read.
const (
	PNG  Format = "png"
	JPEG Format = "jpg"
	WebP Format = "webp"
	GIF  Format = "gif"
	BMP  Format = "bmp"
	TIFF Format = "tiff"
)

// HeadSize is how many leading bytes IsPicture needs.
const HeadSize = 16

// codec is all that the package knows about one format.
type codec struct {
	format     Format
	name       string
	extensions []string
	magic      []string // ? stands for any byte
	config     func(io.Reader) (image.Config, error)
	parse      func(data []byte, into *contents) error
	encoder    func(*output) encoder // nil if the format is only read
	maxSide    int
	animates   bool
	deep       bool // holds 16 bits a sample
}

var codecs = []codec{
	{
		format: PNG, name: "PNG", extensions: []string{"png", "apng"}, magic: []string{pngSignature},
		config: png.DecodeConfig, parse: parsePNG, encoder: newPNGEncoder, maxSide: 1<<31 - 1, animates: true, deep: true,
	},
	{
		format: JPEG, name: "JPEG", extensions: []string{"jpg", "jpeg", "jpe", "jfif"}, magic: []string{"\xff\xd8\xff"},
		config: jpeg.DecodeConfig, parse: parseJPEG, encoder: newJPEGEncoder, maxSide: 65500, // libjpeg opens no more
	},
	{
		format: WebP, name: "WebP", extensions: []string{"webp"}, magic: []string{"RIFF????WEBP"},
		config: webp.DecodeConfig, parse: parseWebP, encoder: newWebPEncoder, maxSide: 16383, animates: true,
	},
	{
		format: GIF, name: "GIF", extensions: []string{"gif"}, magic: []string{"GIF87a", "GIF89a"},
		config: gif.DecodeConfig, parse: parseGIF, encoder: newGIFEncoder, maxSide: 65535, animates: true,
	},
	{
		format: BMP, name: "BMP", extensions: []string{"bmp"}, magic: []string{"BM??????????\x00\x00"},
		config: bmpConfig, parse: parseBMP,
	},
	{
		format: TIFF, name: "TIFF", extensions: []string{"tiff", "tif"}, magic: []string{"II*\x00", "MM\x00*"},
		config: tiff.DecodeConfig, parse: parseTIFF, encoder: newTIFFEncoder, maxSide: 1<<31 - 1, deep: true,
	},
}

// foreign lists pictures that we cannot read. Knowing them turns "no picture",
// which a folder run passes over, into an error that says what to do.
var foreign = []struct {
	name  string
	magic []string
}{
	{"HEIF", []string{"????ftyphei", "????ftypmif1"}},
	{"AVIF", []string{"????ftypavif"}},
	{"JPEG XL", []string{"\xff\x0a", "????JXL "}},
	{"JPEG 2000", []string{"????jP  "}},
	{"BigTIFF", []string{"II+\x00", "MM\x00+"}},
	{"OpenEXR", []string{"\x76\x2f\x31\x01"}},
}

// FormatOf returns the format that an extension stands for, in any letter case
// and with or without its dot.
func FormatOf(extension string) (Format, bool) {
	extension = strings.ToLower(strings.TrimPrefix(extension, "."))
	for _, c := range codecs {
		if slices.Contains(c.extensions, extension) {
			return c.format, true
		}
	}
	return "", false
}

// Writable reports whether Write can produce the format.
func (f Format) Writable() bool { return f.codec().encoder != nil }

func (f Format) codec() codec {
	for _, c := range codecs {
		if c.format == f {
			return c
		}
	}
	return codec{}
}

// WritableFormats lists the formats that Write can produce.
func WritableFormats() (names []string) {
	for _, c := range codecs {
		if c.encoder != nil {
			names = append(names, string(c.format))
		}
	}
	return names
}

// Identify returns the format of a file that starts with head, or "" if it is none that we read.
func Identify(head []byte) Format {
	c, _ := sniff(head)
	return c.format
}

// IsPicture reports whether a file that starts with head is a picture, even one
// that Read will refuse.
func IsPicture(head []byte) bool {
	_, err := sniff(head)
	return !errors.Is(err, ErrNotPicture)
}

func sniff(head []byte) (codec, error) {
	matches := func(magic string) bool {
		for i := range len(magic) {
			if i >= len(head) || magic[i] != '?' && magic[i] != head[i] {
				return false
			}
		}
		return true
	}
	for _, c := range codecs {
		if slices.ContainsFunc(c.magic, matches) {
			return c, nil
		}
	}
	for _, f := range foreign {
		if slices.ContainsFunc(f.magic, matches) {
			return codec{}, fmt.Errorf("%w format %s; convert it to PNG first", ErrUnsupported, f.name)
		}
	}
	return codec{}, ErrNotPicture
}
