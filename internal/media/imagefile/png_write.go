package imagefile

import (
	"math"

	"twofold/internal/media/metadata"
	"twofold/internal/pixels/raster"
)

// pngEncoder writes PNG, and APNG for more than one frame.
type pngEncoder struct {
	*output
	layout   layout
	frames   int
	sequence uint32 // APNG numbers its chunks
}

func newPNGEncoder(o *output) encoder { return &pngEncoder{output: o} }

func (e *pngEncoder) add(r raster.Raster, shown delay) error {
	if e.Count > 1 {
		r = withAlpha(r) // any later frame may need it
	}
	e.frames++
	if e.frames == 1 {
		e.start(r)
	}
	if e.Count > 1 {
		e.control(shown)
	}
	return deflateRows(r, e.layout, func(data []byte) error {
		if e.frames == 1 {
			e.chunk(pngChunk{"IDAT", data})
		} else {
			e.chunk(pngChunk{"fdAT", append(bigEndian(e.nextNumber()), data...)})
		}
		return e.failure()
	})
}

func withAlpha(r raster.Raster) raster.Raster {
	if r.Channels == 4 {
		return r
	}
	wide := raster.New(r.Size, 4, r.Bytes)
	wide.Paint(r, false)
	return wide
}

func (e *pngEncoder) finish() error {
	e.chunk(pngChunk{name: "IEND"})
	return nil
}

// start writes all that comes before the pixels.
func (e *pngEncoder) start(r raster.Raster) {
	e.layout = e.layoutOf(r)
	e.layout.alpha = e.layout.alpha || e.Count > 1
	header := pngHeader{Width: uint32(r.Size.X), Height: uint32(r.Size.Y), Depth: byte(8 * r.Bytes)}
	if !e.layout.grey {
		header.ColourType |= pngColour
	}
	if e.layout.alpha {
		header.ColourType |= pngAlpha
	}
	e.put([]byte(pngSignature))
	e.chunk(pngChunk{"IHDR", bigEndian(header)})
	if seal := e.options.Seal; seal != "" {
		e.chunk(pngChunk{seal[:4], []byte(seal[4:])})
	}
	if profile := e.profileFor(e.layout); profile != nil {
		e.chunk(packedChunk("iCCP", "ICC profile", profile))
	}
	for _, chunk := range e.page.chunks {
		e.chunk(chunk)
	}
	if e.Count > 1 {
		e.chunk(pngChunk{"acTL", bigEndian([]uint32{uint32(e.Count), uint32(e.page.plays)})})
	}
	if e.options.Comment != "" {
		e.chunk(textChunk(metadata.Text{Key: "Software", Value: e.options.Comment}))
	}
	e.writeMetadata()
}

func (e *pngEncoder) writeMetadata() {
	m := e.metadata
	if r := m.Resolution; r.Known() {
		unit := metadata.Metre
		if r.Relative {
			unit = 1
		}
		count := func(perInch float64) uint32 { return uint32(min(max(math.Round(perInch*unit), 1), math.MaxInt32)) }
		e.chunk(pngChunk{"pHYs", bigEndian(pngResolution{count(r.X), count(r.Y), !r.Relative})})
	}
	if block := e.exifBlock(m.EXIF, math.MaxInt32); block != nil {
		e.chunk(pngChunk{"eXIf", block})
	}
	if m.XMP != nil {
		e.chunk(textChunk(metadata.Text{Key: pngXMPKey, Value: string(m.XMP), UTF8: true}))
	}
	if m.IPTC != nil {
		e.chunk(rawProfileChunk("iptc", metadata.WrapIPTC(m.IPTC)))
	}
	for _, text := range m.Texts {
		e.chunk(textChunk(text))
	}
}

func (e *pngEncoder) control(shown delay) {
	for shown.numerator > math.MaxUint16 { // only WebP's milliseconds get this long
		shown = delay{shown.numerator / 10, shown.denominator / 10}
	}
	e.chunk(pngChunk{"fcTL", bigEndian(frameControl{
		Sequence:         e.nextNumber(),
		Width:            uint32(e.Size.X),
		Height:           uint32(e.Size.Y),
		DelayNumerator:   uint16(shown.numerator),
		DelayDenominator: uint16(shown.denominator),
	})})
}

func (e *pngEncoder) nextNumber() uint32 {
	e.sequence++
	return e.sequence - 1
}

func (e *pngEncoder) chunk(c pngChunk) { e.put(c.pieces()...) }
