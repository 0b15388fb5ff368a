package imagefile

import (
	"errors"
	"maps"
	"math"
	"math/bits"
	"slices"

	"twofold/internal/media/tiffdir"
)

// storageTags are the fields that a decoder gets.
var storageTags = []tiffdir.Tag{
	tiffdir.Width, tiffdir.Height, tiffdir.BitsPerSample, tiffdir.SamplesPerPixel, tiffdir.SampleFormat,
	tiffdir.Photometric, tiffdir.ColourMap, tiffdir.Planar, tiffdir.RowsPerStrip, tiffdir.TileWidth, tiffdir.TileHeight,
	tiffdir.Compression, tiffdir.Predictor, tiffdir.Group3Options, tiffdir.Group4Options, tiffdir.JPEGTables,
	tiffdir.YCbCrCoefficients, tiffdir.YCbCrSubsampling, tiffdir.YCbCrPositioning, tiffdir.ReferenceBlackWhite,
}

// isolate returns the page as a file of its own, and whether the strips had all the bytes that they claim.
func (t *tiffPixels) isolate() (file []byte, whole bool, err error) {
	fields := maps.Clone(t.fields)
	isOldJPEG := t.compression == tiffOldJPEG
	maps.DeleteFunc(fields, func(tag tiffdir.Tag, f tiffdir.Field) bool {
		holdsOldTables := isOldJPEG && tag >= tiffdir.FirstOldJPEGTag && tag <= tiffdir.LastOldJPEGTag
		return f.Len() == 0 || !slices.Contains(storageTags, tag) && !holdsOldTables
	})
	t.restate(fields)
	if isOldJPEG { // its tables may lie anywhere
		file, whole = slices.Clone(t.data), true
		fields[t.offsetsTag], fields[t.countsTag] = t.fields[t.offsetsTag], t.fields[t.countsTag]
		maps.DeleteFunc(fields, func(_ tiffdir.Tag, f tiffdir.Field) bool { return f.Len() == 0 })
	} else if file, whole, err = t.copyStrips(fields); err != nil {
		return nil, false, err
	}
	file = append(file, make([]byte, len(file)%2)...)
	copy(file, t.writer.Header(len(file)))
	file = append(file, t.writer.Encode(fields, len(file), 0)...)
	if len(file) > math.MaxUint32 {
		return nil, false, unsupportedError("a page has more than 4 GiB")
	}
	return file, whole, nil
}

// restate spells out the fields that writers leave out or bend.
func (t *tiffPixels) restate(fields tiffdir.Directory) {
	for tag, f := range fields {
		if f.Type == tiffdir.Long8 {
			fields[tag] = tiffdir.Longs(f.Ints()...)
		}
	}
	fields[tiffdir.Photometric] = tiffdir.Shorts(t.photometric)
	fields[tiffdir.Compression] = tiffdir.Shorts(t.compression)
	fields[tiffdir.SamplesPerPixel] = tiffdir.Shorts(t.samples)
	fields[tiffdir.BitsPerSample] = tiffdir.Shorts(slices.Repeat([]int{t.bits}, t.samples)...)
	if extras := t.samples - t.colours; extras > 0 { // the samples are to come out as they are stored
		kinds := make([]int, extras)
		kinds[max(t.alpha-t.colours, 0)] = straightAlpha
		fields[tiffdir.ExtraSamples] = tiffdir.Shorts(kinds...)
	}
	if t.samples == 1 {
		delete(fields, tiffdir.Planar)
	}
	if slices.Contains([]int{tiffPlain, tiffPackBits, tiffGroup4, tiffJPEG}, t.compression) {
		delete(fields, tiffdir.Predictor) // libtiff applies none to these
	}
}

// copyStrips returns room for a header, followed by the strips or tiles. It enters their places in fields.
func (t *tiffPixels) copyStrips(fields tiffdir.Directory) (file []byte, whole bool, err error) {
	const lowestBitFirst = 2
	offsets, counts := t.fields[t.offsetsTag].Ints(), t.fields[t.countsTag].Ints()
	if len(offsets) == 1 && (len(counts) == 0 || counts[0] == 0) {
		counts = []int{max(len(t.data)-offsets[0], 1)}
	}
	if len(offsets) == 0 || len(counts) < len(offsets) {
		return nil, false, errCutOff
	}
	pieces, length := [][]byte{make([]byte, tiffdir.HeaderSize)}, tiffdir.HeaderSize
	whole = true
	placed := map[[2]int]int{} // writers may store one blank tile for many
	for i, offset := range offsets {
		strip := t.data[min(offset, len(t.data)):min(offset+counts[i], len(t.data))]
		whole = whole && len(strip) == counts[i]
		key := [2]int{offset, len(strip)}
		if placed[key] == 0 {
			placed[key] = length
			pieces, length = append(pieces, strip), length+len(strip)
		}
		offsets[i], counts[i] = placed[key], len(strip)
	}
	if length > 2*len(t.data) {
		return nil, false, errors.New("its strips overlap")
	}
	const roomForTheDirectory = 1 << 16
	file = make([]byte, 0, length+8*len(offsets)+roomForTheDirectory)
	for _, piece := range pieces {
		file = append(file, piece...)
	}
	if t.fields.Int(tiffdir.FillOrder, 1) == lowestBitFirst && t.compression != tiffJPEG {
		for i, b := range file {
			file[i] = bits.Reverse8(b)
		}
	}
	offsetsTag, countsTag := placeTags(fields)
	fields[offsetsTag] = tiffdir.Longs(offsets...)
	fields[countsTag] = tiffdir.Longs(counts[:len(offsets)]...)
	return file, whole, nil
}

// placeTags returns the tags that should say where a page's strips or tiles lie, and how long they are.
func placeTags(fields tiffdir.Directory) (offsets, counts tiffdir.Tag) {
	if fields.Has(tiffdir.TileWidth) {
		return tiffdir.TileOffsets, tiffdir.TileByteCounts
	}
	return tiffdir.StripOffsets, tiffdir.StripByteCounts
}
