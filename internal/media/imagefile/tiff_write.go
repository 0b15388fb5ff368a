package imagefile

import (
	"errors"
	"math"
	"slices"
)

// tiffEncoder writes uncompressed big-endian TIFF, which every reader opens and
// which needs no second pass. The library's writer has no profile and no plain RGB.
type tiffEncoder struct{ *output }

func newTIFFEncoder(o *output) encoder { return tiffEncoder{o} }

// tiffEntry is a tag to write, with its values encoded.
type tiffEntry struct {
	tag, kind uint16
	count     int
	value     []byte
}

func shorts(tag uint16, values ...uint16) tiffEntry {
	return tiffEntry{tag, typeShort, len(values), bigEndian(values)}
}

func longs(tag uint16, values ...uint32) tiffEntry {
	return tiffEntry{tag, typeLong, len(values), bigEndian(values)}
}

func (e tiffEncoder) add(r raster, _ delay) error {
	l := e.layoutOf(r)
	row := make([]byte, r.size.X*l.channels()*r.depth)
	headerBytes := 8 + len(e.options.Seal)
	pixelsEnd := headerBytes + len(row)*r.size.Y
	padding := make([]byte, pixelsEnd%2) // a directory starts on a word
	trailer := encodeDirectory(e.entries(r, l, headerBytes), pixelsEnd+len(padding))
	if uint64(pixelsEnd+len(trailer)) >= math.MaxUint32 {
		return errors.New("TIFF holds at most 4 GiB: write PNG")
	}
	err := e.put([]byte("MM\x00*"), bigEndian(uint32(pixelsEnd+len(padding))), []byte(e.options.Seal))
	for y := 0; y < r.size.Y && err == nil; y++ {
		r.pack(row, y, l)
		err = e.put(row)
	}
	return e.put(padding, trailer)
}

func (tiffEncoder) finish() error { return nil }

// entries returns the tags, in rising order, for pixels that start at offset.
func (e tiffEncoder) entries(r raster, l layout, offset int) []tiffEntry {
	const uncompressed = 1
	rowBytes := r.size.X * l.channels() * r.depth
	height := max(1, stripBytes/rowBytes)
	var offsets, lengths []uint32
	for y := 0; y < r.size.Y; y += height {
		offsets = append(offsets, uint32(offset+y*rowBytes))
		lengths = append(lengths, uint32(min(height, r.size.Y-y)*rowBytes))
	}
	photometric := uint16(tiffRGB)
	if l.grey {
		photometric = tiffGrey
	}
	entries := []tiffEntry{
		longs(tagWidth, uint32(r.size.X)),
		longs(tagHeight, uint32(r.size.Y)),
		shorts(tagBitsPerSample, slices.Repeat([]uint16{uint16(8 * r.depth)}, l.channels())...),
		shorts(tagCompression, uncompressed),
		shorts(tagPhotometric, photometric),
		longs(tagStripOffsets, offsets...),
		shorts(tagSamplesPerPixel, uint16(l.channels())),
		longs(tagRowsPerStrip, uint32(height)),
		longs(tagStripByteCounts, lengths...),
	}
	if stamp := e.options.Comment; stamp != "" {
		text := append([]byte(stamp), make([]byte, 2-len(stamp)%2)...) // ends in a zero, and on a word
		entries = append(entries, tiffEntry{tagSoftware, typeText, len(stamp) + 1, text})
	}
	if l.alpha {
		entries = append(entries, shorts(tagExtraSamples, straightAlpha))
	}
	if profile := e.profileFor(l); profile != nil {
		entries = append(entries, tiffEntry{tagProfile, typeUndefined, len(profile), profile})
	}
	return entries
}

// encodeDirectory returns the last directory of a file, to be stored at offset,
// followed by the values that are too long for their entries.
func encodeDirectory(entries []tiffEntry, offset int) []byte {
	table := bigEndian(uint16(len(entries)))
	values := bigEndian(uint32(0)) // no next directory
	offset += len(table) + entrySize*len(entries)
	for _, e := range entries {
		var inline [4]byte
		if copy(inline[:], e.value) < len(e.value) {
			inline = [4]byte(bigEndian(uint32(offset + len(values))))
			values = append(values, e.value...)
		}
		table = slices.Concat(table, bigEndian([]uint16{e.tag, e.kind}), bigEndian(uint32(e.count)), inline[:])
	}
	return append(table, values...)
}
