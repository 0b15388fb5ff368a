package imagefile

import (
	"errors"
	"image"
	"slices"
	"strings"

	"twofold/internal/media/metadata"
	"twofold/internal/media/tiffdir"
)

// The values of the tag Photometric.
const (
	tiffWhiteIsZero = 0
	tiffGrey        = 1
	tiffRGB         = 2
	tiffPalette     = 3
	tiffCMYK        = 5
	tiffYCbCr       = 6
	tiffLab         = 8
)

// tiffColours gives the number of samples of each.
var tiffColours = map[int]int{
	tiffWhiteIsZero: 1, tiffGrey: 1, tiffPalette: 1, tiffRGB: 3, tiffYCbCr: 3, tiffLab: 3, tiffCMYK: 4,
}

// The values of the tag Compression.
const (
	tiffPlain      = 1
	tiffGroup4     = 4
	tiffLZW        = 5
	tiffOldJPEG    = 6
	tiffJPEG       = 7
	tiffDeflate    = 8
	tiffPackBits   = 32773
	tiffOldDeflate = 32946
	tiffLZMA       = 34925
	tiffZstd       = 50000
)

// The values of the tag SampleFormat.
const (
	tiffUnsigned = 1
	tiffSigned   = 2
	tiffFloat    = 3
)

// The values of the tag ExtraSamples.
const (
	notAlpha           = 0
	premultipliedAlpha = 1
	straightAlpha      = 2
)

// pageDelay is how long a page is shown where it has to be a frame.
var pageDelay = delay{1, 1}

func parseTIFF(s source) (pages []*page, err error) {
	file, err := tiffdir.Open(s.data)
	if err != nil {
		return nil, err
	}
	directories, err := tiffPages(file, s.data)
	if err != nil {
		return nil, err
	}
	for _, fields := range directories {
		p := &page{size: image.Pt(fields.Int(tiffdir.Width, 0), fields.Int(tiffdir.Height, 0))}
		if err := CheckPixels(p.size, 1, s.MaxPixels); err != nil {
			return nil, err
		}
		p.readTIFFMetadata(file, fields, len(s.data))
		pixels, err := newTIFFPixels(s, file, fields, p)
		if err != nil {
			return nil, err
		}
		p.still(pixels.decode)
		if len(directories) > 1 {
			p.layers[0].delay = pageDelay
		}
		pages = append(pages, p)
	}
	return pages, nil
}

// tiffPages returns the directories that are pages, and not previews or masks of one.
func tiffPages(file *tiffdir.File, data []byte) ([]tiffdir.Directory, error) {
	var all []tiffdir.Directory
	seen := map[int]bool{0: true} // some writers end the list with a loop
	for offset := file.First; !seen[offset]; {
		seen[offset] = true
		fields, next, err := file.Directory(offset)
		if err != nil {
			return nil, err
		}
		if len(fields) > 0 {
			all = append(all, fields)
		}
		offset = next
	}
	if len(all) == 0 {
		return nil, errors.New("it has no pages")
	}
	const isPreview, isMask = 1, 4
	isNoPage := func(d tiffdir.Directory) bool { return d.Int(tiffdir.SubfileType, 0)&(isPreview|isMask) != 0 }
	first := all[0]
	isCanonRaw := startsWith("II*\x00\x10\x00\x00\x00CR")(data)
	if isCanonRaw || first.Has(tiffdir.DNGVersion) || isNoPage(first) && first.Has(tiffdir.SubDirectories) {
		return nil, unsupportedError("it is a camera's raw file, of which only the preview could be read")
	}
	if pages := slices.DeleteFunc(all, isNoPage); len(pages) > 0 {
		return pages, nil
	}
	return []tiffdir.Directory{first}, nil
}

func (p *page) readTIFFMetadata(file *tiffdir.File, fields tiffdir.Directory, fileSize int) {
	p.orientation = metadata.Orientation(fields.Int(tiffdir.Orientation, 0))
	p.profile = slices.Clone(fields[tiffdir.Profile].Data)
	if fields.Int(tiffdir.Compression, 0) == tiffJPEG {
		for s := range jpegSegments(fields[tiffdir.JPEGTables].Data) {
			if s.marker == markerQuantisers && p.quality == 0 {
				p.quality = jpegQuality(s.body)
			}
		}
	}
	for _, tag := range []tiffdir.Tag{tiffdir.Software, tiffdir.Description} {
		if strings.HasPrefix(fields[tag].String(), CommentStart) { // an earlier run of ours
			delete(fields, tag)
		}
	}
	var err error
	if p.metadata.EXIF, err = metadata.EXIFOfPage(file, fields, fileSize); err != nil {
		p.warn("its EXIF data is damaged, and is left out")
	}
	p.metadata.Resolution = metadata.ResolutionOf(fields)
	p.metadata.XMP = slices.Clone(fields[tiffdir.XMP].Data)
	p.metadata.IPTC = metadata.UnwrapIPTC(fields[tiffdir.IPTC].Data)
	if p.metadata.IPTC == nil {
		p.metadata.IPTC = metadata.UnwrapIPTC(fields[tiffdir.Photoshop].Data)
	}
	if fields.Has(tiffdir.GeoKeys) {
		p.warn("its place on a map (GeoTIFF) is left out")
	}
}
