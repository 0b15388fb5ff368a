package imagefile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"math"
	"slices"
)

const (
	pngSignature = "\x89PNG\r\n\x1a\n"

	// The bits of a PNG's colour type.
	pngColour = 2
	pngAlpha  = 4
)

type pngChunk struct {
	name string
	data []byte
}

// pieces returns the chunk as it stands in a file, without copying its data.
func (c pngChunk) pieces() [][]byte {
	head := append(binary.BigEndian.AppendUint32(nil, uint32(len(c.data))), c.name...)
	sum := crc32.Update(crc32.ChecksumIEEE(head[4:]), crc32.IEEETable, c.data)
	return [][]byte{head, c.data, binary.BigEndian.AppendUint32(nil, sum)}
}

// splitPNG returns the chunks before IEND.
func splitPNG(data []byte) ([]pngChunk, error) {
	var chunks []pngChunk
	for data = data[len(pngSignature):]; len(data) >= 12; {
		whole, ok := part(data, 0, uint64(binary.BigEndian.Uint32(data))+12)
		if !ok {
			break
		}
		end := len(whole) - 4
		chunk := pngChunk{string(whole[4:8]), whole[8:end]}
		if crc32.ChecksumIEEE(whole[4:end]) != binary.BigEndian.Uint32(whole[end:]) {
			return nil, errors.New("a chunk has a wrong checksum")
		}
		if chunk.name == "IEND" {
			return chunks, nil
		}
		chunks, data = append(chunks, chunk), data[len(whole):]
	}
	return nil, io.ErrUnexpectedEOF
}

// joinPNG is the reverse of splitPNG.
func joinPNG(chunks []pngChunk) []byte {
	file := [][]byte{[]byte(pngSignature)}
	for _, chunk := range append(slices.Clip(chunks), pngChunk{name: "IEND"}) {
		file = append(file, chunk.pieces()...)
	}
	return slices.Concat(file...)
}

func parsePNG(data []byte, c *contents) error {
	chunks, err := splitPNG(data)
	if err != nil {
		return err
	}
	if len(chunks) == 0 || chunks[0].name != "IHDR" || len(chunks[0].data) != 13 {
		return errors.New("it does not start with a header")
	}
	colourType := chunks[0].data[9]
	c.grey, c.alpha = colourType&pngColour == 0, colourType&pngAlpha != 0
	var control []byte
	for _, chunk := range chunks {
		switch chunk.name {
		case "gAMA", "cHRM", "sRGB", "cICP", "mDCV", "cLLI":
			c.chunks = append(c.chunks, pngChunk{chunk.name, slices.Clone(chunk.data)})
		case "iCCP":
			if c.profile == nil {
				c.profile = inflateProfile(chunk.data)
			}
		case "eXIf":
			c.readEXIF(chunk.data)
		case "acTL":
			control = chunk.data
		}
	}
	if control != nil {
		return parseAPNG(chunks, control, c)
	}
	c.still(data, png.Decode)
	return nil
}

// inflateProfile returns the profile in an iCCP chunk; an empty one if it is damaged.
func inflateProfile(chunk []byte) []byte {
	_, packed, _ := bytes.Cut(chunk, []byte{0, 0}) // the end of the name, and the method
	if r, err := zlib.NewReader(bytes.NewReader(packed)); err == nil {
		if profile, err := io.ReadAll(io.LimitReader(r, int64(maxProfile)+1)); err == nil {
			return profile
		}
	}
	return []byte{}
}

// describesSRGB reports whether colour chunks say no more than every reader
// assumes anyway.
func describesSRGB(chunks []pngChunk) bool {
	// In units of 1/100000: gamma; white, red, green and blue.
	srgb := map[string][]float64{"gAMA": {45455}, "cHRM": {31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000}}
	plain, declared := true, false
	for _, chunk := range chunks {
		switch chunk.name {
		case "cICP":
			return bytes.HasPrefix(chunk.data, []byte{1, 13})
		case "sRGB":
			declared = true
		}
		for i, want := range srgb[chunk.name] {
			value, ok := part(chunk.data, 4*i, 4)
			plain = plain && ok && math.Abs(float64(binary.BigEndian.Uint32(value))-want) < 1000
		}
	}
	return plain || declared
}

// frameControl is the body of an APNG's fcTL chunk.
type frameControl struct {
	Sequence, Width, Height, X, Y uint32
	DelayNum, DelayDen            uint16
	Dispose                       disposal
	Blend                         bool
}

// parseAPNG makes each frame a PNG of its own, for the standard decoder. A
// default image that is not part of the animation is left out.
func parseAPNG(chunks []pngChunk, control []byte, c *contents) error {
	var shared []pngChunk
	var frames [][]pngChunk // an fcTL, then its IDATs
	for _, chunk := range chunks {
		if chunk.name == "fdAT" && len(chunk.data) >= 4 {
			chunk = pngChunk{"IDAT", chunk.data[4:]}
		}
		switch last := len(frames) - 1; {
		case chunk.name == "PLTE" || chunk.name == "tRNS":
			shared = append(shared, chunk)
		case chunk.name == "fcTL":
			frames = append(frames, []pngChunk{chunk})
		case chunk.name == "IDAT" && last >= 0:
			frames[last] = append(frames[last], chunk)
		}
	}
	if len(control) != 8 || int(binary.BigEndian.Uint32(control)) != len(frames) {
		return errors.New("it does not have its stated number of frames")
	}
	c.plays = int(binary.BigEndian.Uint32(control[4:]))
	for _, frame := range frames {
		l, err := apngLayer(chunks[0], shared, frame)
		if err != nil {
			return err
		}
		c.layers = append(c.layers, l)
	}
	return nil
}

func apngLayer(header pngChunk, shared, frame []pngChunk) (layer, error) {
	var control frameControl
	if _, err := binary.Decode(frame[0].data, binary.BigEndian, &control); err != nil || control.Dispose > restore {
		return layer{}, errors.New("a frame has a bad control chunk")
	}
	if control.DelayDen == 0 {
		control.DelayDen = 100
	}
	header.data = slices.Concat(frame[0].data[4:12], header.data[8:]) // with the frame's size
	return layer{
		area:    image.Rect(0, 0, int(control.Width), int(control.Height)).Add(image.Pt(int(control.X), int(control.Y))),
		delay:   delay{int(control.DelayNum), int(control.DelayDen)},
		blend:   control.Blend,
		dispose: control.Dispose,
		decode: func() (image.Image, error) {
			return png.Decode(bytes.NewReader(joinPNG(slices.Concat([]pngChunk{header}, shared, frame[1:]))))
		},
	}, nil
}
