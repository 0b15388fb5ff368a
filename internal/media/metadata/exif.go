package metadata

import (
	"bytes"
	"errors"
	"image"
	"maps"
	"regexp"
	"slices"

	"twofold/internal/media/tiffdir"
)

// EXIFPrefix comes before an EXIF block in a JPEG, and often elsewhere too.
const EXIFPrefix = "Exif\x00\x00"

// EXIF holds the fields about the main picture. Those about the thumbnail are never read. A block is always written
// anew from these, so that nothing that was removed stays behind in its unused bytes.
type EXIF struct {
	fields       tiffdir.Directory // nil if there is no EXIF
	littleEndian bool              // a maker's note is stored in the order of its block
}

// ParseEXIF reads an EXIF block.
func ParseEXIF(block []byte) (EXIF, error) {
	block = bytes.TrimPrefix(block, []byte(EXIFPrefix))
	file, err := tiffdir.Open(block)
	if err != nil {
		return EXIF{}, err
	}
	first, _, err := file.Directory(file.First)
	if err != nil {
		return EXIF{}, err
	}
	c := copier{file: file, room: 2 * len(block)}
	return c.exif(first, func(tag tiffdir.Tag) bool { return !describesStorage(tag) })
}

// EXIFOfPage returns the fields of a TIFF's page that EXIF knows too. size is that of the file.
func EXIFOfPage(file *tiffdir.File, page tiffdir.Directory, size int) (EXIF, error) {
	c := copier{file: file, room: 2 * size}
	e, err := c.exif(page, fitsTIFF)
	if describesLayout.MatchString(e.fields[tiffdir.Description].String()) {
		delete(e.fields, tiffdir.Description)
	}
	return e, err
}

// describesLayout matches the descriptions in which scientific programs state the sizes of a file's pages.
var describesLayout = regexp.MustCompile(`^ImageJ=|^\{"shape"|<OME[ :]`)

// describesStorage reports whether a tag of the first directory is about how pixels were stored, points into the old
// file, or holds a block that is carried by itself.
func describesStorage(tag tiffdir.Tag) bool {
	isOldJPEG := tag >= tiffdir.FirstOldJPEGTag && tag <= tiffdir.LastOldJPEGTag
	return isOldJPEG || tag >= tiffdir.DNGVersion || slices.Contains([]tiffdir.Tag{
		tiffdir.BitsPerSample, tiffdir.Compression, tiffdir.Photometric, tiffdir.SamplesPerPixel, tiffdir.Planar,
		tiffdir.StripOffsets, tiffdir.StripByteCounts, tiffdir.RowsPerStrip,
		tiffdir.TileOffsets, tiffdir.TileByteCounts,
		tiffdir.TileWidth, tiffdir.TileHeight, tiffdir.SubDirectories, tiffdir.YCbCrSubsampling,
		tiffdir.XMP, tiffdir.IPTC, tiffdir.Photoshop, tiffdir.Profile,
	}, tag)
}

// fitsTIFF reports whether a tag of the first directory means the same in a TIFF file as in an EXIF block.
func fitsTIFF(tag tiffdir.Tag) bool {
	const (
		documentName, maker, model, pageName = 269, 271, 272, 285
		date, artist, computer, copyright    = 306, 315, 316, 33432
		rating, ratingPercent                = 18246, 18249
		windowsTitle, windowsSubject         = 40091, 40095 // with comment, author and keywords between them
	)
	return tag >= windowsTitle && tag <= windowsSubject || slices.Contains([]tiffdir.Tag{
		tiffdir.Description, tiffdir.Software, tiffdir.EXIF, tiffdir.GPS,
		documentName, maker, model, pageName, date, artist, computer, copyright, rating, ratingPercent,
	}, tag)
}

// copier takes fields out of a file's memory.
type copier struct {
	file *tiffdir.File
	room int // for more values: fields that all claim the same bytes must not fill the memory
}

func (c *copier) exif(first tiffdir.Directory, wanted func(tiffdir.Tag) bool) (EXIF, error) {
	first = maps.Clone(first)
	maps.DeleteFunc(first, func(tag tiffdir.Tag, _ tiffdir.Field) bool { return !wanted(tag) })
	fields := c.directory(first, 0)
	if c.room < 0 {
		return EXIF{}, errors.New("its fields overlap")
	}
	return EXIF{fields: fields, littleEndian: c.file.LittleEndian}, nil
}

