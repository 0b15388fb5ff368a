package imagefile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"slices"

	"github.com/hhrutter/tiff"

	"twofold/internal/media/tiffdir"
	"twofold/internal/media/vips"
	"twofold/internal/pixels/raster"
)

// tiffPixels decodes one page. Its decoder is handed a small file with that page alone, and with only the fields that
// say how its samples are stored, so that all decoders leave the rest to us.
type tiffPixels struct {
	data   []byte
	writer tiffdir.Writer
	fields tiffdir.Directory
	size   image.Point
	warn   func(string)

	photometric, compression int
	bits, samples, colours   int
	alpha                    int // the sample, or 0 if there is none
	premultiplied            bool
	inks                     inkProfile

	offsetsTag, countsTag tiffdir.Tag // of the strips or the tiles
}

func newTIFFPixels(s source, file *tiffdir.File, fields tiffdir.Directory, p *page) (*tiffPixels, error) {
	t := &tiffPixels{
		data:        s.data,
		writer:      tiffdir.Writer{LittleEndian: file.LittleEndian},
		fields:      fields,
		size:        p.size,
		warn:        p.warn,
		photometric: fields.Int(tiffdir.Photometric, tiffWhiteIsZero),
		compression: fields.Int(tiffdir.Compression, tiffPlain),
		bits:        fields.Int(tiffdir.BitsPerSample, 1),
		samples:     fields.Int(tiffdir.SamplesPerPixel, max(fields[tiffdir.BitsPerSample].Len(), 1)),
		offsetsTag:  tiffdir.StripOffsets,
		countsTag:   tiffdir.StripByteCounts,
	}
	if fields.Has(tiffdir.TileOffsets) {
		t.offsetsTag, t.countsTag = tiffdir.TileOffsets, tiffdir.TileByteCounts
	}
	if t.compression == tiffOldJPEG && !fields.Has(tiffdir.SamplesPerPixel) {
		t.samples = max(t.samples, tiffColours[t.photometric])
	}
	t.colours = tiffColours[t.photometric]
	if err := t.check(); err != nil {
		return nil, err
	}
	t.findAlpha(s.SeparateAlpha)
	p.grey = t.photometric == tiffWhiteIsZero || t.photometric == tiffGrey
	p.deep = t.bits > 8 || t.photometric == tiffLab
	t.inks = p.takeInkProfile()
	if t.photometric == tiffLab {
		p.profile = nil // it becomes sRGB
	}
	return t, nil
}

func (t *tiffPixels) check() error {
	const cmykInks, mostSamples = 1, 1 << 10
	// No compression packs more into a byte than zstd does with a run.
	const mostBytesToTheByte, smallEnough = 1 << 15, 1 << 26
	depths := t.fields[tiffdir.BitsPerSample].Ints()
	block := float64(t.fields.Int(tiffdir.TileWidth, 0)) * float64(t.fields.Int(tiffdir.TileHeight, 0))
	unpacked := max(area(t.size), block) * float64(t.samples) * float64(t.bits) / 8
	switch {
	case t.colours == 0:
		return unsupportedError("its colours are a sensor's, logarithmic or of an unknown kind")
	case t.photometric == tiffCMYK && (t.fields.Int(tiffdir.InkSet, cmykInks) != cmykInks || t.samples < t.colours):
		return unsupportedError("its inks are not CMYK")
	case t.photometric == tiffYCbCr && t.compression != tiffJPEG && t.compression != tiffOldJPEG:
		// Go's library refuses these, and libvips does so too or takes their samples for RGB.
		return unsupportedError("its colours are YCbCr without JPEG compression")
	case t.samples < t.colours || t.samples > mostSamples || t.bits < 1 || t.bits > 64:
		return errors.New("it has an impossible number of samples or bits")
	case slices.ContainsFunc(depths[:min(len(depths), t.samples)], func(depth int) bool { return depth != t.bits }):
		return unsupportedError("its channels differ in depth")
	case unpacked > max(float64(len(t.data))*mostBytesToTheByte, smallEnough):
		return errCutOff
	}
	return nil
}

// findAlpha picks one of the samples that follow the colours. A writer that does not say what they are means alpha.
func (t *tiffPixels) findAlpha(separate bool) {
	kinds := t.fields[tiffdir.ExtraSamples].Ints()
	extras := t.samples - t.colours
	i := slices.IndexFunc(kinds[:min(len(kinds), extras)], func(kind int) bool { return kind != notAlpha })
	switch {
	case i >= 0:
		t.alpha, t.premultiplied = t.colours+i, kinds[i] == premultipliedAlpha
	case extras > 0 && (separate || extras == 1 && len(kinds) == 0):
		t.alpha = t.colours
	}
	if extras > 1 || extras == 1 && t.alpha == 0 {
		t.warn(notAlphaWarning)
	}
}

// planes returns 1 if the samples of a pixel lie together.
func (t *tiffPixels) planes() int {
	const together = 1
	if t.fields.Int(tiffdir.Planar, together) == together {
		return 1
	}
	return t.samples
}

type pixelKind struct{ photometric, samples int }

// depthsInGo holds the bits a sample that Go's library reads.
var depthsInGo = map[pixelKind][]int{
	{tiffWhiteIsZero, 1}: {1, 8, 16},
	{tiffGrey, 1}:        {1, 8, 16},
	{tiffPalette, 1}:     {1, 8},
	{tiffRGB, 3}:         {8, 16},
	{tiffRGB, 4}:         {8, 16},
	{tiffCMYK, 4}:        {8},
	{tiffYCbCr, 3}:       {8},
}

