package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/gif"
	"io"
	"slices"
)

// The first bytes of a GIF's blocks.
const (
	gifControl = "\x21\xf9\x04"
	gifComment = "\x21\xfe"
	gifLoop    = "\x21\xff\x0bNETSCAPE2.0\x03\x01"
	gifProfile = "\x21\xff\x0bICCRGBG1012"

	gifExtension = 0x21
	gifImage     = 0x2c
	gifTrailer   = 0x3b
)

// parseGIF makes each frame a GIF of its own, so that frames can be counted
// before any is decoded.
func parseGIF(data []byte, c *contents) error {
	header, ok := part(data, 0, 13+gifPaletteBytes(data[10]))
	if !ok {
		return io.ErrUnexpectedEOF
	}
	c.plays = 1
	var control []byte
	for data = data[len(header):]; len(data) == 0 || data[0] != gifTrailer; {
		block, err := gifBlock(data)
		switch {
		case err != nil:
			return err
		case block[0] == gifImage:
			c.layers, control = append(c.layers, gifLayer(header, control, block)), nil
		case bytes.HasPrefix(block, []byte(gifControl)):
			control = block
		case bytes.HasPrefix(block, []byte(gifProfile)):
			c.profile = joinSubBlocks(block[len(gifProfile):])
		case bytes.HasPrefix(block, []byte(gifLoop)):
			if c.plays = int(binary.LittleEndian.Uint16(block[len(gifLoop):])); c.plays > 0 {
				c.plays++ // it counts repeats
			}
		}
		data = data[len(block):]
	}
	return nil
}

func gifPaletteBytes(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }

// gifBlock returns the extension or image at the start of data.
func gifBlock(data []byte) ([]byte, error) {
	end := 2
	switch {
	case len(data) == 0 || data[0] == gifImage && len(data) < 10:
		return nil, io.ErrUnexpectedEOF
	case data[0] == gifImage:
		end = 10 + gifPaletteBytes(data[9]) + 1
	case data[0] != gifExtension:
		return nil, errors.New("it has a block of an unknown kind")
	}
	for ; end < len(data); end += 1 + int(data[end]) {
		if data[end] == 0 {
			return data[:end+1], nil
		}
	}
	return nil, io.ErrUnexpectedEOF
}

// joinSubBlocks joins runs that start with their length; gifBlock has checked them.
func joinSubBlocks(data []byte) []byte {
	joined := []byte{}
	for n := int(data[0]); n > 0; n = int(data[0]) {
		joined, data = append(joined, data[1:1+n]...), data[1+n:]
	}
	return joined
}

func gifLayer(header, control, block []byte) layer {
	word := func(data []byte, at int) int { return int(binary.LittleEndian.Uint16(data[at:])) }
	l := layer{
		area:  image.Rect(0, 0, word(block, 5), word(block, 7)).Add(image.Pt(word(block, 1), word(block, 3))),
		blend: true,
		decode: func() (image.Image, error) {
			return gif.Decode(bytes.NewReader(slices.Concat(header, control, block, []byte{gifTrailer})))
		},
	}
	if control != nil {
		l.delay = delay{word(control, 4), 100}
		l.dispose = map[byte]disposal{gif.DisposalBackground: erase, gif.DisposalPrevious: restore}[control[3]>>2&7]
	}
	return l
}
