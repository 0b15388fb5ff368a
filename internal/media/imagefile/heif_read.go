package imagefile

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"math"
	"math/bits"
	"slices"

	"twofold/internal/media/metadata"
	"twofold/internal/media/vips"
	"twofold/internal/pixels/raster"
)

func isAVIF(head []byte) bool {
	if startsWith("????ftypmif")(head) { // the general brand, after which it names its codec
		return bytes.Contains(head[:min(len(head), HeadSize)], []byte("avif"))
	}
	return startsWith("????ftypavif")(head)
}

// parseHEIF reads HEIC and AVIF. libvips decodes the primary picture, crops it and turns it upright. All else is read
// here, since what libvips reports depends on its version.
func parseHEIF(s source, p *page) error {
	f, err := parseHEIFFile(s.data)
	if err != nil {
		return err
	}
	if f.animated {
		return unsupportedError("it is an animation")
	}
	for _, item := range f.referring("cdsc") {
		if item.kind == "Exif" {
			p.readEXIF(unwrapEXIF(item.block()))
		} else if item.isXMP() && p.metadata.XMP == nil {
			p.metadata.XMP = item.block()
		}
	}
	properties := f.items[f.primary].properties
	p.readHEIFGeometry(properties)
	if tiles := f.referredTo("dimg"); len(tiles) > 0 && !slices.ContainsFunc(properties, isColourProperty) {
		properties = tiles[0].properties
	}
	p.readHEIFColour(properties)
	if !slices.ContainsFunc(properties, isStoredAsRGB) {
		p.judgeBySize(len(s.data))
	}
	f.warnOfOtherPictures(p)

	premultiplied := len(f.referredTo("prem")) > 0
	p.still(func(ctx context.Context) (raster.Raster, error) {
		img, err := vips.Loader{Operation: "heifload", Extension: "heif"}.Load(ctx, s.data)
		if err != nil {
			return raster.Raster{}, err
		}
		r, err := bandsOf(img, nil).raster()
		if err == nil && r.Bytes == 2 {
			fillLowBits(r)
		}
		if err == nil && premultiplied {
			unmultiply(r)
		}
		return r, err
	})
	return nil
}

// readHEIFGeometry follows the properties, in their order, to the upright size.
func (p *page) readHEIFGeometry(properties []heifProperty) {
	turn := metadata.Upright
	for _, property := range properties {
		c := cursor{data: property.data}
		switch property.name {
		case "ispe": // version and flags | width: 4 | height: 4
			c.bytes(4)
			if p.size == (image.Point{}) {
				p.size = image.Pt(c.number(4), c.number(4))
			}
		case "clap": // the width and the height to crop to, as fractions
			side := func() int { return int(math.Round(float64(c.number(4)) / float64(max(c.number(4), 1)))) }
			cropped := turn.Size(image.Pt(side(), side()))
			p.size = image.Pt(min(p.size.X, cropped.X), min(p.size.Y, cropped.Y))
		case "irot": // quarter turns against the clock
			for range c.number(1) & 3 {
				turn = turn.ThenTransposed().ThenFlipped(false)
			}
		case "imir":
			turn = turn.ThenFlipped(c.number(1)&1 != 0)
		case "pasp": // a pixel's width and height
			width, height := float64(c.number(4)), float64(c.number(4))
			if p.metadata.Resolution.Square() && width != height {
				p.metadata.Resolution = metadata.PixelsPer(metadata.NoUnit, height, width)
			}
		}
	}
	p.turnedByDecoder(turn)
}

func isColourProperty(property heifProperty) bool { return property.name == "colr" }

// isStoredAsRGB matches the matrix 0, which is the mark of a lossless file.
func isStoredAsRGB(property heifProperty) bool {
	return isColourProperty(property) && startsWith("nclx????\x00\x00")(property.data)
}

// readHEIFColour takes properties that start with "prof" or "rICC" for a profile, or that are
//
//	"nclx" | primaries: 2 | transfer: 2 | matrix: 2 | full range: 1 bit
func (p *page) readHEIFColour(properties []heifProperty) {
	var points *codePoints
	for _, property := range properties {
		c := cursor{data: property.data}
		switch kind := string(c.bytes(4)); {
		case !isColourProperty(property):
		case kind == "nclx": // libheif has applied the matrix and the range
			points = &codePoints{primaries: byte(c.number(2)), transfer: byte(c.number(2)), fullRange: 1}
		default:
			p.profile = slices.Clone(c.data)
		}
	}
	if points == nil || p.profile != nil {
		return
	}
	var exists bool
	p.profile, exists = points.profile()
	if !exists {
		p.chunks = []pngChunk{points.chunk()}
	}
}

// warnOfOtherPictures counts those that are no part, alpha, thumbnail or gain map of another.
func (f *heifFile) warnOfOtherPictures(p *page) {
	serves := map[int]bool{f.primary: true}
	for _, r := range f.references {
		if r.kind != "dimg" {
			serves[r.from] = true
			continue
		}
		for _, id := range r.to {
			serves[id] = true
		}
	}
	others := 0
	for id, item := range f.items {
		if !serves[id] && slices.Contains([]string{"hvc1", "av01", "grid"}, item.kind) {
			others++
		}
	}
	if others > 0 {
		p.warn(fmt.Sprintf("only its main picture is read, and not the %d others", others))
	}
	for _, item := range f.referring("auxl") {
		if !slices.ContainsFunc(item.properties, isAlphaProperty) {
			p.warn(metadata.AttachmentNote)
		}
	}
}

// isAlphaProperty knows the names that AVIF and HEIC have for an alpha channel.
func isAlphaProperty(p heifProperty) bool {
	names := func(text string) bool { return bytes.Contains(p.data, []byte(text)) }
	return p.name == "auxC" && (names("auxiliary:alpha") || names("auxid:1"))
}

// fillLowBits mends samples of 10 or 12 bits that libvips has only shifted to 16, so that white is white and opaque is
// opaque.
func fillLowBits(r raster.Raster) {
	isAdded := r.Channels == 4 && r.Opaque() // the alpha is ours, and not from the file
	var low byte
	for i := range len(r.Pix) / 2 {
		if !isAdded || i%4 != raster.Alpha {
			low |= r.Pix[2*i+1]
		}
	}
	depth := 16 - min(bits.TrailingZeros8(low)&^1, 6)
	r.Change(func(p raster.Pixel) raster.Pixel {
		for c := range p {
			p[c] |= p[c] >> depth
		}
		return p
	})
}
