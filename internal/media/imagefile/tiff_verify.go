package imagefile

import (
	"context"
	"image"
	"slices"

	"twofold/internal/media/tiffdir"
)

// Some decoders hide that a strip or a tile has too few bytes. libtiff reads on past the end of an uncompressed one.
// ImageMagick fills a compressed one in, and libvips passes no word of that on. libvips's own loader does object, but
// takes only common kinds of sample. So it is given the same strips, described as a grey picture: one plane at a time,
// and with the tiles stacked as strips.

// byteCompressions know nothing of what the bytes stand for.
var byteCompressions = []int{tiffPackBits, tiffLZW, tiffDeflate, tiffOldDeflate, tiffLZMA, tiffZstd}

// verifyStrips returns an error unless every strip or tile of an isolated page unpacks to its full size.
func (t *tiffPixels) verifyStrips(ctx context.Context, isolated []byte) error {
	opened, err := tiffdir.Open(isolated)
	if err != nil {
		return err
	}
	fields, _, err := opened.Directory(opened.First)
	if err != nil {
		return err
	}
	offsetsTag, countsTag := placeTags(fields)
	offsets, counts := fields[offsetsTag].Ints(), fields[countsTag].Ints()
	plane := t.planeAsStrips()
	if len(offsets)/t.planes() < plane.strips {
		return errCutOff
	}
	if t.compression == tiffPlain {
		return plane.verifyCounts(counts[:plane.strips*t.planes()])
	}

	grey := t.asGrey(plane)
	for i := range t.planes() {
		grey[tiffdir.StripOffsets] = tiffdir.Longs(offsets[i*plane.strips:][:plane.strips]...)
		grey[tiffdir.StripByteCounts] = tiffdir.Longs(counts[i*plane.strips:][:plane.strips]...)
		file := slices.Concat(isolated[:opened.First], t.writer.Encode(grey, opened.First, 0))
		if _, err := strictTIFFLoader().Load(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

// stripLayout says how one plane is stored.
type stripLayout struct {
	rowSamples, rowBytes int
	rows, rowsPerStrip   int
	strips               int
}

func (t *tiffPixels) planeAsStrips() stripLayout {
	block, count := t.blocks()
	l := stripLayout{rows: t.size.Y, rowsPerStrip: block.Y, strips: count}
	l.rowSamples = block.X * t.samples / t.planes()
	l.rowBytes = divideUp(l.rowSamples*t.bits, 8)
	if t.fields.Has(tiffdir.TileWidth) { // Tiles are stored whole, also at the edges.
		l.rows = count * block.Y
	}
	return l
}

// verifyCounts takes the lengths of uncompressed strips, plane after plane.
func (l stripLayout) verifyCounts(counts []int) error {
	for i, count := range counts {
		rowsLeft := l.rows - i%l.strips*l.rowsPerStrip
		if count < min(l.rowsPerStrip, rowsLeft)*l.rowBytes {
			return errCutOff
		}
	}
	return nil
}

// asGrey describes a grey picture that is stored as a plane is, but for the places of its strips.
func (t *tiffPixels) asGrey(plane stripLayout) tiffdir.Directory {
	fields := tiffdir.Directory{
		tiffdir.Width:         tiffdir.Longs(plane.rowBytes),
		tiffdir.Height:        tiffdir.Longs(plane.rows),
		tiffdir.RowsPerStrip:  tiffdir.Longs(plane.rowsPerStrip),
		tiffdir.Photometric:   tiffdir.Shorts(tiffGrey),
		tiffdir.BitsPerSample: tiffdir.Shorts(8),
		tiffdir.Compression:   tiffdir.Shorts(t.compression),
	}
	if !slices.Contains(byteCompressions, t.compression) {
		fields[tiffdir.Width] = tiffdir.Longs(plane.rowSamples)
		fields[tiffdir.BitsPerSample] = tiffdir.Shorts(t.bits)
		fields[tiffdir.SampleFormat] = tiffdir.Shorts(t.fields.Int(tiffdir.SampleFormat, tiffUnsigned))
	}
	if tables := t.fields[tiffdir.JPEGTables]; t.compression == tiffJPEG && tables.Len() > 0 {
		fields[tiffdir.JPEGTables] = tables
	}
	return fields
}

// blocks returns the size of a whole strip or tile, and how many of them a plane has.
func (t *tiffPixels) blocks() (size image.Point, count int) {
	size = t.size
	if t.fields.Has(tiffdir.TileWidth) {
		size.X = max(t.fields.Int(tiffdir.TileWidth, 0), 1)
		size.Y = max(t.fields.Int(tiffdir.TileHeight, 0), 1)
	} else if rows := t.fields.Int(tiffdir.RowsPerStrip, 0); rows > 0 {
		size.Y = min(rows, t.size.Y)
	}
	return size, divideUp(t.size.X, size.X) * divideUp(t.size.Y, size.Y)
}
