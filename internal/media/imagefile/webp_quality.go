package imagefile

import "math"

// vp8Quality returns the libwebp quality that gives a key frame's quantiser.
// RFC 6386 describes the header in section 19.2.
func vp8Quality(frame []byte) int {
	const uncompressed, coarsest = 10, 127
	header := newFlagReader(frame[min(len(frame), uncompressed):])
	header.bits(2) // colour space, clamping
	segments, absolute := header.segments()
	header.bits(1 + 6 + 3) // loop filter: type, level, sharpness
	if adjusted := header.flag(); adjusted && header.flag() {
		for range 8 {
			header.optional(6)
		}
	}
	header.bits(2) // partitions
	quantiser := float64(header.bits(7))
	if absolute {
		quantiser = 0
	}
	// This inverts the curve by which libwebp turns a quality into a quantiser.
	fineness := 1 - min(max(quantiser+segments, 0), coarsest)/coarsest
	linear := fineness * fineness * fineness
	return max(1, int(math.Round(100*min(1.5*linear, (linear+1)/2))))
}

// segments reads the segmentation header, and returns the mean of its four
// quantisers and whether they replace the frame's or add to it.
func (r *flagReader) segments() (mean float64, absolute bool) {
	if !r.flag() {
		return 0, false
	}
	hasMap, hasValues := r.flag(), r.flag()
	if hasValues {
		absolute = r.flag()
		for range 4 {
			mean += float64(r.optional(7)) / 4
		}
		for range 4 {
			r.optional(6) // loop filter level
		}
	}
	for i := 0; hasMap && i < 3; i++ {
		if r.flag() {
			r.bits(8)
		}
	}
	return mean, absolute
}

// flagReader is VP8's arithmetic decoder for bits of even odds, which is all
// that the header has. Past the end it reads zeros.
type flagReader struct {
	data        []byte
	position    int // in bits
	value, span uint32
}

func newFlagReader(data []byte) *flagReader {
	r := &flagReader{data: data, span: 255}
	for range 8 {
		r.shift()
	}
	return r
}

func (r *flagReader) shift() {
	r.value <<= 1
	if i := r.position / 8; i < len(r.data) {
		r.value |= uint32(r.data[i]>>(7-r.position%8)) & 1
	}
	r.position++
}

func (r *flagReader) flag() bool {
	split := (r.span + 1) / 2
	set := r.value >= split
	if set {
		r.value, r.span = r.value-split, r.span-split
	} else {
		r.span = split
	}
	for ; r.span < 128; r.span <<= 1 {
		r.shift()
	}
	return set
}

func (r *flagReader) bits(n int) (value int) {
	for range n {
		value <<= 1
		if r.flag() {
			value++
		}
	}
	return value
}

// optional reads a flag and, if it is set, n bits and a sign.
func (r *flagReader) optional(n int) int {
	if !r.flag() {
		return 0
	}
	value := r.bits(n)
	if r.flag() {
		return -value
	}
	return value
}
