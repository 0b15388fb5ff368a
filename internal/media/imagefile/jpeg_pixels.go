package imagefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"slices"
	"sync"

	"twofold/internal/media/vips"
	"twofold/internal/pixels/raster"
)

// jpegStream gathers the segments that decide a JPEG's pixels. Decoders get these alone, with the tables and the end
// that a file may lack, and so never stumble over anything else.
type jpegStream struct {
	segments   []segment
	frame      byte // its marker, or 0 until there is one
	size       image.Point
	components []jpegComponent
	codedBytes int

	hasAdobeSegment, hasRestarts, hasEnd bool
	restartsInLargeScan                  bool // of one component that has several blocks to a unit
}

type jpegComponent struct {
	id       byte
	sampling image.Point // its blocks in a unit of the picture
	// One bit for each coefficient: whether a scan has held any of it, and whether one has held its last bit.
	begun, finished uint64
}

func (j *jpegStream) add(s segment) error {
	switch {
	case s.marker == markerEnd:
		j.hasEnd = true
		return nil
	case j.isComplete(): // all that follows is spare
		return nil
	case s.startsFrame():
		if err := j.readFrame(s); err != nil {
			return err
		}
		if s.marker == markerBaseline {
			s.marker = markerExtended // the same, but for allowing the four tables that some files use
		}
	case s.marker == markerScan:
		j.readScan(s)
	case s.marker == markerInterval:
		j.hasRestarts = len(bytes.Trim(s.body, "\x00")) > 0
	case s.marker == markerAdobe && bytes.HasPrefix(s.body, []byte("Adobe")):
		j.hasAdobeSegment = true
	case s.marker == markerJFIF && bytes.HasPrefix(s.body, []byte(jfifPrefix)): // it says that the colours are YCbCr
		s.body = jfifBody(jfifHeader{X: 1, Y: 1})
	case s.marker != markerHuffman && s.marker != markerQuantisers && s.marker != markerConditioning:
		return nil
	}
	j.segments = append(j.segments, s)
	return nil
}

// readFrame reads
//
//	bits a sample | height: 2 | width: 2 | number of components | each: id, blocks across and down, quantisers
func (j *jpegStream) readFrame(s segment) error {
	const isLosslessOrLayered = 0b0100 // or both of the lowest bits
	c := cursor{data: s.body}
	bits := c.number(1)
	j.size.Y = c.number(2)
	j.size.X = c.number(2)
	for range c.number(1) {
		id, blocks, _ := c.number(1), c.number(1), c.number(1)
		j.components = append(j.components, jpegComponent{id: byte(id), sampling: image.Pt(blocks>>4, blocks&15)})
	}
	switch {
	case j.frame != 0 || c.short || len(j.components) == 0:
		return errors.New("it has a bad frame header")
	case s.marker&isLosslessOrLayered != 0 || s.marker&3 == 3:
		return unsupportedError("it is lossless or hierarchical")
	case bits != 8:
		return unsupportedError("it does not have 8 bits a sample")
	case j.size.Y == 0:
		return unsupportedError("its height is stated after its pixels")
	}
	j.frame = s.marker
	return nil
}

// readScan reads
//
//	number of components | each: id, tables | first coefficient | last one | first bit: 4 bits | last bit: 4 bits
func (j *jpegStream) readScan(s segment) {
	c := cursor{data: s.body}
	ids := c.bytes(2 * c.number(1))
	first := c.number(1)
	last := c.number(1)
	lastBit := c.number(1) & 15
	if isProgressive := j.frame&3 == markerProgressive&3; !isProgressive {
		first, last, lastBit = 0, 63, 0
	}
	coefficients := uint64(math.MaxUint64) << first &^ (math.MaxUint64 << (last + 1))
	for id := range slices.Chunk(ids, 2) {
		i := slices.IndexFunc(j.components, func(c jpegComponent) bool {
			return c.id == id[0] && c.finished != math.MaxUint64
		})
		if i < 0 {
			continue
		}
		component := &j.components[i]
		component.begun |= coefficients
		if lastBit == 0 {
			component.finished |= coefficients
		}
		isLarge := len(ids) == 2 && len(j.components) > 1 && component.sampling != image.Pt(1, 1)
		j.restartsInLargeScan = j.restartsInLargeScan || isLarge && j.hasRestarts
	}
	j.codedBytes += len(s.coded)
}

