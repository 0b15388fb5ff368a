package imagefile

import (
	"bytes"
	"image/gif"
	"math"
	"slices"
	"time"
)

// gifEncoder gives every frame a palette of its own. It does not dither, which
// would flicker and would spot flat areas.
type gifEncoder struct {
	*output
	clock clock
	file  gif.GIF
}

func newGIFEncoder(o *output) encoder {
	if o.profile != nil {
		o.warn("GIF is written without the colour profile, so it may look different")
	}
	e := &gifEncoder{output: o, clock: clock{tick: 10 * time.Millisecond}}
	switch {
	case o.plays == 1:
		e.file.LoopCount = -1
	case o.plays > 1:
		e.file.LoopCount = min(o.plays-1, math.MaxUint16)
	}
	return e
}

func (e *gifEncoder) add(r raster, shown delay) error {
	frame, exact := quantise(e.to8Bits(r, 4, false))
	if !exact {
		e.warn("GIF holds 255 colours a frame and no soft transparency; PNG and WebP would keep them all")
	}
	e.file.Image = append(e.file.Image, frame)
	e.file.Delay = append(e.file.Delay, min(e.clock.advance(shown), math.MaxUint16))
	e.file.Disposal = append(e.file.Disposal, gif.DisposalBackground)
	return nil
}

func (e *gifEncoder) finish() error {
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, &e.file); err != nil {
		return err
	}
	data := file.Bytes()
	headerEnd := 13 + gifPaletteBytes(data[10])
	var seal []byte
	if text := e.options.Seal; text != "" {
		seal = slices.Concat([]byte("\x21\xff\x0bTWOFOLD 1.0"), []byte{byte(len(text))}, []byte(text), []byte{0})
	}
	return e.put(data[:headerEnd], seal, data[headerEnd:len(data)-1], gifCommentBlock(e.options.Comment), []byte{gifTrailer})
}

func gifCommentBlock(text string) []byte {
	if text == "" {
		return nil
	}
	return slices.Concat([]byte(gifComment), []byte{byte(len(text))}, []byte(text), []byte{0})
}
