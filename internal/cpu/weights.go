package cpu

// #include "kernel.h"
import "C"

import (
	"math"
	"slices"
	"unsafe"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

// layer is what the C code needs to run one layer.
type layer struct {
	run     C.unit_function
	weights unsafe.Pointer // to the structure of kernel.h that its kind reads
}

// packLayers lays a model's weights out for an instruction set.
func packLayers(m *model.Model, set instructionSet) []layer {
	step := exact.SumStep / m.Format.Step()
	layers := make([]layer, len(m.Layers))
	for i := range m.Layers {
		l := &m.Layers[i]
		switch {
		case l.Kind == model.Block && m.Format == exact.Format2 && set.bytes != nil:
			bytes := bytePacker{step: step, offset: int32(set.bytes.activation_offset)}
			layers[i] = layer{set.bytes.run, unsafe.Pointer(packBlock(l, bytes))}
		case l.Kind == model.Block:
			layers[i] = layer{set.kernel.run, unsafe.Pointer(packBlock(l, pairPacker{step}))}
		case i == 0: // A gather's features have the fine steps of format 1.
			layers[i] = layer{set.kernel.run, unsafe.Pointer(packLinear(l, exact.FineStep))}
		default:
			layers[i] = layer{set.kernel.run, unsafe.Pointer(packLinear(l, step))}
		}
	}
	return layers
}

func packLinear(l *model.Layer, step float32) *C.struct_linear_weights {
	w := new(C.struct_linear_weights)
	m := &l.Linear
	stride := m.Cols + m.Cols%2
	for r := range m.Rows {
		toSteps(w.matrix[r*stride:], m.Row(r), step)
	}
	toSteps(w.bias[:], m.Bias, exact.SumStep)
	toSteps(w.skip[:], l.Skip, step)
	return w
}

// packer lays a block's matrices out for one width of operands.
type packer interface {
	// packRow fills in row r of a matrix whose rows all have as many weights as this one.
	packRow(to []C.int32_t, scales *C.struct_row_scales, r int, weights []float32, bias float32)
	packConvolution(w *C.struct_block_weights, m *model.Matrix)
}

func packBlock(l *model.Layer, p packer) *C.struct_block_weights {
	// packPanel takes the part of a matrix that starts at a row and a column.
	packPanel := func(to *C.struct_panel, m *model.Matrix, top, left int) {
		for r := range model.Channels {
			p.packRow(to.weights[:], &to.rows, r, m.Row(top + r)[left:][:model.Channels], m.Bias[top+r])
		}
	}
	w := new(C.struct_block_weights)
	p.packConvolution(w, &l.Conv)
	packPanel(&w.query, &l.Query, 0, 0)
	packPanel(&w.key, &l.Key, 0, 0)
	packPanel(&w.value, &l.Value, 0, 0)
	packPanel(&w.out, &l.Out, 0, 0)
	for i := range l.Hidden / model.Channels {
		packPanel(&w.up[i], &l.Up, i*model.Channels, 0)
		packPanel(&w.down[i], &l.Down, 0, i*model.Channels)
	}
	for head := range model.Heads {
		for key := range C.UNIT {
			for query := range C.UNIT {
				bias := l.PositionBias(head, inWindow(query), inWindow(key))
				w.position[head][query/C.STRIP][key][query%C.STRIP] = C.float(bias + C.EXP_ZERO)
			}
		}
	}
	return w
}

// inWindow returns the number, row by row, of the token that the strips of a window hold at index i: see window.h.
func inWindow(i int) int {
	const squares = model.Window / 2 // along a side
	strip, lane := i/C.STRIP, i%C.STRIP
	return (lane/squares*2+strip/2)*model.Window + lane%squares*2 + strip%2
}

// pairPacker gives all weights one step, in 16 bits.
type pairPacker struct{ step float32 }

func (p pairPacker) packRow(to []C.int32_t, scales *C.struct_row_scales, r int, weights []float32, bias float32) {
	toSteps(asNarrow[C.int16_t](to)[r*len(weights):], weights, p.step)
	scales.bias[r] = C.int32_t(bias / exact.SumStep)
}

// packConvolution combines the taps into the terms of winograd.h.
func (p pairPacker) packConvolution(w *C.struct_block_weights, m *model.Matrix) {
	factors := [4][3]float32{{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}}
	to := &w.winograd
	for r := range m.Rows {
		row := m.Row(r)
		step := p.step
		to.rows.shift[r] = 2
		// Only format 2 has steps so fine, and a row of it with so large a weight does not use them.
		largest := max(slices.Max(row), -slices.Min(row))
		if C.TAPS*largest/step > math.MaxInt16 {
			step *= 4
			to.rows.shift[r] = 0
		}
		for term := range C.TERMS {
			var combined [model.Channels]float32
			for i, v := range row {
				tap := i / model.Channels
				combined[i%model.Channels] += factors[term/4][tap/3] * factors[term%4][tap%3] * v
			}
			toSteps(to.terms[term][r*model.Channels:], combined[:], step)
		}
	}
	toSteps(to.rows.bias[:], m.Bias, exact.SumStep)
}

// bytePacker gives each row the finest step with which it fits bytes.
type bytePacker struct {
	step   float32 // the one that needs no shift
	offset int32   // that the kernel adds to each activation
}

func (p bytePacker) packRow(to []C.int32_t, scales *C.struct_row_scales, r int, weights []float32, bias float32) {
	step := exact.RowStep(weights)
	toSteps(asNarrow[C.int8_t](to)[r*len(weights):], weights, step)
	var total int32
	for _, weight := range weights {
		total += int32(weight / p.step)
	}
	scales.shift[r] = C.int32_t(math.Ilogb(float64(step / p.step)))
	scales.bias[r] = C.int32_t(int32(bias/exact.SumStep) - p.offset*total)
}

func (p bytePacker) packConvolution(w *C.struct_block_weights, m *model.Matrix) {
	for r := range m.Rows {
		p.packRow(w.convolution.weights[:], &w.convolution.rows, r, m.Row(r), m.Bias[r])
	}
}

// asNarrow returns packed words as the operands that they hold. Every processor that we run on is little-endian.
func asNarrow[T C.int8_t | C.int16_t](words []C.int32_t) []T {
	inWord := int(unsafe.Sizeof(words[0]) / unsafe.Sizeof(T(0)))
	return unsafe.Slice((*T)(unsafe.Pointer(&words[0])), inWord*len(words))
}

func toSteps[T C.int8_t | C.int16_t | C.int32_t](steps []T, values []float32, step float32) {
	for i, v := range values {
		steps[i] = T(v / step)
	}
}
