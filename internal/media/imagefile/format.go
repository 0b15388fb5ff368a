package imagefile

import (
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/image/webp"
)

// Format is a file format, spelled as its usual extension.
type Format string

// The formats. BMP and TGA are only read.
const (
	PNG  Format = "png"
	JPEG Format = "jpg"
	WebP Format = "webp"
	GIF  Format = "gif"
	BMP  Format = "bmp"
	TIFF Format = "tiff"
	AVIF Format = "avif"
	HEIC Format = "heic"
	JXL  Format = "jxl"
	TGA  Format = "tga"
)

// HeadSize is how many leading bytes IsPicture needs.
const HeadSize = 32

// codec is all that the package knows about one format.
type codec struct {
	format     Format
	name       string
	extensions []string
	recognises func(head []byte) bool
	// config, unless nil, reads the size from the start of a file, so that a huge one need not be read to its end.
	config func(io.Reader) (image.Config, error)
	parse  func(source) ([]*page, error)

	encoder  func(*output) encoder // nil if the format is only read
	maxSide  int
	quality  int // the default, if the format is lossy
	animates bool
	deep     bool // holds more than 8 bits a sample
	vips     bool // is written by libvips
}

// codecs is in the order in which files are recognised.
var codecs = []codec{
	{
		format: PNG, name: "PNG", extensions: []string{"png", "apng"},
		recognises: startsWith(pngSignature), config: png.DecodeConfig, parse: onePage(parsePNG),
		encoder: newPNGEncoder, maxSide: math.MaxInt32, animates: true, deep: true,
	},
	{
		format: JPEG, name: "JPEG", extensions: []string{"jpg", "jpeg", "jpe", "jfif"},
		recognises: startsWith("\xff\xd8\xff"), config: jpeg.DecodeConfig, parse: onePage(parseJPEG),
		encoder: newJPEGEncoder, maxSide: 65500, quality: DefaultQuality, // libjpeg opens no larger ones
	},
	{
		format: WebP, name: "WebP", extensions: []string{"webp"},
		recognises: startsWith("RIFF????WEBP"), config: webp.DecodeConfig, parse: onePage(parseWebP),
		encoder: newWebPEncoder, maxSide: 16383, animates: true,
	},
	{
		format: GIF, name: "GIF", extensions: []string{"gif"},
		recognises: startsWith("GIF87a", "GIF89a"), config: gifConfig, parse: onePage(parseGIF),
		encoder: newGIFEncoder, maxSide: math.MaxUint16, animates: true,
	},
	{
		format: BMP, name: "BMP", extensions: []string{"bmp"},
		recognises: startsWith("BM?????????????\x00\x00\x00"), config: bmpConfig, parse: onePage(parseBMP),
	},
	{
		format: TIFF, name: "TIFF", extensions: []string{"tiff", "tif"},
		recognises: startsWith("II*\x00", "MM\x00*", "II+\x00", "MM\x00+"), parse: parseTIFF,
		encoder: newTIFFEncoder, maxSide: math.MaxInt32, deep: true,
	},
	{
		format: AVIF, name: "AVIF", extensions: []string{"avif"},
		recognises: isAVIF, parse: onePage(parseHEIF),
		encoder: newHEIFEncoder, maxSide: 16384, quality: 85, deep: true, vips: true,
	},
	{
		format: HEIC, name: "HEIC", extensions: []string{"heic", "heif", "hif"},
		recognises: startsWith("????ftyphei", "????ftypmif"), parse: onePage(parseHEIF),
		encoder: newHEIFEncoder, maxSide: 16384, quality: 65, deep: true, vips: true,
	},
	{
		format: JXL, name: "JPEG XL", extensions: []string{"jxl"},
		recognises: startsWith(jxlCodestreamSignature, jxlFileSignature), parse: onePage(parseJXL),
		encoder: newJXLEncoder, maxSide: 10_000_000, quality: DefaultQuality, deep: true, vips: true,
	},
	{format: TGA, name: "TGA", extensions: []string{"tga"}, recognises: isTGA, parse: onePage(parseTGA)},
}

// foreign lists pictures that we cannot read. Knowing them turns "no picture", which a folder run passes over, into an
// error that says what to do.
var foreign = map[string]func(head []byte) bool{
	"JPEG 2000": startsWith("????jP  "),
	"OpenEXR":   startsWith("\x76\x2f\x31\x01"),
}

// startsWith returns a test for any of some patterns, in which ? stands for any byte.
func startsWith(patterns ...string) func(head []byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			for i := range len(pattern) {
				if i >= len(head) || pattern[i] != '?' && pattern[i] != head[i] {
					return false
				}
			}
			return true
		})
	}
}

// FormatOf returns the format that an extension stands for, in any letter case and with or without its dot.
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

// TakesQuality reports whether Options.Quality has an effect on the format.
func (f Format) TakesQuality() bool { return f == WebP || f.codec().quality > 0 }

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

// IsPicture reports whether a file that starts with head is a picture, even one that Read will refuse.
func IsPicture(head []byte) bool {
	_, err := sniff(head)
	return !errors.Is(err, ErrNotPicture)
}

func sniff(head []byte) (codec, error) {
	for _, c := range codecs {
		if c.recognises(head) {
			return c, nil
		}
	}
	for name, recognises := range foreign {
		if recognises(head) {
			return codec{}, fmt.Errorf("%w format %s; convert it to PNG first", ErrUnsupported, name)
		}
	}
	return codec{}, ErrNotPicture
}
