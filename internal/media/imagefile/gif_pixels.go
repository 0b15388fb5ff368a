package imagefile

import (
	"context"
	"errors"
	"image"
	"slices"

	"twofold/internal/pixels/raster"
)

// gifFrame is decoded here. Go's decoder refuses what browsers show: a spare code, an index past the palette, a frame
// past the edge, and codes of an unusual size.
type gifFrame struct {
	size, shown image.Point // as stored, and the top left part of it that lies on the screen
	interlaced  bool
	palette     []byte
	clearIndex  int
	indexBits   int
	runs        [][]byte
}

func (f gifFrame) decode(context.Context) (raster.Raster, error) {
	indices, err := unpackLZW(slices.Concat(f.runs...), f.indexBits, f.size.X*f.size.Y)
	if err != nil {
		return raster.Raster{}, err
	}
	colours := f.colours()
	r := raster.New(f.shown, 4, 1)
	for i, y := range f.rows() {
		if y >= f.shown.Y {
			continue
		}
		row := r.Row(y)
		for x, index := range indices[i*f.size.X:][:f.shown.X] {
			*(*[4]byte)(row[4*x:]) = colours[index]
		}
	}
	return r, nil
}

// unpackLZW returns at least count indices. Memory is taken as they come, and not because a header says so.
//
// The codes are packed from the lowest bit on, and grow by a bit whenever the table has outgrown them. The first ones
// stand for single indices; then come "start afresh" and "end". Every code that is read adds an entry to the table: the
// indices of the code before it, and its own first one. So each entry is a stretch of the result.
func unpackLZW(data []byte, indexBits, count int) (indices []byte, err error) {
	const mostBits = 12
	if indexBits < 1 || indexBits >= mostBits {
		return nil, errors.New("a frame's codes have an impossible size")
	}
	type stretch struct{ start, end int }
	var table []stretch
	var last stretch
	afresh := 1 << indexBits
	end, firstEntry := afresh+1, afresh+2
	codeBits := indexBits + 1
	for r := (bitReader{data: data}); len(indices) < count; {
		code := r.bits(codeBits)
		if last.end > last.start && firstEntry+len(table) < 1<<mostBits {
			table = append(table, stretch{last.start, last.end + 1})
		}
		start := len(indices)
		switch {
		case r.short:
			return nil, errCutOff
		case code < afresh:
			indices = append(indices, byte(code))
		case code == afresh:
			table, codeBits = table[:0], indexBits+1
		case code == end || code >= firstEntry+len(table):
			return nil, errors.New("a frame ends before its last pixel")
		default: // in two steps, since the newest entry ends in the index that this code starts with
			entry := table[code-firstEntry]
			indices = append(indices, indices[entry.start:entry.end-1]...)
			indices = append(indices, indices[entry.end-1])
		}
		last = stretch{start, len(indices)}
		if code != afresh && firstEntry+len(table) >= 1<<codeBits && codeBits < mostBits {
			codeBits++
		}
	}
	return indices, nil
}

// colours returns one for every index. Those past the palette are black, and without a palette they are greys.
func (f gifFrame) colours() (colours [256][4]byte) {
	for i := range colours {
		colours[i][raster.Alpha] = 0xff
		if rgb, ok := part(f.palette, 3*i, 3); ok {
			copy(colours[i][:], rgb)
		} else if len(f.palette) == 0 {
			colours[i] = [4]byte{byte(i), byte(i), byte(i), 0xff}
		}
	}
	if f.clearIndex >= 0 {
		colours[f.clearIndex] = [4]byte{}
	}
	return colours
}

// rows returns them in the order in which they are stored.
func (f gifFrame) rows() (rows []int) {
	passes := []struct{ first, step int }{{0, 1}}
	if f.interlaced {
		passes = []struct{ first, step int }{{0, 8}, {4, 8}, {2, 4}, {1, 2}}
	}
	for _, pass := range passes {
		for y := pass.first; y < f.size.Y; y += pass.step {
			rows = append(rows, y)
		}
	}
	return rows
}
