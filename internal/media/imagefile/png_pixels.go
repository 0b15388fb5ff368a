package imagefile

import (
	"context"
	"errors"
	"image"
	"image/png"
	"io"
	"math"

	"github.com/klauspost/compress/zlib"

	"twofold/internal/pixels/raster"
)

// pngImage is the pixels of a PNG, or of one frame of an APNG.
type pngImage struct {
	header                pngHeader
	palette, transparency []byte
	data                  [][]byte // one zlib stream
}

func (m *pngImage) size() image.Point { return image.Pt(int(m.header.Width), int(m.header.Height)) }

// decode hands Go's decoder a tidy file made on the fly, since it refuses a spare byte or a missing end. That also
// unpacks the pixels on one core while they are unfiltered on another.
func (m *pngImage) decode(context.Context) (raster.Raster, error) {
	const mostBytesToTheByte = 1032 // that deflate can pack
	packed := 0
	for _, piece := range m.data {
		packed += len(piece)
	}
	if m.filteredBytes() > float64(packed)*mostBytesToTheByte { // before any memory is taken
		return raster.Raster{}, errCutOff
	}
	reader, writer := io.Pipe()
	unpacked := make(chan error, 1)
	go func() {
		err := m.writeTidily(writer)
		writer.CloseWithError(err)
		unpacked <- err
	}()
	img, err := png.Decode(reader)
	reader.Close()
	if cause := <-unpacked; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		err = cause // the decoder only sees that pixels are missing
	}
	return rasterOf(img, err)
}

// filteredBytes returns the length of the unpacked data: each row's samples, and a byte that names its filter.
func (m *pngImage) filteredBytes() float64 {
	h := m.header
	isSingle := h.ColourType&pngColour == 0 || h.ColourType&pngPalette != 0
	samples := layout{grey: isSingle, alpha: h.ColourType&pngAlpha != 0}
	// A pass holds every step-th pixel from its start on.
	passes := []struct{ start, step image.Point }{{step: image.Pt(1, 1)}}
	if h.Interlaced != 0 {
		passes = []struct{ start, step image.Point }{
			{image.Pt(0, 0), image.Pt(8, 8)}, {image.Pt(4, 0), image.Pt(8, 8)}, {image.Pt(0, 4), image.Pt(4, 8)},
			{image.Pt(2, 0), image.Pt(4, 4)}, {image.Pt(0, 2), image.Pt(2, 4)}, {image.Pt(1, 0), image.Pt(2, 2)},
			{image.Pt(0, 1), image.Pt(1, 2)},
		}
	}
	total := 0.0
	for _, pass := range passes {
		width := divideUp(int(h.Width)-pass.start.X, pass.step.X)
		height := divideUp(int(h.Height)-pass.start.Y, pass.step.Y)
		if width > 0 {
			total += float64(1+divideUp(width*samples.channels()*int(h.Depth), 8)) * float64(height)
		}
	}
	return total
}

func divideUp(a, b int) int { return (a + b - 1) / b }

func (m *pngImage) writeTidily(w io.Writer) error {
	if _, err := io.WriteString(w, pngSignature); err != nil {
		return err
	}
	for _, chunk := range m.leadingChunks() {
		if _, err := (chunkWriter{w, chunk.name}).Write(chunk.data); err != nil {
			return err
		}
	}
	unpacked, err := zlib.NewReader(piecesReader(m.data))
	if err != nil {
		return err
	}
	stored, _ := zlib.NewWriterLevel(chunkWriter{w, "IDAT"}, zlib.NoCompression) // the level is valid
	if _, err := io.CopyN(stored, unpacked, int64(min(m.filteredBytes(), math.MaxInt64/2))); err != nil {
		return err
	}
	// What follows the last pixel may be spare or missing. But a checksum that is there must be right.
	if _, err := io.CopyN(io.Discard, unpacked, 1); errors.Is(err, zlib.ErrChecksum) {
		return err
	}
	if err := stored.Close(); err != nil {
		return err
	}
	_, err = chunkWriter{w, "IEND"}.Write(nil)
	return err
}

// leadingChunks returns those before the pixels, without the parts that libpng ignores and Go's decoder refuses.
func (m *pngImage) leadingChunks() []pngChunk {
	h := m.header
	chunks := []pngChunk{{"IHDR", bigEndian(h)}}
	transparency := m.transparency
	switch h.ColourType {
	case pngColour | pngPalette:
		entries := min(len(m.palette)/3, 1<<min(h.Depth, 8))
		chunks = append(chunks, pngChunk{"PLTE", m.palette[:3*entries]})
		transparency = transparency[:min(len(transparency), entries)]
	case 0, pngColour: // one colour, with two bytes for each sample
		transparency, _ = part(transparency, 0, 2*layout{grey: h.ColourType == 0}.channels())
	default:
		transparency = nil
	}
	if len(transparency) > 0 {
		chunks = append(chunks, pngChunk{"tRNS", transparency})
	}
	return chunks
}

// chunkWriter makes a chunk of each write.
type chunkWriter struct {
	w    io.Writer
	name string
}

func (c chunkWriter) Write(data []byte) (int, error) {
	for _, piece := range (pngChunk{c.name, data}).pieces() {
		if len(piece) == 0 {
			continue
		}
		if _, err := c.w.Write(piece); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
