package imagefile

import (
	"bytes"
	"encoding/binary"
	"io"
)

// part returns length bytes at offset, or false if data does not hold them.
func part[N int | uint32 | uint64](data []byte, offset, length N) ([]byte, bool) {
	if uint64(offset) > uint64(len(data)) || uint64(length) > uint64(len(data))-uint64(offset) {
		return nil, false
	}
	return data[offset:][:length:length], true
}

// bigEndian encodes a value of fixed size.
func bigEndian(value any) []byte {
	data, _ := binary.Append(nil, binary.BigEndian, value) // fails only for other types
	return data
}

// piecesReader reads pieces one after the other, without joining them in memory.
func piecesReader(pieces [][]byte) io.Reader {
	readers := make([]io.Reader, len(pieces))
	for i, piece := range pieces {
		readers[i] = bytes.NewReader(piece)
	}
	return io.MultiReader(readers...)
}

// maxMetadata bounds a block of metadata that is stored compressed.
const maxMetadata = 32 << 20

// readMetadata returns all that a decompressor gives, or false if that fails or passes the room that is left.
func readMetadata(r io.Reader, room *int) ([]byte, bool) {
	data, err := io.ReadAll(io.LimitReader(r, int64(*room)+1))
	*room = max(*room-len(data), -1)
	return data, err == nil && *room >= 0
}

// cursor reads big-endian fields one after the other. Past the end it gives zeros, and is short from then on.
type cursor struct {
	data  []byte
	short bool
}

func (c *cursor) bytes(n int) []byte {
	field, ok := part(c.data, 0, n)
	if !ok {
		c.data, c.short = nil, true
		return nil
	}
	c.data = c.data[n:]
	return field
}

// number reads one of so many bytes. One that is too large for an int comes out negative.
func (c *cursor) number(size int) (value int) {
	for _, b := range c.bytes(size) {
		value = value<<8 | int(b)
	}
	return value
}

// bitReader reads numbers that are packed from the lowest bit on. Past the end it gives zeros, and is short.
type bitReader struct {
	data    []byte
	pending uint64
	count   int // of the pending bits
	short   bool
}

// bits reads a number of up to 32 bits.
func (r *bitReader) bits(n int) int {
	for ; r.count < n; r.count += 8 {
		if len(r.data) == 0 {
			r.short = true
			return 0
		}
		r.pending |= uint64(r.data[0]) << r.count
		r.data = r.data[1:]
	}
	value := r.pending & (1<<n - 1)
	r.pending >>= n
	r.count -= n
	return int(value)
}
