package imagefile

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"slices"

	"twofold/internal/media/metadata"
	"twofold/internal/media/vips"
	"twofold/internal/pixels/raster"
)

// tgaHeader starts a TGA file. A label, the palette and the pixels follow. Its flags are
//
//	interleaved: 2 bits | the top row comes first: 1 bit | the right pixel does: 1 bit | bits of alpha: 4 bits
type tgaHeader struct {
	LabelLength, HasPalette, Kind byte
	FirstEntry, Entries           uint16
	EntryBits                     byte
	X, Y, Width, Height           uint16
	Bits                          byte
	Flags                         byte
}

const (
	tgaIndexed = 1
	tgaColour  = 2
	tgaGrey    = 3
	tgaRuns    = 8 // is added to those kinds

	tgaRightFirst = 0x10
	tgaTopFirst   = 0x20
)

// isTGA checks every field, since the format has no signature.
func isTGA(head []byte) bool {
	var h tgaHeader
	if _, err := binary.Decode(head, binary.LittleEndian, &h); err != nil {
		return false
	}
	depths := map[byte][]byte{tgaIndexed: {8, 16}, tgaColour: {15, 16, 24, 32}, tgaGrey: {1, 8, 16}}
	hasPalette := h.HasPalette == 1 && h.Entries > 0 && slices.Contains(depths[tgaColour], h.EntryBits)
	hasNone := h.HasPalette == 0 && h.Entries == 0 && h.Kind&^tgaRuns != tgaIndexed
	return slices.Contains(depths[h.Kind&^tgaRuns], h.Bits) && (hasPalette || hasNone) &&
		h.Width > 0 && h.Height > 0 && h.Flags>>6 == 0
}

func parseTGA(s source, p *page) error {
	var h tgaHeader
	headerSize, _ := binary.Decode(s.data, binary.LittleEndian, &h) // isTGA has accepted it
	p.size, p.grey = image.Pt(int(h.Width), int(h.Height)), h.Kind&^tgaRuns == tgaGrey
	pixelsAt := headerSize + int(h.LabelLength) + int(h.Entries)*divideUp(int(h.EntryBits), 8)
	pixels := s.data[min(pixelsAt, len(s.data)):]
	if !h.walkPixels(pixels, func([]byte, int) {}) {
		return errCutOff
	}
	// Versions of ImageMagick differ in whether they turn the rows, so it is told that they need no turning.
	orientations := map[byte]metadata.Orientation{
		tgaTopFirst:                 1,
		tgaTopFirst | tgaRightFirst: 2,
		tgaRightFirst:               3,
		0:                           4,
	}
	p.orientation = orientations[h.Flags&(tgaTopFirst|tgaRightFirst)]
	s.data[headerSize-1] = h.Flags&^tgaRightFirst | tgaTopFirst

	const isAlpha, isPremultiplied = 3, 4
	attributes, stated := tgaAttributes(s.data)
	isPadding := stated && attributes < isAlpha || h.Flags&15 == 0 && h.Bits <= 16 && h.Kind&^tgaRuns == tgaColour
	p.still(func(ctx context.Context) (raster.Raster, error) {
		r, err := h.decode(ctx, s.data, pixels)
		switch {
		case err != nil || r.Opaque() || s.SeparateAlpha:
		case isPadding:
			r.MakeOpaque()
		case attributes == isPremultiplied:
			unmultiply(r)
		default:
			ignoreBlankAlpha(r)
		}
		return r, err
	})
	return nil
}

func (h tgaHeader) decode(ctx context.Context, file, pixels []byte) (raster.Raster, error) {
	if h.Kind&^tgaRuns == tgaGrey && h.Bits == 16 { // ImageMagick takes grey with alpha for deep grey
		r := raster.New(image.Pt(int(h.Width), int(h.Height)), 4, 1)
		rest := r.Pix
		h.walkPixels(pixels, func(stored []byte, repeats int) {
			for p := range slices.Chunk(bytes.Repeat(stored, repeats), 2) {
				rest = rest[copy(rest, []byte{p[0], p[0], p[0], p[1]}):]
			}
		})
		return r, nil
	}
	img, err := vips.Loader{Operation: "magickload", Extension: "tga"}.Load(ctx, file)
	if err != nil {
		return raster.Raster{}, err
	}
	return bandsOf(img, nil).raster()
}

// walkPixels visits the stored pixels, and reports whether all are there. If they are in runs, each starts with
//
//	one pixel is repeated: 1 bit | pixels, less one: 7 bits
func (h tgaHeader) walkPixels(data []byte, visit func(stored []byte, repeats int)) bool {
	left, pixelBytes := int(h.Width)*int(h.Height), divideUp(int(h.Bits), 8)
	c := cursor{data: data}
	switch {
	case h.Bits == 1:
		return len(data) >= left/8
	case h.Kind&tgaRuns == 0:
		visit(c.bytes(left*pixelBytes), 1)
		return !c.short
	}
	for left > 0 && !c.short {
		start := c.number(1)
		count := min(1+start&0x7f, left)
		if start&0x80 != 0 {
			visit(c.bytes(pixelBytes), count)
		} else {
			visit(c.bytes(count*pixelBytes), 1)
		}
		left -= count
	}
	return !c.short
}

// tgaAttributes returns what the extension of a file of version 2 says that the fourth channel is.
func tgaAttributes(data []byte) (kind byte, stated bool) {
	const signature, footerSize, placeInExtension = "TRUEVISION-XFILE.\x00", 26, 494
	if len(data) < footerSize || !bytes.HasSuffix(data, []byte(signature)) {
		return 0, false
	}
	extension := int(binary.LittleEndian.Uint32(data[len(data)-footerSize:]))
	if extension == 0 || extension+placeInExtension >= len(data) {
		return 0, false
	}
	return data[extension+placeInExtension], true
}
