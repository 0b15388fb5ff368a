package kernels

import "twofold/internal/network/model"

// inLanes is the order of a token's channels in lanes/tiles.glsl, which gives each lane 8 adjacent bytes.
func inLanes(i int) int { return i&^31 | i&6<<2 | i&16>>2 | i&1<<1 | i&8>>3 }

// lanesLayer writes the weights of a shader in the folder lanes.
func (b *blob) lanesLayer(l *model.Layer, token int) {
	m := &l.Linear
	switch l.Kind {
	case model.Block:
		b.lanesBlock(l)
	case model.Gather:
		b.bias(listOf(l.Hint, inLanes), len(l.Hint))
		b.operand(viewOf(m, inLanes, byColumns(token)), channels, 48)
	case model.Merge:
		b.bias(listOf(m.Bias, inLanes), m.Rows)
		b.operand(viewOf(m, inLanes, inLanes), m.Rows, m.Cols)
	case model.Head:
		// A tile has the corrections of one input pixel, with each output pixel's in one lane.
		padded := func(o int) int { return o/16*12 + o%8/2*3 + (o&8>>2+o&1)%3 }
		b.bias(listOf(m.Bias, padded), b.tile*token*token)
		b.operand(viewOf(m, padded, inLanes), b.tile*token*token, channels)
	default:
		b.bias(listOf(m.Bias, inLanes), m.Rows)
		b.operand(func(o, i int) float32 {
			if o%b.tile != i {
				return 0
			}
			return l.Skip[inLanes(o)]
		}, channels, b.tile)
		b.operand(viewOf(m, inLanes, inLanes), m.Rows, m.Cols)
	}
}

// byColumns is the order of the features in lanes/gather.comp. Places that hold none map beyond the last.
func byColumns(token int) order {
	side := token + 2
	return func(i int) int {
		x, inLane := i%8/2, i/8*2+i%2
		if x >= side {
			return 3 * side * side
		}
		return 3*(inLane/3*side+x) + inLane%3
	}
}

func (b *blob) lanesBlock(l *model.Layer) {
	b.operand(viewOf(&l.Conv, inLanes, inLanes), channels, 9*channels)
	b.operand(viewOf(&l.Query, plain, inLanes), channels, channels)
	b.operand(viewOf(&l.Key, plain, inLanes), channels, channels)
	b.leftOperand(viewOf(&l.Value, plain, inLanes), channels, channels)
	b.operand(viewOf(&l.Out, inLanes, plain), channels, channels)
	// The position bias of two slices depends only on how far apart they are, from -3 to 3.
	token := func(slice, row int) int { return (slice+row/8*4)*model.Window + row%8 }
	for head := range model.Heads {
		b.operand(func(query, key int) float32 {
			apart := query/b.tile - 3
			return positionOffset + l.PositionBias(head, token(max(apart, 0), query%b.tile), token(max(-apart, 0), key))
		}, 7*b.tile, b.tile)
	}
	b.bias(listOf(l.Conv.Bias, inLanes), channels)
	b.bias(listOf(l.Query.Bias, plain), channels)
	b.bias(listOf(l.Key.Bias, plain), channels)
	b.mlp(l, inLanes)
}

// leftOperand writes tiles with their two middle pairs swapped, which is the order of a left operand's registers.
func (b *blob) leftOperand(w view, outputs, inputs int) {
	b.operand(func(o, i int) float32 { return w(o&^8|i&8, i&^8|o&8) }, outputs, inputs)
}
