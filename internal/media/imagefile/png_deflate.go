package imagefile

import (
	"bytes"
	"hash/adler32"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"twofold/internal/pixels/raster"
)

const (
	// stripBytes is about how much one core compresses at a time. It is fixed, so
	// that a file's bytes do not depend on the machine.
	stripBytes = 512 << 10

	filterPaeth = 4
)

// strip is some rows of a PNG, compressed by themselves, with the memory that
// doing so needs.
type strip struct {
	rows, filtered []byte
	deflaters      map[int]*flate.Writer // by level
	packed         bytes.Buffer
	sum            uint32
	last           bool
}

var strips = sync.Pool{New: func() any { return &strip{deflaters: map[int]*flate.Writer{}} }}

// deflateRows compresses r on all cores and emits one zlib stream in pieces.
// Each strip ends on a byte boundary, so they can simply be joined.
func deflateRows(r raster.Raster, l layout, emit func([]byte) error) error {
	rowBytes := l.rowBytes(r)
	height := max(1, stripBytes/rowBytes)
	sum := adler32.Checksum(nil)
	return inOrder(divideUp(r.Size.Y, height), func(i int) *strip {
		s, _ := strips.Get().(*strip)
		top, bottom := i*height, min((i+1)*height, r.Size.Y)
		s.filter(r, l, top, bottom)
		s.compress(top == 0, bottom == r.Size.Y)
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

// filter stores rows top to bottom as differences from their prediction.
func (s *strip) filter(r raster.Raster, l layout, top, bottom int) {
	n := l.rowBytes(r)
	s.rows = slices.Grow(s.rows[:0], 2*n)[:2*n]
	s.filtered = slices.Grow(s.filtered[:0], (bottom-top)*(n+1))[:(bottom-top)*(n+1)]
	above, row := s.rows[:n], s.rows[n:]
	clear(above)
	if top > 0 {
		l.pack(above, r, top-1)
	}
	for y := top; y < bottom; y++ {
		out := s.filtered[(y-top)*(n+1):]
		l.pack(row, r, y)
		out[0] = filterPaeth
		paeth(out[1:], row, above, l.channels()*r.Bytes)
		above, row = row, above
	}
}

// compress writes only to memory, which cannot fail.
func (s *strip) compress(first, last bool) {
	s.packed.Reset()
	if first {
		s.packed.WriteString("\x78\x01") // zlib's header: deflate, fastest
	}
	// Outside flat areas, a search for repeats takes twice the time and gives larger files.
	level := flate.HuffmanOnly
	if hasFlatAreas(s.filtered) {
		level = flate.BestSpeed
	}
	if s.deflaters[level] == nil {
		s.deflaters[level], _ = flate.NewWriter(nil, level)
	}
	deflater := s.deflaters[level]
	deflater.Reset(&s.packed)
	_, _ = deflater.Write(s.filtered)
	if last {
		_ = deflater.Close()
	} else {
		_ = deflater.Flush()
	}
	s.sum, s.last = adler32.Checksum(s.filtered), last
}

// paeth sets dst to what is left of row after PNG's Paeth prediction, for pixels
// of n bytes.
func paeth(dst, row, above []byte, n int) {
	for i := range n {
		dst[i] = row[i] - above[i]
	}
	lefts, corners := row, above
	dst, above = dst[n:len(row)], above[n:len(row)]
	row = row[n:]
	for i := range dst {
		left, up, corner := int(lefts[i]), int(above[i]), int(corners[i])
		// Written so that it compiles without branches, which would be mispredicted.
		best, miss := left, abs(up-corner)
		if missUp := abs(left - corner); missUp < miss {
			best, miss = up, missUp
		}
		if abs(left+up-2*corner) < miss {
			best = corner
		}
		dst[i] = row[i] - byte(best)
	}
}

// abs has no branch: v>>63 is all ones for a negative v, and else zero.
func abs(v int) int { return (v ^ v>>63) - v>>63 }

// hasFlatAreas reports whether an eighth of the filtered bytes are runs of zero.
func hasFlatAreas(filtered []byte) bool {
	flat := 0
	for rest := filtered; len(rest) >= 16; rest = rest[16:] {
		if [16]byte(rest) == [16]byte{} {
			flat += 16
		}
	}
	return 8*flat > len(filtered)
}

// joinAdler returns the Adler-32 of two runs of bytes from that of each and the
// length of the second. Its low half is 1 plus the sum of the bytes, and its high half the sum of all the low halves.
func joinAdler(first, second uint32, length int) uint32 {
	const modulus = 65521
	carried := uint64(first&0xffff) + modulus - 1
	low := (carried + uint64(second&0xffff)) % modulus
	high := (uint64(first>>16) + uint64(second>>16) + carried*uint64(length)) % modulus
	return uint32(high<<16 | low)
}
