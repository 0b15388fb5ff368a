package kernels

import (
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

// The weights of the lanes body. A matrix is cut into tiles of 16 rows, each of which lies lane after lane, as
// block/lanes/tiles.glsl draws it: 16 inputs in halves, or 32 in bytes.

const tileSide = 16

// order maps a row or a column of the tiles to one of the model's matrix, or to -1 for one of zeros.
type order func(int) int

func inOrder(i int) int { return i }

// inLanes is the order of a token's channels in its two tiles. It gives each lane 8 adjacent bytes of the arena, and
// each pair the bytes that codes.glsl decodes together.
//
//	column    ... tile pair PART PART element
//	channel   ... PART PART tile element pair
func inLanes(column int) int {
	element := column & 1
	part := column >> 1 & 3
	pair := column >> 3 & 1
	tile := column >> 4 & 1
	return column&^31 | part<<3 | tile<<2 | element<<1 | pair
}

// view is a matrix with its rows and columns in the order of its tiles.
type view struct {
	*model.Matrix
	row, column order
}

func (v view) at(row, column int) float32 {
	if v.column(column) < 0 {
		return 0
	}
	return v.Row(v.row(row))[v.column(column)]
}

// halfTile writes one tile, whose elements are given by row and column.
func (b *blob) halfTile(at func(row, column int) float32) {
	for lane := range 32 {
		for element := range 8 {
			row := lane/4 + element/4*8
			column := lane%4*2 + element%2 + element/2%2*8
			b.half(at(row, column))
		}
	}
}

// halfTiles writes 16 rows of a view from top on, and the columns from left up to right.
func (b *blob) halfTiles(v view, top, left, right int) {
	for ; left < right; left += tileSide {
		b.halfTile(func(row, column int) float32 { return v.at(top+row, left+column) })
	}
}

// byteTile writes 16 rows of a view and 32 columns, row after row. The columns keep the order of the arena's bytes.
func (b *blob) byteTile(v view, top, left int) {
	for row := top; row < top+tileSide; row++ {
		weights := v.Row(v.row(row))
		step := exact.RowStep(weights)
		for _, weight := range weights[left:][:channels] {
			b.steps(weight, step)
		}
	}
}

// tile writes 16 rows and 32 columns, as one tile of bytes or two of halves.
func (b *blob) tile(v view, top, left int, inBytes bool) {
	if inBytes {
		b.byteTile(v, top, left)
	} else {
		b.halfTiles(v, top, left, left+channels)
	}
}

// tiles writes whole views of so many rows, row after row of tiles, and after them their biases.
func (b *blob) tiles(start, biasStart *int32, rows int, inBytes bool, views ...view) {
	b.mark(start)
	for _, v := range views {
		for top := 0; top < rows; top += tileSide {
			for left := 0; left < v.Cols; left += channels {
				b.tile(v, top, left, inBytes)
			}
		}
	}
	b.mark(biasStart)
	for _, v := range views {
		b.biasTiles(v, rows, inBytes)
	}
}

// biasTiles writes each two biases twice over, for the upper and the lower row of a lane.
func (b *blob) biasTiles(v view, rows int, inBytes bool) {
	for i := range 2 * rows {
		b.float(biasOrFinish(v.Matrix, v.row(i/4*2+i%2), inBytes))
	}
}

func (b *blob) lanesLayer(l *model.Layer, token int) {
	o := &b.offsets
	m := &l.Linear
	switch l.Kind {
	case model.Gather:
		b.mark(&o.GatherMatrix)
		for top := 0; top < channels; top += tileSide {
			b.halfTiles(view{m, inLanes, featuresInLanes(token)}, top, 0, 3*tileSide)
		}
	case model.Block:
		b.lanesBlock(l)
	case model.Merge:
		b.tiles(&o.MergeMatrix, &o.MergeBias, m.Rows, false, view{m, inLanes, inLanes})
	case model.Expand:
		b.tiles(&o.ExpandMatrix, &o.ExpandBias, m.Rows, false, view{m, inLanes, inLanes})
		b.mark(&o.ExpandSkip)
		for top := 0; top < channels; top += tileSide {
			b.halfTile(func(row, column int) float32 {
				if row != column {
					return 0
				}
				return l.Skip[inLanes(top+row)]
			})
		}
	case model.Head:
		b.tiles(&o.HeadMatrix, &o.HeadBias, tileSide*token*token, false, view{m, correctionsInLanes, inLanes})
	}
}

// featuresInLanes gives each of a token's four lanes one column of its pixels: three colours of each, from the top.
func featuresInLanes(token int) order {
	side := token + 2
	return func(column int) int {
		x := column % 8 / 2
		inLane := column/8*2 + column%2
		y, colour := inLane/3, inLane%3
		if x >= side || y >= side {
			return -1
		}
		return 3*(y*side+x) + colour
	}
}

// correctionsInLanes gives each input pixel a tile, and each of a token's four lanes the three colours of one output
// pixel. A lane's fourth place is not read.
func correctionsInLanes(row int) int {
	inputPixel := row / tileSide
	outputPixel := row % 8 / 2
	place := row%tileSide/8*2 + row%2
	return headRows*inputPixel + 3*outputPixel + place%3
}

func (b *blob) lanesBlock(l *model.Layer) {
	o := &b.offsets
	b.tiles(&o.Conv, &o.ConvBias, channels, b.variant.holdsBytes(), view{&l.Conv, inLanes, inLanes})
	key := view{&l.Key, inOrder, inLanes}
	query := view{&l.Query, inOrder, inLanes}
	b.tiles(&o.Projections, &o.ProjectionBias, channels, false, key, query)
	b.tiles(&o.Out, &o.OutBias, channels, false, view{&l.Out, inLanes, inOrder})
	b.lanesValue(view{&l.Value, inOrder, inLanes})
	b.lanesPosition(l)
	b.tiles(&o.Up, &o.UpBias, l.Hidden, false, view{&l.Up, inOrder, inLanes})

	// The MLP goes through 16 hidden values at a time, so Down lies column after column of tiles.
	b.mark(&o.Down)
	for left := 0; left < l.Hidden; left += tileSide {
		for top := 0; top < channels; top += tileSide {
			b.halfTiles(view{&l.Down, inLanes, inOrder}, top, left, left+tileSide)
		}
	}
}

// lanesValue writes tiles whose upper right and lower left quarters are swapped. That swaps a lane's two middle words,
// which is the order of a left operand's registers.
func (b *blob) lanesValue(v view) {
	b.mark(&b.offsets.Value)
	for top := 0; top < channels; top += tileSide {
		for left := 0; left < channels; left += tileSide {
			b.halfTile(func(row, column int) float32 { return v.at(top+column/8*8+row%8, left+row/8*8+column%8) })
		}
	}
}

// lanesPosition writes a tile of biases for each distance, from -3 to 3, between a slice of queries and one of keys.
func (b *blob) lanesPosition(l *model.Layer) {
	tokenOf := func(slice, row int) int { return (slice+row/8*4)*model.Window + row%8 }
	b.mark(&b.offsets.Position)
	for head := range model.Heads {
		for apart := -3; apart <= 3; apart++ {
			b.halfTile(func(query, key int) float32 {
				from, to := tokenOf(max(apart, 0), query), tokenOf(max(-apart, 0), key)
				return exact.ExpOffset + l.PositionBias(head, from, to)
			})
		}
	}
}