// directory copies d and those that it leads to. What cannot be read is left out.
func (c *copier) directory(d tiffdir.Directory, depth int) tiffdir.Directory {
	const deepest = 2 // EXIF, and then Interoperability
	copied := tiffdir.Directory{}
	for tag, f := range d {
		c.room -= len(f.Data)
		switch {
		case f.Len() == 0 || c.room < 0:
		case tag != tiffdir.EXIF && tag != tiffdir.GPS && tag != tiffdir.Interoperability:
			f.Data = slices.Clone(f.Data)
			copied[tag] = f
		case depth < deepest:
			if inner, _, err := c.file.Directory(f.Int(0)); err == nil && len(inner) > 0 {
				copied[tag] = tiffdir.Field{Directory: c.directory(inner, depth+1)}
			}
		}
	}
	return copied
}

// Empty reports whether there is no field.
func (x EXIF) Empty() bool { return len(x.fields) == 0 }

// Orientation returns 0 if none is stated.
func (x EXIF) Orientation() Orientation { return Orientation(x.fields.Int(tiffdir.Orientation, 0)) }

// Resolution returns the one that the block states.
func (x EXIF) Resolution() Resolution { return ResolutionOf(x.fields) }

// ResolutionOf returns the resolution that a TIFF's page or an EXIF block states.
func ResolutionOf(d tiffdir.Directory) Resolution {
	unit := map[int]float64{unitInch: Inch, unitCentimetre: Centimetre}[d.Int(tiffdir.ResolutionUnit, unitInch)]
	return PixelsPer(unit, d[tiffdir.XResolution].Float(), d[tiffdir.YResolution].Float())
}

// The values of the tag ResolutionUnit.
const (
	unitNone       = 1
	unitInch       = 2
	unitCentimetre = 3
)

// SaysAdobeRGB reports whether the picture is in Adobe RGB. Cameras say so here, and embed no profile.
func (x EXIF) SaysAdobeRGB() bool {
	const adobeRGB, notSRGB = 2, 0xffff
	camera := x.fields[tiffdir.EXIF].Directory
	space := camera.Int(tiffdir.ColourSpace, 0)
	rules := camera[tiffdir.Interoperability].Directory[tiffdir.InteroperabilityIndex].String()
	return space == adobeRGB || space == notSRGB && rules == "R03" // the option file of the DCF standard
}

// Block returns an EXIF block without EXIFPrefix. If the fields take more than limit bytes, the largest are left out,
// and whole is false.
func (x EXIF) Block(limit int) (block []byte, whole bool) {
	w := tiffdir.Writer{LittleEndian: x.littleEndian}
	fields := cloneDeeply(x.fields)
	pinMakerNote(fields)
	for whole = true; ; whole = false {
		block = append(w.Header(tiffdir.HeaderSize), w.Encode(fields, tiffdir.HeaderSize, 0)...)
		if len(block) <= limit {
			return block, whole
		}
		removeFrom(fields, largest(fields)*3/4)
	}
}

// pinMakerNote leaves a maker's note at its old offset. Many hold offsets that count from the start of the block.
func pinMakerNote(fields tiffdir.Directory) {
	const farthest = 1 << 16 // it came from a TIFF, and the gap would cost too much
	camera := fields[tiffdir.EXIF].Directory
	note := camera[tiffdir.MakerNote]
	if note.Offset() >= tiffdir.HeaderSize+tiffdir.TableSize(fields) && note.Offset() < farthest {
		note.Pinned = note.Offset()
		camera[tiffdir.MakerNote] = note
	}
}

// largest returns the size of the largest field.
func largest(d tiffdir.Directory) (size int) {
	for _, f := range d {
		size = max(size, largest(f.Directory), len(f.Data))
	}
	return size
}

// removeFrom removes the fields of at least this size.
func removeFrom(d tiffdir.Directory, size int) {
	for tag, f := range d {
		if removeFrom(f.Directory, size); len(f.Data) >= size {
			delete(d, tag)
		}
	}
}

// ForTIFF returns the fields that a TIFF's page can hold. A maker's note cannot keep its offset there, so it is left
// out, and whole is false.
func (x EXIF) ForTIFF() (page tiffdir.Directory, whole bool) {
	page = cloneDeeply(x.fields)
	maps.DeleteFunc(page, func(tag tiffdir.Tag, _ tiffdir.Field) bool { return !fitsTIFF(tag) })
	camera := page[tiffdir.EXIF].Directory
	whole = !camera.Has(tiffdir.MakerNote)
	delete(camera, tiffdir.MakerNote)
	return page, whole
}