// isComplete reports whether there has been a scan for every bit of every coefficient.
func (j *jpegStream) isComplete() bool {
	return j.frame != 0 && !slices.ContainsFunc(j.components, func(c jpegComponent) bool {
		return c.finished != math.MaxUint64
	})
}

// check finds lost scans. Pixels that are lost within a scan show in decoding.
func (j *jpegStream) check() error {
	const mostPixelsToTheByte = 8 * 8 * 8 // Huffman codes take a bit for each block
	unseen := func(c jpegComponent) bool { return c.begun == 0 }
	switch {
	case j.frame == 0 || slices.ContainsFunc(j.components, unseen):
		return errCutOff
	case !j.hasEnd && !j.isComplete(): // with an end, its writer may have meant to leave out the finest detail
		return errCutOff
	case !j.hasEnd && j.isArithmetic(): // its decoder cannot tell where the data ends
		return errCutOff
	case !j.isArithmetic() && area(j.size) > float64(j.codedBytes)*mostPixelsToTheByte:
		return errCutOff
	}
	return nil
}

func (j *jpegStream) isArithmetic() bool { return j.frame > markerProgressive }

// goDecodes reports whether Go's decoder reads this kind. It miscounts restarts in a scan of a large component.
func (j *jpegStream) goDecodes() bool {
	if j.isArithmetic() || j.restartsInLargeScan {
		return false
	}
	var sampling []image.Point
	for _, c := range j.components {
		sampling = append(sampling, c.sampling)
	}
	one, four := image.Pt(1, 1), image.Pt(2, 2)
	isUsual := func(blocks image.Point) bool { return blocks.X != 3 && blocks.Y <= 2 }
	switch len(sampling) {
	case 1:
		return isUsual(sampling[0])
	case 3:
		luma, chroma := sampling[0], sampling[1]
		divides := chroma.X > 0 && chroma.Y > 0 && luma.X%chroma.X == 0 && luma.Y%chroma.Y == 0
		return isUsual(luma) && divides && chroma == sampling[2]
	case 4:
		outer := sampling[0]
		isKnown := (outer == one || outer == four) && slices.Equal(sampling[1:], []image.Point{one, one, outer})
		return isKnown && j.hasAdobeSegment
	}
	return false
}

func (j *jpegStream) decoder(inks inkProfile) decoder {
	pieces := append([][]byte{{0xff, markerStart}}, standardHuffmanTables().pieces()...)
	for _, s := range j.segments {
		pieces = append(pieces, s.pieces()...)
	}
	pieces = append(pieces, []byte{0xff, markerEnd})
	if !j.goDecodes() {
		loader := vips.Loader{Operation: "jpegload", Extension: "jpg", FailsOn: []string{"Corrupt JPEG data"}}
		return func(ctx context.Context) (raster.Raster, error) {
			img, err := loader.Load(ctx, slices.Concat(pieces...))
			if err != nil {
				return raster.Raster{}, err
			}
			return bandsOf(img, inks).raster()
		}
	}
	hasEnd := j.hasEnd
	return func(context.Context) (raster.Raster, error) {
		img, err := jpeg.Decode(piecesReader(pieces))
		if ycbcr, ok := img.(*image.YCbCr); ok {
			return fullRange.toRGB(ycbcr), nil
		}
		if is[jpeg.FormatError](err) && hasEnd {
			err = fmt.Errorf("some of its pixels are lost (%w)", err)
		} else if is[jpeg.FormatError](err) {
			err = errCutOff
		}
		return inks.rasterOf(img, err)
	}
}

// standardHuffmanTables returns the tables that the JPEG standard suggests. Webcams use them, and leave them out of
// the file. Go's encoder uses them too.
var standardHuffmanTables = sync.OnceValue(func() (tables segment) {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // into memory
	for s := range jpegSegments(file.Bytes()) {
		if s.marker == markerHuffman {
			tables = s
		}
	}
	return tables
})
