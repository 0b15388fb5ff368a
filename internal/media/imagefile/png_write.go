package imagefile

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/klauspost/compress/zlib"
)

// pngEncoder writes PNG, and APNG for more than one frame.
type pngEncoder struct {
	*output
	layout   layout
	frames   int
	sequence uint32
}

func newPNGEncoder(o *output) encoder { return &pngEncoder{output: o} }

func (e *pngEncoder) add(r raster, shown delay) error {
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
			return e.chunk("IDAT", data)
		}
		return e.chunk("fdAT", append(bigEndian(e.next()), data...))
	})
}

func withAlpha(r raster) raster {
	if r.channels == 4 {
		return r
	}
	wide := newRaster(r.size, 4, r.depth)
	wide.paint(r, false)
	return wide
}

func (e *pngEncoder) finish() error { return e.chunk("IEND", nil) }

// start writes all that comes before the pixels. Write errors show later.
func (e *pngEncoder) start(r raster) {
	e.layout = e.layoutOf(r)
	e.layout.alpha = e.layout.alpha || e.Count > 1
	var colourType byte
	if !e.layout.grey {
		colourType |= pngColour
	}
	if e.layout.alpha {
		colourType |= pngAlpha
	}
	_ = e.put([]byte(pngSignature))
	_ = e.chunk("IHDR", append(bigEndian([]uint32{uint32(r.size.X), uint32(r.size.Y)}), byte(8*r.depth), colourType, 0, 0, 0))
	if seal := e.options.Seal; seal != "" {
		_ = e.chunk(seal[:4], []byte(seal[4:]))
	}
	if profile := e.profileFor(e.layout); profile != nil {
		body := bytes.NewBufferString("ICC profile\x00\x00")
		packer := zlib.NewWriter(body)
		_, _ = packer.Write(profile) // into memory
		_ = packer.Close()
		_ = e.chunk("iCCP", body.Bytes())
	}
	for _, chunk := range e.chunks {
		_ = e.put(chunk.pieces()...)
	}
	if e.Count > 1 {
		_ = e.chunk("acTL", bigEndian([]uint32{uint32(e.Count), uint32(e.plays)}))
	}
	if e.options.Comment != "" {
		_ = e.chunk("tEXt", []byte("Software\x00"+e.options.Comment))
	}
}

func (e *pngEncoder) control(shown delay) {
	for shown.num > math.MaxUint16 {
		shown = delay{shown.num / 10, shown.den / 10} // only WebP's milliseconds get this long
	}
	_ = e.chunk("fcTL", bigEndian(frameControl{
		Sequence: e.next(), Width: uint32(e.Size.X), Height: uint32(e.Size.Y),
		DelayNum: uint16(shown.num), DelayDen: uint16(shown.den),
	}))
}

func (e *pngEncoder) next() uint32 {
	e.sequence++
	return e.sequence - 1
}

func (e *pngEncoder) chunk(name string, data []byte) error {
	return e.put(pngChunk{name, data}.pieces()...)
}

// bigEndian encodes a value of fixed size.
func bigEndian(value any) []byte {
	data, _ := binary.Append(nil, binary.BigEndian, value) // fails only for other types
	return data
}
