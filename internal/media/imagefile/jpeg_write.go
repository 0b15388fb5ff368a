package imagefile

import (
	"crypto/md5"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"math"
	"slices"

	"twofold/internal/media/metadata"
	"twofold/internal/pixels/raster"
)

type jpegEncoder struct{ *output }

func newJPEGEncoder(o *output) encoder { return jpegEncoder{o} }

func (e jpegEncoder) add(r raster.Raster, _ delay) error {
	l := e.layoutOf(r)
	flatten := !r.Opaque()
	if flatten && e.options.SeparateAlpha {
		e.warn("JPEG has no fourth channel, so that is left out")
		flatten = false
	} else if flatten {
		e.warn("JPEG has no transparency, so the picture was flattened on white")
	}
	var img image.Image
	if l.grey {
		img = e.to8Bits(r, 1, flatten).Image()
	} else {
		r = e.to8Bits(r, 4, flatten)
		// This type is the encoder's fast case, in which it does not look at alpha.
		img = &image.RGBA{Pix: r.Pix, Stride: r.Stride, Rect: image.Rectangle{Max: r.Size}}
	}
	e.start(l)
	// The encoder writes the start marker again.
	return jpeg.Encode(&skipper{e.w, 2}, img, &jpeg.Options{Quality: e.options.QualityInEffect()})
}

func (jpegEncoder) finish() error { return nil }

// start writes all that comes before the tables.
func (e jpegEncoder) start(l layout) {
	m := e.metadata
	e.put([]byte{0xff, markerStart})
	e.segment(markerJFIF, jfifBody(jfifOf(m.Resolution)))
	if block := e.exifBlock(m.EXIF, maxSegment-len(metadata.EXIFPrefix)); block != nil {
		e.segment(markerEXIF, []byte(metadata.EXIFPrefix), block)
	}
	if e.options.Seal != "" {
		e.segment(markerSeal, []byte(e.options.Seal))
	}
	if m.XMP != nil {
		e.writeXMP(m.XMP)
	}
	parts := slices.Collect(slices.Chunk(e.profileFor(l), jpegProfilePart))
	for i, p := range parts {
		e.segment(markerProfile, []byte(jpegProfilePrefix), []byte{byte(i + 1), byte(len(parts))}, p)
	}
	if m.IPTC != nil {
		for p := range slices.Chunk(metadata.WrapIPTC(m.IPTC), maxSegment-len(jpegPhotoshopPrefix)) {
			e.segment(markerPhotoshop, []byte(jpegPhotoshopPrefix), p)
		}
	}
	comments := []string{e.options.Comment}
	for _, text := range m.Texts {
		if text.Key == metadata.CommentKey {
			comments = append(comments, text.Value)
		}
	}
	for _, comment := range comments {
		for p := range slices.Chunk([]byte(comment), maxSegment) {
			e.segment(markerComment, p)
		}
	}
}

// jfifOf gives only the pixels' shape for a resolution that does not fit.
func jfifOf(r metadata.Resolution) jfifHeader {
	const perInch = 1
	x, y := math.Round(r.X), math.Round(r.Y)
	if r.Absolute() && min(x, y) >= 1 && max(x, y) <= math.MaxUint16 {
		return jfifHeader{Unit: perInch, X: uint16(x), Y: uint16(y)}
	}
	shape := r.Shape()
	return jfifHeader{X: uint16(shape.Y), Y: uint16(shape.X)}
}

func jfifBody(h jfifHeader) []byte {
	h.Version = 0x0101
	return append([]byte(jfifPrefix), bigEndian(h)...)
}

// writeXMP stores a packet that is too long for one segment as an extension, which may have many.
func (e jpegEncoder) writeXMP(packet []byte) {
	if len(packet) <= maxSegment-len(jpegXMPPrefix) {
		e.segment(markerEXIF, []byte(jpegXMPPrefix), packet)
		return
	}
	const partSize = 65400
	id := fmt.Sprintf("%X", md5.Sum(packet))
	e.segment(markerEXIF, []byte(jpegXMPPrefix), metadata.ReferToExtension(id))
	h := xmpExtensionHeader{ID: [32]byte([]byte(id)), Length: uint32(len(packet))}
	for p := range slices.Chunk(packet, partSize) {
		e.segment(markerEXIF, []byte(jpegExtensionPrefix), bigEndian(h), p)
		h.Offset += partSize
	}
}

func (e jpegEncoder) segment(marker byte, body ...[]byte) {
	e.put(segment{marker: marker, body: slices.Concat(body...)}.pieces()...)
}

// skipper drops the first bytes written to it.
type skipper struct {
	w    io.Writer
	skip int
}

func (s *skipper) Write(data []byte) (int, error) {
	skipped := min(s.skip, len(data))
	s.skip -= skipped
	n, err := s.w.Write(data[skipped:])
	return skipped + n, err
}
