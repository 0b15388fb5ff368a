package imagefile

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"slices"

	"golang.org/x/image/webp"

	"twofold/internal/pixels/raster"
)

func parseWebP(s source, p *page) error {
	chunks, err := splitWebP(s.data)
	if err != nil {
		return err
	}
	config, err := webp.DecodeConfig(bytes.NewReader(s.data))
	if err != nil {
		return err
	}
	p.size = image.Pt(config.Width, config.Height)
	for _, chunk := range chunks {
		switch chunk.name {
		case "ICCP":
			p.profile = slices.Clone(chunk.data)
		case "EXIF":
			p.readEXIF(chunk.data)
		case "XMP ":
			p.metadata.XMP = slices.Clone(chunk.data)
		case "ANIM":
			if plays, ok := part(chunk.data, 4, 2); ok { // after the background's colour
				p.plays = int(binary.LittleEndian.Uint16(plays))
			}
		case "ANMF":
			if err := p.addWebPFrame(chunk.data); err != nil {
				return err
			}
		}
	}
	if p.layers == nil {
		return p.addWebPLayer(layer{area: image.Rectangle{Max: p.size}}, chunks)
	}
	return nil
}

func (p *page) addWebPFrame(data []byte) error {
	if len(data) < webpFrameHeader {
		return errors.New("a frame has no header")
	}
	chunks, err := splitRIFF(data[webpFrameHeader:])
	if err != nil {
		return err
	}
	field := func(i int) int { return read24(data[3*i:]) }
	flags := data[webpFrameHeader-1]
	l := layer{
		area:  image.Rect(0, 0, field(2)+1, field(3)+1).Add(image.Pt(2*field(0), 2*field(1))),
		delay: delay{field(4), 1000},
		blend: flags&webpReplace == 0,
	}
	if flags&webpErase != 0 {
		l.dispose = erase
	}
	return p.addWebPLayer(l, chunks)
}

// addWebPLayer makes the pixels' chunks a still WebP of their own, since the decoder reads no animation.
func (p *page) addWebPLayer(l layer, chunks []riffChunk) error {
	colours := slices.IndexFunc(chunks, func(c riffChunk) bool { return c.name == "VP8 " || c.name == "VP8L" })
	if colours < 0 {
		return errors.New("a frame has no pixels")
	}
	file, _ := webpFile(chunks[colours])
	config, err := webp.DecodeConfig(piecesReader(file))
	if err != nil || image.Pt(config.Width, config.Height) != l.area.Size() { // the decoder would believe the chunk
		return errors.New("a frame is not of its stated size")
	}
	isLossy := chunks[colours].name == "VP8 "
	if isLossy && len(p.layers) == 0 {
		p.quality = vp8Quality(chunks[colours].data)
	}
	if alpha := slices.IndexFunc(chunks, func(c riffChunk) bool { return c.name == "ALPH" }); isLossy && alpha >= 0 {
		file, _ = webpFile(webpHeader(webpHasAlpha, l.area.Size()), chunks[alpha], chunks[colours])
	}
	l.decode = func(context.Context) (raster.Raster, error) { return decodeWebP(file) }
	p.layers = append(p.layers, l)
	return nil
}

func decodeWebP(file [][]byte) (raster.Raster, error) {
	img, err := webp.Decode(piecesReader(file))
	switch m := img.(type) {
	case *image.YCbCr:
		return limitedRange.toRGB(m), nil
	case *image.NYCbCrA:
		r := limitedRange.toRGB(&m.YCbCr)
		for y := range r.Size.Y {
			row := r.Row(y)
			for x, alpha := range m.A[y*m.AStride:][:r.Size.X] {
				row[4*x+raster.Alpha] = alpha
			}
		}
		return r, nil
	}
	return rasterOf(img, err)
}
