package imagefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"twofold/internal/media/metadata"
	"twofold/internal/media/tiffdir"
)

func parseJPEG(s source, p *page) error {
	var stream jpegStream
	var blocks jpegBlocks
	for segment := range jpegSegments(s.data) {
		if err := stream.add(segment); err != nil {
			return err
		}
		if segment.marker == markerQuantisers {
			p.quality = cmp.Or(jpegQuality(segment.body), p.quality)
		}
		blocks.add(segment, p)
	}
	blocks.join(p)
	if err := stream.check(); err != nil {
		return err
	}
	p.size, p.grey = stream.size, len(stream.components) == 1
	p.still(stream.decoder(p.takeInkProfile()))
	return nil
}

// jpegBlocks gathers the metadata that may be spread over several segments.
type jpegBlocks struct {
	profile, extension, photoshop [][]byte
}

func (b *jpegBlocks) add(s segment, p *page) {
	var rest []byte
	holds := func(marker byte, prefix string) (found bool) {
		rest, found = bytes.CutPrefix(s.body, []byte(prefix))
		return found && s.marker == marker
	}
	switch {
	case holds(markerJFIF, jfifPrefix):
		var h jfifHeader
		_, _ = binary.Decode(rest, binary.BigEndian, &h) // a short one stays zero, which says nothing
		unit := map[byte]float64{1: metadata.Inch, 2: metadata.Centimetre}[h.Unit]
		p.readResolution(metadata.PixelsPer(unit, float64(h.X), float64(h.Y)))
	case holds(markerEXIF, metadata.EXIFPrefix):
		p.readEXIF(rest)
	case holds(markerEXIF, jpegXMPPrefix) && p.metadata.XMP == nil:
		p.metadata.XMP = slices.Clone(rest)
	case holds(markerEXIF, jpegExtensionPrefix):
		b.extension = append(b.extension, rest)
	case holds(markerProfile, jpegProfilePrefix):
		b.profile = append(b.profile, rest)
	case holds(markerProfile, jpegMultiPrefix) && listsFurtherPictures(rest):
		p.warn(metadata.AttachmentNote)
	case holds(markerPhotoshop, jpegPhotoshopPrefix):
		b.photoshop = append(b.photoshop, rest)
	case s.marker == markerComment:
		text, _, _ := bytes.Cut(s.body, []byte{0})
		p.addText(metadata.Text{Key: metadata.CommentKey, Value: string(text)})
	}
}

func (b *jpegBlocks) join(p *page) {
	if b.profile != nil {
		p.profile = joinProfile(b.profile)
	}
	p.metadata.IPTC = metadata.UnwrapIPTC(slices.Concat(b.photoshop...))

	var extension []byte
	slices.SortFunc(b.extension, bytes.Compare) // by their offsets
	for _, piece := range b.extension {
		var h xmpExtensionHeader
		n, err := binary.Decode(piece, binary.BigEndian, &h)
		if err == nil && int(h.Offset) == len(extension) && bytes.Contains(p.metadata.XMP, h.ID[:]) {
			extension = append(extension, piece[n:]...)
		}
	}
	p.metadata.XMP = metadata.JoinXMP(p.metadata.XMP, extension)
}

// listsFurtherPictures reports whether the index of a multi-picture file has any after the first, other than previews.
// Each of its entries has 16 bytes, and starts with
//
//	flags: 8 bits | class: 8 bits | kind: 16 bits
func listsFurtherPictures(index []byte) bool {
	const entriesTag, entrySize, previewClass = 0xb002, 16, 1
	file, err := tiffdir.Open(index)
	if err != nil {
		return false
	}
	fields, _, _ := file.Directory(file.First)
	entries, classAt := fields[entriesTag].Data, 1
	if file.LittleEndian {
		classAt = 2
	}
	for at := entrySize + classAt; at < len(entries); at += entrySize {
		if entries[at] != previewClass {
			return true
		}
	}
	return false
}

// joinProfile joins parts that start with their number and their count. It returns an empty profile if one is missing.
func joinProfile(parts [][]byte) []byte {
	slices.SortFunc(parts, bytes.Compare)
	profile := []byte{}
	for i, p := range parts {
		if len(p) < 2 || int(p[0]) != i+1 || int(p[1]) != len(parts) {
			return []byte{}
		}
		profile = append(profile, p[2:]...)
	}
	return profile
}

// jpegQuality returns the libjpeg quality whose luma table is as coarse as the one in a segment of quantisers, or 0 if
// the segment has none. Each table is
//
//	bytes of a step, less one: 4 bits | number: 4 bits | 64 steps
func jpegQuality(tables []byte) int {
	for len(tables) > 0 {
		width := 1 + int(tables[0]>>4)
		steps, ok := part(tables, 1, 64*width)
		if !ok {
			break
		}
		if isLuma := tables[0]&15 == 0; isLuma {
			sum := 0
			for step := range slices.Chunk(steps, width) {
				sum += (&cursor{data: step}).number(width)
			}
			return qualityOfSteps(sum)
		}
		tables = tables[1+len(steps):]
	}
	return 0
}

// qualityOfSteps inverts libjpeg's scaling of the standard's luma table.
func qualityOfSteps(sum int) int {
	const standardSum = 3688
	percent := 100 * float64(sum) / standardSum
	quality := 100 - percent/2
	if percent > 100 {
		quality = 5000 / percent
	}
	return max(1, int(math.Round(quality)))
}
