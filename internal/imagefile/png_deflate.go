package imagefile

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

const (
	// stripBytes is about how much one core compresses at a time. It is fixed, so
	// that a file's bytes do not depend on the machine.
	stripBytes = 512 << 10

	filterUp = 2
)

// strip is some rows of a PNG, compressed by themselves, with the memory that
// doing so needs.
type strip struct {
	rows, filtered []byte
	deflater       *flate.Writer
	packed         bytes.Buffer
	sum            uint32
	last           bool
}

var strips = sync.Pool{New: func() any {
	deflater, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for a bad level
	return &strip{deflater: deflater}
}}

// deflateRows compresses r on all cores and emits one zlib stream in pieces.
// Each strip ends on a byte boundary, so they can simply be joined.
func deflateRows(r raster, l layout, emit func([]byte) error) error {
	rowBytes := r.size.X * l.channels() * r.depth
	height := max(1, stripBytes/rowBytes)
	sum := adler32.Checksum(nil)
	return inOrder((r.size.Y+height-1)/height, func(i int) *strip {
		s, _ := strips.Get().(*strip)
		top, bottom := i*height, min((i+1)*height, r.size.Y)
		s.filter(r, l, top, bottom)
		s.compress(top == 0, bottom == r.size.Y)
		return s
	}, func(s *strip) error {
		defer strips.Put(s)
		sum = joinAdler(sum, s.sum, len(s.filtered))
		if s.last {
			s.packed.Write(bigEndian(sum))
		}
		return emit(s.packed.Bytes())
	})
}

// filter stores rows top to bottom as differences from the row above.
func (s *strip) filter(r raster, l layout, top, bottom int) {
	n := r.size.X * l.channels() * r.depth
	s.rows = slices.Grow(s.rows[:0], 2*n)[:2*n]
	s.filtered = slices.Grow(s.filtered[:0], (bottom-top)*(n+1))[:(bottom-top)*(n+1)]
	above, row := s.rows[:n], s.rows[n:]
	if clear(above); top > 0 {
		r.pack(above, top-1, l)
	}
	for y, out := top, s.filtered; y < bottom; y, out = y+1, out[n+1:] {
		r.pack(row, y, l)
		out[0] = filterUp
		subtract(out[1:], row, above)
		above, row = row, above
	}
}

// compress writes only to memory, which cannot fail.
func (s *strip) compress(first, last bool) {
	s.packed.Reset()
	if first {
		s.packed.WriteString("\x78\x01") // zlib's header: deflate, fastest
	}
	s.deflater.Reset(&s.packed)
	_, _ = s.deflater.Write(s.filtered)
	if last {
		_ = s.deflater.Close()
	} else {
		_ = s.deflater.Flush()
	}
	s.sum, s.last = adler32.Checksum(s.filtered), last
}

// subtract sets dst to a minus b bytewise, eight at a time: the top bit of each
// byte is set aside so that no borrow crosses into the next.
func subtract(dst, a, b []byte) {
	const top = 0x8080808080808080
	i := 0
	for ; i+8 <= len(a); i += 8 {
		x, y := binary.LittleEndian.Uint64(a[i:]), binary.LittleEndian.Uint64(b[i:])
		binary.LittleEndian.PutUint64(dst[i:], ((x|top)-(y&^top))^((x^^y)&top))
	}
	for ; i < len(a); i++ {
		dst[i] = a[i] - b[i]
	}
}

// joinAdler returns the Adler-32 of two runs of bytes from that of each and the
// length of the second.
func joinAdler(first, second uint32, length int) uint32 {
	const modulus = 65521
	carried := uint64(first&0xffff) + modulus - 1
	low := (carried + uint64(second&0xffff)) % modulus
	high := (uint64(first>>16) + uint64(second>>16) + carried*uint64(length)) % modulus
	return uint32(high<<16 | low)
}
