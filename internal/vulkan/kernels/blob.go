package kernels

import (
	"encoding/binary"
	"math"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

// quad is the shaders' unit of weights, in bytes.
const quad = 16

// view gives a matrix's weight for an output and an input; list, one value for each output.
type (
	view func(output, input int) float32
	list func(output int) float32
)

func (w view) from(output, input int) view {
	return func(o, i int) float32 { return w(output+o, input+i) }
}

func (l list) from(output int) list { return func(o int) float32 { return l(output + o) } }

// order maps a place in a shader to an index in the model.
type order func(int) int

func plain(i int) int { return i }

// paired is the order in which the shaders hold a token's channels: 0, 2, 1, 3 of every four (see decodePair).
func paired(i int) int { return i&^3 | i&1<<1 | i&2>>1 }

// viewOf reorders a matrix, and pads its inputs with zeros.
func viewOf(m *model.Matrix, outputs, inputs order) view {
	return func(o, i int) float32 {
		if inputs(i) >= m.Cols {
			return 0
		}
		return m.Row(outputs(o))[inputs(i)]
	}
}

func listOf(values []float32, outputs order) list {
	return func(o int) float32 { return values[outputs(o)] }
}

// blob builds the weights buffer for a variant.
type blob struct {
	Variant
	bytes []byte
}

func (b *blob) half(v float32) { b.bytes = binary.LittleEndian.AppendUint16(b.bytes, exact.F16Bits(v)) }

func (b *blob) floats(l list, n int) {
	for o := range n {
		b.bytes = binary.LittleEndian.AppendUint32(b.bytes, math.Float32bits(l(o)))
	}
}

// columns writes a matrix as floats, input after input.
func (b *blob) columns(w view, outputs, inputs int) {
	for i := range inputs {
		b.floats(func(o int) float32 { return w(o, i) }, outputs)
	}
}

// tiles writes a matrix as rows of tiles. A tile lies row after row or, for the layout variant, lane after lane.
func (b *blob) tiles(w view, outputs, inputs int, put func(float32)) {
	for top := 0; top < outputs; top += b.tile {
		for left := 0; left < inputs; left += b.tile {
			for i := range b.tile * b.tile {
				y, x := i/b.tile, i%b.tile
				if lane, element := i/8, i%8; b.layout {
					y, x = lane/4+element&4*2, lane%4*2+element&1+element&2*4
				}
				put(w(top+y, left+x))
			}
		}
	}
}

// operand writes a matrix that matrix.glsl loads with weightA or weightB.
func (b *blob) operand(w view, outputs, inputs int) {
	put := b.half
	if b.fp8 {
		put = func(v float32) { b.bytes = append(b.bytes, exact.Encode(v/exact.WeightScale)) }
	}
	b.tiles(w, outputs, inputs, put)
}

// bias writes what the shaders load with loadBias.
func (b *blob) bias(l list, n int) {
	switch {
	case b.layout:
		b.floats(func(i int) float32 { return l(i/4*2 + i%2) }, 2*n)
	case b.fp8:
		b.floats(func(o int) float32 { return l(o) / (exact.ActivationScale * exact.WeightScale) }, n)
	default:
		b.floats(l, n)
	}
}