// WithResolution returns x with a resolution, for a format that has no other place for it.
func (x EXIF) WithResolution(r Resolution) EXIF {
	x.fields = cloneDeeply(x.fields)
	SetResolution(x.fields, r)
	return x
}

// SetResolution states a resolution, if it is known, in a TIFF's page or an EXIF block.
func SetResolution(d tiffdir.Directory, r Resolution) {
	if !r.Known() {
		return
	}
	d[tiffdir.XResolution], d[tiffdir.YResolution] = tiffdir.Fraction(r.X), tiffdir.Fraction(r.Y)
	d[tiffdir.ResolutionUnit] = tiffdir.Shorts(unitInch)
	if r.Relative {
		d[tiffdir.ResolutionUnit] = tiffdir.Shorts(unitNone)
	}
}

// cloneDeeply never returns nil.
func cloneDeeply(d tiffdir.Directory) tiffdir.Directory {
	clone := tiffdir.Directory{}
	for tag, f := range d {
		if f.Directory != nil {
			f.Directory = cloneDeeply(f.Directory)
		}
		clone[tag] = f
	}
	return clone
}

func (e *editor) exif(x EXIF) EXIF {
	if x.Empty() {
		return x
	}
	first := cloneDeeply(x.fields)
	camera := first[tiffdir.EXIF].Directory
	// With a position from GPS, several makers also name the place in their notes, each in its own way.
	if e.removePlace(first) && camera.Has(tiffdir.MakerNote) {
		delete(camera, tiffdir.MakerNote)
		e.note("the camera maker's own notes are left out, since they may name the place")
	}
	for _, d := range []tiffdir.Directory{first, camera, camera[tiffdir.Interoperability].Directory} {
		e.correctSizes(d)
	}
	SetResolution(first, e.resolution)
	return EXIF{fields: first, littleEndian: x.littleEndian}
}

// removePlace reports whether it removed a position. Cameras write the directory even when they have none.
func (e *editor) removePlace(d tiffdir.Directory) bool {
	const latitude, longitude = 2, 4
	if e.Rule != KeepSafe {
		return false
	}
	gps := d[tiffdir.GPS].Directory
	delete(d, tiffdir.GPS)
	delete(d[tiffdir.EXIF].Directory, tiffdir.GPS) // where it does not belong
	return (gps.Has(latitude) || gps.Has(longitude)) && e.dropsPlace()
}

// correctSizes rewrites those fields of a directory that count pixels.
func (e *editor) correctSizes(d tiffdir.Directory) {
	replace := func(tag tiffdir.Tag, f tiffdir.Field) {
		if d.Has(tag) {
			d[tag] = f
		}
	}
	replace(tiffdir.Orientation, tiffdir.Shorts(int(Upright)))
	for _, tag := range []tiffdir.Tag{tiffdir.Width, tiffdir.PixelWidth, tiffdir.RelatedWidth} {
		replace(tag, tiffdir.Longs(e.To.X))
	}
	for _, tag := range []tiffdir.Tag{tiffdir.Height, tiffdir.PixelHeight, tiffdir.RelatedHeight} {
		replace(tag, tiffdir.Longs(e.To.Y))
	}
	// Programs work out the size of the sensor from these and the number of pixels.
	sensor := Resolution{X: d[tiffdir.FocalPlaneXResolution].Float(), Y: d[tiffdir.FocalPlaneYResolution].Float()}
	if sensor.X > 0 && sensor.Y > 0 {
		sensor = sensor.after(e.Change)
		replace(tiffdir.FocalPlaneXResolution, tiffdir.Fraction(sensor.X))
		replace(tiffdir.FocalPlaneYResolution, tiffdir.Fraction(sensor.Y))
	}
	replace(tiffdir.SubjectArea, e.subject(d[tiffdir.SubjectArea]))
	replace(tiffdir.SubjectLocation, e.subject(d[tiffdir.SubjectLocation]))
}

// subject moves a centre, which a diameter or a width and a height may follow.
func (e *editor) subject(f tiffdir.Field) tiffdir.Field {
	centre := e.point(image.Pt(f.Int(0), f.Int(1)))
	extent := e.length(image.Pt(f.Int(2), f.Int(max(f.Len()-1, 0))))
	return tiffdir.Shorts([]int{centre.X, centre.Y, extent.X, extent.Y}[:min(f.Len(), 4)]...)
}
