package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"slices"

	"golang.org/x/image/webp"
)

// The flags of a WebP's VP8X chunk, and of its frames.
const (
	webpAnimated   = 1 << 1
	webpHasAlpha   = 1 << 4
	webpHasProfile = 1 << 5

	webpErase   = 1 << 0
	webpReplace = 1 << 1
)

type riffChunk struct {
	name string
	data []byte
}

func splitRIFF(data []byte) ([]riffChunk, error) {
	var chunks []riffChunk
	for len(data) >= 8 {
		body, ok := part(data, 8, binary.LittleEndian.Uint32(data[4:]))
		if !ok {
			return nil, io.ErrUnexpectedEOF
		}
		chunks = append(chunks, riffChunk{string(data[:4]), body})
		data = data[min(len(data), 8+len(body)+len(body)%2):]
	}
	return chunks, nil
}

// pieces returns the chunk as it stands in a file, without copying its data.
func (c riffChunk) pieces() [][]byte {
	return [][]byte{binary.LittleEndian.AppendUint32([]byte(c.name), uint32(len(c.data))), c.data, make([]byte, len(c.data)%2)}
}

func joinRIFF(chunks ...riffChunk) []byte {
	var pieces [][]byte
	for _, c := range chunks {
		pieces = append(pieces, c.pieces()...)
	}
	return slices.Concat(pieces...)
}

// splitWebP returns a file's chunks.
func splitWebP(data []byte) ([]riffChunk, error) {
	body, ok := part(data, 12, binary.LittleEndian.Uint32(data[4:])-4)
	if !ok {
		return nil, io.ErrUnexpectedEOF
	}
	return splitRIFF(body)
}

func joinWebP(chunks ...riffChunk) []byte {
	return joinRIFF(riffChunk{"RIFF", append([]byte("WEBP"), joinRIFF(chunks...)...)})
}

func webpHeader(flags byte, size image.Point) riffChunk {
	return riffChunk{"VP8X", append24([]byte{flags, 0, 0, 0}, size.X-1, size.Y-1)}
}

func read24(data []byte) int { return int(data[0]) | int(data[1])<<8 | int(data[2])<<16 }

func append24(data []byte, values ...int) []byte {
	for _, v := range values {
		data = append(data, byte(v), byte(v>>8), byte(v>>16))
	}
	return data
}

func parseWebP(data []byte, c *contents) error {
	chunks, err := splitWebP(data)
	if err != nil {
		return err
	}
	for _, chunk := range chunks {
		switch chunk.name {
		case "ICCP":
			c.profile = slices.Clone(chunk.data)
		case "EXIF":
			c.readEXIF(chunk.data)
		case "ANIM":
			if plays, ok := part(chunk.data, 4, 2); ok {
				c.plays = int(binary.LittleEndian.Uint16(plays))
			}
		case "ANMF":
			if err := c.addWebPFrame(chunk.data); err != nil {
				return err
			}
		}
	}
	if c.layers == nil {
		c.addWebPLayer(layer{area: image.Rectangle{Max: c.size}}, chunks)
	}
	return nil
}

func (c *contents) addWebPFrame(data []byte) error {
	if len(data) < 16 {
		return errors.New("a frame has no header")
	}
	chunks, err := splitRIFF(data[16:])
	l := layer{
		area:  image.Rect(0, 0, read24(data[6:])+1, read24(data[9:])+1).Add(image.Pt(read24(data), read24(data[3:])).Mul(2)),
		delay: delay{read24(data[12:]), 1000},
		blend: data[15]&webpReplace == 0,
	}
	if data[15]&webpErase != 0 {
		l.dispose = erase
	}
	c.addWebPLayer(l, chunks)
	return err
}

// addWebPLayer makes the pixel chunks a still WebP of their own, since the
// decoder reads no animation.
func (c *contents) addWebPLayer(l layer, chunks []riffChunk) {
	var flags byte
	var pixels []riffChunk
	for _, chunk := range chunks {
		switch chunk.name {
		case "ALPH":
			flags = webpHasAlpha
		case "VP8 ":
			if len(c.layers) == 0 {
				c.quality = vp8Quality(chunk.data)
			}
		case "VP8L":
		default:
			continue
		}
		pixels = append(pixels, chunk)
	}
	l.decode = func() (image.Image, error) {
		return decodeWebP(joinWebP(slices.Insert(slices.Clone(pixels), 0, webpHeader(flags, l.area.Size()))...))
	}
	c.layers = append(c.layers, l)
}

func decodeWebP(file []byte) (image.Image, error) {
	img, err := webp.Decode(bytes.NewReader(file))
	switch m := img.(type) {
	case *image.YCbCr:
		return limitedRange.toRGB(m).image(), nil
	case *image.NYCbCrA:
		r := limitedRange.toRGB(&m.YCbCr)
		for y := range r.size.Y {
			row := r.row(y)
			for x, alpha := range m.A[y*m.AStride:][:r.size.X] {
				row[4*x+3] = alpha
			}
		}
		return r.image(), nil
	}
	return img, err
}
