package plan

import (
	"errors"
	"fmt"
	"image"

	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

const (
	// maxBytes keeps offsets within the shaders' 32-bit arithmetic. Larger tiles would save under 10% of the work.
	maxBytes = 1 << 30
	// maxTile keeps a dispatch within the 65535 workgroups along an axis that every Vulkan device allows.
	maxTile = 1 << 15
)

// ErrNoRoom means that not even the smallest tile fits the memory.
var ErrNoRoom = errors.New("too little memory for the smallest tile")

// Tile is a part of a frame that is run as a picture of its own. Its margin makes Keep equal to the untiled result.
type Tile struct {
	Pass *Pass           // shared by all tiles of the same size
	In   image.Rectangle // the input pixels to run, margin included
	Keep image.Rectangle // the part of the pass's output to keep
	Out  image.Rectangle // where Keep goes in the upscaled frame
}

// Plan is how one frame is run.
type Plan struct {
	Tiles []Tile
	Bytes int // of the largest pass
}

// New plans a frame whose passes take at most so many bytes of memory. Tiles keep at most tile input pixels a side,
// rounded up to Grid. If tile is 0, or too large for the memory, they are as large as fits.
// The frame of a temporal model is never cut.
func New(m *model.Model, form Form, size image.Point, tile, memory int) (*Plan, error) {
	if size.X < 1 || size.Y < 1 {
		return nil, fmt.Errorf("a frame of %dx%d pixels is empty", size.X, size.Y)
	}
	if m.Temporal { // Motion can reach across the whole frame.
		across := strip{keep: span{0, size.X}, in: span{0, size.X}}
		down := strip{keep: span{0, size.Y}, in: span{0, size.Y}}
		return assemble(m, form, []strip{across}, []strip{down}), nil
	}
	if tile <= 0 || tile > maxTile {
		tile = maxTile
	}
	grid := Grid(m)
	side := image.Pt(roundUp(min(tile, size.X), grid), roundUp(min(tile, size.Y), grid))
	for {
		columns := cut(m, form.Format, size.X, side.X)
		rows := cut(m, form.Format, size.Y, side.Y)
		needed := NewPass(m, form, image.Pt(widest(columns), widest(rows))).Bytes
		switch {
		case needed <= min(memory, maxBytes):
			return assemble(m, form, columns, rows), nil
		case side.X > side.Y:
			side.X = narrower(side.X, size.X, grid)
		case side.Y > grid:
			side.Y = narrower(side.Y, size.Y, grid)
		default:
			return nil, fmt.Errorf("%w: it needs %d bytes, and %d are allowed", ErrNoRoom, needed, memory)
		}
	}
}

// narrower returns the next smaller side that cuts n pixels into nearly equal tiles.
func narrower(side, n, grid int) int {
	count := roundUp(n, side)/side + 1
	return min(side-grid, roundUp(roundUp(n, count)/count, grid))
}

// strip is a tile along one axis.
type strip struct{ keep, in span }

func cut(m *model.Model, format frame.Format, n, side int) []strip {
	var strips []strip
	for lo := 0; lo < n; lo += side {
		keep := span{lo, min(lo+side, n)}
		strips = append(strips, strip{keep, reach(m, format, keep, n)})
	}
	return strips
}

func widest(strips []strip) int {
	width := 0
	for _, s := range strips {
		width = max(width, s.in.hi-s.in.lo)
	}
	return width
}

func assemble(m *model.Model, form Form, columns, rows []strip) *Plan {
	p := &Plan{}
	passes := map[image.Point]*Pass{}
	for _, y := range rows {
		for _, x := range columns {
			in := image.Rect(x.in.lo, y.in.lo, x.in.hi, y.in.hi)
			out := image.Rect(2*x.keep.lo, 2*y.keep.lo, 2*x.keep.hi, 2*y.keep.hi)
			if passes[in.Size()] == nil {
				passes[in.Size()] = NewPass(m, form, in.Size())
			}
			pass := passes[in.Size()]
			p.Tiles = append(p.Tiles, Tile{Pass: pass, In: in, Keep: out.Sub(in.Min.Mul(2)), Out: out})
			p.Bytes = max(p.Bytes, pass.Bytes)
		}
	}
	return p
}
