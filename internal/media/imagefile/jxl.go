package imagefile

import (
	"bytes"
	"context"
	"math"
	"regexp"
	"slices"

	"github.com/andybalholm/brotli"

	"twofold/internal/media/vips"
	"twofold/internal/pixels/raster"
)

// A JPEG XL file is a bare codestream, or boxes of which some hold the codestream.
const (
	jxlCodestreamSignature = "\xff\x0a"
	jxlFileSignature       = "\x00\x00\x00\x0cJXL \r\n\x87\n"
)

// jxlBoxes returns the boxes after the signature, and makes one for a bare codestream.
func jxlBoxes(file []byte) (boxes []box, whole bool) {
	if rest, isBoxed := bytes.CutPrefix(file, []byte(jxlFileSignature)); isBoxed {
		return splitBoxesExactly(rest)
	}
	return []box{{"jxlc", file}}, true
}

func isCodestream(b box) bool { return b.name == "jxlc" || b.name == "jxlp" }

func parseJXL(s source, p *page) error {
	const enoughForTheHeader = 4 << 10
	var start []byte
	room := maxMetadata
	boxes, whole := jxlBoxes(s.data)
	if !whole && isCodestream(boxes[len(boxes)-1]) {
		return errCutOff
	}
	for _, b := range boxes {
		if b.name == "brob" && len(b.data) >= 4 && slices.Contains([]string{"Exif", "xml "}, string(b.data[:4])) {
			data, ok := readMetadata(brotli.NewReader(bytes.NewReader(b.data[4:])), &room)
			b = box{string(b.data[:4]), data}
			if !ok {
				p.warn("some of its metadata is damaged or too large, and is left out")
				continue
			}
		}
		switch b.name {
		case "jxlp": // a part of the codestream, after its number
			b.data = b.data[min(4, len(b.data)):]
			fallthrough
		case "jxlc":
			start = append(start, b.data[:min(len(b.data), enoughForTheHeader-len(start))]...)
		case "Exif":
			p.readEXIF(unwrapEXIF(b.data))
		case "xml ":
			p.metadata.XMP = slices.Clone(b.data)
		}
	}
	h, err := parseJXLHeader(start)
	if err != nil {
		return err
	}
	p.size = h.size
	p.turnedByDecoder(h.orientation)
	if h.perceptual {
		p.judgeBySize(len(s.data))
	}
	p.still(func(ctx context.Context) (raster.Raster, error) { return p.decodeJXL(ctx, s.data, h) })
	return nil
}

// jxlProfileName matches grey or sRGB's primaries, with sRGB's curve or a linear one.
var jxlProfileName = regexp.MustCompile(`(?:RGB_D65_SRG|Gra_D65)_(?:Rel|Per)_(SRG|Lin)`)

// decodeJXL also sets the page's profile, which lies coded in the codestream.
func (p *page) decodeJXL(ctx context.Context, file []byte, h jxlHeader) (raster.Raster, error) {
	img, err := vips.Loader{Operation: "jxlload", Extension: "jxl"}.Load(ctx, file)
	if err != nil {
		return raster.Raster{}, err
	}
	b := bandsOf(img, nil)
	b.warn = p.warn
	r, err := b.raster()
	if err != nil {
		return r, err
	}
	if h.premultiplied {
		unmultiply(r)
	}
	// libjxl makes up a profile for a file that has none, and names it after what it says.
	name := jxlProfileName.FindSubmatch(bytes.ReplaceAll(img.Profile, []byte{0}, nil)) // it is in UTF-16
	p.grey, p.profile = b.colours == 1, nil
	switch {
	case name != nil && string(name[1]) == "SRG": // plain sRGB needs none
	case name != nil && h.perceptual:
		// An old libjxl gives linear light for a lossy file with a profile. The network expects sRGB.
		if r.Bytes == 1 {
			p.warn("this libvips gives its colours only in 8 linear bits, so shadows may show bands")
		}
		linearToSRGB(r)
	case profileSpace(img.Profile) != "":
		p.profile = img.Profile
	}
	return r, nil
}

func linearToSRGB(r raster.Raster) {
	table := make([]uint32, raster.Full+1)
	for i := range table {
		light := float64(i) / raster.Full
		value := 12.92 * light
		if light > 0.0031308 {
			value = float64(1.055*math.Pow(light, 1/2.4)) - 0.055 // the conversion forbids fusing, which arm64 would do
		}
		table[i] = uint32(math.Round(value * raster.Full))
	}
	r.Change(func(p raster.Pixel) raster.Pixel {
		return raster.Pixel{table[p[0]], table[p[1]], table[p[2]], p[raster.Alpha]}
	})
}

// jxlEncoder has libvips make the codestream, and puts it in boxes with the metadata.
type jxlEncoder struct{ *output }

func newJXLEncoder(o *output) encoder { return jxlEncoder{o} }

func (e jxlEncoder) add(r raster.Raster, _ delay) error {
	const best = 100
	var options []string
	l := e.layoutOf(r)
	if e.options.Quality == best {
		options = []string{"--lossless"}
	} else if l.alpha && e.options.SeparateAlpha {
		e.warn("lossy JPEG XL may change the colours where the fourth channel is 0; --quality 100 keeps them")
	}
	encoded, err := e.saveWithVips(r, l, e.profileFor(l), "jxlsave", options...)
	if err != nil {
		return err
	}
	theirs, _ := jxlBoxes(encoded)
	boxes := []box{{"ftyp", []byte("jxl \x00\x00\x00\x00jxl ")}}
	if level := findBox(theirs, "jxll"); level != nil { // it must come next
		boxes = append(boxes, box{"jxll", level})
	}
	if exif := e.exifAndResolution(); exif != nil {
		boxes = append(boxes, box{"Exif", append(make([]byte, 4), exif...)})
	}
	if e.metadata.XMP != nil {
		boxes = append(boxes, box{"xml ", e.metadata.XMP})
	}
	// The seal follows the metadata, so that removing that is not taken for a cut.
	boxes = append(boxes, box{"free", []byte(e.options.Seal)})
	boxes = append(boxes, slices.DeleteFunc(theirs, func(b box) bool { return !isCodestream(b) })...)
	e.put([]byte(jxlFileSignature), joinBoxes(boxes...))
	return nil
}

func (jxlEncoder) finish() error { return nil }
