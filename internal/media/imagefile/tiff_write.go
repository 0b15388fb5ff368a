package imagefile

import (
	"errors"
	"math"
	"slices"

	"twofold/internal/media/metadata"
	"twofold/internal/media/tiffdir"
	"twofold/internal/pixels/raster"
)

// tiffEncoder writes uncompressed big-endian TIFF, which every reader opens and which needs no second pass. The
// library's writer has no profile and no plain RGB. The file is
//
//	header | seal | first page's pixels | its directory | second page's pixels | its directory | ...
//
// A directory holds the offset of the next, so it waits until the size of the next page's pixels is known.
type tiffEncoder struct {
	*output
	writer  tiffdir.Writer
	written int               // bytes so far
	waiting tiffdir.Directory // of the last page
}

func newTIFFEncoder(o *output) encoder { return &tiffEncoder{output: o} }

var errTIFFTooLarge = errors.New("TIFF holds at most 4 GiB: write PNG")

func (e *tiffEncoder) add(r raster.Raster, _ delay) error {
	l := e.layoutOf(r)
	row := make([]byte, l.rowBytes(r))
	pixelBytes := len(row) * r.Size.Y
	padding := make([]byte, pixelBytes%2) // a directory starts on a word

	start := e.written + len(e.leadIn(0))
	end := start + pixelBytes + len(padding)
	if end > math.MaxUint32 {
		return errTIFFTooLarge
	}
	e.put(e.leadIn(end))
	for y := 0; y < r.Size.Y && e.failure() == nil; y++ {
		l.pack(row, r, y)
		e.put(row)
	}
	e.put(padding)
	e.written, e.waiting = end, e.directory(r, l, start)
	return e.failure()
}

// leadIn returns what comes before the pixels of a page whose directory will lie at next.
func (e *tiffEncoder) leadIn(next int) []byte {
	if e.waiting != nil {
		return e.writer.Encode(e.waiting, e.written, next)
	}
	seal := e.options.Seal
	return slices.Concat(e.writer.Header(next), []byte(seal), make([]byte, len(seal)%2))
}

func (e *tiffEncoder) finish() error {
	last := e.leadIn(0)
	if e.written+len(last) > math.MaxUint32 {
		return errTIFFTooLarge
	}
	e.put(last)
	return nil
}

// directory returns the fields for pixels that start at offset.
func (e *tiffEncoder) directory(r raster.Raster, l layout, offset int) tiffdir.Directory {
	rowBytes := l.rowBytes(r)
	height := max(1, stripBytes/rowBytes)
	var offsets, lengths []int
	for y := 0; y < r.Size.Y; y += height {
		offsets = append(offsets, offset+y*rowBytes)
		lengths = append(lengths, min(height, r.Size.Y-y)*rowBytes)
	}
	d := e.metadataFields()
	d[tiffdir.Width] = tiffdir.Longs(r.Size.X)
	d[tiffdir.Height] = tiffdir.Longs(r.Size.Y)
	d[tiffdir.BitsPerSample] = tiffdir.Shorts(slices.Repeat([]int{8 * r.Bytes}, l.channels())...)
	d[tiffdir.SamplesPerPixel] = tiffdir.Shorts(l.channels())
	d[tiffdir.Compression] = tiffdir.Shorts(tiffPlain)
	d[tiffdir.RowsPerStrip] = tiffdir.Longs(height)
	d[tiffdir.StripOffsets] = tiffdir.Longs(offsets...)
	d[tiffdir.StripByteCounts] = tiffdir.Longs(lengths...)
	d[tiffdir.Photometric] = tiffdir.Shorts(tiffRGB)
	if l.grey {
		d[tiffdir.Photometric] = tiffdir.Shorts(tiffGrey)
	}
	if l.alpha {
		d[tiffdir.ExtraSamples] = tiffdir.Shorts(straightAlpha)
	}
	if profile := e.profileFor(l); profile != nil {
		d[tiffdir.Profile] = tiffdir.Field{Type: tiffdir.Undefined, Data: profile}
	}
	return d
}

func (e *tiffEncoder) metadataFields() tiffdir.Directory {
	m := e.metadata
	d, whole := m.EXIF.ForTIFF()
	if !whole {
		e.warn("TIFF is written without the camera maker's own notes")
	}
	metadata.SetResolution(d, m.Resolution)
	if m.XMP != nil {
		d[tiffdir.XMP] = tiffdir.Field{Type: tiffdir.Byte, Data: m.XMP}
	}
	if m.IPTC != nil { // by custom, it is called a list of longs
		d[tiffdir.IPTC] = tiffdir.Field{Type: tiffdir.Long, Data: slices.Concat(m.IPTC, make([]byte, -len(m.IPTC)&3))}
	}
	for _, tag := range []tiffdir.Tag{tiffdir.Software, tiffdir.Description} {
		if e.options.Comment != "" && !d.Has(tag) { // it takes the place of nothing
			d[tag] = tiffdir.Text(e.options.Comment)
			break
		}
	}
	return d
}
