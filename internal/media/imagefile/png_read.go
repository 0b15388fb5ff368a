package imagefile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"slices"

	"twofold/internal/media/metadata"
)

func parsePNG(s source, p *page) error {
	chunks, damaged := splitPNG(s.data)
	if slices.ContainsFunc(damaged, pngChunk.holdsPixels) {
		return errors.New("a chunk has a wrong checksum")
	}
	for _, chunk := range damaged[:min(len(damaged), 3)] {
		p.warn(fmt.Sprintf("its chunk %q has a wrong checksum, and is left out", chunk.name))
	}
	if len(chunks) == 0 {
		return errCutOff
	}
	var whole pngImage
	_, err := binary.Decode(chunks[0].data, binary.BigEndian, &whole.header)
	if err != nil || chunks[0].name != "IHDR" {
		return errors.New("it does not start with a header")
	}
	p.size = whole.size()
	p.grey, p.alpha = whole.header.ColourType&pngColour == 0, whole.header.ColourType&pngAlpha != 0

	var animation []byte
	room := maxMetadata
	for _, chunk := range chunks {
		switch chunk.name {
		case "PLTE":
			whole.palette = chunk.data
		case "tRNS":
			whole.transparency = chunk.data
		case "IDAT":
			whole.data = append(whole.data, chunk.data)
		case "acTL":
			if whole.data == nil { // after the pixels it does not count
				animation = chunk.data
			}
		default:
			p.readPNGChunk(chunk, &room)
		}
	}
	if len(animation) == 8 && binary.BigEndian.Uint32(animation) > 0 {
		return p.readAPNG(whole, chunks, animation)
	}
	p.still(whole.decode)
	return nil
}

// readPNGChunk takes a chunk that describes the picture. room is what is left for unpacking.
func (p *page) readPNGChunk(chunk pngChunk, room *int) {
	switch chunk.name {
	case "gAMA", "cHRM", "sRGB", "cICP", "mDCV", "cLLI":
		p.chunks = append(p.chunks, pngChunk{chunk.name, slices.Clone(chunk.data)})
	case "iCCP":
		if p.profile == nil {
			profile, _ := parsePNGText(chunk, room) // it is laid out like zTXt
			p.profile = append([]byte{}, profile.Value...)
		}
	case "eXIf":
		p.readEXIF(chunk.data)
	case "pHYs":
		var r pngResolution
		_, _ = binary.Decode(chunk.data, binary.BigEndian, &r) // a short one stays zero, which says nothing
		unit := metadata.NoUnit
		if r.PerMetre {
			unit = metadata.Metre
		}
		p.readResolution(metadata.PixelsPer(unit, float64(r.X), float64(r.Y)))
	case "tEXt", "zTXt", "iTXt":
		p.readPNGText(chunk, room)
	}
}

// readAPNG makes each frame a layer. A default image that is not part of the animation is left out.
func (p *page) readAPNG(whole pngImage, chunks []pngChunk, animation []byte) error {
	var frame *pngImage
	for _, chunk := range chunks {
		switch {
		case chunk.name == "fcTL":
			var control frameControl
			_, err := binary.Decode(chunk.data, binary.BigEndian, &control)
			if err != nil || control.Dispose > restore {
				return errors.New("a frame has a bad control chunk")
			}
			frame = &pngImage{header: whole.header, palette: whole.palette, transparency: whole.transparency}
			frame.header.Width, frame.header.Height = control.Width, control.Height
			p.layers = append(p.layers, control.layer(frame))
		case chunk.name == "IDAT" && frame != nil:
			frame.data = append(frame.data, chunk.data)
		case chunk.name == "fdAT" && frame != nil && len(chunk.data) >= 4:
			frame.data = append(frame.data, chunk.data[4:]) // after its sequence number
		}
	}
	if stated := int(binary.BigEndian.Uint32(animation)); len(p.layers) < stated {
		return fmt.Errorf("it has only %d of its %d frames", len(p.layers), stated)
	}
	p.plays = int(binary.BigEndian.Uint32(animation[4:]))
	return nil
}

func (c frameControl) layer(frame *pngImage) layer {
	if c.DelayDenominator == 0 {
		c.DelayDenominator = 100
	}
	return layer{
		decode:  frame.decode,
		area:    image.Rectangle{Max: frame.size()}.Add(image.Pt(int(c.X), int(c.Y))),
		delay:   delay{int(c.DelayNumerator), int(c.DelayDenominator)},
		blend:   c.Blend,
		dispose: c.Dispose,
	}
}
