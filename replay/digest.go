package replay

import (
	"encoding/binary"
	"fmt"
	"image"

	"twofold/rr"
)

// digest stands for a grid of cells, which are tokens or samples, by a sum of their hashes for each column and each
// row. Sums do not depend on how the grid is cut into tiles, and those that differ cross where the cells do.
type digest struct {
	stage   string
	cell    image.Point // in output pixels
	columns int
	sums    []uint32 // the columns, then the rows
}

func newDigest(stage string, input, cell image.Point) digest {
	d := digest{stage: stage, cell: cell}
	size := d.cells(image.Rectangle{Max: input}).Max
	d.columns, d.sums = size.X, make([]uint32, size.X+size.Y)
	return d
}

// cells returns those that cover a rectangle of input pixels.
func (d digest) cells(r image.Rectangle) image.Rectangle {
	end := r.Max.Mul(2).Add(d.cell).Sub(image.Pt(1, 1))
	return image.Rect(2*r.Min.X/d.cell.X, 2*r.Min.Y/d.cell.Y, end.X/d.cell.X, end.Y/d.cell.Y)
}

// add takes in the cells r, which start at the beginning of a plane.
func (d digest) add(r image.Rectangle, plane rr.Plane, cellBytes int) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := plane.Pix[(y-r.Min.Y)*plane.Stride:]
		for x := r.Min.X; x < r.Max.X; x, row = x+1, row[cellBytes:] {
			h := hash(x, y, row[:cellBytes])
			d.sums[x] += uint32(h)
			d.sums[d.columns+y] += uint32(h >> 32)
		}
	}
}

func hash(x, y int, cell []byte) uint64 {
	h := mix(uint64(y)<<32 | uint64(x))
	for ; len(cell) > 8; cell = cell[8:] {
		h = mix(h ^ binary.LittleEndian.Uint64(cell))
	}
	for i, b := range cell {
		h ^= uint64(b) << (8 * i)
	}
	return mix(h)
}

// mix is one step of SplitMix64.
func mix(h uint64) uint64 {
	h += 0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// difference returns the input pixels around all cells that differ, or an empty rectangle.
func (d digest) difference(other digest) image.Rectangle {
	left, right, across := differing(d.sums[:d.columns], other.sums[:d.columns])
	top, bottom, down := differing(d.sums[d.columns:], other.sums[d.columns:])
	if !across && !down {
		return image.Rectangle{}
	}
	return image.Rect(left*d.cell.X/2, top*d.cell.Y/2, (right*d.cell.X+1)/2, (bottom*d.cell.Y+1)/2)
}

// differing returns the range in which two lists differ, and all of them if they do not.
func differing(a, b []uint32) (lo, hi int, found bool) {
	hi = len(a)
	for i := range a {
		if a[i] != b[i] {
			if !found {
				lo, found = i, true
			}
			hi = i + 1
		}
	}
	return lo, hi, found
}

// digests is all that is kept of one frame's results.
type digests []digest

func (all digests) marshal() (data []byte) {
	for _, d := range all {
		for _, sum := range d.sums {
			data = binary.LittleEndian.AppendUint32(data, sum)
		}
	}
	return data
}

// unmarshal fills digests that have their sizes already.
func (all digests) unmarshal(data []byte) error {
	if want := len(all.marshal()); len(data) != want {
		return fmt.Errorf("%w: a frame has %d bytes of digests, and its size needs %d", ErrDamaged, len(data), want)
	}
	for _, d := range all {
		for i := range d.sums {
			d.sums[i], data = binary.LittleEndian.Uint32(data), data[4:]
		}
	}
	return nil
}
