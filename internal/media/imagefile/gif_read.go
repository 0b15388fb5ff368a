package imagefile

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/gif"
	"io"
	"slices"

	"twofold/internal/media/metadata"
)

// The first bytes of a GIF's blocks.
const (
	gifControl = "\x21\xf9\x04"
	gifComment = "\x21\xfe"
	gifLoop    = "\x21\xff\x0bNETSCAPE2.0\x03\x01"
	gifProfile = "\x21\xff\x0bICCRGBG1012"
	gifXMP     = "\x21\xff\x0bXMP DataXMP"
	gifSeal    = "\x21\xff\x0bTWOFOLD 1.0"

	gifExtension = 0x21
	gifImage     = 0x2c
	gifTrailer   = 0x3b
)

// gifHeader starts the file, and a palette may follow it.
type gifHeader struct {
	Signature     [6]byte
	Width, Height uint16
	Flags         gifFlags
	Background    byte
	Aspect        byte // unless 0, a pixel is (Aspect + 15) / 64 times as wide as it is high
}

// gifDescriptor starts an image. A palette may follow it; then come the size of the codes and the pixels.
type gifDescriptor struct {
	Kind                byte
	X, Y, Width, Height uint16
	Flags               gifFlags
}

// gifFlags are
//
//	a palette follows: 1 bit | interlaced, in a descriptor: 1 bit | unused: 3 bits | bits of an index - 1: 3 bits
type gifFlags byte

func (f gifFlags) paletteBytes() int { return int(f>>7) * 3 << (f&7 + 1) }
func (f gifFlags) interlaced() bool  { return f&0x40 != 0 }

// gifControlBlock describes the next image. Its flags are
//
//	unused: 3 bits | disposal: 3 bits | wait for a key: 1 bit | there is a clear index: 1 bit
type gifControlBlock struct {
	Start      [3]byte
	Flags      byte
	Delay      uint16 // in hundredths of a second
	ClearIndex byte
}

// gifDisposals has 4 as well, which early encoders wrote for "previous".
var gifDisposals = map[byte]disposal{gif.DisposalBackground: erase, gif.DisposalPrevious: restore, 4: restore}

func gifConfig(r io.Reader) (image.Config, error) {
	var h gifHeader
	err := binary.Read(r, binary.LittleEndian, &h)
	return image.Config{Width: int(h.Width), Height: int(h.Height)}, err
}

// gifParser walks the blocks as browsers do.
type gifParser struct {
	*page
	limit   int64
	palette []byte           // the file's
	control *gifControlBlock // for the next image
}

func parseGIF(s source, p *page) error {
	var h gifHeader
	n, err := binary.Decode(s.data, binary.LittleEndian, &h)
	palette, ok := part(s.data, n, h.Flags.paletteBytes())
	if err != nil || !ok {
		return errCutOff
	}
	p.size, p.plays = image.Pt(int(h.Width), int(h.Height)), 1
	if h.Aspect != 0 {
		p.readResolution(metadata.PixelsPer(metadata.NoUnit, 64, float64(h.Aspect)+15))
	}
	g := gifParser{page: p, limit: s.MaxPixels, palette: palette}
	return g.readBlocks(s.data[n+len(palette):])
}

func (g *gifParser) readBlocks(data []byte) (err error) {
	for len(data) > 0 && data[0] != gifTrailer && err == nil {
		switch data[0] {
		case gifImage:
			data, err = g.readImage(data)
		case gifExtension:
			data = g.readExtension(data)
		case 0:
			data = data[1:]
		default: // spare bytes, which further frames may follow
			next := bytes.Index(data, []byte(gifControl))
			if next < 0 {
				next = len(data)
			}
			data = data[next:]
		}
	}
	if err != nil || len(data) > 0 {
		return err
	}
	if g.control != nil {
		return errCutOff // it announced another frame
	}
	if len(g.layers) > 1 {
		g.warn("it has no end marker, so later frames may be missing")
	}
	return nil
}

// splitRuns splits off runs of bytes that each start with their length, up to an empty one or the end of the file.
func splitRuns(data []byte) (runs [][]byte, rest []byte) {
	for len(data) > 0 && data[0] > 0 {
		end := min(1+int(data[0]), len(data))
		runs, data = append(runs, data[1:end]), data[end:]
	}
	return runs, data[min(1, len(data)):]
}

func (g *gifParser) readExtension(data []byte) (rest []byte) {
	runs, rest := splitRuns(data[min(2, len(data)):])
	block := data[:len(data)-len(rest)]
	switch {
	case bytes.HasPrefix(block, []byte(gifControl[:2])):
		g.control = &gifControlBlock{}
		_, _ = binary.Decode(block, binary.LittleEndian, g.control) // a short one stays zero, which says nothing
	case bytes.HasPrefix(block, []byte(gifProfile)):
		g.profile = append([]byte{}, slices.Concat(runs[1:]...)...)
	case bytes.HasPrefix(block, []byte(gifXMP)):
		packet, _, _ := bytes.Cut(block[len(gifXMP):], gifXMPTrailer[:3])
		g.metadata.XMP = slices.Clone(packet)
	case bytes.HasPrefix(block, []byte(gifLoop)) && len(block) >= len(gifLoop)+2:
		g.plays = int(binary.LittleEndian.Uint16(block[len(gifLoop):]))
		if g.plays > 0 {
			g.plays++ // it counts repeats
		}
	}
	return rest
}

// gifXMPTrailer follows a packet, which is stored as it is and not in runs. Wherever a reader that takes its bytes for
// lengths lands in here, the next length leads to the end.
var gifXMPTrailer = func() []byte {
	trailer := []byte{1}
	for i := range 256 {
		trailer = append(trailer, byte(255-i))
	}
	return append(trailer, 0)
}()

func (g *gifParser) readImage(data []byte) (rest []byte, err error) {
	var d gifDescriptor
	n, err := binary.Decode(data, binary.LittleEndian, &d)
	codesAt := n + d.Flags.paletteBytes()
	if err != nil || codesAt >= len(data) {
		return nil, errCutOff
	}
	frame := gifFrame{
		size:       image.Pt(int(d.Width), int(d.Height)),
		interlaced: d.Flags.interlaced(),
		palette:    data[n:codesAt],
		clearIndex: -1,
		indexBits:  int(data[codesAt]),
	}
	if len(frame.palette) == 0 {
		frame.palette = g.palette
	}
	frame.runs, rest = splitRuns(data[codesAt+1:])

	// The first frame enlarges a screen that is too small for it. Later ones are cut at its edge.
	place := image.Rectangle{Max: frame.size}.Add(image.Pt(int(d.X), int(d.Y)))
	if len(g.layers) == 0 {
		g.size = image.Pt(max(g.size.X, place.Max.X), max(g.size.Y, place.Max.Y))
	}
	l := layer{area: place.Intersect(image.Rectangle{Max: g.size}), blend: true}
	frame.shown = l.area.Size()
	if c := g.control; c != nil {
		l.delay, l.dispose = delay{int(c.Delay), 100}, gifDisposals[c.Flags>>2&7]
		if c.Flags&1 != 0 {
			frame.clearIndex = int(c.ClearIndex)
		}
	}
	l.decode = frame.decode
	g.layers, g.control = append(g.layers, l), nil
	return rest, CheckPixels(frame.size, 1, g.limit)
}
