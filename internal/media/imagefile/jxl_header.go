package imagefile

import (
	"image"

	"twofold/internal/media/metadata"
)

// jxlHeader is what the start of a JPEG XL codestream says (ISO/IEC 18181-1, annex D).
type jxlHeader struct {
	size          image.Point
	orientation   metadata.Orientation
	premultiplied bool
	perceptual    bool // it is lossy, and stored in the format's own colour space
}

// parseJXLHeader refuses what libvips would read only in part.
func parseJXLHeader(codestream []byte) (h jxlHeader, err error) {
	const alpha = 0
	r := &jxlReader{bitReader{data: codestream}}
	r.bits(8 * len(jxlCodestreamSignature))
	h = jxlHeader{size: r.size(), orientation: metadata.Upright, perceptual: true}
	if allUsual := r.flag(); allUsual {
		return h, r.failure()
	}
	if hasMore := r.flag(); hasMore {
		h.orientation += metadata.Orientation(r.bits(3))
		if hasShownSize := r.flag(); hasShownSize {
			r.size()
		}
		if hasPreview := r.flag(); hasPreview {
			r.skipPreviewSize()
		}
		if isAnimated := r.flag(); isAnimated {
			return h, unsupportedError("it is an animation")
		}
	}
	r.skipDepth()
	r.flag() // whether 16 bits suffice to decode it
	extraChannels := r.choice(fixed(0), fixed(1), span{2, 4}, span{1, 12})
	if extraChannels > 1 {
		return h, unsupportedError("it has channels besides colour and alpha")
	}
	if extraChannels == 1 && !r.flag() { // else it is plain alpha
		if kind := r.choice(fixed(0), fixed(1), span{2, 4}, span{18, 6}); kind != alpha {
			return h, unsupportedError("it has a channel besides colour and alpha")
		}
		r.skipDepth()
		r.choice(fixed(0), fixed(3), fixed(4), span{1, 3}) // how much smaller it is
		for range r.choice(fixed(0), span{0, 4}, span{16, 5}, span{48, 10}) {
			r.bits(8) // its name
		}
		h.premultiplied = r.flag()
	}
	h.perceptual = r.flag()
	return h, r.failure()
}

// jxlReader reads the fields of a header.
type jxlReader struct{ bitReader }

func (r *jxlReader) failure() error {
	if r.short {
		return errCutOff
	}
	return nil
}

func (r *jxlReader) flag() bool { return r.bits(1) == 1 }

// span is a way to store a number: so many bits, which are added to a base.
type span struct{ base, bits int }

func fixed(value int) span { return span{base: value} }

// choice reads two bits that pick one of four spans, and then the number.
func (r *jxlReader) choice(spans ...span) int {
	chosen := spans[r.bits(2)]
	return chosen.base + r.bits(chosen.bits)
}

// size reads the height, and then a common shape or the width.
func (r *jxlReader) size() (size image.Point) {
	isSmall := r.flag()
	side := func() int {
		if isSmall {
			return 8 * (1 + r.bits(5))
		}
		return r.choice(span{1, 9}, span{1, 13}, span{1, 18}, span{1, 30})
	}
	shapes := []image.Point{{}, {1, 1}, {12, 10}, {4, 3}, {3, 2}, {16, 9}, {5, 4}, {2, 1}}
	size.Y = side()
	if shape := shapes[r.bits(3)]; shape.X > 0 {
		size.X = size.Y * shape.X / shape.Y
	} else {
		size.X = side()
	}
	return size
}

func (r *jxlReader) skipPreviewSize() {
	spans := []span{{1, 6}, {65, 8}, {321, 10}, {1345, 12}}
	if inEighths := r.flag(); inEighths {
		spans = []span{fixed(16), fixed(32), {1, 5}, {33, 9}}
	}
	r.choice(spans...)
	if shape := r.bits(3); shape == 0 {
		r.choice(spans...)
	}
}

func (r *jxlReader) skipDepth() {
	isFloat := r.flag()
	r.choice(span{}, span{}, span{}, span{1, 6})
	if isFloat {
		r.bits(4) // the exponent's bits
	}
}
