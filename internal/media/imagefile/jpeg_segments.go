package imagefile

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
)

// The second bytes of a JPEG's markers. The first is 0xff.
const (
	markerBaseline     = 0xc0 // it and the other markers up to 0xcf, but three, start a frame
	markerExtended     = 0xc1
	markerProgressive  = 0xc2
	markerHuffman      = 0xc4
	markerConditioning = 0xcc // of arithmetic coding
	markerFirstRestart = 0xd0
	markerLastRestart  = 0xd7
	markerStart        = 0xd8
	markerEnd          = 0xd9
	markerScan         = 0xda
	markerQuantisers   = 0xdb
	markerInterval     = 0xdd // between restarts
	markerJFIF         = 0xe0
	markerEXIF         = 0xe1 // XMP too
	markerProfile      = 0xe2
	markerPhotoshop    = 0xed
	markerAdobe        = 0xee
	markerSeal         = 0xef
	markerComment      = 0xfe
)

// What the bodies of segments start with.
const (
	jfifPrefix          = "JFIF\x00"
	jpegProfilePrefix   = "ICC_PROFILE\x00"
	jpegMultiPrefix     = "MPF\x00"
	jpegXMPPrefix       = "http://ns.adobe.com/xap/1.0/\x00"
	jpegExtensionPrefix = "http://ns.adobe.com/xmp/extension/\x00"
	jpegPhotoshopPrefix = "Photoshop 3.0\x00"
)

const (
	maxSegment = math.MaxUint16 - 2 // of a body, since the length counts itself
	// jpegProfilePart is what fits one segment beside the prefix, and the part's number and count.
	jpegProfilePart = maxSegment - len(jpegProfilePrefix) - 2
)

// jfifHeader follows jfifPrefix.
type jfifHeader struct {
	Version   uint16
	Unit      byte // 0 for none, 1 for the inch, 2 for the centimetre
	X, Y      uint16
	Thumbnail [2]byte // its width and height
}

// xmpExtensionHeader follows jpegExtensionPrefix.
type xmpExtensionHeader struct {
	ID             [32]byte // the MD5 of the whole, in hexadecimal
	Length, Offset uint32   // of the whole, and of this part in it
}

// segment is stored as
//
//	0xff | marker | length of the body, plus 2: 2 | body | coded pixels, after the header of a scan
type segment struct {
	marker      byte
	body, coded []byte
}

func (s segment) pieces() [][]byte {
	return [][]byte{append([]byte{0xff, s.marker}, bigEndian(uint16(2+len(s.body)))...), s.body, s.coded}
}

func (s segment) startsFrame() bool {
	const reserved = 0xc8
	return s.marker&0xf0 == markerBaseline && s.marker != markerHuffman && s.marker != reserved &&
		s.marker != markerConditioning
}

// jpegSegments yields those up to and with the end marker, or as far as the file goes. Like libjpeg, it skips stray
// bytes between them.
func jpegSegments(data []byte) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		for data = data[nextMarker(data):]; len(data) >= 2; data = data[nextMarker(data):] {
			s := segment{marker: data[1]}
			data = data[2:]
			if s.marker == markerStart {
				continue
			}
			if s.marker == markerEnd {
				yield(s)
				return
			}
			if len(data) < 2 {
				return
			}
			var whole bool
			s.body, whole = part(data, 2, max(int(binary.BigEndian.Uint16(data))-2, 0))
			if !whole {
				return
			}
			data = data[2+len(s.body):]
			if s.marker == markerScan {
				s.coded = data[:nextMarker(data)]
				data = data[len(s.coded):]
			}
			if !yield(s) {
				return
			}
		}
	}
}

// nextMarker returns the offset of the next marker that is no restart, or the length of data. Coded pixels follow
// each 0xff of theirs with a zero.
func nextMarker(data []byte) int {
	for i := 0; ; i++ {
		skipped := bytes.IndexByte(data[i:], 0xff)
		i += skipped
		if skipped < 0 || i+1 == len(data) {
			return len(data)
		}
		marker := data[i+1]
		isRestart := marker >= markerFirstRestart && marker <= markerLastRestart
		if marker > 1 && marker != 0xff && !isRestart {
			return i
		}
	}
}