var magickTIFFLoader = &vips.Loader{Operation: "magickload", Extension: "tif"}

func strictTIFFLoader() *vips.Loader {
	return &vips.Loader{
		Operation: "tiffload",
		Extension: "tif",
		Options:   []string{"--fail-on", "warning"},
		FailsOn:   []string{"Premature end of JPEG file", "Corrupt JPEG data"},
	}
}

// loader returns the operation of libvips for this kind, or nil for the plain kinds that Go's library reads rightly.
func (t *tiffPixels) loader() *vips.Loader {
	const horizontal = 2
	format := t.fields.Int(tiffdir.SampleFormat, tiffUnsigned)
	predictor := t.fields.Int(tiffdir.Predictor, 1)
	inPlanes := t.planes() > 1
	isPlain := format == tiffUnsigned && !inPlanes
	switch t.compression {
	case tiffPlain, tiffPackBits:
	case tiffLZW, tiffDeflate, tiffOldDeflate:
		isPlain = isPlain && (predictor < horizontal || predictor == horizontal && t.bits >= 8) && !t.hasOldLZW()
	case tiffGroup4:
		isPlain = isPlain && t.photometric != tiffPalette
	case tiffJPEG:
		isPlain = isPlain && (t.photometric == tiffYCbCr || t.photometric == tiffGrey)
	default:
		isPlain = false
	}
	if isPlain && slices.Contains(depthsInGo[pixelKind{t.photometric, t.samples}], t.bits) {
		return nil
	}
	// libvips's own loader takes whole bytes, and fewer bits for one sample alone. Older ones refuse tiles in planes.
	isOdd := t.bits%8 != 0 && (t.samples > 1 || 8%t.bits != 0) || t.bits == 24 || format == tiffFloat && t.bits < 32
	if isOdd || inPlanes && t.fields.Has(tiffdir.TileWidth) {
		return magickTIFFLoader
	}
	loader := strictTIFFLoader()
	loader.ToSRGB = t.photometric == tiffLab
	return loader
}

// hasOldLZW reports whether the codes are packed from the lowest bit on, as they were before TIFF 5.
func (t *tiffPixels) hasOldLZW() bool {
	start, ok := part(t.data, t.fields[t.offsetsTag].Int(0), 2)
	return t.compression == tiffLZW && ok && start[0] == 0 && start[1]&1 != 0
}

// wholeJPEG returns the JPEG file that most pages of the old JPEG kind simply wrap, or nil.
func (t *tiffPixels) wholeJPEG() []byte {
	strips := t.fields[t.offsetsTag]
	start, strip := t.fields.Int(tiffdir.OldJPEGOffset, strips.Int(0)), strips.Int(0)
	file := t.data[min(start, len(t.data)):]
	if t.compression != tiffOldJPEG || strips.Len() != 1 || !bytes.HasPrefix(file, []byte{0xff, markerStart}) {
		return nil
	}
	// The strip must be the file's start, or else its pixels.
	headerBytes := 2
	for s := range jpegSegments(file) {
		headerBytes += 4 + len(s.body)
		if s.marker == markerScan && strip >= start && strip <= start+headerBytes {
			return file
		}
	}
	return nil
}

func (t *tiffPixels) decode(ctx context.Context) (r raster.Raster, err error) {
	if file := t.wholeJPEG(); file != nil {
		wrapped := &page{}
		if err := parseJPEG(source{data: file}, wrapped); err != nil || wrapped.size != t.size {
			return r, cmp.Or(err, errors.New("its JPEG data is not of its stated size"))
		}
		return wrapped.layers[0].decode(ctx)
	}
	loader := t.loader()
	file, whole, err := t.isolate()
	switch {
	case err != nil:
		return r, err
	case loader == nil:
		r, err = t.decodeInGo(file)
		if err != nil && !whole {
			err = errCutOff
		}
	case !whole: // libtiff would fill in what is missing
		err = errCutOff
	default:
		r, err = t.decodeWithVips(ctx, loader, file)
	}
	if err == nil && t.premultiplied {
		unmultiply(r)
	}
	return r, err
}

func (t *tiffPixels) decodeInGo(file []byte) (raster.Raster, error) {
	r, err := t.inks.rasterOf(tiff.Decode(bytes.NewReader(file)))
	switch {
	case err != nil:
	case t.samples > t.colours && t.alpha == 0:
		r.MakeOpaque()
	case t.compression == tiffGroup4 && t.photometric == tiffGrey: // the library takes every fax's zero for white
		r.Change(func(p raster.Pixel) raster.Pixel { return raster.Pixel{raster.Full - p[0]} })
	}
	return r, err
}

func (t *tiffPixels) decodeWithVips(ctx context.Context, loader *vips.Loader, file []byte) (raster.Raster, error) {
	if loader == magickTIFFLoader || t.compression == tiffPlain {
		if err := t.verifyStrips(ctx, file); err != nil {
			return raster.Raster{}, err
		}
	}
	img, err := loader.Load(ctx, file)
	if err != nil {
		return raster.Raster{}, err
	}
	b := bandsOf(img, t.inks)
	b.warn = t.warn
	if img.Bands == t.samples && t.photometric != tiffPalette { // else it has at most one after the colours
		b.colours, b.alpha = t.colours, t.alpha
	} else if t.alpha == 0 {
		b.alpha = 0
	}
	return b.raster()
}
