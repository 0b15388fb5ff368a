package imagefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"image"
	"image/jpeg"
	"io"
	"math"
	"slices"
)

const (
	markerProgressive = 0xc2
	markerScan        = 0xda
	markerTables      = 0xdb
	markerRestarts    = 0xdd
	markerEXIF        = 0xe1
	markerProfile     = 0xe2
	markerComment     = 0xfe

	jpegProfilePrefix = "ICC_PROFILE\x00"
	// jpegProfilePart is what fits one segment beside its length, the prefix, and the part's number and count.
	jpegProfilePart = math.MaxUint16 - 4 - len(jpegProfilePrefix)
)

func parseJPEG(data []byte, c *contents) error {
	var parts [][]byte
	seenEXIF := false
	walkJPEG(data, func(marker byte, body []byte) {
		switch {
		case marker == markerTables:
			c.quality = cmp.Or(jpegQuality(body), c.quality)
		case marker == markerEXIF && bytes.HasPrefix(body, []byte(exifPrefix)) && !seenEXIF:
			c.readEXIF(body)
			seenEXIF = true
		case marker == markerProfile && bytes.HasPrefix(body, []byte(jpegProfilePrefix)):
			parts = append(parts, body[len(jpegProfilePrefix):])
		}
	})
	if parts != nil {
		c.profile = joinProfile(parts)
	}
	c.still(data, func(r io.Reader) (image.Image, error) {
		img, err := jpeg.Decode(r)
		if m, ok := img.(*image.YCbCr); ok {
			return fullRange.toRGB(m).image(), nil
		}
		if is[jpeg.FormatError](err) && miscountsRestarts(data) {
			err = unsupportedError("it is progressive, with subsampled colour and restart markers")
		}
		return img, err
	})
	return nil
}

// miscountsRestarts reports whether this is the one valid kind of file that the
// decoder takes for damaged: it looks for the markers of a luma scan in the wrong places.
func miscountsRestarts(data []byte) bool {
	subsampledProgressive, restarts := false, false
	walkJPEG(data, func(marker byte, body []byte) {
		const lumaSampling = 7
		subsampledProgressive = subsampledProgressive || marker == markerProgressive && len(body) > 9 && body[lumaSampling] != 0x11
		restarts = restarts || marker == markerRestarts
	})
	return subsampledProgressive && restarts
}

// walkJPEG visits the segments before the first scan. Like decoders, it skips
// stray bytes between them; it leaves complaints to the decoder.
func walkJPEG(data []byte, visit func(marker byte, body []byte)) {
	for len(data) >= 4 && (data[0] != 0xff || data[1] != markerScan) {
		marker, length := data[1], int(binary.BigEndian.Uint16(data[2:]))
		standsAlone := marker <= 1 || marker >= 0xd0 && marker <= 0xd9 || marker == 0xff
		if data[0] != 0xff || standsAlone {
			data = data[1:]
			continue
		}
		body, ok := part(data, 4, length-2)
		if !ok {
			return
		}
		visit(marker, body)
		data = data[2+length:]
	}
}

// joinProfile joins parts that start with their number and their count. It
// returns an empty profile if one is missing.
func joinProfile(parts [][]byte) []byte {
	slices.SortFunc(parts, bytes.Compare)
	profile := []byte{}
	for i, p := range parts {
		if len(p) < 2 || int(p[0]) != i+1 || int(p[1]) != len(parts) {
			return []byte{}
		}
		profile = append(profile, p[2:]...)
	}
	return profile
}

// jpegQuality returns the libjpeg quality whose luma table is as coarse as the
// one in a DQT segment, or 0 if the segment has none.
func jpegQuality(tables []byte) int {
	for len(tables) > 0 {
		width := 1 + int(tables[0]>>4)
		steps, ok := part(tables, 1, 64*width)
		if !ok {
			break
		}
		if tables[0]&15 == 0 {
			sum := 0
			for step := range slices.Chunk(steps, width) {
				sum += int(step[width-1]) + 256*int(step[0])*min(width-1, 1)
			}
			return qualityOfSteps(sum)
		}
		tables = tables[1+len(steps):]
	}
	return 0
}

// qualityOfSteps inverts libjpeg's scaling of the standard's luma table.
func qualityOfSteps(sum int) int {
	const standardSum = 3688
	percent := 100 * float64(sum) / standardSum
	quality := 100 - percent/2
	if percent > 100 {
		quality = 5000 / percent
	}
	return max(1, int(math.Round(quality)))
}

type jpegEncoder struct{ *output }

func newJPEGEncoder(o *output) encoder { return jpegEncoder{o} }

func (e jpegEncoder) add(r raster, _ delay) error {
	l, flatten := e.layoutOf(r), !r.opaque()
	if flatten {
		e.warn("JPEG has no transparency, so the picture was flattened on white")
	}
	var img image.Image
	if l.grey {
		img = e.to8Bits(r, 1, flatten).image()
	} else {
		r = e.to8Bits(r, 4, flatten)
		img = &image.RGBA{Pix: r.pix, Stride: r.stride, Rect: image.Rectangle{Max: r.size}} // the encoder's fast case
	}
	const startAndJFIF = "\xff\xd8\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"
	_ = e.put([]byte(startAndJFIF))
	if e.options.Seal != "" {
		e.segment(0xef, []byte(e.options.Seal))
	}
	parts := slices.Collect(slices.Chunk(e.profileFor(l), jpegProfilePart))
	for i, p := range parts {
		e.segment(markerProfile, slices.Concat([]byte(jpegProfilePrefix), []byte{byte(i + 1), byte(len(parts))}, p))
	}
	if e.options.Comment != "" {
		e.segment(markerComment, []byte(e.options.Comment))
	}
	// The encoder writes the start marker again.
	return jpeg.Encode(&skipper{e.w, 2}, img, &jpeg.Options{Quality: cmp.Or(e.options.Quality, DefaultQuality)})
}

// segment leaves a write error to show later.
func (e jpegEncoder) segment(marker byte, body []byte) {
	_ = e.put([]byte{0xff, marker}, bigEndian(uint16(2+len(body))), body)
}

func (jpegEncoder) finish() error { return nil }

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
