package resample

import (
	"encoding/binary"
	"image"

	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/raster"
	"twofold/internal/pixels/ycbcr"
)

var lattices = [...]lattice{ycbcr.Full: everyPixel, ycbcr.Cosited: {2, 1}, ycbcr.Centred: {2, 2}}

// Planar reduces YCbCr frames of one format and size. Chroma keeps its siting.
type Planar struct{ across, down [3][]filter }

// NewPlanar prepares for a size that is no larger along either axis.
func NewPlanar(f frame.Format, from, to image.Point, wrap bool) *Planar {
	filters := func(s ycbcr.Sampling, from, to int) []filter {
		all := make([]filter, lattices[s].count(to))
		for i := range all {
			all[i] = lattices[s].filterAt(i, from, to, wrap, filter{})
		}
		return all
	}
	p, chroma := &Planar{}, ycbcr.NewConversion(f)
	for i, across := range [3]ycbcr.Sampling{ycbcr.Full, chroma.Across, chroma.Across} {
		p.across[i] = filters(across, from.X, to.X)
	}
	for i, down := range [3]ycbcr.Sampling{ycbcr.Full, chroma.Down, chroma.Down} {
		p.down[i] = filters(down, from.Y, to.Y)
	}
	return p
}

// Reduce fills dst from src.
func (p *Planar) Reduce(dst, src frame.Frame) {
	for plane := range p.down {
		raster.Bands(len(p.down[plane]), func(top, bottom int) {
			sums := make([]int32, src.Format.PlaneRect(plane, src.Bounds()).Dx())
			for y := top; y < bottom; y++ {
				clear(sums)
				down := p.down[plane][y]
				for k, input := range down.inputs {
					addSamples(sums, src.Row(plane, int(input)), down.weights[k])
				}
				finishSamples(dst.Row(plane, y), dst.Format.Depth, sums, p.across[plane])
			}
		})
	}
}

func addSamples(sums []int32, row []byte, weight int32) {
	if len(row) == len(sums) {
		for i, v := range row {
			sums[i] += weight * int32(v)
		}
		return
	}
	for i := range sums {
		sums[i] += weight * int32(binary.LittleEndian.Uint16(row[2*i:]))
	}
}

func finishSamples(row []byte, depth int, sums []int32, across []filter) {
	for x := range across {
		f, sum := &across[x], int64(1)<<(2*weightBits-1)
		for k, input := range f.inputs {
			sum += int64(f.weights[k]) * int64(sums[input])
		}
		if v := min(max(sum>>(2*weightBits), 0), 1<<depth-1); depth == 8 {
			row[x] = byte(v)
		} else {
			binary.LittleEndian.PutUint16(row[2*x:], uint16(v))
		}
	}
}
