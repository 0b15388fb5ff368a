package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/gif"
	"math"
	"slices"
	"time"

	"twofold/internal/pixels/raster"
)

// gifEncoder gives every frame a palette of its own. It does not dither, which would flicker and would spot flat areas.
type gifEncoder struct {
	*output
	clock   clock
	started bool
}

func newGIFEncoder(o *output) encoder {
	return &gifEncoder{output: o, clock: clock{tick: 10 * time.Millisecond}}
}

func (e *gifEncoder) add(r raster.Raster, shown delay) error {
	if !e.started {
		e.start()
		e.started = true
	}
	frame, exact := quantise(e.to8Bits(r, 4, false))
	if !exact {
		e.warn("GIF holds 255 colours a frame and no soft transparency; PNG and WebP would keep them all")
	}
	// The library writes only whole files, so each frame is cut out of a file of its own.
	var file bytes.Buffer
	err := gif.EncodeAll(&file, &gif.GIF{
		Image:    []*image.Paletted{frame},
		Delay:    []int{min(e.clock.advance(shown), math.MaxUint16)},
		Disposal: []byte{gif.DisposalBackground},
	})
	if err != nil {
		return err
	}
	e.put(file.Bytes()[binary.Size(gifHeader{}) : file.Len()-1])
	return e.failure()
}

// start writes all that comes before the first frame.
func (e *gifEncoder) start() {
	m := e.metadata
	if e.page.profile != nil {
		e.warn("GIF is written without the colour profile, so it may look different")
	}
	if !m.EXIF.Empty() || m.IPTC != nil || m.Resolution.Absolute() {
		e.warn("GIF cannot hold EXIF data, IPTC data or a resolution, so those are left out")
	}
	h := gifHeader{Signature: [6]byte([]byte("GIF89a")), Width: uint16(e.Size.X), Height: uint16(e.Size.Y)}
	if shape := m.Resolution.Shape(); shape.X != shape.Y {
		h.Aspect = byte(min(max((64*shape.X+shape.Y/2)/shape.Y-15, 1), math.MaxUint8))
	}
	header, _ := binary.Append(nil, binary.LittleEndian, h) // fails only for types without a fixed size
	e.put(header)
	if plays := e.page.plays; e.Count > 1 && plays != 1 {
		repeats := uint16(min(max(plays-1, 0), math.MaxUint16))
		e.put(binary.LittleEndian.AppendUint16([]byte(gifLoop), repeats), []byte{0})
	}
	e.put(gifTextBlock(gifSeal, e.options.Seal))
	if m.XMP != nil {
		e.put([]byte(gifXMP), m.XMP, gifXMPTrailer)
	}
}

func (e *gifEncoder) finish() error {
	e.put(gifTextBlock(gifComment, e.options.Comment), []byte{gifTrailer})
	return nil
}

// gifTextBlock returns an extension with up to 255 bytes of text, or nothing without any.
func gifTextBlock(start, text string) []byte {
	if text == "" {
		return nil
	}
	return slices.Concat([]byte(start), []byte{byte(len(text))}, []byte(text), []byte{0})
}
